import { setImmediate } from "node:timers/promises";
import { inContext } from "../errors";
import { reach } from "../pipeline/graph";
import { transformContext } from "./configure";
import type { RunOutcome, Tap } from "./engine";
import type { Task } from "./task";

/** How long tasks may keep timers and messages waiting. */
const SLICE_MILLISECONDS = 20;

/**
 * Runs one task at a time, always the one furthest downstream that has work and whose rows are wanted.
 * That keeps buffers short, and makes a run independent of timing.
 */
export class Scheduler {
  private readonly downstreamFirst: Task[];
  private readonly tapsOf: Map<Task, Tap[]>;
  private unsatisfied: Tap[];
  /** Failed tasks whose earlier rows are still on their way down, the one furthest down last. */
  private failures: Task[] = [];
  private turn = 0;

  /** `tasks` come upstream first. */
  constructor(
    private readonly tasks: readonly Task[],
    private readonly taps: readonly Tap[],
  ) {
    this.downstreamFirst = tasks.toReversed();
    this.tapsOf = new Map(tasks.map((task) => [task, task.outbox.taps]));
    this.unsatisfied = [...taps];
  }

  async run(signal: AbortSignal): Promise<Omit<RunOutcome, "notes">> {
    const interruptAll = (): void => this.tasks.forEach((task) => task.interrupt());
    signal.addEventListener("abort", interruptAll);
    let error: Error | undefined;
    try {
      if (signal.aborted) interruptAll();
      await this.loop();
      const failure = this.failures.at(-1);
      if (failure) error = inContext(transformContext(failure.name), failure.error);
    } catch (thrown) {
      error = thrown as Error;
    }
    signal.removeEventListener("abort", interruptAll);
    for (const task of this.tasks) await task.release();

    const unfinished = this.tasks.filter(({ state }) => state !== "finished");
    const cutShort = new Set(unfinished.flatMap((task) => this.tapsOf.get(task) ?? []));
    const ended = new Set(this.taps.filter((tap) => !cutShort.has(tap)));
    if (error) return { ending: "failed", error, ended };
    return { ending: unfinished.length === 0 ? "completed" : signal.aborted ? "aborted" : "stopped", ended };
  }

  private async loop(): Promise<void> {
    let sliceStart = performance.now();
    const starters = this.tasks.filter(({ startsFirst }) => startsFirst);
    const next = (): Task | undefined => {
      const starter = starters.shift();
      return starter?.isLive && this.failures.length === 0 ? starter : this.next();
    };
    for (let task = next(); task; task = next()) {
      task.lastTurn = ++this.turn;
      await task.resume();
      await this.collect(task);
      if (this.unsatisfied.some((tap) => tap.satisfied)) await this.stopUnneeded();
      if (performance.now() - sliceStart > SLICE_MILLISECONDS) {
        await setImmediate();
        sliceStart = performance.now();
      }
    }
  }

  private async collect(task: Task): Promise<void> {
    try {
      await task.outbox.deliver();
    } catch (error) {
      // Its last rows were lost, so its streams did not reach their end.
      if (task.state === "finished") task.state = "stopped";
      throw error;
    }
    if (task.state === "finished") task.outbox.end();
    if (task.state === "failed") this.failures.push(task);
    if (!task.isLive) await task.release();
  }

  private next(): Task | undefined {
    const failure = this.failures.at(-1);
    const draining = failure && reach([failure], ({ outputs }) => outputs.map(({ consumer }) => consumer));
    let source: Task | undefined;
    for (const task of this.downstreamFirst) {
      if (!canProceed(task) || (draining && !draining.has(task))) continue;
      if (task.inputs.length > 0) return task;
      // Sources take turns, so that an endless one cannot starve another.
      if (!source || task.lastTurn <= source.lastTurn) source = task;
    }
    return source;
  }

  private async stopUnneeded(): Promise<void> {
    this.unsatisfied = this.unsatisfied.filter((tap) => !tap.satisfied);
    const tapped = this.tasks.filter((task) => this.tapsOf.get(task)?.some((tap) => !tap.satisfied));
    const needed = reach(tapped, ({ inputs, startsAfter }) => [
      ...inputs.map(({ producer }) => producer),
      ...startsAfter,
    ]);
    for (const task of this.tasks) if (!needed.has(task)) await task.release();
    // A failure beyond the end of a full sample is no more part of it than the rows there.
    this.failures = this.failures.filter((task) => needed.has(task));
  }
}

function canProceed(task: Task): boolean {
  if (task.state !== "paused" || task.awaiting?.readable === false) return false;
  if (task.startsAfter.some(({ state }) => state !== "finished")) return false;
  if (task.waiters.some(({ isLive }) => isLive)) return true;
  const readers = task.outputs.filter(({ consumer }) => consumer.isLive);
  return (
    readers.length === 0 ||
    readers.some(({ channel, consumer }) => consumer.awaiting === channel && !channel.readable)
  );
}
