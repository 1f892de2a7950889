const REQUESTED = 0;
const BREAKABLE = 1;

/** Memory that the socket thread shares with the main thread, which a busy cell keeps from its messages. */
export class InterruptFlags {
  /** Compiled cells poll the first element. */
  constructor(readonly memory: Int32Array = new Int32Array(new SharedArrayBuffer(8))) {}

  get requested(): boolean {
    return Atomics.load(this.memory, REQUESTED) === 1;
  }

  request(): void {
    Atomics.store(this.memory, REQUESTED, 1);
  }

  /** Withdraws the request, and says whether there was one. */
  take(): boolean {
    return Atomics.exchange(this.memory, REQUESTED, 0) === 1;
  }

  /** Whether the main thread is in a script that SIGINT ends. */
  get breakable(): boolean {
    return Atomics.load(this.memory, BREAKABLE) === 1;
  }

  set breakable(value: boolean) {
    Atomics.store(this.memory, BREAKABLE, Number(value));
  }
}
