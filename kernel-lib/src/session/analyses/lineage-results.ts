import type { Finding } from "../../analysis/lineage/analysis";
import type { LostCounts, LostStep, TraceStep } from "../../analysis/lineage/figures";
import type { LostFinding } from "../../analysis/lineage/lost";
import type { TraceFinding } from "../../analysis/lineage/trace";
import type { PipelineSource } from "../../pipeline/load";
import type { RunStatus } from "../../protocol/result";
import type { Layer } from "../layers/layer";
import { Result } from "../runs/result";
import type { Session } from "../session";

/** @internal */
export interface Followed<T extends Finding> {
  readonly source: PipelineSource;
  readonly status: RunStatus;
  readonly finding: T;
}

/** What `lost` gives. */
export class Lost extends Result {
  /** The lost rows as they were at `from`, with `lost_at` and `lost_reason`. */
  readonly lost: Layer;
  /** The rows that arrive more than once, if there are any, with `multiplied_at`, `_reason` and `_times`. */
  readonly multiplied?: Layer;
  readonly counts: LostCounts;
  /** Upstream first. */
  readonly steps: LostStep[];

  /** @internal */
  constructor(session: Session, { source, status, finding }: Followed<LostFinding>) {
    super(session, source, { ...finding, status, secrets: [] });
    [this.lost, this.multiplied] = this.layers;
    this.counts = finding.counts;
    this.steps = finding.steps;
  }
}

/** What `trace` gives. Its first layer has the row at every step. */
export class Trace extends Result {
  readonly steps: TraceStep[];

  /** @internal */
  constructor(session: Session, { source, status, finding }: Followed<TraceFinding>) {
    super(session, source, { ...finding, status, secrets: [] });
    this.steps = finding.steps;
  }
}
