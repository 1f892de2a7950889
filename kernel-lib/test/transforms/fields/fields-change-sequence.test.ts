import { edited } from "../../support/field-edits";

test("starts again when a field changes", async () => {
  const { rows } = await edited(["a"], [["x"], ["x"], [null], ["x"]], {
    type: "FieldsChangeSequence",
    resultfieldName: "n",
    start: 0,
    increment: 5,
  });
  expect(rows.map((row) => row[1])).toEqual([0n, 5n, 0n, 0n]);
});
