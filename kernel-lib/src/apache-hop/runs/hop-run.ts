import type { Activity } from "../../engine/activity";
import type { HopCount, PreparedRun, RunOptions, RunOutcome, Tap, Usage } from "../../engine/engine";
import { producerOf, streamKey } from "../../engine/topology";
import { type InspectorError, Refusal } from "../../errors";
import { environmentOf } from "../../pipeline/load";
import type { StreamId } from "../../protocol/result";
import type { Field } from "../../values/field";
import type { Link } from "../clone/clone";
import { lazyEncodingOf } from "../clone/limits";
import type { CopyStatus } from "../server/server-client";
import type { TapReading } from "./tap-file";
import { type HopPlan, type Staged, Venue } from "./venue";

/** What the runs on all of Hop's engines have in common. */
export abstract class HopRun implements PreparedRun {
  readonly engine: string;
  readonly held: readonly string[];
  readonly written: readonly string[];
  protected readonly fields = new Map<string, readonly Field[]>();
  protected readonly stagings: Staged[] = [];
  private venue?: Venue;

  constructor(protected readonly plan: HopPlan) {
    this.engine = plan.placement.label;
    this.held = plan.conduct.held;
    this.written = plan.conduct.written;
  }

  /** Runs until every stream's fields are known. It may throw why they never will be. */
  protected abstract begin(venue: Venue, signal: AbortSignal): Promise<void>;

  abstract execute(taps: readonly Tap[], options: RunOptions): Promise<RunOutcome>;

  async start(options: RunOptions): Promise<RunOutcome | undefined> {
    this.venue = new Venue(this.plan, options);
    try {
      await this.begin(this.venue, options.signal);
      return undefined;
    } catch (error) {
      if (options.signal.aborted) return this.outcome("aborted");
      if (error instanceof Refusal) throw error;
      return this.outcome(error as Error);
    }
  }

  async dispose(): Promise<void> {
    await this.venue?.close();
  }

  fieldsOf(stream: StreamId): readonly Field[] {
    return this.fields.get(streamKey(stream)) ?? [];
  }

  usageOf(transform: string): Usage {
    const { conduct, placement } = this.plan;
    let usage = conduct.usages.get(transform) as Usage;
    if (!placement.isElsewhere) return { ...usage, ranOnHop: true };
    // Its files are those of another machine.
    usage = { ...usage, searches: [], foundNoFile: false };
    const reads = conduct.judgements.get(transform)?.nature.kind === "reader";
    return {
      ...usage,
      others: [
        ...usage.others,
        ...(reads ? [`what "${transform}" reads on ${placement.label}`] : []),
        `the version of ${placement.label}`,
      ],
    };
  }

  hopCounts(): HopCount[] {
    const counts = this.stagings.flatMap(({ clone, run }) =>
      hopCountsOf(clone.links, run.status?.copies ?? []),
    );
    return [...new Map(counts.map((count) => [JSON.stringify([count.from, count.to]), count])).values()];
  }

  activity(): Activity[] {
    const status = this.stagings.at(-1)?.run.status;
    const state = !status?.isOver ? "running" : status.isStopped ? "stopped" : "finished";
    return (status?.copies ?? [])
      .filter(({ transform }) => this.plan.section.running.has(transform))
      .map(({ transform, copy, errors, ...lines }) => ({
        transform,
        copy,
        state: errors > 0 ? "failed" : state,
        counts: {
          Read: lines.read,
          Written: lines.written,
          Rejected: lines.rejected,
          Input: lines.input,
          Output: lines.output,
          Updated: lines.updated,
        },
      }));
  }

  log(): string {
    return this.stagings.map((staged) => this.venue?.logOf(staged)).join("\n");
  }

  protected failureOf(staged: Staged): InspectorError {
    return (this.venue as Venue).failureOf(staged);
  }

  protected reading(stream: StreamId, mayGrow: () => boolean): TapReading {
    const { section } = this.plan;

    return {
      environment: environmentOf(section.pipeline),
      lazyEncoding: lazyEncodingOf(section, producerOf(stream)),
      mayGrow,
    };
  }

  protected outcome(
    how: Exclude<RunOutcome["ending"], "failed"> | Error,
    ended: readonly Tap[] = [],
  ): RunOutcome {
    const { notes, placement } = this.plan;
    const isStuck = placement.server && this.stagings.some(({ run }) => run.isStuck);
    return {
      ...(typeof how === "string" ? { ending: how } : { ending: "failed", error: how }),
      ended: new Set(ended),
      notes: [
        ...new Set([...notes, ...this.stagings.flatMap((staged) => staged.notes)]),
        ...(isStuck ? [`The run has not yet stopped on ${placement.label}, and stays listed there.`] : []),
      ],
    };
  }
}

/**
 * Hop counts rows by transform. A hop's count is what remains of such a total once the other hops at that end
 * are known. Where that never happens, the hop is left out.
 */
export function hopCountsOf(links: readonly Link[], copies: readonly CopyStatus[]): HopCount[] {
  const sums = [...new Set(copies.map(({ transform }) => transform))].flatMap((name) => {
    const total = (key: "read" | "written" | "rejected"): number =>
      copies.reduce((sum, copy) => sum + (copy.transform === name ? copy[key] : 0), 0);
    return [
      { links: links.filter(({ from, isError }) => from === name && isError), rows: total("rejected") },
      { links: links.filter(({ from, isError }) => from === name && !isError), rows: total("written") },
      { links: links.filter(({ to }) => to === name), rows: total("read") },
    ];
  });
  // A difference of totals that were taken while rows flow is less sure than one total.
  sums.sort((a, b) => a.links.length - b.links.length);
  const counts = new Map<Link, number>();
  for (let known = -1; known < counts.size;) {
    known = counts.size;
    for (const sum of sums) {
      const open = sum.links.filter((link) => !counts.has(link));
      const rest = sum.links.reduce((rows, link) => rows - (counts.get(link) ?? 0), sum.rows);
      if (open.length === 1) counts.set(open[0], Math.max(0, rest));
    }
  }
  return links.flatMap((link) => {
    const rows = counts.get(link);
    return link.hop && rows !== undefined ? { ...link.hop, rows } : [];
  });
}
