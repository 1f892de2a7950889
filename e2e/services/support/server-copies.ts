/** Runs the same statements on a copy and then on the real server, to compare them. */
import type { Session } from "../../../kernel-lib/src/formats/database/dialect";
import { openServerCopy } from "../../../kernel-lib/src/sandbox/server";
import { connectionTo, type Rdbms } from "../../../kernel-lib/test/support/databases";
import { folderWith } from "../../../kernel-lib/test/support/pipelines";

// The embedded server's process needs the compiled script.
jest.mock("../../../kernel-lib/src/system/worker-process", () => {
  const actual = jest.requireActual("../../../kernel-lib/src/system/worker-process");
  class WorkerProcess extends actual.WorkerProcess {
    constructor(script: string, role: string) {
      super(script.replace("kernel-lib/src", "dist"), role);
    }
  }
  return { ...actual, WorkerProcess };
});

const shelf = folderWith();

export interface CopySettings {
  scratch?: Rdbms;
  folder?: string;
  room?: number;
  signal?: AbortSignal;
  onProgress?(text: string): void;
}

export async function copyOf(rdbms: Rdbms, settings: CopySettings = {}) {
  const { scratch, folder = folderWith(), room = Infinity, signal = new AbortController().signal } = settings;
  const connection = connectionTo(rdbms);
  const [remarks, progress] = [[], []] as string[][];
  const copy = await openServerCopy(connection, {
    ...{ folder, shelf, signal, reportsChanges: true },
    scratch: scratch && { ...connectionTo(scratch), name: "scratch" },
    room: async () => room,
    progress: (text) => (progress.push(text), settings.onProgress?.(text)),
    remark: (text) => remarks.push(text),
  });
  const open = () => copy.open(connection, { access: "write" });
  /** The tables whose rows were copied. */
  const copied = () =>
    [...new Set(progress.flatMap((text) => /^Copying (\S+):/.exec(text)?.[1] ?? []))].sort();
  return { copy, open, remarks, progress, copied, run: (...steps: string[]) => outcomes(open, steps) };
}

const shown = (rows: readonly unknown[]) =>
  JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? Number(value) : value));

export async function rowsOf(results: AsyncIterable<{ rows: readonly unknown[] }> | undefined) {
  if (!results) return undefined;
  const all = [];
  for await (const { rows } of results) all.push(...rows.map((row) => shown(row as unknown[])));
  return all;
}

/** What each step gives: rows, a count or an error. "B: …" is a step of another session, and "B: close" ends that. */
export async function outcomes(open: () => Promise<Session>, steps: readonly string[]) {
  const sessions = new Map<string, Session>();
  const results: string[] = [];
  try {
    for (const step of steps) {
      const [, name = "A", sql] = /^(?:([A-Z]): )?(.*)$/s.exec(step)!;
      const session = sessions.get(name) ?? (await open());
      sessions.set(name, session);
      const outcome = async () => {
        if (sql === "close") return (sessions.delete(name), session.close());
        if (/^select/i.test(sql)) return (await rowsOf(session.query(sql, [], 0, false)))!.join(" ");
        const count = await session.execute(sql, []);
        return /^(insert|update|delete)/i.test(sql) ? count : "done";
      };
      results.push(`${await outcome().catch(({ message }) => `! ${message}`)}`);
    }
  } finally {
    for (const session of sessions.values()) await session.close();
  }
  return results;
}

export function realOutcomes(rdbms: Rdbms, steps: readonly string[]) {
  const connection = connectionTo(rdbms);
  return outcomes(() => connection.dialect.open(connection, { access: "write" }), steps);
}

export const labelled = (steps: readonly string[], results: readonly string[]) =>
  steps.map((step, index) => `${step} → ${results[index]}`);
