import { once } from "node:events";
import { PassThrough } from "node:stream";
import { writeDerivedLayer } from "../capture/derived-layer";
import { inContext, InspectorError } from "../errors";
import { isWithin } from "../pipeline/paths";
import { portablePath } from "../pipeline/source-paths";
import { countLabel, namesLabel } from "../protocol/labels";
import type { LayerInfo } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import type { TargetRows, WrittenTarget } from "../sandbox/changes/target";
import { writtenTargets } from "../sandbox/changes/written-targets";
import type { Rejections, Sandbox } from "../sandbox/sandbox";
import { OutOfSpace } from "../store/out-of-space";
import { Database } from "../system/duckdb";
import { removeFolder, temporaryFolder } from "../system/private-folder";
import { appendFields } from "../values/field";
import type { Row } from "../values/value";
import type { Job, JobReport } from "./job";
import type { JobContext } from "./job-runner";
import { JobSandboxes } from "./job-sandboxes";

export type RehearsalJob = Omit<Job, "request" | "write">;

/** A table or a file, with its rows before and after. A side that is not there has none. */
export interface RehearsedTarget {
  readonly target: string;
  readonly kind: "table" | "file";
  readonly aliases: readonly string[];
  readonly key: readonly string[];
  readonly before: StoredLayer;
  readonly after: StoredLayer;
  /** What its rows alone do not tell. */
  readonly fate?: "created" | "deleted" | "rewritten";
}

/** Its layers are the rows that a database rejected. */
export interface RehearsalReport extends JobReport {
  readonly targets: readonly RehearsedTarget[];
}

const BATCH_ROWS = 1000;
const CAUSE = { name: "rejected_because", type: "String" } as const;

/** Does a normal run in a new sandbox, and stores what that changed. */
export async function runRehearsal(
  job: RehearsalJob,
  context: JobContext,
  run: (job: Job, context: JobContext) => Promise<JobReport>,
): Promise<RehearsalReport> {
  const sandboxes = new JobSandboxes(job, context);
  const sandbox = await sandboxes.open(true);
  const capturedAt = new Date().toISOString();
  // A path that was guessed would make it differ from a run.
  const source = { ...job.source, mayWrite: true };
  const stored: StoredLayer[] = [];
  try {
    const report = await sandboxes.inside(sandbox, (inner) =>
      run({ ...job, source, request: { kind: "run" }, write: [] }, inner),
    );
    sandboxes.secrets.push(...report.secrets);
    const hasEnded = report.status.ending === "completed" || report.status.ending === "failed";
    await sandbox.requireRoom();
    await using scratch = await temporaryFolder(sandboxes.workFolder, "rehearsal");
    using database = await Database.open({ workFolder: scratch.path, memoryMiB: 256, threads: 1 });
    const traits = {
      capturedAt,
      timeZone: job.source.timeZone,
      assumedSrid: job.assumedSrid,
      ranWith: sandboxes.ranWith,
    };
    const keeper = new Keeper(database, sandboxes, context, traits, stored);
    const reading = { ...traits, signal: context.signal, scratchFolder: async () => scratch.path };
    const written = hasEnded ? await writtenTargets(sandbox, reading) : [];
    const targets: RehearsedTarget[] = [];
    for (const target of written) {
      const name = sandboxes.mask(nameOf(target, written, job.source.workingFolder));
      targets.push(await keeper.target(target, name));
    }
    const layers: StoredLayer[] = [];
    for (const rejections of hasEnded ? sandbox.rejections.values() : [])
      layers.push(await keeper.rejected(rejections));
    const sentences = ["Rehearsed on private copies. Nothing was written.", ...folderSentences(sandbox, job)];
    return { ...sandboxes.asRehearsed({ ...report, layers }, sandbox, sentences), targets };
  } catch (error) {
    for (const { store } of stored) await removeFolder(store.folder);
    throw error;
  } finally {
    await sandboxes.discard(sandbox);
  }
}

function shortPath(path: string, workingFolder: string): string {
  return isWithin(path, workingFolder) ? portablePath(workingFolder, path) : path;
}

