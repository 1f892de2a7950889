// Pipelines, run and recorded, beside a real Hop that runs them into a Dummy. All start cold.
import assert from "node:assert/strict";
import { digestOfBinaryFile, digestOfCache } from "./agreement.mjs";
import { commandLine } from "./kernel.mjs";
import { Project, WITHOUT_HOP } from "./project.mjs";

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
  // Writing its rows is no part of Hop's time, and takes longer than all the rest.
  if (bench.checksRows) {
    await project.runOnHop(endingIn("check", project.serializer));
    assert.deepEqual(await digestOfCache(cache, "Last"), await digestOfBinaryFile(project.binaryFile));
  }
  return [
    bench.reportRounds({ work: `${work}: run`, peer: "hop-run", atMost: 1 }, runs, peers),
    bench.reportRounds({ work: `${work}: record`, peer: "hop-run" }, records, peers),
  ];
}

/** The pipelines are by name, and each ends in the transform "Last". */
export async function compareAllWithHop(bench, pipelines) {
  if (WITHOUT_HOP) return bench.skip("Pipelines", WITHOUT_HOP);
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
