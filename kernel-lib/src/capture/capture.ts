import { totalOf } from "../collections";
import type { HopCount, PreparedRun } from "../engine/engine";
import { defectFrames, messageOf } from "../errors";
import { bytesLabel, countLabel, countText, streamLabel } from "../protocol/labels";
import type { Ending, RunStatus } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { Database } from "../system/duckdb";
import { temporaryFolder } from "../system/private-folder";
import type { Destination } from "./destination";
import type { StoreTap } from "./store-tap";

const PROGRESS_MILLISECONDS = 250;
const PROGRESS_LINES = 12;
const WRITER_MEMORY_MIB = 512;

export interface CaptureOptions {
  readonly signal: AbortSignal;
  readonly timeoutSeconds?: number;
  readonly workFolder: string;
  readonly onProgress: (text: string, hops: readonly HopCount[]) => void;
}

export interface Capture {
  readonly status: RunStatus;
  readonly layers: StoredLayer[];
  readonly hops: HopCount[];
}

/** Executes a prepared run and takes its streams to their destination. However it ends, the rows so far are kept. */
export async function capture(
  run: PreparedRun,
  destination: Destination,
  options: CaptureOptions,
): Promise<Capture> {
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  await using scratch = await temporaryFolder(options.workFolder, "run");
  // One thread compresses parts, and leaves the other core to the rows.
  using database = await Database.open({
    workFolder: scratch.path,
    memoryMiB: WRITER_MEMORY_MIB,
    threads: 1,
  });
  const stopper = new AbortController();
  const cancel = (): void => stopper.abort("cancelled");
  const timers: NodeJS.Timeout[] = [];
  try {
    const capturedAt = new Date().toISOString();
    let taps: StoreTap[] = [];
    let isRunning = true;
    const report = (): void => {
      // Silence after a stop tells the parent that the engine is stuck.
      if (isRunning && stopper.signal.aborted && !run.start) return;
      const hops = run.hopCounts();
      options.onProgress(progressText(taps, hops, seconds()), hops);
    };
    timers.push(setInterval(report, PROGRESS_MILLISECONDS));
    if (options.timeoutSeconds)
      timers.push(setTimeout(() => stopper.abort("timeout"), options.timeoutSeconds * 1000));
    if (options.signal.aborted) cancel();
    options.signal.addEventListener("abort", cancel);

    const runOptions = { signal: stopper.signal, scratchFolder: scratch.path };
    const early = await run.start?.(runOptions);
    if (!early) taps = await destination.open({ run, database, capturedAt });
    const outcome = early ?? (await run.execute(taps, runOptions));
    isRunning = false;
    let error: unknown = outcome.error;
    for (const tap of taps) await tap.finish().catch((fault: unknown) => (error ??= fault));
    const endings = {
      completed: "completed",
      stopped: "limit",
      aborted: stopper.signal.reason as Ending,
      failed: "failed",
    } as const;
    let ending = error ? "failed" : endings[outcome.ending];
    const layers = early ? [] : await destination.close({ outcome, ending, error });
    if (ending === "completed" && layers.some(({ info }) => info.ending === "limit")) ending = "limit";

    const status: RunStatus = {
      ending,
      ...(error !== undefined && { error: messageOf(error) + defectFrames(error) }),
      held: [...run.held],
      written: [...run.written],
      notes: [...outcome.notes, ...recordingSummary(layers, seconds())],
      seconds: seconds(),
    };
    return { status, layers, hops: run.hopCounts() };
  } finally {
    await run.dispose?.();
    timers.forEach(clearTimeout);
    options.signal.removeEventListener("abort", cancel);
  }
}

function recordingSummary(layers: readonly StoredLayer[], seconds: number): string[] {
  const parts = layers.flatMap(({ info, store }) => (info.kind === "cache" ? store.parts : []));
  if (parts.length === 0) return [];
  return [`Recorded ${flowLabel(totalOf(parts, "rows"), seconds)} · ${bytesLabel(totalOf(parts, "bytes"))}.`];
}

function flowLabel(rows: number, seconds: number): string {
  return `${countLabel(rows)} · ${countLabel(Math.round(rows / seconds))}/s`;
}

function progressText(taps: readonly StoreTap[], hops: readonly HopCount[], seconds: number): string {
  const tapLines = taps.map(({ stream, streamRowCount, matchedRowCount, writer }) => {
    const matched = matchedRowCount < streamRowCount ? ` · ${countText(matchedRowCount)} matching` : "";
    const stored = `${bytesLabel(totalOf(writer.parts, "bytes"))} on disk`;
    return `${streamLabel(stream)}: ${flowLabel(streamRowCount, seconds)}${matched} · ${stored}`;
  });
  // Behind a sort or a filter the taps may see nothing for long.
  const mostTapped = Math.max(0, ...taps.map(({ streamRowCount }) => streamRowCount));
  const hopLines = hops
    .filter(({ rows }) => rows > mostTapped)
    .map(({ from, to, rows }) => `${from} → ${to}: ${flowLabel(rows, seconds)}`);
  return [`Running for ${seconds.toFixed(0)} s`, ...[...tapLines, ...hopLines].slice(0, PROGRESS_LINES)].join(
    "\n",
  );
}
