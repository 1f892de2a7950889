// Memory group by with a group for each of 3 million rows, from a cold command line, beside a tenth of them.
import assert from "node:assert/strict";
import { bareDuckDb } from "../support/duckdb.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { ordersInput } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

async function group(bench, rowCount) {
  const Group = {
    ...{ type: "MemoryGroupBy", group: { field: { name: "id" } } },
    fields: { field: { aggregate: "sum", subject: "price", type: "SUM" } },
  };
  const transforms = { Orders: await ordersInput(bench.data, rowCount), Group };
  const file = new Project(bench.folder()).pipeline("groups", transforms, Object.keys(transforms));
  const cache = bench.folder();
  const measured = await commandLine(cache, "record", file, "Group");
  assert.equal(Number((await bareDuckDb(`SELECT count(*) FROM ${partsOf(cache)}`)).value), rowCount);
  return measured;
}

export default function (bench) {
  return bench.compare({
    work: "Memory group by",
    peer: "a tenth of the groups",
    atMost: 12,
    ours: () => group(bench, bench.rows(3_000_000)),
    theirs: () => group(bench, bench.rows(300_000)),
    agree() {},
  });
}
