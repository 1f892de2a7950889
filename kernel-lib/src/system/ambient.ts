import { AsyncLocalStorage } from "node:async_hooks";

/** A value that all code sees which some work starts, however deep. */
export class Ambient<T> {
  private readonly storage = new AsyncLocalStorage<T | undefined>();
  private users = 0;

  get value(): T | undefined {
    return this.storage.getStore();
  }

  /** What failed work leaves running goes on seeing the value. */
  async during<Result>(value: T, work: () => Promise<Result>): Promise<Result> {
    this.users++;
    const result = await this.storage.run(value, work).finally(() => this.users--);
    // While it is on, it slows every promise of the process.
    if (this.users === 0) this.storage.disable();
    return result;
  }

  without<Result>(work: () => Result): Result {
    return this.storage.run(undefined, work);
  }
}
