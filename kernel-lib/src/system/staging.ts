import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InspectorError } from "../errors";
import { move, readdir, remove, sandboxDisk } from "./disk";
import { describeFileError, errorCode } from "./file-errors";
import { isMadeBy, ownPrefix, PRIVATE_FILE, PRIVATE_FOLDER, removeFolder } from "./private-folder";

const STAGE_NAME = /^\.writing-[\da-f-]{36}$/;
/** A file in a work folder that holds the path of a stage. */
const POINTER_NAME = /^stage-\d+-[\da-f-]{36}$/;

export interface StagedTarget {
  readonly path: string;
  /** Whoever clears it after a crash also removes the half-written files. */
  readonly workFolder: string;
  /** Files that go after success, unless they were replaced. */
  readonly obsolete?: readonly string[];
}

/**
 * Lets `write` make the target, and files beside it, in a private folder, and moves them into place only
 * after success. That stage lies beside the target, since only a move within one disk is a single step.
 */
export async function writeStaged<T>(
  { path: target, workFolder, obsolete = [] }: StagedTarget,
  write: (path: string) => Promise<T>,
): Promise<T> {
  const parent = dirname(target);
  const pointer = join(workFolder, ownPrefix("stage") + randomUUID());
  // In a sandbox the target's folder is left alone.
  const stage = join(sandboxDisk.value ? workFolder : parent, `.writing-${randomUUID()}`);
  // A full cache disk must not keep rows from being saved to another.
  await writeFile(pointer, stage, { mode: PRIVATE_FILE }).catch(() => {});
  try {
    await mkdir(stage, { mode: PRIVATE_FOLDER }).catch((error: unknown) => {
      throw new InspectorError(`The folder ${describeFileError(error, parent)}`);
    });
    const result = await write(join(stage, basename(target)));
    const written = await readdir(stage);
    for (const name of written)
      await move(join(stage, name), target.slice(0, -basename(target).length) + name);
    for (const path of obsolete) if (!written.includes(basename(path))) await remove(path);
    return result;
  } catch (error) {
    const isFileError =
      errorCode(error) && !(error instanceof InspectorError) && "syscall" in (error as object);
    throw isFileError ? new InspectorError(describeFileError(error, target)) : error;
  } finally {
    if (existsSync(stage)) await removeFolder(stage);
    await rm(pointer, { force: true });
  }
}

/**
 * Removes what killed processes, or the one with that `pid`, were writing beside the user's files.
 * Synchronous, for a process that is exiting.
 */
export function removeStagesOf(workFolder: string, pid?: number): void {
  try {
    for (const pointer of readdirSync(workFolder, { recursive: true, encoding: "utf8" })) {
      const name = basename(pointer);
      if (!POINTER_NAME.test(name) || (pid !== undefined && !isMadeBy(name, pid))) continue;
      const stage = readFileSync(join(workFolder, pointer), "utf8");
      if (STAGE_NAME.test(basename(stage))) rmSync(stage, { recursive: true, force: true });
    }
  } catch {
    // Another process is sweeping, or the target's disk is gone.
  }
}
