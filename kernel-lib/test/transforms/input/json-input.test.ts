import { Refusal } from "../../../src/errors";
import { JsonPath } from "../../../src/formats/json/json-path";
import { jsonText, readJsonDocument } from "../../../src/formats/json/json-tree";
import { BigDecimal } from "../../../src/values/big-decimal";
import { fileLine, inputFields } from "../../support/input-files";
import { grid, runStream } from "../../support/pipelines";

const A = inputFields(["a:Integer", { path: "$.[*].a" }]);

function read(content: string, settings: object = {}) {
  const Read = {
    type: "JsonInput",
    doNotFailIfNoFile: true,
    ignoreMissingPath: true,
    file: fileLine("in"),
    fields: A,
    ...settings,
  };
  return runStream({ transforms: { Read } }, "Read", { files: { in: content } });
}

test("keeps long numbers exact, and columns in step where a name is missing", async () => {
  const fields = inputFields(["a:Integer", { path: "$.[*].a" }], ["b:BigNumber", { path: "$.[*].b" }]);
  const { rows } = await read('[{"a":9007199254740993},{"b":0.12345678901234567890123}]', { fields });
  expect(rows).toEqual([
    [9007199254740993n, null],
    [null, BigDecimal.parse("0.12345678901234567890123")],
  ]);
});

test.each([
  ["o.*", "[1,2]"],
  ["$.o", '[{"2":1,"1":2}]'],
  ["$.list[-1:].id", "[9007199254740993]"],
  ["$.list[?(@.id == 9007199254740992)].id", "[]"],
  ["$.list[?(@.url =~ /A.*/i && !@.gone)]['url','x']", '[{"url":"a\\/b","x":null}]'],
  ["$..id", "[null,null,1,9007199254740993]"],
])("the path %s", (path, expected) => {
  const { root } = readJsonDocument(
    '{"o":{"2":1,"1":2},"list":[{"id":1,"url":"a/b"},{"id":9007199254740993}]}',
  );
  expect(jsonText(new JsonPath(path, true).select(root))).toBe(expected);
});

test.each([
  ['\ufeff[{"a":1}]', /byte-order mark/],
  ['[{"a":1}]\n[{"a":2}]', /JSON Lines/],
  ['[{"A":1}]', /finds no value/],
])("names the likely cause for %j", async (content, cause) => {
  expect((await read(content)).notes.join()).toMatch(cause);
});

test("says that Hop takes $[*] for bytes", async () => {
  const { rows, notes } = await read('[{"a":1}]', { fields: inputFields(["a", { path: "$[*].a" }]) });
  expect(rows).toEqual([[null]]);
  expect(notes).toEqual([expect.stringContaining("Write $.[…] instead")]);
});

test("fails clearly for broken and endlessly nested text", async () => {
  await expect(read('[\n{"a":1')).rejects.toThrow(/not valid JSON: the text ends in line 2/);
  await expect(read("[".repeat(100_000))).rejects.toThrow(/nested more than 400 deep/);
});

test("sends the incoming row of a bad value to the error hop", async () => {
  const transforms = {
    Texts: grid(["text"], [['[{"a":"x"},{"a":2}]']]),
    Read: { type: "JsonInput", IsInFields: true, valueField: "text", fields: A },
    Bad: { type: "Dummy" },
  };
  const errors = [{ source_transform: "Read", target_transform: "Bad", codes_valuename: "code" }];
  expect((await runStream({ transforms, errors }, "Read")).rows.map((row) => row[1])).toEqual([2n]);
  expect((await runStream({ transforms, errors })).rows).toEqual([['[{"a":"x"},{"a":2}]', "JsonInput001"]]);
});

test.each([
  { fields: inputFields(["n", { path: "$.length()" }]) },
  { fields: inputFields(["n", { path: "$.[?(@.a anyof [1])]" }]) },
])("refuses %j", (settings) => expect(read("[]", settings)).rejects.toThrow(Refusal));
