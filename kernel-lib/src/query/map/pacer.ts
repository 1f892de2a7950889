import { setImmediate } from "node:timers/promises";

const TURN_MILLISECONDS = 10;

/** Lets a long loop give way to other requests, and notice that it was cancelled. */
export class Pacer {
  private since = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get isDue(): boolean {
    return performance.now() - this.since > TURN_MILLISECONDS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
    this.since = performance.now();
  }
}
