// Everyday pipelines beside a real Hop, and a typed CSV file beside DuckDB.
import assert from "node:assert/strict";
import { join } from "node:path";
import { compareAllWithHop } from "../support/beside-hop.mjs";
import { bareDuckDb } from "../support/duckdb.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { Project } from "../support/project.mjs";
import { everydayPipelines, salesFile } from "../support/sales.mjs";

async function compareWithDuckDb(bench, rows, { transforms }) {
  const file = new Project(bench.folder()).pipeline("work", transforms);
  const types =
    "{price: 'VARCHAR', amount: 'DECIMAL(14, 2)', paid: 'BOOLEAN', ordered: 'DATE', shipped: 'TIMESTAMP'}";
  const query = `SELECT * REPLACE (replace(price, '''', '')::DOUBLE AS price)
    FROM read_csv('${await salesFile(bench.data, rows, bench.seed)}', types = ${types}, dateformat = '%d.%m.%Y')`;
  let cache, parquet;
  await bench.compare({
    work: "Typed CSV: record",
    peer: "DuckDB",
    atMost: 3,
    ours: () => commandLine((cache = bench.folder()), "record", file, "Last", "--engine", "builtin"),
    theirs: () =>
      bareDuckDb(
        `COPY (${query}) TO '${(parquet = join(bench.folder(), "peer.parquet"))}' (COMPRESSION zstd)`,
      ),
    async agree() {
      const ours = await bareDuckDb(`SELECT count(*), sum(c4), max(c5), count(c8) FROM ${partsOf(cache)}`);
      const theirs = await bareDuckDb(
        `SELECT count(*), sum(quantity), max(price), count(shipped) FROM '${parquet}'`,
      );
      assert.deepEqual(ours.value, theirs.value);
    },
  });
}

export default async function (bench) {
  const rows = bench.rows(2_000_000);
  const pipelines = await everydayPipelines(bench.data, rows, bench.seed);
  await compareWithDuckDb(bench, rows, pipelines["Typed CSV"]);
  await compareAllWithHop(bench, pipelines);
}
