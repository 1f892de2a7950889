// Replays the last step of the pipeline, beside its full run. Both record that step in a warm kernel.
import assert from "node:assert/strict";
import { digestOfCache } from "../support/agreement.mjs";
import { inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment } from "../support/orders.mjs";
import { Project } from "../support/project.mjs";

export default async function (bench) {
  const { transforms, chains } = await enrichment(bench.data, bench.rows(5_000_000));
  const file = new Project(bench.folder()).pipeline("work", transforms, ...chains);
  const [ourCache, theirCache] = [bench.folder(), bench.folder()];
  await inWarmKernel(ourCache, ({ inspector }) => inspector.record(file, ["Calculate", "Customers"]));
  await bench.compare({
    work: "Replay the last step",
    peer: "its full run",
    atMost: 0.5,
    ours: () =>
      inWarmKernel(ourCache, ({ inspector }) => measure(() => inspector.replay(file, { from: "Last" }))),
    theirs: () => inWarmKernel(theirCache, ({ inspector }) => measure(() => inspector.record(file, "Last"))),
    async agree({ plan }) {
      assert.deepEqual(plan.transforms, [{ name: "Last" }]);
      assert.deepEqual(await digestOfCache(ourCache, "Last"), await digestOfCache(theirCache, "Last"));
    },
  });
}
