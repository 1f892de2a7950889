import { edited } from "../../support/field-edits";

test.each([
  [{ trim_type: "both", init_cap: "yes" }, " o'BRIEN-mc ", "O'brien-Mc"],
  [{ padding_type: "left", pad_char: "abc", pad_len: 5 }, "x", "cabcx"],
  [{ padding_type: "left", pad_char: "0", pad_len: 5 }, null, null],
  [{ mask_xml: "escapehtml" }, "<é€'", "&lt;&eacute;&euro;'"],
  [{ mask_xml: "unescapexml", digits: "digits_only" }, "a&#49;2", "12"],
])("applies %j", async (line, text, expected) => {
  const fields = { field: { in_stream_name: "a", out_stream_name: "b", ...line } };
  expect((await edited(["a"], [[text]], { type: "StringOperations", fields })).rows).toEqual([
    [text, expected],
  ]);
});

test("names a field that is no String", async () => {
  const run = edited(["a:Integer"], [[1]], {
    type: "StringOperations",
    fields: { field: { in_stream_name: "a" } },
  });
  await expect(run).rejects.toThrow(/"a".*must be a String/);
});
