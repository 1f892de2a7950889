// Everyday pipelines, run and recorded, beside a real Hop that runs them into a Dummy. All start cold.
import assert from "node:assert/strict";
import { join } from "node:path";
import { digestOfBinaryFile, digestOfCache } from "../support/agreement.mjs";
import { bareDuckDb } from "../support/duckdb.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { Project, WITHOUT_HOP } from "../support/project.mjs";
import { everydayPipelines, salesFile } from "../support/sales.mjs";

/** Gives the ratios of `run` and of `record`. */
async function compareWithHop(bench, work, { transforms, chains }) {
  const project = new Project(bench.folder());
  const endingIn = (name, End) => project.pipeline(name, { ...transforms, End }, ...chains, ["Last", "End"]);
  const file = endingIn("work", { type: "Dummy" });
  const [runs, records, peers] = [[], [], []];
  let cache;
  for (let round = 0; round < bench.rounds; round++) {
    runs.push(await commandLine(bench.folder(), "run", file, "--engine", "builtin"));
    peers.push(await project.runOnHop(file));
    records.push(await commandLine((cache = bench.folder()), "record", file, "Last", "--engine", "builtin"));
  }
  // Writing its rows is no part of Hop's time.
  await project.runOnHop(endingIn("check", project.serializer));
  assert.deepEqual(await digestOfCache(cache, "Last"), await digestOfBinaryFile(project.binaryFile));
  return [
    bench.reportRounds({ work: `${work}: run`, peer: "hop-run", atMost: 1 }, runs, peers),
    bench.reportRounds({ work: `${work}: record`, peer: "hop-run" }, records, peers),
  ];
}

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
  if (WITHOUT_HOP) return bench.skip("Everyday pipelines", WITHOUT_HOP);
  const ratios = [];
  for (const [work, pipeline] of Object.entries(pipelines))
    ratios.push(await compareWithHop(bench, work, pipeline));
  bench.mean(
    "All: run",
    ratios.map(([run]) => run),
    0.4,
  );
  bench.mean(
    "All: record",
    ratios.map(([, record]) => record),
    0.5,
  );
}
