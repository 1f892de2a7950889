import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { totalOf } from "../collections";
import { InspectorError } from "../errors";
import { bytesLabel } from "../protocol/labels";
import { createPrivateFile, folderBytes, PRIVATE_FOLDER } from "../system/private-folder";
import type { SqliteDatabase } from "../system/sqlite";
import { CACHE_ID, cacheIdsIn, mapIndexesIn, ownFiles, readCaches, removeCacheFiles } from "./cache-folder";
import type { CacheSettings } from "./cache-settings";
import { CatalogFile } from "./catalog-file";
import { OutOfSpace } from "./out-of-space";
import { tidyShelf } from "./shelved-sandboxes";
import { sweepWorkspaces, workFolder } from "./workspace";

const DAY_MILLISECONDS = 86_400_000;
/** How much recordings may grow before all caches are surveyed again. */
const MOST_UNSURVEYED_BYTES = 8 * 1024 * 1024;
const IS_SOUND = `typeof(id) = 'text' AND id GLOB 'cache-${"[0-9a-f]".repeat(16)}' AND length(CAST(id AS BLOB)) = 22
  AND bytes BETWEEN 0 AND 1e15 AND last_access BETWEEN 0 AND 1e15`;

export interface CatalogEntry {
  readonly id: string;
  /** The size on disk, the map's indexes included. */
  readonly bytes: number;
  readonly indexBytes: number;
  readonly lastAccess: number;
  readonly pinned: boolean;
  /** A living process has a lease on it. */
  readonly open: boolean;
}

/**
 * What several processes must agree on: which caches are open or pinned, and which go when space runs
 * out. Files are deleted only inside a transaction, so a lease that was granted always holds.
 * Pins and leases are empty files, so that they outlast damage to the database.
 */
export class Catalog {
  /** The sizes of our growing caches, and which of them the file has not been told. */
  private readonly sizes = new Map<string, number>();
  private readonly unsaved = new Set<string>();
  private allowance = 0;

  private constructor(
    private readonly file: CatalogFile,
    readonly settings: CacheSettings,
    /** The workspace in whose name leases are taken. */
    private readonly owner: string,
  ) {}

  static async open(settings: CacheSettings, owner: string): Promise<Catalog> {
    await mkdir(join(settings.root, "caches"), { recursive: true, mode: PRIVATE_FOLDER });
    return new Catalog(new CatalogFile(join(settings.root, "catalog.sqlite")), settings, owner);
  }

  get cachesFolder(): string {
    return join(this.settings.root, "caches");
  }

  /** That of the process in whose name it acts. */
  get workFolder(): string {
    return workFolder(this.settings.root, this.owner);
  }

  /** Their lists of files change when a cache comes, goes, is pinned or is opened, in any process. */
  async changingFolders(): Promise<string[]> {
    const work = dirname(this.workFolder);
    const owners = await readdir(work).catch((): string[] => []);
    return [this.cachesFolder, this.pins, work, ...owners.map((owner) => join(work, owner))];
  }

  folderOf(id: string): string {
    if (!CACHE_ID.test(id)) throw new InspectorError(`"${id}" is not the id of a cache.`);
    return join(this.cachesFolder, id);
  }

  /** Makes empty, leased folders for a recording. */
  create(ids: readonly string[]): Promise<void> {
    return this.file.transaction(async (database) => {
      for (const id of ids) {
        await database.run("INSERT OR REPLACE INTO caches (id, bytes, last_access) VALUES (?, 0, ?)", [
          id,
          Date.now(),
        ]);
        await mark(this.workFolder, id);
        await mkdir(this.folderOf(id), { recursive: true, mode: PRIVATE_FOLDER });
      }
    });
  }

  /** Protects a cache and counts as an access. False if there is no such cache. */
  lease(id: string): Promise<boolean> {
    return this.file.transaction(async (database) => {
      if (!(await this.adopt(database, id))) return false;
      await mark(this.workFolder, id);
      await touch(database, id);
      return true;
    });
  }

  release(id: string): Promise<void> {
    return this.releaseAll((other) => other !== id);
  }

  /** Ends this owner's leases, except on the caches that it `keeps`. */
  releaseAll(keeps: (id: string) => boolean = () => false): Promise<void> {
    return this.file.transaction(async (database) => {
      for (const id of await cacheIdsIn(this.workFolder)) {
        if (keeps(id)) continue;
        await unmark(this.workFolder, id);
        await touch(database, id);
      }
    });
  }

