// Whether our rows are Hop's: all of them, in their order.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readCubeFile } from "../../../dist/formats/hop-rows/cube-file.js";
import { storedRows } from "../../../dist/jobs/stored-rows.js";
import { readCaches, storeOf } from "../../../dist/store/cache-folder.js";
import { encodeRow } from "../../../dist/values/wire.js";

const ENVIRONMENT = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };

export async function digestOfRows(batches) {
  const hash = createHash("sha1");
  let count = 0;
  for await (const batch of batches) {
    const rows = [...batch];
    count += rows.length;
    if (rows.length > 0) hash.update(`${JSON.stringify(rows.map(encodeRow)).slice(1, -1)},`);
  }
  assert.ok(count > 0, "There are no rows.");
  return { count, digest: hash.digest("hex") };
}

export function digestOfBinaryFile(path) {
  async function* batches() {
    for await (const { rows } of readCubeFile(path, ENVIRONMENT)) yield rows;
  }
  return digestOfRows(batches());
}

/** Of the newest cache of a transform. */
export async function digestOfCache(cacheFolder, transform) {
  const { caches } = await readCaches(`${cacheFolder}/caches`);
  const [cache] = caches
    .filter(({ manifest }) => manifest.stream.transform === transform)
    .sort((a, b) => b.manifest.capturedAt.localeCompare(a.manifest.capturedAt));
  return digestOfRows(storedRows(storeOf(cache), cacheFolder));
}
