import { edited } from "../../support/field-edits";

test("takes the first value, in the widest type", async () => {
  const fields = { field: { name: "c", input: "a, b", remove: true } };
  const result = await edited(
    ["a:Integer", "b:Number"],
    [
      [1, 2.5],
      [null, 2.5],
      [null, null],
    ],
    { type: "Coalesce", fields },
  );
  expect(result).toMatchObject({ names: ["c"], rows: [[1], [2.5], [null]] });
});
