import { randomBytes } from "node:crypto";
import { readdir, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../errors";
import { basisLabel } from "../protocol/labels";
import type { Freshness, LayerInfo } from "../protocol/result";
import { type Manifest, MANIFEST_DRAFT_NAME, MANIFEST_NAME, printsReader, readManifest } from "./manifest";
import { PART_NAME, type RowStore } from "./parts";
import { PRINTS_NAME } from "./shared-prints";
import { sourceTraits } from "./source-stories";

export const CACHE_ID = /^cache-[\da-f]{16}$/;
const MAP_INDEX_NAME = /^map-\d+\.index$/;

export interface Cache {
  readonly folder: string;
  readonly manifest: Manifest;
  /** It came in a share archive, and lives in that archive's folder. */
  readonly packed?: boolean;
}

/** A cache whose manifest cannot be read. */
export interface UnreadableCache {
  readonly id: string;
  readonly fault: string;
}

export function newId(prefix: "cache" | "sample" | "derived" | "generation"): string {
  return `${prefix}-${randomBytes(8).toString("hex")}`;
}

export async function cacheIdsIn(parent: string): Promise<string[]> {
  return (await readdir(parent).catch(() => [])).filter((name) => CACHE_ID.test(name));
}

/** The caches in a folder of caches, newest first. Those that inspections `kept` serve only inspections. */
export async function readCaches(
  parent: string,
): Promise<{ caches: Cache[]; kept: Cache[]; unreadable: UnreadableCache[] }> {
  const caches: Cache[] = [];
  const unreadable: UnreadableCache[] = [];
  const shared = printsReader();
  for (const id of await cacheIdsIn(parent)) {
    const folder = join(parent, id);
    try {
      caches.push({ folder, manifest: await readManifest(folder, shared) });
    } catch (error) {
      if ((await ownFiles(folder)).length > 0) unreadable.push({ id, fault: messageOf(error) });
    }
  }
  const kept = caches.sort(newestFirst).filter(({ manifest }) => manifest.kept);
  return { caches: caches.filter(({ manifest }) => !manifest.kept), kept, unreadable };
}

export function newestFirst(a: Cache, b: Cache): number {
  return b.manifest.capturedAt.localeCompare(a.manifest.capturedAt);
}

/** The files that we wrote, the manifest first. */
export async function ownFiles(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((): string[] => []);
  const manifests = [MANIFEST_NAME, MANIFEST_DRAFT_NAME, PRINTS_NAME].filter((name) => names.includes(name));
  return [...manifests, ...names.filter((name) => PART_NAME.test(name) || MAP_INDEX_NAME.test(name))];
}

export function mapIndexName(field: number): string {
  return `map-${field}.index`;
}

/** The map's indexes in a cache's folder. They can be built again. */
export async function mapIndexesIn(folder: string): Promise<{ path: string; bytes: number }[]> {
  const paths = (await ownFiles(folder))
    .filter((name) => MAP_INDEX_NAME.test(name))
    .map((name) => join(folder, name));
  return Promise.all(
    paths.map(async (path) => ({ path, bytes: (await stat(path).catch(() => null))?.size ?? 0 })),
  );
}

/** A file that somebody else put there stays, and with it the folder. */
export async function removeCacheFiles(folder: string): Promise<void> {
  for (const name of await ownFiles(folder)) await rm(join(folder, name), { force: true });
  await rmdir(folder).catch(() => {});
}

export function storeOf({ folder, manifest }: Cache): RowStore {
  return { folder, fields: manifest.fields, parts: manifest.parts };
}

/** For a cache that was fed less than a whole stream. */
export function basisOf({ manifest }: Pick<Cache, "manifest">): string | undefined {
  return basisLabel(manifest.fingerprint?.transforms.map(({ partial }) => partial) ?? []);
}

export function cacheInfo({ manifest }: Cache, freshness?: Freshness): LayerInfo {
  const { id, stream, fields, rowCount, ending, capturedAt, timeZone, geometryFields, notes } = manifest;
  const isUnfinished = ending === "recording";
  const { notes: guesses, withoutFile } = sourceTraits(manifest.fingerprint?.transforms ?? []);
  return {
    id,
    stream,
    kind: "cache",
    basis: basisOf({ manifest }),
    fields,
    rowCount,
    streamRowCount: rowCount,
    streamEnded: ending === "completed",
    ending: isUnfinished ? "cancelled" : ending,
    capturedAt,
    sourcesReadAt: manifest.fingerprint?.transforms
      .flatMap(({ origin, inputDoubt }) => (inputDoubt ?? origin)?.capturedAt ?? [])
      .sort()[0],
    timeZone,
    geometryFields,
    assumedSrid: manifest.assumedSrid,
    engine: manifest.engine,
    ranWith: manifest.ranWith,
    emptyDiffersFromNull: manifest.emptyDiffersFromNull,
    unconvertedCount: manifest.unconvertedCount,
    freshness,
    withoutFile,
    notes: [
      ...guesses,
      ...notes,
      ...(isUnfinished ? ["Its recording had not reached the end of the stream."] : []),
    ],
  };
}
