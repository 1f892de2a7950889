import { edited, rejected } from "../../support/field-edits";

test.each([
  [{ replaceAllByValue: "1" }, ["1", 1n]],
  [{ selectFields: true, fields: { field: { name: "a", set_empty_string: true } } }, ["", null]],
  [{ selectValuesType: true, valuetypes: { valuetype: { name: "Integer", value: "7" } } }, [null, 7n]],
])("fills with %j", async (settings, row) => {
  expect((await edited(["a", "n:Integer"], [[null, null]], { type: "IfNull", ...settings })).rows).toEqual([
    row,
  ]);
});

test("rejects only rows that need a bad value", async () => {
  const rows = await rejected(
    ["a", "n:Integer"],
    [
      [null, 1],
      [null, null],
    ],
    { type: "IfNull", replaceAllByValue: "x" },
  );
  expect(rows).toEqual([["x", null, "IFNULL001"]]);
});
