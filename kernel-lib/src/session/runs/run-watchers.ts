import type { HopCount } from "../../engine/engine";
import type { MadeFrom } from "../../jobs/made-from";
import type { PipelineSource } from "../../pipeline/load";
import type { Ending } from "../../protocol/result";

/** How far a run of this session has come. The last report of a run has its ending. */
export interface RunReport {
  readonly source: PipelineSource;
  /** For the pipeline of an action: that pipeline, with what the action gave it. */
  readonly reached?: PipelineSource;
  /** See `loadKeyOf`. */
  readonly loadKey: string;
  readonly startedAt: number;
  readonly hops: readonly HopCount[];
  readonly ending?: Ending;
  readonly madeFrom?: readonly MadeFrom[];
}

/** The counts of each pipeline's latest run, whether a cell or a click started it. */
export class RunWatchers {
  private readonly watchers = new Set<(report: RunReport) => void>();
  private readonly reports = new Map<string, RunReport>();

  latest(file: string, loadKey: string): RunReport | undefined {
    return this.reports.get(`${loadKey} ${file}`);
  }

  watch(watcher: (report: RunReport) => void, signal: AbortSignal): void {
    this.watchers.add(watcher);
    signal.addEventListener("abort", () => this.watchers.delete(watcher));
  }

  tell(report: RunReport): void {
    const { source, loadKey, ending, hops } = report;
    // A plan or a refusal ends without having moved a row, and leaves the counts as they are.
    if (ending && hops.length === 0 && this.latest(source.file, loadKey)?.startedAt !== report.startedAt)
      return;
    this.reports.set(`${loadKey} ${source.file}`, report);
    for (const watcher of this.watchers) watcher(report);
  }
}
