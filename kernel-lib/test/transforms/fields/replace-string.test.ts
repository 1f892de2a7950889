import { edited } from "../../support/field-edits";

const replace = async (line: object, text: string) =>
  (
    await edited(["a", "none"], [[text, null]], {
      type: "ReplaceString",
      fields: { field: { in_stream_name: "a", ...line } },
    })
  ).rows[0][0];

test.each([
  [{ replace_string: ".", replace_by_string: "\\" }, "a.b", "a\\b"],
  [{ use_regex: true, replace_string: "(\\d)", replace_by_string: "$10" }, "a1", "a10"],
  [{ replace_string: "Ü", replace_by_string: "x" }, "ü", "ü"],
  [{ replace_string: "Ü", replace_by_string: "x", is_unicode: true, whole_word: true }, "ü zü", "x zü"],
  [{ replace_string: "a", replace_field_by_string: "none" }, "a", null],
])("applies %j", async (line, text, expected) => {
  expect(await replace(line, text)).toBe(expected);
});

test("explains a stray dollar sign", async () => {
  await expect(replace({ replace_string: "a", replace_by_string: "$" }, "a")).rejects.toThrow(
    /names no group/,
  );
});
