import { InspectorError } from "../errors";
import type { CellCalls } from "./cell-calls";

export class Cancelled extends InspectorError {
  constructor() {
    super("Cancelled.");
  }
}

/** One call of `inspect`, `run` and the like, from the moment it is made. */
export interface Call {
  /** The promise that the caller got. */
  readonly promise: Promise<unknown>;
  /** Whether the caller awaited it or attached a handler. */
  readonly consumed: boolean;
  /** Never rejects. A failed or cancelled capture has both an error and the rows that it got. */
  readonly outcome: Promise<{ value?: unknown; error?: Error }>;
  /** A listener sets it, for a call that a notebook's cell made. */
  cell?: CellCalls;
  /** Plain text that replaces the text before it, a few times a second. */
  onProgress(listener: (text: string) => void): void;
}

export interface CallContext {
  readonly signal: AbortSignal;
  readonly progress: (text: string) => void;
  /** So that the context can be the options of a child process's call, whose events are then its progress. */
  readonly onEvent: (text: unknown) => void;
}

/** A promise that knows whether anybody has asked for its result. `await` calls `then` on a subclass. */
class WatchedPromise<T> extends Promise<T> {
  isConsumed = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  override then<A = T, B = never>(
    fulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isConsumed = true;
    return super.then(fulfilled, rejected);
  }
}

/** Runs calls one at a time in the order made, awaited or not. */
export class CallQueue {
  /** Of the call that has its turn, if a notebook's cell made it. */
  cell?: CellCalls;
  private readonly listeners: ((call: Call) => void)[] = [];
  private readonly controllers = new Set<AbortController>();
  private last: Promise<unknown> = Promise.resolve();
  private isApart = false;

  /** Settles when the calls made so far have ended. */
  get idle(): Promise<unknown> {
    return this.last;
  }

  onCall(listener: (call: Call) => void): void {
    this.listeners.push(listener);
  }

  cancelAll(): void {
    for (const controller of this.controllers) controller.abort(new Cancelled());
  }

  /** The calls that `make` adds before it returns are a click's: a cell that runs meanwhile must not adopt them. */
  apart<T>(make: () => T): T {
    this.isApart = true;
    try {
      return make();
    } finally {
      this.isApart = false;
    }
  }

  add<T>(work: (context: CallContext) => Promise<T>, outerSignal?: unknown): Promise<T> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort(new Cancelled());
    const outer = outerSignal instanceof AbortSignal ? outerSignal : undefined;
    const progressListeners: ((text: string) => void)[] = [];
    const progress = (text: unknown): void => progressListeners.forEach((listener) => listener(String(text)));
    this.controllers.add(controller);
    if (outer?.aborted) cancel();
    outer?.addEventListener("abort", cancel);

    const { signal } = controller;
    const result: Promise<T> = this.last
      .then(() => {
        this.cell = call.cell;
        return signal.aborted ? Promise.reject(signal.reason) : work({ signal, progress, onEvent: progress });
      })
      // After a cancel any error is reported as the cancel, unless it carries the rows so far.
      .catch((error: unknown) => Promise.reject(signal.aborted && !hasResult(error) ? signal.reason : error))
      .finally(() => {
        this.cell = undefined;
        this.controllers.delete(controller);
        outer?.removeEventListener("abort", cancel);
      });
    const outcome = result.then(
      (value) => ({ value }),
      (error: Error) => ({ error }),
    );
    // Without the value, which would keep its caches open.
    this.last = outcome.then(() => {});
    const promise = new WatchedPromise<T>((resolve, reject) => void result.then(resolve, reject));
    const call: Call = {
      promise,
      outcome,
      get consumed() {
        return promise.isConsumed;
      },
      onProgress: (listener) => void progressListeners.push(listener),
    };
    if (!this.isApart) for (const listener of this.listeners) listener(call);
    return promise;
  }
}

function hasResult(error: unknown): boolean {
  return error instanceof InspectorError && "result" in error;
}

/**
 * Reads a call's arguments at once, since the caller may change them while the call waits for its turn.
 * A fault in them is for the call to report, when it awaits this.
 */
export function readNow<T>(read: () => T | Promise<T>): Promise<T> {
  const reading = new Promise<T>((done) => done(read()));
  reading.catch(() => {});
  return reading;
}
