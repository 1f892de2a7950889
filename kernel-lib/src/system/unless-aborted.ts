/** Settles like `work`, or rejects as soon as the signal aborts. */
export function unlessAborted<Result>(work: PromiseLike<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal?.reason);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    void work.then(resolve, reject).then(() => signal?.removeEventListener("abort", stop));
  });
}
