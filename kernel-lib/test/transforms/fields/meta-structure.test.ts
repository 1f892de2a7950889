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

test("an empty format is an empty mask, which a grouping hands on in place of the default", async () => {
  const Numbers = grid([{ name: "empty", type: "Number", format: null }, "absent:Number"], [[1, 2]]);
  const field = ["empty", "absent"].map((subject) => ({ aggregate: subject, subject, type: "MEDIAN" }));
  const Group = { type: "MemoryGroupBy", fields: { field } };
  const masks = async (transforms) => (await runStream({ transforms })).rows.map((row) => row[6]);
  expect(await masks({ Numbers, Structure })).toEqual(["", null]);
  expect(await masks({ Numbers, Group, Structure })).toEqual(["", "####0.0#########;-####0.0#########"]);
});
