// Records, sorts, searches, pages and maps many polygons, beside bare DuckDB on the same files.
// Usage: node e2e/bench/large-cache.mjs [ROWS]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Compiler } from "../../dist/kernel/compiler/compiler.js";
import { Session } from "../../dist/session/session.js";
import { measure } from "./measure.mjs";
import { bareDuckDb, parcelsIn } from "./parcels.mjs";

const MEMORY_LIMIT_MB = 1000;
const rowCount = Number(process.argv[2] ?? 10_000_000);
const folder = mkdtempSync(join(tmpdir(), "hop-inspector-bench-"));

const session = new Session({ HOP_INSPECTOR_CACHE: join(folder, "cache") });
const table = [];

async function step(name, work, peerSql) {
  const { value, seconds, peakBytes } = await measure(work);
  const peer = peerSql && bareDuckDb(peerSql);
  if (peer && value?.rows)
    assert.deepEqual(
      value.rows.map(({ row }) => row),
      peer.ids,
    );
  const round = (number) => Number(number.toFixed(2));
  table.push({
    step: name,
    seconds: round(seconds),
    ...(peer && { "bare DuckDB": round(peer.seconds), ratio: round(seconds / peer.seconds) }),
    "peak MB": Math.round(peakBytes / 1e6),
  });
  return value;
}

try {
  const { csv, pipeline: file } = parcelsIn(process.env.HOP_INSPECTOR_BENCH_DATA ?? folder, rowCount);
  // With the cell compiler, this process takes what a kernel takes.
  await new Compiler(["record"]).ask("compile", 'record("parcels.hpl", "Source")', []);
  const { record } = session.inspector;
  session.warmUp();
  const copy = `COPY (FROM read_csv('${csv}')) TO '${join(folder, "peer.parquet")}' (COMPRESSION zstd)`;
  const [layer] = (await step("record", () => record(file, "Source"), copy)).layers;
  assert.equal(layer.rowCount, rowCount);

  const ask = (method, params) => () =>
    session.answer({ layer: layer.id, method, params }, new AbortController().signal);
  const parts = `'${join(folder, "cache", "caches", layer.id, "*.parquet")}'`;
  const whole = { sort: [], filters: [], search: "" };
  const page = (name, view, offset, clauses) =>
    step(
      name,
      ask("page", { view: { ...whole, ...view }, offset, limit: 100 }),
      `SELECT * FROM ${parts} ${clauses} LIMIT 100 OFFSET ${offset}`,
    );
  const byArea = { sort: [{ field: 3, descending: true }] };

  await step("open and verify", ask("open"));
  await page("sort by number, first page", byArea, 0, "ORDER BY c3 DESC, n");
  await page("the same sort, a page in the middle", byArea, Math.floor(rowCount / 2), "ORDER BY c3 DESC, n");
  await page("sort by text, first page", { sort: [{ field: 1, descending: false }] }, 0, "ORDER BY c1, n");
  await page(
    "filter, first page",
    { filters: [{ field: 3, operator: "lt", value: "1" }] },
    0,
    "WHERE c3 < 1",
  );
  const mentions = ["c1", "c2", "c5"]
    .map((column) => `contains(lower(${column}), 'parcel 4711')`)
    .join(" OR ");
  await page("search, first page", { search: "parcel 4711" }, 0, `WHERE ${mentions}`);

  const first = await step("first part of the map's index", ask("geometry", { field: 5, provisional: true }));
  assert.ok(first.counts.drawn > 0);
  const { extent, counts } = await step("the rest of it", ask("geometry", { field: 5 }));
  assert.equal(counts.drawn, rowCount);
  const scene = (area) => ask("scene", { view: whole, field: 5, extent: area, width: 900, height: 600 });
  await step("map of all", scene(extent));
  const [x, y] = [(extent[0] + extent[2]) / 2, (extent[1] + extent[3]) / 2];
  await step("map of 3 by 2 km", scene([x, y, x + 3000, y + 2000]));
  await step("a click", ask("pick", { view: whole, field: 5, extent: [x, y, x + 500, y + 500] }));

  console.log(
    `${rowCount.toLocaleString("en-US")} rows; Node ${process.version}; ${cpus().length} × ${cpus()[0].model}`,
  );
  console.table(table);
} finally {
  await session.close();
  rmSync(folder, { recursive: true, force: true });
}
// The compiler's thread would keep the process alive.
process.exit(table.every((row) => row["peak MB"] < MEMORY_LIMIT_MB) ? 0 : 1);
