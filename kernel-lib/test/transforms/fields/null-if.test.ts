import { edited } from "../../support/field-edits";

test("compares in the field's type", async () => {
  const { rows } = await edited(["n:Number"], [["1.50"], [2]], {
    type: "NullIf",
    fields: { field: { name: "n", value: "1.5" } },
  });
  expect(rows).toEqual([[null], [2]]);
});
