import { script } from "../support/built";
import { counting } from "../support/jobs";
import { savePipeline } from "../support/pipelines";

test("a transform that outgrows the memory says so, and its garbage does not fail the next run", async () => {
  const field = ["COUNT_DISTINCT", "SUM", "MEDIAN"].map((type) => ({ aggregate: type, subject: "id", type }));
  const Group = { type: "MemoryGroupBy", group: { field: { name: "id" } }, fields: { field } };
  const files = [undefined, 10_000].map((count) =>
    savePipeline({ transforms: { ...counting(count), Group } }),
  );
  const outcomes = await script(
    `const outcomes = [];
     for (const file of ${JSON.stringify(files)})
       outcomes.push(await inspect(file, "Group").then(({ layers }) => layers[0].rowCount, ({ message }) => message));
     return outcomes;`,
    { env: { NODE_OPTIONS: "--max-old-space-size=200" } },
  );
  expect(outcomes).toEqual([expect.stringContaining("It must hold its groups in memory"), 1000]);
});
