// Records every stream of a chain of 1,000 transforms and lists the caches, beside a chain of 100.
import assert from "node:assert/strict";
import { commandLine } from "../support/kernel.mjs";
import { ordersInput } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

async function steps(bench, count) {
  const transforms = { Orders: await ordersInput(bench.data, 100) };
  for (let step = 1; step < count; step++) transforms[`Step ${step}`] = { type: "Dummy" };
  const file = new Project(bench.folder()).pipeline("chain", transforms, Object.keys(transforms));
  const cache = bench.folder();
  const recording = await commandLine(cache, "record", file);
  const listing = await commandLine(cache, "caches", file, "--format", "jsonl");
  assert.equal(listing.value.match(/"fresh"/g).length, count);
  return { "Record every stream": recording, "List their caches": listing };
}

export default async function (bench) {
  const [large, small] = [[], []];
  for (let round = 0; round < bench.rounds; round++) {
    large.push(await steps(bench, bench.rows(1000)));
    small.push(await steps(bench, bench.rows(100)));
  }
  for (const work of Object.keys(large[0])) {
    const [ours, theirs] = [large, small].map((rounds) => rounds.map((round) => round[work]));
    bench.reportRounds({ work, peer: "a tenth of the transforms", atMost: 12 }, ours, theirs);
  }
}
