// Finds the tenth of 3 million orders that a filter drops, in a warm kernel, beside a tenth of those orders.
import assert from "node:assert/strict";
import { lostIn } from "../../../dist/session/analyses/lineage.js";
import { bareDuckDb } from "../support/duckdb.mjs";
import { inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

async function findLost(bench, rowCount) {
  const { transforms, chains } = await enrichment(bench.data, rowCount);
  const file = new Project(bench.folder()).pipeline("enriched", transforms, ...chains);
  const measured = await inWarmKernel(bench.folder(), (session) =>
    measure(async () => (await lostIn(session, file, { from: "Orders", to: "Last", key: "id" })).counts),
  );
  const { value } = await bareDuckDb(`SELECT count_if(quantity = 1) FROM '${transforms.Orders.filename}'`);
  assert.equal(measured.value.lost, Number(value));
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
