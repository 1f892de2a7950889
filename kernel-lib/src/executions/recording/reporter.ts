import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors";
import { ALL_TRANSFORMS, type Execution, type ExecutionState } from "../documents";
import type { DataSet } from "../execution-data";
import type { Location } from "../location";

const MIN_INTERVAL_MILLISECONDS = 50;
/** The longest delay that a timer takes. */
const MAX_DELAY_MILLISECONDS = 2 ** 31 - 1;
const TICK_MILLISECONDS = 250;
const PATIENCE_SECONDS = 5;

/** The run of a pipeline or workflow, as Hop's documents describe it. */
export interface Reported {
  readonly execution: Execution;
  readonly parts: readonly Execution[];
  readonly hasEnded: boolean;
  states(): { run: ExecutionState; parts: ExecutionState[] };
}

/** Keeps a location informed of a run. The run never waits for it, and each update makes good what earlier ones lost. */
export class Reporter {
  private readonly registered = new Set<string>();
  /** By id: the status that the location has. */
  private readonly statuses = new Map<string, string | null>();
  private updating: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private answers = 0;
  private missed?: string;

  constructor(
    private readonly location: Location,
    private readonly record: Reported,
    private readonly sets: () => DataSet[],
  ) {}

  start(): void {
    const { delayMillis, intervalMillis } = this.location.logging;
    const update = (pause: number): void => {
      this.updating = this.save()
        .catch((error: unknown) => (this.missed = messageOf(error)))
        .then(() => {
          if (this.record.hasEnded) return;
          const next = (): void => update(Math.max(intervalMillis, MIN_INTERVAL_MILLISECONDS));
          this.timer = setTimeout(next, Math.min(pause, MAX_DELAY_MILLISECONDS));
        });
    };
    update(delayMillis);
  }

  /** Call it when the record has ended. It waits while the location keeps answering, and says how it went. */
  async finish(onWait: () => void): Promise<string> {
    clearTimeout(this.timer);
    const { location, record } = this;
    const saved = this.updating
      .then(() => this.save().finally(() => location.close()))
      .then(
        () =>
          `Recorded as execution ${record.execution.id} in the location "${location.name}".` +
          (this.missed ? ` Updates during the run were lost: ${this.missed}` : ""),
        (error: unknown) =>
          `This run is not recorded${this.registered.size > 0 ? " in full" : ""}. ${messageOf(error)}`,
      );
    // Ticks and not the clock, since time in which this process is busy is not the location's fault.
    for (let ticks = 0; ticks * TICK_MILLISECONDS < PATIENCE_SECONDS * 1000;) {
      const { answers } = this;
      const sentence = await Promise.race([saved, sleep(TICK_MILLISECONDS)]);
      if (sentence) return sentence;
      ticks = this.answers === answers ? ticks + 1 : 0;
      onWait();
    }
    return `This run is not recorded${this.registered.size > 0 ? " in full" : ""}. Location "${location.name}": It has not answered for ${PATIENCE_SECONDS} s.`;
  }

  /** The run's own state goes last, since its end makes a caching location write. */
  private async save(): Promise<void> {
    const { location, record } = this;
    const finished = record.hasEnded;
    const states = record.states();
    const sets = this.sets();
    for (const execution of [record.execution, ...record.parts]) {
      if (this.registered.has(execution.id)) continue;
      await this.answered(location.register(execution));
      this.registered.add(execution.id);
    }
    for (const state of states.parts) {
      if (this.statuses.get(state.id) === state.statusDescription) continue;
      await this.answered(location.updateState(state));
      this.statuses.set(state.id, state.statusDescription);
    }
    try {
      const owner = {
        executionType: "Transform",
        parentId: record.execution.id,
        ownerId: ALL_TRANSFORMS,
      } as const;
      if (sets.length > 0)
        await this.answered(
          location.addData({ ...owner, finished, collectionDate: Date.now(), dataSetMeta: null, sets }),
        );
    } finally {
      // The run's state is saved even if the location refused the samples.
      await this.answered(location.updateState(states.run));
    }
  }

  private async answered(call: Promise<void>): Promise<void> {
    await call;
    this.answers++;
  }
}
