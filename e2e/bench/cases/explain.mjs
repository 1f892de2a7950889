// Explains a sum over a million orders from their caches, beside recording those caches. Both in a warm kernel.
import assert from "node:assert/strict";
import { explainIn } from "../../../dist/session/analyses/lineage.js";
import { inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

export default async function (bench) {
  const rowCount = bench.rows(1_000_000);
  const { Orders, Calculate } = (await enrichment(bench.data, rowCount)).transforms;
  const Sum = {
    type: "MemoryGroupBy",
    fields: { field: { aggregate: "sum", subject: "total", type: "SUM" } },
  };
  const transforms = { Orders, Calculate, Sum };
  const file = new Project(bench.folder()).pipeline("sum", transforms, Object.keys(transforms));
  const [ours, theirs] = [[], []];
  for (let round = 0; round < bench.rounds; round++) {
    await inWarmKernel(bench.folder(), async (session) => {
      await explainIn(
        session,
        new Project(bench.folder()).pipeline(
          "one",
          {
            One: { type: "RowGenerator", limit: 1 },
            Sum: { ...Sum, fields: { field: { aggregate: "rows", type: "COUNT_ANY" } } },
          },
          ["One", "Sum"],
        ),
        "Sum",
        { field: "rows" },
      );
      theirs.push(await measure(() => session.inspector.record(file)));
      ours.push(await measure(() => explainIn(session, file, "Sum", { field: "sum" })));
      const { layers } = ours[round].value;
      assert.deepEqual(
        layers.map(({ info }) => info.rowCount),
        [rowCount, rowCount],
      );
    });
  }
  bench.reportRounds({ work: "Explain a sum", peer: "recording its rows", atMost: 1 }, ours, theirs);
}
