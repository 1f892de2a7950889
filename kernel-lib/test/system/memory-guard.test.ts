import { script } from "../support/built";
import { counting } from "../support/jobs";
import { savePipeline } from "../support/pipelines";

const field = ["COUNT_DISTINCT", "SUM", "MEDIAN"].map((type) => ({ aggregate: type, subject: "id", type }));
const ALL = { type: "MemoryGroupBy", fields: { field } };

/** The number of rows, or the error, of one inspection after the other. */
function inSmallHeap(Group: typeof ALL, counts: (number | undefined)[]) {
  const files = counts.map((count) => savePipeline({ transforms: { ...counting(count), Group } }));
  return script(
    `const outcomes = [];
     for (const file of ${JSON.stringify(files)})
       outcomes.push(await inspect(file, "Group").then(({ layers }) => layers[0].rowCount, ({ message }) => message));
     return outcomes;`,
    { env: { NODE_OPTIONS: "--max-old-space-size=200" } },
  );
}

test("a transform that outgrows the memory says so, and its garbage does not fail the next run", async () => {
  expect(await inSmallHeap(ALL, [undefined, 10_000])).toEqual([
    expect.stringMatching(/It must hold the (distinct )?values for "\w+" in memory/),
    1,
  ]);
});

test("groups that outgrow the memory are spilled", async () => {
  const byId = { ...ALL, group: { field: { name: "id" } } };
  expect(await inSmallHeap(byId, [200_000])).toEqual([1000]);
});
