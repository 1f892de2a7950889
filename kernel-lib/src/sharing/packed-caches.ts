import { dirname } from "node:path";
import { positionsWhere } from "../collections";
import { InspectorError } from "../errors";
import { knownSecretTest } from "../pipeline/secret-text";
import { streamLabel } from "../protocol/labels";
import { type Cache, CACHE_ID, storeOf } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import { readManifest } from "../store/manifest";
import { verifyStore } from "../store/parts";
import { StoreReader } from "../store/store-reader";
import { Database } from "../system/duckdb";
import { ArchiveFolder } from "./archive-folder";
import type { Notebook } from "./notebook";

const SCAN_MIB = 256;

export interface ChosenCaches {
  readonly caches: Cache[];
  /** By id: why a cache that the notebook used is not packed, as a sentence. */
  readonly leftOut: Map<string, string>;
}

export interface RowSecrets {
  readonly values: readonly string[];
  readonly fields: ReadonlySet<string>;
}

/** Every cache that the notebook made, read or names. They are leased and checked, so that what is packed is whole. */
export async function chooseCaches(
  notebook: Notebook,
  secrets: RowSecrets,
  catalog: Catalog,
  signal: AbortSignal,
): Promise<ChosenCaches> {
  const shown = notebook.results.flatMap(({ layers }) => layers.map(({ info }) => info.id));
  const named = new Set([...shown, ...notebook.mentionedCaches]);
  const used = notebook.codeCells.flatMap(({ calls, opened }) => [
    ...calls.flatMap(({ made, read }) => [...made, ...read]),
    ...opened,
  ]);
  const alreadyPacked = (await ArchiveFolder.around(dirname(notebook.file))?.caches())?.caches ?? [];
  const chosen: ChosenCaches = { caches: [], leftOut: new Map() };
  for (const id of new Set([...named, ...used].filter((each) => CACHE_ID.test(each)))) {
    let cache = alreadyPacked.find(({ manifest }) => manifest.id === id);
    if (!cache && !(await catalog.lease(id))) {
      const remedy = "Run the notebook again, save it, and then share it.";
      if (named.has(id))
        throw new InspectorError(`${notebook.file} names ${id}, which no longer exists. ${remedy}`);
      chosen.leftOut.set(id, `${id} no longer exists. ${remedy}`);
      continue;
    }
    cache ??= { folder: catalog.folderOf(id), manifest: await readManifest(catalog.folderOf(id)) };
    await verifyStore(storeOf(cache), signal);
    const field = await secretFieldOf(cache, secrets, catalog.workFolder, signal);
    if (field === undefined) chosen.caches.push(cache);
    else
      chosen.leftOut.set(
        id,
        `The cache of ${streamLabel(cache.manifest.stream)} is left out, since its field ${field} holds a secret. Record a stream without that field.`,
      );
  }
  return chosen;
}

async function secretFieldOf(
  cache: Cache,
  secrets: RowSecrets,
  workFolder: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { fields } = cache.manifest;
  const known = fields.find(({ name }) => secrets.fields.has(name));
  if (known || secrets.values.length === 0) return known?.name;
  const positions = positionsWhere(fields, ({ type }) => /^(String|JSON|Binary|UUID)$/.test(type));
  if (positions.length === 0) return undefined;
  const holdsSecret = knownSecretTest(secrets.values);
  using database = await Database.open({ workFolder, memoryMiB: SCAN_MIB });
  for await (const rows of new StoreReader(database, storeOf(cache)).scan(positions, signal)) {
    for (const row of rows) {
      const column = row.findIndex((value) =>
        holdsSecret(value instanceof Uint8Array ? Buffer.from(value).toString() : String(value ?? "")),
      );
      if (column >= 0) return fields[positions[column]].name;
    }
  }
  return undefined;
}