  /**
   * Records a growing cache's size, and fails if protected data no longer fits the budget. Nothing is
   * evicted for it yet: if the recording fails, older caches must still be there.
   */
  async account(id: string, bytes: number): Promise<void> {
    this.allowance -= bytes - (this.sizes.get(id) ?? 0);
    this.sizes.set(id, bytes);
    this.unsaved.add(id);
    if (this.allowance > 0) return;
    return this.file.transaction(async (database) => {
      const { entries, workBytes } = await this.survey(database);
      const protectedBytes = workBytes + totalOf(entries.filter(isProtected).map(withoutIndexes), "bytes");
      // Other processes may be filling the same room.
      this.allowance = Math.min((this.settings.budgetBytes - protectedBytes) / 16, MOST_UNSURVEYED_BYTES);
      if (protectedBytes <= this.settings.budgetBytes) return;
      throw new OutOfSpace(
        `The cache budget of ${bytesLabel(this.settings.budgetBytes)} is full: this recording, the open and pinned ` +
          `caches and temporary files need ${bytesLabel(protectedBytes)}. ` +
          "Close or unpin caches, or raise HOP_INSPECTOR_CACHE_BYTES.",
      );
    });
  }

  /** The bytes that an inspection may keep: only what other inspections kept may have to go for them. */
  roomForKept(): Promise<number> {
    return this.file.transaction(async (database) => {
      const { entries, workBytes } = await this.survey(database);
      const spare = totalOf(await this.spareAmong(entries), "bytes");
      return this.settings.budgetBytes - workBytes - totalOf(entries, "bytes") + spare;
    });
  }

  /**
   * Deletes expired caches. Until the budget holds, it deletes what inspections kept, then indexes, then the longest
   * unused caches. Sandboxes get the room that is left. Gives what remains.
   */
  tidy(): Promise<CatalogEntry[]> {
    return this.file.transaction(async (database) => {
      const { entries, workBytes } = await this.survey(database);
      const expiry = Date.now() - this.settings.maxDays * DAY_MILLISECONDS;
      let excess = workBytes + totalOf(entries, "bytes") - this.settings.budgetBytes;
      for (const entry of excess > 0 ? await this.spareAmong(entries) : []) {
        if (excess <= 0) break;
        await this.remove(database, entry.id);
        entries.splice(entries.indexOf(entry), 1);
        excess -= entry.bytes;
      }
      for (const [position, entry] of entries.entries()) {
        if (excess <= 0) break;
        // A process that has one open can go on reading it.
        for (const { path } of await mapIndexesIn(this.folderOf(entry.id))) await rm(path, { force: true });
        entries[position] = withoutIndexes(entry);
        excess -= entry.indexBytes;
      }
      const kept: CatalogEntry[] = [];
      for (const entry of entries) {
        if (isProtected(entry) || (excess <= 0 && entry.lastAccess >= expiry)) {
          kept.push(entry);
        } else {
          await this.remove(database, entry.id);
          excess -= entry.bytes;
        }
      }
      await tidyShelf(this.settings.root, this.workFolder, -excess, expiry);
      return kept;
    });
  }

  /** What the budget leaves besides the open and pinned caches and the temporary files. */
  async room(): Promise<number> {
    const { entries, workBytes } = await this.file.transaction((database) => this.survey(database));
    return (
      this.settings.budgetBytes -
      workBytes -
      totalOf(entries.filter(isProtected).map(withoutIndexes), "bytes")
    );
  }

  async entries(): Promise<CatalogEntry[]> {
    return (await this.file.transaction((database) => this.survey(database))).entries;
  }

  delete(id: string): Promise<void> {
    return this.file.transaction(async (database) => {
      const entry = await this.entry(database, id);
      if (entry.pinned) throw new InspectorError(`${id} is pinned. Unpin it to delete it.`);
      if (entry.open)
        throw new InspectorError(`${id} is open, here or in another kernel. Close it there to delete it.`);
      await this.remove(database, id);
    });
  }

  /** Removes a recording of our own that is of no use. The files go first: the disk may be too full for more. */
  async discard(ids: readonly string[]): Promise<void> {
    for (const id of ids) await removeCacheFiles(this.folderOf(id));
    await this.file.transaction(async (database) => {
      for (const id of ids) await this.remove(database, id);
    });
  }

  setPinned(id: string, pinned: boolean): Promise<void> {
    return this.file.transaction(async (database) => {
      await this.entry(database, id);
      await (pinned ? mark : unmark)(this.pins, id);
      await touch(database, id);
    });
  }

  /** A random key that never leaves this cache folder. */
  localKey(): Promise<string> {
    return this.file.transaction(async (database) => {
      await database.run("INSERT OR IGNORE INTO keys VALUES ('local', ?)", [randomBytes(32).toString("hex")]);
      return String((await database.get("SELECT value FROM keys WHERE name = 'local'"))?.value);
    });
  }

