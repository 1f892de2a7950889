import { edited } from "../../support/field-edits";

test.each([
  [1, 3, "bc"],
  [0, 0, "abcde"],
  [6, 9, null],
  [0, -2, "de"],
  [-1, -3, "cd"],
  [1, -1, "abcde"],
])("cuts from %d to %d", async (cut_from, cut_to, expected) => {
  const fields = { field: { in_stream_name: "a", cut_from, cut_to } };
  expect((await edited(["a"], [["abcde"]], { type: "StringCut", fields })).rows).toEqual([[expected]]);
});
