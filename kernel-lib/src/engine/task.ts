import type { Channel } from "./channel";
import type { Outbox } from "./outbox";

/** One copy of a transform as a coroutine. It runs only between a `resume` and its next `pause`. */
export class Task {
  state: "paused" | "running" | "finished" | "failed" | "stopped" = "paused";
  /** The channel that it has paused to read. */
  awaiting?: Channel;
  error?: unknown;
  /** When it last ran, by the scheduler's count. */
  lastTurn = 0;
  startsFirst = false;
  endedAt?: number;
  readonly counts = { Read: 0, Input: 0, Output: 0, Updated: 0 };
  readonly inputs: { channel: Channel; producer: Task }[] = [];
  readonly outputs: { channel: Channel; consumer: Task }[] = [];
  /** The tasks that must finish before it starts, and those that wait so for it. */
  readonly startsAfter: Task[] = [];
  readonly waiters: Task[] = [];
  private readonly stopper = new AbortController();
  private execution?: Promise<void>;
  private wake?: () => void;
  private paused?: () => void;

  constructor(
    readonly name: string,
    readonly outbox: Outbox,
    private readonly body: (task: Task) => Promise<void>,
  ) {}

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  get isLive(): boolean {
    return this.state === "paused" || this.state === "running";
  }

  /** For the scheduler: settles when the task pauses or ends. */
  resume(): Promise<void> {
    this.state = "running";
    this.awaiting = undefined;
    return new Promise((paused) => {
      this.paused = paused;
      if (this.execution) this.wake?.();
      else this.execution = this.execute();
    });
  }

  /** For the body: hands control back until rows are wanted and, if one is given, the channel is readable. */
  async pause(channel?: Channel): Promise<void> {
    this.signal.throwIfAborted();
    this.state = "paused";
    this.awaiting = channel;
    await new Promise<void>((wake) => {
      this.wake = wake;
      this.paused?.();
    });
    this.signal.throwIfAborted();
  }

  /** Makes the body's current `await` throw. */
  interrupt(): void {
    if (!this.isLive) return;
    this.state = "stopped";
    this.awaiting = undefined;
    this.stopper.abort();
    this.wake?.();
  }

  /** Ends the task if it still lives, and waits until it has let go of everything. */
  async release(): Promise<void> {
    this.interrupt();
    await this.execution;
    for (const { channel } of this.inputs) await channel.abandon();
  }

  private async execute(): Promise<void> {
    try {
      await this.body(this);
      if (this.isLive) this.state = "finished";
    } catch (error) {
      if (this.isLive) this.state = "failed";
      this.error = error;
    }
    this.endedAt = Date.now();
    this.paused?.();
  }
}
