// Compares two caches by key, beside the same comparison in bare DuckDB.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffIn } from "../../../dist/session/analyses/diff.js";
import { madeOnce } from "../support/data.mjs";
import { bareDuckDb } from "../support/duckdb.mjs";
import { inWarmKernel, partsOf } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { parcelsIn } from "../support/parcels.mjs";

/** The parcels in another order, with 0.1% of them removed, 0.1% added and 1% changed. */
async function edited(bench, { csv, pipeline }, rowCount) {
  const editedCsv = await madeOnce(join(bench.data, `edited-parcels-${rowCount}.csv`), (file) =>
    bareDuckDb(`COPY (SELECT * REPLACE (
        CASE WHEN id % 1000 = 1 THEN id + ${rowCount} ELSE id END AS id,
        CASE WHEN id % 200 = 2 THEN area + 1 ELSE area END AS area,
        CASE WHEN id % 200 = 3 THEN replace(geometry, 'SRID=2056', 'SRID=21781') ELSE geometry END AS geometry)
      FROM read_csv('${csv}') ORDER BY hash(id)) TO '${file}' (DELIMITER ';')`),
  );
  const file = join(bench.folder(), "edited.hpl");
  writeFileSync(file, readFileSync(pipeline, "utf8").replace(csv, editedCsv));
  return file;
}

/** Like us, it looks for duplicate keys, and writes the rows that differ. */
function diffInDuckDb([before, after], output) {
  const repeats = [before, after].map(
    (side, index) =>
      `CREATE TABLE repeats${index} AS SELECT c0 FROM ${side} GROUP BY c0 HAVING count(*) > 1;`,
  );
  const differs = [1, 2, 3, 4, 5].map((field) => `a.c${field} IS DISTINCT FROM b.c${field}`).join(" OR ");
  return bareDuckDb(`${repeats.join(" ")}
    COPY (FROM ${before} a FULL JOIN ${after} b ON a.c0 IS NOT DISTINCT FROM b.c0
      WHERE a.n IS NULL OR b.n IS NULL OR ${differs}) TO '${output}' (COMPRESSION zstd)`);
}

export default async function (bench) {
  const rowCount = bench.rows(10_000_000);
  const parcels = await parcelsIn(bench.data, rowCount);
  const cache = bench.folder();
  const ids = [];
  for (const pipeline of [parcels.pipeline, await edited(bench, parcels, rowCount)]) {
    const { layers } = await inWarmKernel(cache, ({ inspector }) => inspector.record(pipeline, "Source"));
    ids.push(layers[0].id);
  }
  const output = join(bench.folder(), "peer.parquet");
  await bench.compare({
    work: "Diff by key",
    peer: "DuckDB",
    ours: () => inWarmKernel(cache, (session) => measure(() => diffIn(session, ...ids, { key: "id" }))),
    theirs: () =>
      diffInDuckDb(
        ids.map((id) => partsOf(cache, id)),
        output,
      ),
    async agree({ counts: { added, removed, changed } }) {
      const kinds = ["n IS NULL", "n_1 IS NULL", "n + n_1 IS NOT NULL"].map((kind) => `count_if(${kind})`);
      const { value } = await bareDuckDb(`SELECT ${kinds.join(", ")} FROM '${output}'`);
      assert.deepEqual([added, removed, changed], value[0].map(Number));
    },
  });
}
