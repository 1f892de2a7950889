import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InspectorError } from "../errors";
import { describeFileError } from "../system/file-errors";
import { createPrivateFile, isMadeBy, PRIVATE_FOLDER, removeFolder } from "../system/private-folder";
import { SqliteDatabase, SqliteError } from "../system/sqlite";
import { removeStagesOf } from "../system/staging";

const OWNER_NAME = /^owner-[\da-f-]{36}$/;
const LOCK_NAME = "alive.lock";
/** How long a new workspace may be without its lock. */
const STARTING_MILLISECONDS = 60_000;

/** Looking at our own lock file could drop the lock. */
const ownersInThisProcess = new Set<string>();

/**
 * One process's folder for samples, indexes and spills. The process holds a file lock in it, which the
 * system releases however it dies: that is how others know that its leases have lapsed.
 */
export class Workspace {
  private constructor(
    readonly owner: string,
    readonly folder: string,
    private readonly lock: SqliteDatabase,
  ) {}

  static async open(root: string): Promise<Workspace> {
    const owner = `owner-${randomUUID()}`;
    const folder = workFolder(root, owner);
    ownersInThisProcess.add(owner);
    try {
      await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
      await createPrivateFile(join(folder, LOCK_NAME));
    } catch (error) {
      throw new InspectorError(
        `The cache folder ${describeFileError(error, root)} HOP_INSPECTOR_CACHE names another.`,
      );
    }
    const lock = await SqliteDatabase.openReadWrite(join(folder, LOCK_NAME));
    await lock.exec(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version = 1",
    );
    await sweepWorkspaces(root);
    return new Workspace(owner, folder, lock);
  }

  /** Removes what a child process that has ended left behind, except the folders that are `inUse`. */
  async clearAfter(pid: number, inUse: (folder: string) => boolean): Promise<void> {
    removeStagesOf(this.folder, pid);
    for (const name of await readdir(this.folder)) {
      const folder = join(this.folder, name);
      if (isMadeBy(name, pid) && !inUse(folder)) await removeFolder(folder);
    }
  }

  async close(): Promise<void> {
    await this.lock.close();
    await removeWork(this.folder);
    ownersInThisProcess.delete(this.owner);
  }

  /** For a process that is exiting and cannot wait. */
  abandon(): void {
    try {
      removeStagesOf(this.folder);
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // The next process sweeps it.
    }
  }
}

/** The folder of the caches that a process with this work folder has in its catalog. */
export function cachesFolderBeside(folder: string): string {
  return join(folder, "..", "..", "caches");
}

export function workFolder(root: string, owner: string): string {
  return join(root, "work", owner);
}

/** Removes what dead processes left, and gives the owners that live. */
export async function sweepWorkspaces(root: string): Promise<string[]> {
  const living: string[] = [];
  for (const owner of await readdir(join(root, "work")).catch(() => [])) {
    if (!OWNER_NAME.test(owner)) continue;
    const folder = workFolder(root, owner);
    if (ownersInThisProcess.has(owner) || (await isAlive(folder))) living.push(owner);
    else await removeWork(folder).catch(() => {});
  }
  return living;
}

function removeWork(folder: string): Promise<void> {
  removeStagesOf(folder);
  return removeFolder(folder);
}

async function isAlive(folder: string): Promise<boolean> {
  let lock: SqliteDatabase | undefined;
  try {
    lock = await SqliteDatabase.openReadOnly(join(folder, LOCK_NAME), { busyTimeoutMillis: 0 });
    if ((await lock.get("PRAGMA user_version"))?.user_version === 1) return false;
  } catch (error) {
    if (error instanceof SqliteError && error.code === "SQLITE_BUSY") return true;
  } finally {
    await lock?.close();
  }
  const changed = await stat(folder).catch(() => undefined);
  return changed !== undefined && Date.now() - changed.mtimeMs < STARTING_MILLISECONDS;
}