  readonly [Symbol.asyncDispose] = (): Promise<void> => this.close();

  async close(): Promise<void> {
    await this.file.turns.idle;
  }

  private get pins(): string {
    return join(this.settings.root, "pins");
  }

  private async spareAmong(entries: readonly CatalogEntry[]): Promise<CatalogEntry[]> {
    const kept = new Set((await readCaches(this.cachesFolder)).kept.map(({ manifest }) => manifest.id));
    return entries.filter((entry) => kept.has(entry.id) && !isProtected(entry));
  }

  private async entry(database: SqliteDatabase, id: string): Promise<CatalogEntry> {
    const entry = (await this.survey(database)).entries.find((candidate) => candidate.id === id);
    if (!entry) throw new InspectorError(`There is no cache "${id}" in ${this.settings.root}.`);
    return entry;
  }

  /** Brings the tables up to date with folders and processes. The entries come longest unused first. */
  private async survey(database: SqliteDatabase): Promise<{ entries: CatalogEntry[]; workBytes: number }> {
    const { settings } = this;
    for (const id of this.unsaved) {
      this.unsaved.delete(id);
      await database.run("UPDATE caches SET bytes = ? WHERE id = ?", [this.sizes.get(id) ?? 0, id]);
    }
    const owners = await sweepWorkspaces(settings.root);
    const leased = new Set<string>();
    for (const owner of owners)
      for (const id of await cacheIdsIn(workFolder(settings.root, owner))) leased.add(id);
    // Such a row is damaged. Its cache is then found like one that was copied here.
    await database.run(`DELETE FROM caches WHERE (${IS_SOUND}) IS NOT TRUE`);
    // A catalog of version 1 holds the pins itself.
    for (const { id } of await database.all("UPDATE caches SET pinned = 0 WHERE pinned = 1 RETURNING id"))
      await mark(this.pins, String(id));
    const known = new Set((await database.all("SELECT id FROM caches")).map(({ id }) => String(id)));
    for (const id of await cacheIdsIn(this.cachesFolder))
      if (!known.delete(id)) await this.adopt(database, id);
    for (const id of known) await this.remove(database, id);

    const rows = await database.all("SELECT id, bytes, last_access FROM caches ORDER BY last_access, rowid");
    const pinned = new Set(await cacheIdsIn(this.pins));
    let workBytes = 0;
    for (const owner of owners) workBytes += await folderBytes(workFolder(settings.root, owner));
    const indexBytes = await Promise.all(rows.map(({ id }) => this.indexBytesOf(String(id))));
    return {
      workBytes,
      entries: rows.map((row, position) => ({
        id: String(row.id),
        bytes: Number(row.bytes) + indexBytes[position],
        indexBytes: indexBytes[position],
        lastAccess: Number(row.last_access),
        pinned: pinned.has(String(row.id)),
        open: leased.has(String(row.id)),
      })),
    };
  }

  /** Lists a cache that was copied here, or that outlived its catalog. False if there is none. */
  private async adopt(database: SqliteDatabase, id: string): Promise<boolean> {
    const folder = this.folderOf(id);
    if (await database.get("SELECT 1 FROM caches WHERE id = ?", [id])) return existsSync(folder);
    if ((await ownFiles(folder)).length === 0) return false;
    const values = [id, (await folderBytes(folder)) - (await this.indexBytesOf(id)), Date.now()];
    await database.run("INSERT INTO caches (id, bytes, last_access) VALUES (?, ?, ?)", values);
    return true;
  }

  private async indexBytesOf(id: string): Promise<number> {
    return totalOf(await mapIndexesIn(this.folderOf(id)), "bytes");
  }

  private async remove(database: SqliteDatabase, id: string): Promise<void> {
    await removeCacheFiles(this.folderOf(id));
    await unmark(this.pins, id);
    await unmark(this.workFolder, id);
    await database.run("DELETE FROM caches WHERE id = ?", [id]);
  }
}

async function mark(folder: string, id: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
  await createPrivateFile(join(folder, id));
}

function unmark(folder: string, id: string): Promise<void> {
  return rm(join(folder, id), { force: true });
}

async function touch(database: SqliteDatabase, id: string): Promise<void> {
  await database.run("UPDATE caches SET last_access = ? WHERE id = ?", [Date.now(), id]);
}

function isProtected({ pinned, open }: CatalogEntry): boolean {
  return pinned || open;
}

function withoutIndexes(entry: CatalogEntry): CatalogEntry {
  return { ...entry, bytes: entry.bytes - entry.indexBytes, indexBytes: 0 };
}
