/** Cases whose rows depend on the release. Each has the settings that Hop 2.15 saves. */
import { fileLine, inputFields } from "../support/input-files";
import { grid } from "../support/pipelines";
import { through, withErrorHop } from "./support/cases";
import { type Case, compareWithHop, OLD_FORM } from "./support/differential";

const TEXTS = grid(["s"], [["Zürich <a>"], ["\u0085 😀 ǆ \u007f"], [null]]);
const NUMBERS = grid([{ name: "n", type: "Number", format: "0.000" }], [["1.5"], ["2"]]);

const writing = (Source: Case["transforms"][string], settings: object = {}) =>
  through(Source, {
    type: "TextFileOutput",
    ...{ separator: ";", enclosure: null, format: "UNIX", header: true },
    file: { name: "${PROJECT_HOME}/out.txt" },
    ...settings,
  });

const dates = (text: string): Case => ({
  files: { "in.txt": `${text}\n` },
  transforms: {
    Read: {
      type: "TextFileInput2",
      ...{ separator: ";", format: "mixed", length: "Characters", date_format_locale: "de_DE" },
      file: { ...fileLine("in.txt"), type: "CSV", compression: "None" },
      fields: inputFields(["d:Date", { format: "dd MMM yyyy", repeat: false }]),
    },
  },
});

const xml = (settings: object) => ({
  type: "getXMLData",
  loopxpath: "/r",
  fields: inputFields(["v", { xpath: ".", element_type: "node", result_type: "valueof", repeat: false }]),
  ...settings,
});
const latin = (encoding: string | null): Case => ({
  files: { "in.xml": Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><r>Zürich</r>', "latin1") },
  transforms: { Read: xml({ file: fileLine("in.xml"), encoding }) },
});

const csv = (content: string, settings: object): Case => ({
  files: { "in.csv": content },
  transforms: {
    Read: {
      type: "CSVInput",
      ...{ filename: "${PROJECT_HOME}/in.csv", separator: ";", enclosure: '"', buffer_size: 50000 },
      ...{ newline_possible: false, fields: inputFields("a", "b", "c"), ...settings },
    },
  },
});

const lazyKeys = (name: string) =>
  csv("", { filename: `\${PROJECT_HOME}/${name}`, lazy_conversion: true, fields: inputFields("k:Integer") })
    .transforms.Read;

const script = (jsScript_script: string) =>
  through(NUMBERS, {
    type: "ScriptValueMod",
    jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "tab", jsScript_script } },
    fields: { field: { name: "x", type: "String", length: -1, precision: -1 } },
  });

const calculating = (calc_type: string, value_type: string, text: string) =>
  through(grid([`a:${value_type}`], [[text]]), {
    type: "Calculator",
    calculation: {
      field_name: "x",
      calc_type,
      field_a: "a",
      value_type,
      value_length: -1,
      value_precision: -1,
    },
  });

