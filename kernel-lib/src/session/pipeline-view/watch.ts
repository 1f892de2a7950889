import { type FSWatcher, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, messageOf } from "../../errors";

const POLL_MILLISECONDS = 500;
/** Looking again takes at most this share of the time, also while a recording keeps changing its cache. */
const DUTY = 0.2;
/** Hop empties a file, writes it in pieces, and redraws its window before it writes the last one. */
const SETTLE_MILLISECONDS = 20;
const SAVING_MILLISECONDS = 1500;
const RETRY_MILLISECONDS = 100;

export interface Watch {
  /** Gives the paths that its answer depends on, the pipeline's first. */
  look(): Promise<string[]>;
  /** `look` has kept failing for longer than a save takes. It is still tried again. */
  onFault(message: string): void;
  /** Its event "change" says that something has changed which no path shows. */
  readonly hints: EventTarget;
}

/** Changes whenever the file does, or the list of a folder's files. */
export async function revisionOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "absent";
}

export async function revisionsOf(paths: readonly string[]): Promise<string> {
  return (await Promise.all(paths.map(revisionOf))).join();
}

/**
 * Looks at once, and again whenever one of the paths has changed, until `signal`. It polls, since network drives
 * send no notifications. One for the first path only cuts a pause short.
 */
export async function watchPaths({ look, onFault, hints }: Watch, signal: AbortSignal): Promise<void> {
  let waker = new AbortController();
  let paths: string[] = [];
  let seen: string | undefined;
  let isDue = true;
  /** When a failure stops being put down to a save. */
  let patientUntil: number | undefined = 0;
  let notifier: FSWatcher | undefined;
  const wake = (): void => waker.abort();
  hints.addEventListener("change", () => ((isDue = true), wake()), { signal });
  signal.addEventListener("abort", wake);
  while (!signal.aborted) {
    waker = new AbortController();
    const started = performance.now();
    // Taken before the look, so that a change during it brings another.
    const now = await revisionsOf(paths);
    if (now !== seen || isDue) {
      [isDue, seen] = [false, now];
      try {
        [paths, patientUntil] = [await look(), undefined];
      } catch (error) {
        isDue = true;
        if (started >= (patientUntil ??= started + SAVING_MILLISECONDS) && !signal.aborted)
          onFault(messageOf(error));
      }
      // A file that was replaced takes its notifications with it.
      notifier?.close();
      notifier = attempt(() => watch(paths[0], { persistent: false }, wake).on("error", () => {}));
    }
    const isPatient = patientUntil !== undefined && started < patientUntil;
    const duty = Math.min((performance.now() - started) / DUTY, 10 * POLL_MILLISECONDS);
    const pause = isPatient ? RETRY_MILLISECONDS : Math.max(POLL_MILLISECONDS, duty);
    await sleep(pause, undefined, { signal: waker.signal }).catch(() => sleep(SETTLE_MILLISECONDS));
  }
  notifier?.close();
}
