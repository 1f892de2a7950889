// The same work on 10 million rows and on 1 million, in a warm kernel.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { ask, inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment, ordersInput, sortAndGroup } from "../support/orders.mjs";
import { parcelsIn } from "../support/parcels.mjs";
import { Project } from "../support/project.mjs";
import { mapIndex, mapOf, sortedPage } from "../support/widget-steps.mjs";

const [AREA, GEOMETRY] = [3, 5];

/** By step: its measurement. */
async function steps(bench, rowCount) {
  const project = new Project(bench.folder());
  const pipelineOf = (name, { transforms, chains }) => project.pipeline(name, transforms, ...chains);
  const { pipeline: parcels } = await parcelsIn(bench.data, rowCount);
  const enriched = pipelineOf("enriched", await enrichment(bench.data, rowCount));
  const grouped = pipelineOf(
    "grouped",
    sortAndGroup(await ordersInput(bench.data, rowCount), ["customer"], [["SUM", "price"]]),
  );

  const cache = bench.folder();
  const measured = await inWarmKernel(cache, async (session) => {
    const record = (file, transform) =>
      measure(async () => (await session.inspector.record(file, transform)).layers[0]);
    const recording = await record(parcels, "Source");
    const layer = recording.value;
    assert.equal(layer.rowCount, rowCount);
    await ask(session, layer, "open");
    const index = await mapIndex(session, layer, GEOMETRY);
    return {
      "Record polygons": recording,
      "Index them for the map": index,
      "Map them all": await mapOf(session, layer, GEOMETRY, index.value),
      "Sort them, to the first page": await sortedPage(session, layer, AREA, 0),
      "Sort them, to a page in the middle": await sortedPage(session, layer, AREA, rowCount >> 1),
      "Filter, calculate, look up": await record(enriched, "Last"),
      "Sort and group": await record(grouped, "Last"),
    };
  });
  rmSync(cache, { recursive: true });
  return measured;
}

export default async function (bench) {
  const [large, small] = [[], []];
  for (let round = 0; round < bench.rounds; round++) {
    large.push(await steps(bench, bench.rows(10_000_000)));
    small.push(await steps(bench, bench.rows(1_000_000)));
  }
  for (const work of Object.keys(large[0])) {
    const [ours, theirs] = [large, small].map((rounds) => rounds.map((round) => round[work]));
    bench.reportRounds({ work, peer: "a tenth of the rows", atMost: 12 }, ours, theirs);
  }
}
