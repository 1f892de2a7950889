import { edited, rejected } from "../../support/field-edits";

const validator_field = { name: "a", data_type: "String", max_length: 2, start_string: "x" };
const lines = [["xy"], ["abc"], [null]];

test.each([
  [{}, ["KVD002", "KVD001"]],
  [{ validate_all: true }, ["KVD002", "KVD009", "KVD001"]],
  [{ validate_all: true, concat_errors: true, concat_separator: "+" }, ["KVD002+KVD009", "KVD001"]],
])("reports Hop's codes with %j", async (settings, codes) => {
  const rows = await rejected(["a"], lines, { type: "Validator", validator_field, ...settings });
  expect(rows.map((row) => row[1])).toEqual(codes);
});

test.each([
  [false, 'The value "abc" of "a" has a length above 2.'],
  [true, 'The value of "a" has a length above 2.'],
])("fails without an error hop, hiding the value: %s", async (suppress_log_failed_data, message) => {
  await expect(
    edited(["a"], lines, { type: "Validator", validator_field, suppress_log_failed_data }),
  ).rejects.toThrow(message);
});
