import { chunksOf } from "../collections";
import { InspectorError } from "../errors";

/** Fails when the time is up, and then aborts the signal. */
export function withTimeout<T>(millis: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  return new Promise((succeed, fail) => {
    const timer = setTimeout(() => {
      const error = new InspectorError(`There was no answer within ${millis / 1000} s.`);
      fail(error);
      controller.abort(error);
    }, millis);
    void work(controller.signal)
      .then(succeed, fail)
      .finally(() => clearTimeout(timer));
  });
}

/** Like `map`, with a few calls under way at a time. */
export async function mapSome<T, Result>(
  items: readonly T[],
  work: (item: T) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const chunk of chunksOf(items, 16)) results.push(...(await Promise.all(chunk.map(work))));
  return results;
}
