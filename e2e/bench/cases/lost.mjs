// Finds the tenth of 3 million orders that a filter drops, beside a tenth of those orders.
import assert from "node:assert/strict";
import { join } from "node:path";
import { bareDuckDb } from "../support/duckdb.mjs";
import { commandLine } from "../support/kernel.mjs";
import { enrichment } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

async function findLost(bench, rowCount) {
  const { transforms, chains } = await enrichment(bench.data, rowCount);
  const project = new Project(bench.folder());
  const file = project.pipeline("enriched", transforms, ...chains);
  const output = join(project.folder, "lost.parquet");
  const route = ["--from", "Orders", "--to", "Last", "--key", "id"];
  const measured = await commandLine(bench.folder(), "lost", file, ...route, "--output", output);
  const { value } = await bareDuckDb(
    `SELECT (SELECT count(*) FROM '${output}'), count_if(quantity = 1) FROM '${transforms.Orders.filename}'`,
  );
  assert.equal(...value[0]);
  return measured;
}

export default function (bench) {
  return bench.compare({
    work: "Lost rows",
    peer: "a tenth of the rows",
    atMost: 12,
    ours: () => findLost(bench, bench.rows(3_000_000)),
    theirs: () => findLost(bench, bench.rows(300_000)),
    agree() {},
  });
}
