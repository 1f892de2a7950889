import { setTimeout as sleep } from "node:timers/promises";
import { Batch } from "../../columns/batch";
import type { Activity } from "../../engine/activity";
import { BUILTIN_LABEL } from "../../engine/builtin-engine";
import type {
  Engine,
  Feed,
  HopCount,
  PreparedRun,
  RunOptions,
  RunOutcome,
  Section,
  Tap,
  Usage,
} from "../../engine/engine";
import { streamKey, type Topology } from "../../engine/topology";
import { Refusal } from "../../errors";
import { namesLabel } from "../../protocol/labels";
import type { StreamId } from "../../protocol/result";
import type { Field } from "../../values/field";
import type { Conduct } from "../effects/conduct";
import { Border, requireExactEntry } from "./border";
import { Crossing } from "./crossing";
import type { Stage } from "./stages";

/** So many batches are no burst after a pause, as from a sort. */
const STEADY_BATCHES = 5;
/** How long the rows that have crossed are still taken in after an abort. */
const DRAIN_MILLISECONDS = 1000;

/** A sample would have had to wait for a long stream. */
export class LongWait extends Refusal {}

export interface StagedPlan {
  readonly section: Section;
  readonly topology: Topology;
  readonly stages: readonly Stage[];
  /** Of the whole section, since a writer in one stage may matter to a reader in another. */
  readonly conduct: Conduct;
  readonly builtin: Engine;
  readonly hop: Engine;
  readonly hopLabel: string;
  readonly notes: readonly string[];
  /** Hop starts only once it has all its input. Beyond this much of it, `start` gives up with a `LongWait`. */
  readonly patience?: { readonly rows: number; readonly milliseconds: number };
}

/** A section whose stages run on both engines. A built-in stage takes Hop's rows as they come. */
export class StagedRun implements PreparedRun {
  readonly engine: string;
  readonly held: readonly string[];
  readonly written: readonly string[];
  readonly onHop: readonly string[];
  private readonly runs = new Map<Stage, PreparedRun>();
  /** By the stage that reads them. */
  private readonly crossings = new Map<Stage, Crossing[]>();
  /** Of all stages but the last, in their order. */
  private readonly outcomes: Promise<RunOutcome>[] = [];
  private readonly stopper = new AbortController();
  private readonly waited = { rows: 0, batches: 0, since: Infinity };

  private constructor(private readonly plan: StagedPlan) {
    const { section, stages, conduct, hopLabel } = plan;
    this.onHop = section.pipeline.graph.order.filter((name) =>
      stages.some(({ isOnHop, running }) => isOnHop && running.has(name)),
    );
    this.engine = this.onHop.length < section.running.size ? `${BUILTIN_LABEL} with ${hopLabel}` : hopLabel;
    this.held = conduct.held;
    this.written = conduct.written;
    for (const stage of stages) this.crossings.set(stage, []);
  }

  /** Later stages can be prepared only once Hop has told its fields. */
  static async prepare(plan: StagedPlan): Promise<StagedRun> {
    const staged = new StagedRun(plan);
    const [first] = plan.stages;
    if (!first.isOnHop) staged.requireExactEntries(first, await staged.prepareStage(first));
    return staged;
  }

  async start({ signal, scratchFolder }: RunOptions): Promise<RunOutcome | undefined> {
    const options = { signal: AbortSignal.any([signal, this.stopper.signal]), scratchFolder };
    for (const stage of this.plan.stages) {
      const border = stage.isOnHop ? new Border(this.plan.topology, stage.running) : undefined;
      // There is one Hop, and each stage has it to itself.
      if (border && stage !== this.plan.stages.find(({ isOnHop }) => isOnHop))
        await Promise.all(this.outcomes);
      const run = this.runs.get(stage) ?? (await this.prepareStage(stage, border));
      const early = await run.start?.(options);
      if (this.stopper.signal.reason instanceof LongWait) throw this.stopper.signal.reason;
      if (early) return this.conclude(early, signal);
      if (stage === this.last) break;
      if (!border) this.requireExactEntries(stage, run);
      await this.launch(stage, run, border, options);
    }
    return undefined;
  }

  async execute(taps: readonly Tap[], { signal, scratchFolder }: RunOptions): Promise<RunOutcome> {
    // Hop writes its last rows only as it stops.
    const drained = new AbortController();
    const drain = (): void =>
      void Promise.all(this.outcomes)
        .then(() => sleep(DRAIN_MILLISECONDS, undefined, { ref: false }))
        .then(() => drained.abort());
    if (signal.aborted) drain();
    signal.addEventListener("abort", drain, { once: true });
    const options = { signal: this.written.length > 0 ? signal : drained.signal, scratchFolder };
    return this.conclude(await this.runOf(this.last).execute(taps, options), signal);
  }

