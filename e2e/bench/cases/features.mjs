// Each export and reader, and the analyses, in a cell and on the command line: 300,000 polygons beside 3,000.
import assert from "node:assert/strict";
import { join } from "node:path";
import { lostIn } from "../../../dist/session/analyses/lineage.js";
import { profileIn } from "../../../dist/session/analyses/profile.js";
import { ask, commandLine, inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment } from "../support/orders.mjs";
import { parcelsIn } from "../support/parcels.mjs";
import { Project } from "../support/project.mjs";
import { mapIndex, sortedPage } from "../support/widget-steps.mjs";

const FORMATS = ["csv", "jsonl", "geojson", "parquet", "gpkg", "fgb", "xlsx"];
const [ZONE, AREA, GEOMETRY] = [2, 3, 5];

/** By feature: its measurement. */
async function features(bench, rowCount) {
  const { pipeline } = await parcelsIn(bench.data, rowCount);
  const { transforms, chains } = await enrichment(bench.data, rowCount);
  const project = new Project(bench.folder());
  const enriched = project.pipeline("enriched", transforms, ...chains);
  const exported = (format) => join(project.folder, `parcels.${format}`);
  const found = {};
  await inWarmKernel(bench.folder(), async (session) => {
    const time = async (work, call) => (found[work] = await measure(call)).value;
    const record = async (...source) => (await session.inspector.record(...source)).layers[0];
    const layer = await time("Cell: record", () => record(pipeline, "Source"));
    for (const format of FORMATS) {
      await time(`Cell: export .${format}`, () => layer.export(exported(format)));
      assert.equal(
        (await time(`Cell: record .${format}`, () => record(exported(format)))).rowCount,
        rowCount,
      );
    }
    await time("Cell: profile", () => profileIn(session, layer));
    await time("Cell: lost", () => lostIn(session, enriched, { from: "Orders", to: "Last", key: "id" }));

    await ask(session, layer, "open");
    found["Widget: sort"] = await sortedPage(session, layer, AREA, 0);
    const { value: extent } = (found["Widget: first map"] = await mapIndex(session, layer, GEOMETRY));
    const view = { sort: [], filters: [{ field: ZONE, operator: "eq", value: "A" }], search: "" };
    await time("Widget: filtered map", () =>
      ask(session, layer, "scene", { view, field: GEOMETRY, extent, width: 900, height: 600 }),
    );
  });
  const discarded = ["--output", exported("out.jsonl")];
  for (const [work, ...words] of [
    ["capture", "capture", pipeline, "Source", ...discarded],
    ["record", "record", pipeline, "Source"],
    ["profile", "profile", pipeline, "Source"],
    ["lost", "lost", enriched, "--from", "Orders", "--to", "Last", "--key", "id", ...discarded],
  ])
    found[`Command line: ${work}`] = await commandLine(bench.folder(), ...words);
  return found;
}

export default async function (bench) {
  const [large, small] = [[], []];
  for (let round = 0; round < bench.rounds; round++) {
    large.push(await features(bench, bench.rows(300_000)));
    small.push(await features(bench, 3000));
  }
  for (const work of Object.keys(large[0])) {
    const [ours, theirs] = [large, small].map((rounds) => rounds.map((round) => round[work]));
    bench.reportRounds({ work, peer: "3,000 rows", atMost: bench.rows(300_000) / 3000 }, ours, theirs);
  }
}
