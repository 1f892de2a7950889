import { messageOf } from "../../../kernel-lib/src/errors";

/** Runs one request at a time: a new one aborts the one before, whose outcome is then ignored. */
export class LatestTask {
  private controller: AbortController | null = null;

  constructor(private readonly onError: (message: string) => void) {}

  get isRunning(): boolean {
    return this.controller !== null;
  }

  run<Result>(work: (signal: AbortSignal) => Promise<Result>, use: (result: Result) => void): void {
    this.cancel();
    const controller = (this.controller = new AbortController());
    const settle = (finish: () => void): void => {
      if (controller.signal.aborted) return;
      this.controller = null;
      finish();
    };
    void work(controller.signal).then(
      (result) => settle(() => use(result)),
      (error: unknown) => settle(() => this.onError(messageOf(error))),
    );
  }

  cancel(): void {
    this.controller?.abort();
    this.controller = null;
  }

  dispose(): void {
    this.cancel();
  }
}