  async dispose(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.outcomes);
    for (const run of this.runs.values()) await run.dispose?.();
    for (const crossings of this.crossings.values())
      await Promise.all(crossings.splice(0).map((crossing) => crossing.delete()));
  }

  fieldsOf(stream: StreamId): readonly Field[] {
    return this.runOf(this.last).fieldsOf(stream);
  }

  usageOf(transform: string): Usage {
    const stage = this.plan.stages.find(({ running }) => running.has(transform));
    // A stage after one that failed was never prepared.
    return (
      (stage && this.runs.get(stage)?.usageOf(transform)) ??
      (this.plan.conduct.usages.get(transform) as Usage)
    );
  }

  /** Both sides count a hop that crosses, and the sender is ahead. */
  hopCounts(): HopCount[] {
    const counts = new Map<string, HopCount>();
    for (const count of [...this.runs.values()].flatMap((run) => run.hopCounts())) {
      const key = JSON.stringify([count.from, count.to]);
      if (count.rows >= (counts.get(key)?.rows ?? 0)) counts.set(key, count);
    }
    return [...counts.values()];
  }

  activity(): Activity[] {
    return [...this.runs].flatMap(
      ([{ running }, run]) => run.activity?.().filter(({ transform }) => running.has(transform)) ?? [],
    );
  }

  private get last(): Stage {
    return this.plan.stages[this.plan.stages.length - 1];
  }

  private runOf(stage: Stage): PreparedRun {
    return this.runs.get(stage) as PreparedRun;
  }

  private async prepareStage(stage: Stage, border?: Border): Promise<PreparedRun> {
    const { section, hop, builtin } = this.plan;
    const available: Feed[] = [...section.feeds, ...(this.crossings.get(stage) ?? [])];
    const feeds = available.filter((feed) => includes(stage.inputs, feed.stream));
    const isLast = stage === this.last;
    const run = await (border ? hop : builtin).prepare({
      ...{ pipeline: section.pipeline, inputs: section.inputs, trust: section.trust, running: stage.running },
      feeds: border ? feeds.map((feed) => border.enter(feed)) : feeds,
      streams: isLast ? section.streams : stage.outputs,
      write: isLast ? section.write : new Set(),
      promptRows: section.firstRows,
    });
    this.runs.set(stage, run);
    return run;
  }

  private requireExactEntries({ outputs }: Stage, run: PreparedRun): void {
    const entering = this.plan.stages.flatMap(({ isOnHop, inputs }) => (isOnHop ? inputs : []));
    for (const stream of outputs) if (includes(entering, stream)) requireExactEntry(run.fieldsOf(stream));
  }

  /** Sets a stage going, with its rows on their way to those that take them. */
  private async launch(
    stage: Stage,
    run: PreparedRun,
    border: Border | undefined,
    options: RunOptions,
  ): Promise<void> {
    const isAwaited = this.plan.stages
      .slice(this.plan.stages.indexOf(stage) + 1)
      .some(({ isOnHop }) => isOnHop);
    const taps = new Map<Tap, Crossing[]>();
    for (const stream of stage.outputs) {
      const { fields = run.fieldsOf(stream), restore } = border?.leave(run.fieldsOf(stream)) ?? {};
      const readers = this.plan.stages.filter(({ inputs }) => includes(inputs, stream));
      const crossings: Crossing[] = [];
      for (const reader of readers) {
        const crossing = await Crossing.create(stream, fields, options.scratchFolder);
        crossings.push(crossing);
        this.crossings.get(reader)?.push(crossing);
      }
      // Hop's own geometry, if it has any, is not ours to the last digit.
      const counts = isAwaited && fields.every(({ type }) => type !== "Geometry");
      const accept = (given: Batch): void => {
        const batch = restore ? Batch.ofRows(restore(given.rows)) : given;
        for (const crossing of crossings) crossing.put(batch);
        if (counts) this.countWait(batch.length);
      };
      const onEnd = (): void => crossings.forEach((crossing) => crossing.end("whole"));
      taps.set({ stream, satisfied: false, accept, onEnd }, crossings);
    }
    this.outcomes.push(
      run.execute([...taps.keys()], options).then(async (outcome) => {
        for (const [tap, crossings] of taps)
          for (const crossing of crossings) crossing.end(outcome.ended.has(tap) ? "whole" : "broken");
        await run.dispose?.().catch(() => {});
        return outcome;
      }),
    );
  }

  private countWait(rows: number): void {
    const { waited } = this;
    const { patience } = this.plan;
    if (!patience) return;
    waited.rows += rows;
    waited.since = Math.min(waited.since, Date.now());
    const trickles = ++waited.batches > STEADY_BATCHES && Date.now() - waited.since > patience.milliseconds;
    if (waited.rows > patience.rows || trickles)
      this.stopper.abort(new LongWait("a sample need not wait for the whole of a long input"));
  }

  /** The outcome of the whole, once the stage that was started last has ended. */
  private async conclude(latest: RunOutcome, signal: AbortSignal): Promise<RunOutcome> {
    if (latest.ending !== "completed") this.stopper.abort();
    const earlier = await Promise.all(this.outcomes);
    const where = `Apache Hop ran ${namesLabel([...this.onHop])}, and the ${BUILTIN_LABEL} the rest.`;
    const notes = [
      ...this.plan.notes,
      ...(this.engine === this.plan.hopLabel ? [] : [where]),
      ...new Set([...earlier, latest].flatMap((outcome) => outcome.notes)),
    ];
    const isCutShort = [...this.crossings.values()].flat().some(({ hasFailedReader }) => hasFailedReader);
    // As in one piece, a failure beyond the last row of every sample is not seen.
    if (latest.ending === "stopped" || (latest.ending === "failed" && !isCutShort))
      return { ...latest, notes };
    const { ended } = latest;
    const failure = earlier.find(({ ending }) => ending === "failed");
    // A stage that an abort cut short may have failed a later one, but not the run.
    const wasAborted =
      signal.aborted && earlier.find(({ ending }) => ending !== "completed")?.ending === "aborted";
    if (failure && !wasAborted) return { ...failure, ended, notes };
    return latest.ending === "failed" && signal.aborted
      ? { ending: "aborted", ended, notes }
      : { ...latest, notes };
  }
}

function includes(streams: readonly StreamId[], stream: StreamId): boolean {
  return streams.some((other) => streamKey(other) === streamKey(stream));
}
