import { grid, runStream } from "../../support/pipelines";

const Structure = { type: "TransformMetaStructure", rowcountField: "rows" };
const Grid = grid(
  ["a", "b"],
  [
    ["x", "y"],
    ["z", null],
  ],
);

test("describes each field, with the transform that it comes from", async () => {
  const Rename = {
    type: "SelectValues",
    fields: { field: [{ name: "a" }, { name: "b", rename: "c", length: 5 }] },
  };
  expect((await runStream({ transforms: { Grid, Rename, Structure } })).rows).toEqual([
    [1n, "a", null, "String", -1n, -1n, null, "Grid", 2n],
    [2n, "c", null, "String", 5n, -1n, null, "Rename", 2n],
  ]);
});

test("gives nothing without rows", async () => {
  expect((await runStream({ transforms: { Grid: grid(["a"], []), Structure } })).rows).toEqual([]);
});
