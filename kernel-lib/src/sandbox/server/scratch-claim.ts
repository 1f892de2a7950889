import { randomUUID } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Refusal } from "../../errors";
import type { Connection } from "../../formats/database/dialect";

/** A scratch database that is known not to be the real one. */
export interface ScratchDatabase {
  /** Whether it got the lock, which ends with the connection. */
  lock(): Promise<boolean>;
  /** Names something that it holds. */
  content(): Promise<string | undefined>;
  readMark(): Promise<string | undefined>;
  writeMark(mark: string): Promise<void>;
  /** Removes all that was put there, and the mark last. */
  empty(): Promise<void>;
}

/** Another rehearsal has used the scratch database since this one. */
export class LostCopy extends Refusal {}

const MARK = "Hop Inspector's scratch copy ";
/** The server may take a moment to notice that the last user was killed. */
const LOCK_WAITS_MILLIS = [100, 400, 1000, 1500];

function markFile(folder: string): string {
  return join(folder, "scratch-mark");
}

/** The mark with which the sandbox in this folder left its scratch database. */
export function keptMark(folder: string): Promise<string | undefined> {
  return readFile(markFile(folder), "utf8").catch(() => undefined);
}

/**
 * Takes a database that is empty or ours. What another sandbox or a crash left there is removed.
 * Gives the way to let go of it.
 */
export async function claimScratch(
  { name }: Connection,
  folder: string,
  database: ScratchDatabase,
): Promise<(keep: boolean) => Promise<void>> {
  for (let attempts = 0; !(await database.lock()); attempts++) {
    if (attempts === LOCK_WAITS_MILLIS.length)
      throw new Refusal(
        `The scratch database "${name}" is in use by another rehearsal. Wait for it, or name another.`,
      );
    await setTimeout(LOCK_WAITS_MILLIS[attempts]);
  }
  const [found, kept] = [await database.readMark(), await keptMark(folder)];
  if (kept && found !== kept)
    throw new LostCopy(
      `The scratch database "${name}" no longer holds this rehearsal's tables. Rehearse again.`,
    );
  if (found?.startsWith(MARK)) {
    if (found !== kept) await database.empty();
  } else {
    const content = await database.content();
    if (content)
      throw new Refusal(
        `The scratch database "${name}" is not empty: it holds ${content}. Name an empty one.`,
      );
  }
  // A new mark each time, so that one that is known says that nothing happened since.
  const mark = MARK + randomUUID();
  await rm(markFile(folder), { force: true });
  await database.writeMark(mark);
  return (keep) => (keep ? writeFile(markFile(folder), mark) : database.empty());
}