function nameOf(
  { kind, name, qualifier }: WrittenTarget,
  all: readonly WrittenTarget[],
  workingFolder: string,
): string {
  const isShared = all.filter((other) => other.name === name).length > 1;
  if (kind === "table") return isShared ? `${qualifier}:${name}` : name;
  return shortPath(name, workingFolder) + (isShared ? `:${qualifier}` : "");
}

function folderSentences({ overlay }: Sandbox, { source }: RehearsalJob): string[] {
  return Object.entries(overlay.touchedFolders()).flatMap(([fate, folders]) =>
    folders.length > 0
      ? `Folders that would be ${fate}: ${namesLabel(folders.map((path) => shortPath(path, source.workingFolder)))}.`
      : [],
  );
}

/** Stores rows as layers. */
class Keeper {
  constructor(
    private readonly database: Database,
    private readonly sandboxes: JobSandboxes,
    private readonly context: JobContext,
    private readonly traits: Pick<LayerInfo, "capturedAt" | "timeZone" | "assumedSrid" | "ranWith">,
    private readonly stored: StoredLayer[],
  ) {}

  async target(written: WrittenTarget, target: string): Promise<RehearsedTarget> {
    const { kind, name, qualifier, aliases = [], differs, readings } = written;
    for (let attempt = 0; ; attempt++) {
      const earlier = this.stored.length;
      try {
        const { before, after, key } = await readings[attempt]();
        const none = { fields: (after ?? before)?.fields ?? [], batches: [] };
        const sides = {
          before: await this.keep(target, `${target}, as it is`, before ?? none),
          after: await this.keep(target, `${target}, as it would be`, after ?? none),
        };
        const geometryFields = (side: StoredLayer, other: StoredLayer): number[] =>
          (side.info.rowCount === 0 && !(before && after) ? other : side).info.geometryFields;
        sides.before.info.geometryFields = geometryFields(sides.before, sides.after);
        sides.after.info.geometryFields = geometryFields(sides.after, sides.before);
        sides.after.info.isRehearsed = true;
        const fate = !before ? "created" : !after ? "deleted" : differs ? "rewritten" : undefined;
        const names = [name, kind === "table" ? `${qualifier}:${name}` : `${name}:${qualifier}`, ...aliases];
        return { target, kind, key, fate, ...sides, aliases: names.map(this.sandboxes.mask) };
      } catch (error) {
        this.context.signal.throwIfAborted();
        if (
          !(error instanceof InspectorError) ||
          error instanceof OutOfSpace ||
          attempt + 1 === readings.length
        )
          throw inContext(target, error);
        for (const { store } of this.stored.splice(earlier)) await removeFolder(store.folder);
      }
    }
  }

  rejected({ transform, fields, rows }: Rejections): Promise<StoredLayer> {
    const batches = new PassThrough({ objectMode: true, highWaterMark: 1 });
    const waiting: Row[] = [];
    const add = (row: Row): Promise<void> | undefined => {
      waiting.push([...row.slice(0, -1), this.sandboxes.mask(String(row.at(-1)))]);
      const isFull = waiting.length === BATCH_ROWS && !batches.write(waiting.splice(0));
      return isFull ? once(batches, "drain").then(() => {}) : undefined;
    };
    rows.drain(add).then(
      () => batches.end(waiting),
      (error: Error) => batches.destroy(error),
    );
    return this.keep(transform, `${transform}: Rejected`, { fields: appendFields(fields, [CAUSE]), batches });
  }

  private async keep(
    transform: string,
    title: string,
    { fields, batches }: TargetRows,
  ): Promise<StoredLayer> {
    const { signal, onProgress } = this.context;
    let [count, shownAt] = [0, 0];
    async function* watched(): AsyncGenerator<readonly Row[]> {
      for await (const rows of batches) {
        signal.throwIfAborted();
        count += rows.length;
        if (performance.now() - shownAt > 250) {
          onProgress(`Reading ${title}: ${countLabel(count)}`, []);
          shownAt = performance.now();
        }
        yield rows;
      }
    }
    const description = {
      ...this.traits,
      stream: { transform, kind: "MAIN" as const },
      title,
      fields: [...fields],
    };
    const layer = await writeDerivedLayer(this.database, this.sandboxes.workFolder, description, watched());
    this.stored.push(layer);
    return layer;
  }
}
