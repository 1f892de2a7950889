// 100 million points, once through recording, the table's sort and the map. It needs 15 GB of disk.
import assert from "node:assert/strict";
import { join } from "node:path";
import { csvOf } from "../support/data.mjs";
import { bareDuckDb } from "../support/duckdb.mjs";
import { ask, inWarmKernel, partsOf } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { csvInput, Project } from "../support/project.mjs";
import { click, mapIndex, mapOf, sortedPage } from "../support/widget-steps.mjs";

const TYPES = { id: "Integer", height: "Number", geometry: "String" };
const [HEIGHT, GEOMETRY] = [1, 2];

export default async function (bench) {
  const rowCount = bench.rows(100_000_000);
  const query = `SELECT range AS id, hash(range) % 40000000 / 10000 AS height,
    printf('SRID=2056;POINT(%d %d)', 2500000 + hash(range + 1) % 300000, 1080000 + hash(range + 2) % 200000) AS geometry
    FROM range(${rowCount})`;
  const csv = await csvOf(join(bench.data, `points-${rowCount}.csv`), query);
  const file = new Project(bench.folder()).pipeline("points", { Source: csvInput(csv, TYPES) });
  const cache = bench.folder();
  const offsets = { "Sort, to the first page": 0, "Sort, to a page in the middle": rowCount >> 1 };
  const pages = [];

  await inWarmKernel(cache, async (session) => {
    const { layers } = bench.alone("Record", await measure(() => session.inspector.record(file, "Source")));
    const [layer] = layers;
    assert.equal(layer.rowCount, rowCount);
    bench.alone("Open the cache, and check every part", await measure(() => ask(session, layer, "open")));
    for (const [work, offset] of Object.entries(offsets))
      pages.push([offset, bench.alone(work, await sortedPage(session, layer, HEIGHT, offset))]);

    const extent = bench.alone("Index for the map", await mapIndex(session, layer, GEOMETRY));
    bench.alone("Map of all", await mapOf(session, layer, GEOMETRY, extent));
    const [x, y] = [(extent[0] + extent[2]) / 2, (extent[1] + extent[3]) / 2];
    bench.alone("Map of 3 by 2 km", await mapOf(session, layer, GEOMETRY, [x, y, x + 3000, y + 2000]));
    const picked = bench.alone("A click", await click(session, layer, GEOMETRY, [x, y, x + 200, y + 200]));
    assert.ok(picked.length > 0);
  });

  // A page is right if as many heights lie before its first one as its offset says.
  for (const [offset, heights] of pages) {
    assert.deepEqual(
      heights,
      heights.toSorted((a, b) => a - b),
    );
    const counts = `count(*) FILTER (c1 < ${heights[0]}), count(*) FILTER (c1 <= ${heights[0]})`;
    const { value } = await bareDuckDb(`SELECT ${counts} FROM ${partsOf(cache)}`);
    assert.ok(Number(value[0][0]) <= offset && offset < Number(value[0][1]));
  }
}