const CASES: Record<string, Case> = {
  "escaped XML and HTML": through(TEXTS, {
    type: "Calculator",
    calculation: ["MASK_XML", "ESCAPE_HTML"].map((calc_type) => ({
      ...{ field_name: calc_type, calc_type, field_a: "s" },
      ...{ value_type: "String", value_length: -1, value_precision: -1 },
    })),
  }),
  "a German date": dates("01 Okt. 2024"),
  "an English date in a German locale": dates("01 Oct 2024"),
  "XML that declares Latin-1": latin(null),
  "XML that declares Latin-1, set to UTF-8": latin("UTF-8"),
  "malformed XML in a field": withErrorHop(
    through(grid(["x"], [["<r>1</r>"], ["<r>"]]), xml({ IsInFields: true, XmlField: "x" })),
  ),
  "the header of an empty file": writing(grid(["s"], [])),
  "an empty format": writing(NUMBERS, { fields: inputFields("n:Number") }),
  "an empty constant": through(TEXTS, {
    type: "SetValueConstant",
    fields: { field: { name: "s", value: null } },
  }),
  "an empty value for null": through(TEXTS, { type: "IfNull", replaceAllByValue: null }),
  "an empty label": through(NUMBERS, {
    type: "NumberRange",
    ...{ inputField: "n", outputField: "range", fallBackValue: null },
    rules: { rule: { lower_bound: 0, upper_bound: 2, value: "low" } },
  }),
  "an empty enclosure": through(TEXTS, {
    type: "ConcatFields",
    ...{ separator: "-", enclosure: null, force_enclosure: true, skip_value_empty: true },
    fields: inputFields("s"),
    ConcatFields: { targetFieldName: "all", targetFieldLength: 9 },
  }),
  "mapped numbers": through(grid(["n:Integer"], [[1], [2], [null]]), {
    type: "ValueMapper",
    field_to_use: "n",
    fields: {
      field: [
        { source_value: "1", target_value: "10" },
        { source_value: "02", target_value: "20" },
      ],
    },
  }),
  "a mapper's newer options": through(grid(["s"], [["a"], ["b"], ["c"]]), {
    type: "ValueMapper",
    ...{
      field_to_use: "s",
      target_field: "t",
      target_type: "String",
      keep_original_value_on_non_match: true,
    },
    fields: {
      field: [
        { source_value: "a", target_value: "1" },
        { source_value: "b", target_value: null, empty_string_equals_null: false },
      ],
    },
  }),
  "a checksum's prefix": through(TEXTS, {
    type: "CheckSum",
    ...{ checksumtype: "MD5", resultType: "hexadecimal", resultfieldName: "sum", prefix: "a" },
    fields: { field: { name: "s" } },
  }),
  "a variable in a condition": {
    parameters: { PLACE: "Zürich <a>" },
    ...through(TEXTS, {
      type: "FilterRows",
      compare: { condition: { leftvalue: "s", function: "<>", value: { type: "String", text: "${PLACE}" } } },
    }),
  },
  "counted duplicates": withErrorHop(
    through(grid(["s"], [["a"], ["a"]]), {
      type: "Unique",
      ...{ count_rows: true, count_field: "n", reject_duplicate_row: true },
    }),
  ),
  "short CSV lines without a word on line breaks": csv("1;2;3\n4\n5;6\n7;8;9\n", {
    newline_possible: undefined,
  }),
  "the same in parallel": csv("1;2;3\n4\n5;6\n", { newline_possible: undefined, parallel: true }),
  "a CSV file without a separator": csv("1,2,3\n", { separator: undefined }),
  "a CSV file without an enclosure": csv('"1";"2;3"\n', { enclosure: undefined }),
  "a buffer of 50k": csv("1;2;3\n", { buffer_size: "50k" }),
  "a lazily read BigNumber without a length": csv("123456789012345678901234.5\n1.0\n", {
    lazy_conversion: true,
    fields: { field: { name: "n", type: "BigNumber" } },
  }),
  "a file written without separator, enclosure and format": writing(grid(["a", "b"], [["1;", "2"]]), {
    ...{ separator: undefined, enclosure: undefined, format: undefined },
  }),
  "XML without a word on repeating": {
    files: { "in.xml": "<r><a>1</a><a/></r>" },
    transforms: {
      Read: xml({
        ...{ file: fileLine("in.xml"), loopxpath: "/r/a" },
        fields: inputFields(["v", { xpath: ".", element_type: "node", result_type: "valueof" }]),
      }),
    },
  },
  "JSON without a word on repeating": through(grid(["j"], [['[{"a":"x"},{"a":null}]']]), {
    type: "JsonInput",
    ...{ IsInFields: true, valueField: "j" },
    fields: inputFields(["a", { path: "$.[*].a" }]),
  }),
  "a limit of 1k": { transforms: { Rows: { type: "RowGenerator", limit: "0.002k" } } },
  "1k clones": through(TEXTS, { type: "CloneRow", nrclones: "0.002k" }),
  "a split into a name that is taken": through(grid(["s", "t"], [["a,b", "c"]]), {
    type: "FieldSplitter",
    ...{ splitfield: "s", delimiter: ",", fields: inputFields("t", "u") },
  }),
  "an undefined result": script("var x;"),
  "a script with let": script("let y = 1; var x = y;"),
  "a script with const": script("function f() { const y = 1; return y; } var x = f();"),
  "an ISO time without a zone": script('var x = new Date("2024-01-02T10:00:00").getTime();'),
  "the last day of a month": calculating("LAST_DAY_OF_MONTH", "Date", "2024/02/03 00:00:00.000"),
  "an encoded URL": calculating("URL_ENCODE", "String", "a b"),
  "the sound of Ch": calculating("METAPHONE", "String", "Chemistry"),
  "a moving average": through(NUMBERS, {
    type: "GroupBy",
    fields: { field: { aggregate: "mean", subject: "n", type: "MOVING_AVG", valuefield: 2 } },
  }),
  "a mapper's unused target of another type": through(grid(["n:Integer"], [[1]]), {
    type: "ValueMapper",
    field_to_use: "n",
    fields: {
      field: [
        [1, 10],
        [2, "two"],
      ].map(([source_value, target_value]) => ({ source_value, target_value })),
    },
  }),
  "a mapper's empty lines": through(TEXTS, {
    type: "ValueMapper",
    ...{ field_to_use: "s", target_field: "t" },
    fields: { field: Array(2).fill({ source_value: null, target_value: null }) },
  }),
  "a file in UTF-16": writing(grid(["a", "b"], [["1", "2"]]), {
    encoding: "UTF-16",
    fields: inputFields("a", "b"),
  }),
  "merging by a key that does not convert": {
    files: { "a.csv": "1\nx\n", "b.csv": "2\n3\n" },
    transforms: {
      A: lazyKeys("a.csv"),
      B: lazyKeys("b.csv"),
      Merge: { type: "SortedMerge", fields: { field: { name: "k", ascending: true } } },
    },
    hops: ["A > Merge", "B > Merge"],
  },
  "a parameter's default and a variable": {
    parameters: { "user.language": "default" },
    transforms: {
      Get: { type: "GetVariable", fields: inputFields(["v", { variable: "${user.language}" }]) },
    },
  },
};

compareWithHop(
  Object.fromEntries(
    Object.entries(CASES).map(([name, spec]) => [name, { ...spec, ...OLD_FORM, fails: "maybe" }]),
  ),
);
