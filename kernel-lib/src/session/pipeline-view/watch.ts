import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MILLISECONDS = 500;
/** Looking again takes at most this share of the time, also while a recording keeps changing its cache. */
const DUTY = 0.2;

/** Changes whenever the file does, or the list of a folder's files. */
export async function revisionOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "absent";
}

/**
 * Calls `look` at once, and again whenever one of the paths that it gave has changed, until `signal`.
 * If it gives none, it has failed, and is tried again in any case.
 * It polls, since network drives send no notifications and editors replace files.
 * `onHint` takes a function that cuts the present pause short.
 */
export async function watchPaths(
  look: () => Promise<string[]>,
  onHint: (wake: () => void) => void,
  signal: AbortSignal,
): Promise<void> {
  let waker = new AbortController();
  const wake = (): void => waker.abort();
  onHint(wake);
  signal.addEventListener("abort", wake);
  let paths: string[] = [];
  let seen: string | undefined;
  while (!signal.aborted) {
    waker = new AbortController();
    const started = performance.now();
    // Taken before the look, so that a change during it brings another.
    const now = (await Promise.all(paths.map(revisionOf))).join();
    if (now !== seen || paths.length === 0) paths = await look();
    seen = now;
    const pause = Math.min((performance.now() - started) / DUTY, 10 * POLL_MILLISECONDS);
    await sleep(Math.max(POLL_MILLISECONDS, pause), undefined, { signal: waker.signal }).catch(() => {});
  }
}
