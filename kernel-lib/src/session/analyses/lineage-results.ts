import type { Finding } from "../../analysis/lineage/analysis";
import type { LostCounts, LostStep, TraceStep } from "../../analysis/lineage/figures";
import type { LostFinding } from "../../analysis/lineage/lost";
import type { TraceFinding } from "../../analysis/lineage/trace";
import type { PipelineSource } from "../../pipeline/load";
import type { SourceField, ExplainFinding } from "../../analysis/explain/explain";
import { freshnessLabel } from "../../protocol/labels";
import type { Provenance } from "../../protocol/caches-panel";
import type { AccountLine, Freshness, RunStatus } from "../../protocol/result";
import type { Layer } from "../layers/layer";
import { Result } from "../runs/result";
import type { Session } from "../session";

/** @internal */
export interface Followed<T extends Finding> {
  readonly source: PipelineSource;
  readonly status: RunStatus;
  readonly finding: T;
  readonly provenance: Provenance;
  /** What the recordings were fed in place of whole streams, and the doubts about them. */
  readonly basis?: string;
  readonly freshness?: Freshness;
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

/** What `explain` gives. Its layers are the rows of each aggregate on the way, and then those of each source. */
export class Explanation extends Result {
  /** What it shows: the value, what stands out, each step back, and where it stops. */
  readonly lines: AccountLine[];
  /** The rows of each aggregate, largest first, with `explain_percent` and `explain_note`. */
  readonly aggregates: Layer[];
  /** The rows that contribute, by source, with `source` and their place. */
  readonly sources: Layer[];
  /** The fields of those rows that the value is made from. */
  readonly fields: SourceField[];
  /** The sources' fields that bear on which rows count. */
  readonly deciding: SourceField[];

  /** @internal */
  constructor(session: Session, { source, status, finding, basis, freshness }: Followed<ExplainFinding>) {
    const [value, ...rest] = finding.account;
    const caveats = [
      basis && `Not from all rows: ${basis}.`,
      freshness && `The rows are ${freshnessLabel(freshness)}.`,
    ];
    const [partial, doubt] = caveats.map((text): AccountLine[] =>
      text ? [{ kind: "remark", depth: 0, text }] : [],
    );
    const account =
      freshness?.state === "stale"
        ? [value, ...partial, ...doubt, ...rest]
        : [value, ...partial, ...rest, ...doubt];
    super(session, source, { ...finding, account, status, secrets: [] });
    const firstSource = this.layers.length - finding.sourceCount;
    this.lines = account;
    this.aggregates = this.layers.slice(0, firstSource);
    this.sources = this.layers.slice(firstSource);
    this.fields = finding.reached;
    this.deciding = finding.deciding;
  }
}
