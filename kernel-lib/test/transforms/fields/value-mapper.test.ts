import { edited } from "../../support/field-edits";

const field = [
  { source_value: "a", target_value: "1" },
  { source_value: null, target_value: "0" },
];

test.each([
  [{}, ["1", "A", "0"]],
  [{ non_match_default: "?" }, ["1", "?", "0"]],
  [{ target_field: "n", target_type: "Integer" }, [1n, null, 0n]],
])("maps with %j", async (settings, expected) => {
  const { rows } = await edited(["a"], [["a"], ["A"], [null]], {
    type: "ValueMapper",
    field_to_use: "a",
    fields: { field },
    ...settings,
  });
  expect(rows.map((row) => row.at(-1))).toEqual(expected);
});

test("refuses values of another type in place", async () => {
  await expect(
    edited(["a"], [], { type: "ValueMapper", field_to_use: "a", target_type: "Integer" }),
  ).rejects.toThrow(/Name a target field/);
});
