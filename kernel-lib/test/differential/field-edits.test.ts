import fc from "fast-check";
import { grid } from "../support/pipelines";
import {
  cellOf,
  everyType,
  few,
  maskFor,
  oneOf,
  SAMPLE_TEXTS,
  SAMPLE_TYPES,
  sometimes,
} from "./support/arbitraries";
import { type Case, compareWithHop, generated } from "./support/differential";
import { AWKWARD_TEXTS, caught, lazyCsv, type Settings, through } from "./support/cases";

const flag = fc.boolean();
const anyName = oneOf(...SAMPLE_TYPES);
const column = (texts: (string | null)[]) =>
  grid(
    ["a", { name: "b", type: "String", length: 3 }, "n:Integer"],
    texts.map((text, index) => [text, texts.at(-index), index]),
  );
const awkward = fc.constant(column([...AWKWARD_TEXTS, null]));
const names = { in_stream_name: oneOf("a", "b"), out_stream_name: oneOf(null, null, "c", "a") };

function cases(
  type: string,
  count: number,
  source: fc.Arbitrary<Settings>,
  settings: object,
  build = through,
) {
  const drawn = fc.tuple(source, fc.record(settings as Record<string, fc.Arbitrary<unknown>>));
  return generated(
    type,
    count,
    drawn.map(([rows, chosen]) => build(rows, { type, ...chosen })),
  );
}
const renamed = (prefix: string, all: Record<string, Case>) =>
  Object.fromEntries(Object.entries(all).map(([name, spec]) => [`${prefix} ${name}`, spec]));
const lines = (settings: object, most?: number) =>
  fc.record({ field: few(fc.record(settings as Record<string, fc.Arbitrary<unknown>>), most) });
const typedLines = (settings: (type: keyof typeof SAMPLE_TEXTS) => object) =>
  few(anyName.chain((type) => fc.record({ name: oneOf(type), ...settings(type) })));
const constant = (type: keyof typeof SAMPLE_TEXTS) => ({
  value: fc.oneof(cellOf(type), cellOf(type), oneOf("2020-01-02", "7", "x")),
  mask: sometimes(maskFor(type)),
});
const part = {
  name: oneOf("x", "y", "z", "b"),
  type: oneOf("String", "String", "String", "Integer", "Number"),
  length: oneOf(-1, 4),
  precision: oneOf(-1, 1),
  trimtype: oneOf("none", "both", "left"),
  nullif: sometimes(oneOf("1", "x"), 5),
  ifnull: sometimes(oneOf("0"), 4),
};
const threeParts = { field: ["x", "y", "z"].map((name) => ({ name, type: "String" })) };
const pieces = fc
  .array(oneOf(",", ",", ",", '"', "\\", "a", "1", " "), { maxLength: 9 })
  .map((all) => all.join(""));

const lazily = (settings: Settings, fails = false): Case => ({
  ...through(lazyCsv("a", "b:Integer"), settings),
  files: { "in.csv": "x,007\n,\n" },
  fails,
});

const validation = anyName.chain((type) =>
  fc.record({
    name: oneOf(type),
    validation_name: oneOf("check"),
    null_allowed: flag,
    only_null_allowed: sometimes(flag, 6),
    only_numeric_allowed: sometimes(flag),
    data_type: oneOf(type, type, type, type, "String", "Integer", "-"),
    data_type_verified: flag,
    min_length: sometimes(oneOf(2, 5)),
    max_length: sometimes(oneOf(1, 4)),
    min_value: sometimes(cellOf(type)),
    max_value: sometimes(cellOf(type)),
    start_string: sometimes(oneOf("1", "a"), 5),
    end_string: sometimes(oneOf("0", "b"), 5),
    start_string_not_allowed: sometimes(oneOf("1", "a")),
    end_string_not_allowed: sometimes(oneOf("0", "b")),
    regular_expression: sometimes(oneOf("\\d+", "[a-z].*"), 4),
    regular_expression_not_allowed: sometimes(oneOf(".", ".*5"), 4),
    error_code: sometimes(oneOf("E1")),
    allowed_value: sometimes(fc.record({ value: few(cellOf(type), 4) })),
  }),
);

const sourcedValidation = (copies: number, distribute: boolean): Case => {
  const validator_field = {
    name: "a",
    null_allowed: true,
    is_sourcing_values: true,
    sourcing_transform: "List",
    sourcing_field: "ok",
    error_description: "No",
  };
  const base = caught(column(["x", "y", "X", null]), { type: "Validator", copies, validator_field });
  return {
    ...base,
    transforms: { List: { ...grid(["ok"], [["x"], [null], ["z"]]), distribute }, ...base.transforms },
    hops: [...base.hops!, "List > Edit"],
    opaque: [],
    unordered: true,
  };
};

compareWithHop({
  ...cases("StringOperations", 24, awkward, {
    fields: lines({
      ...names,
      trim_type: sometimes(oneOf("left", "right", "both")),
      lower_upper: sometimes(oneOf("lower", "upper")),
      padding_type: sometimes(oneOf("left", "right")),
      pad_len: oneOf(null, 2, 8),
      pad_char: oneOf(null, "0", "abc"),
      init_cap: sometimes(oneOf("yes", "Y")),
      mask_xml: sometimes(
        oneOf("escapexml", "unescapexml", "escapehtml", "unescapehtml", "escapesql", "cdata"),
        2,
      ),
      digits: sometimes(oneOf("digits_only", "remove_digits"), 4),
      remove_special_characters: sometimes(oneOf("cr", "lf", "crlf", "tab", "espace")),
    }),
  }),
  ...cases("ReplaceString", 30, awkward, {
    fields: lines({
      ...names,
      use_regex: oneOf("yes", "no"),
      replace_string: oneOf("a", "ü", "Ü", "(\\w)(\\d)?", "\\s+", ".", "^.*$", "rich", "(?<v>[aeiou])"),
      replace_by_string: oneOf(null, "_", "\\", "[$0]", "$1", "$10"),
      replace_field_by_string: sometimes(oneOf("n", "b"), 5),
      set_empty_string: sometimes(flag, 4),
      whole_word: sometimes(flag),
      case_sensitive: flag,
      is_unicode: flag,
    }),
  }),
  ...cases("StringCut", 15, fc.constant(column([...AWKWARD_TEXTS, null])), {
    fields: lines(
      { ...names, cut_from: oneOf(null, 0, 1, 3, -1, -3), cut_to: oneOf(null, 0, 2, 9, -2, -9) },
      4,
    ),
  }),
  ...cases(
    "RegexEval",
    30,
    awkward,
    {
      script: oneOf("(.)(.*)", "(\\D*)(\\d+)?.*", "([a-z]+) (.*)", "(.*)$\\s*(^.*)?", "(z)(Ü).*"),
      matcher: oneOf("a", "a", "n"),
      resultfieldname: oneOf("ok", "ok", null),
      allowcapturegroups: oneOf(true, true, false),
      replacefields: flag,
      ...Object.fromEntries(
        ["caseinsensitive", "comment", "dotall", "multiline", "unicode", "unix"].map((tag) => [tag, flag]),
      ),
      fields: fc.record({
        field: fc
          .uniqueArray(fc.record(part), { minLength: 2, maxLength: 2, selector: ({ name }) => name })
          .map((all) =>
            all.map((line) => (line.name === "b" ? { ...line, type: "String", trimtype: "none" } : line)),
          ),
      }),
    },
    caught,
  ),
  ...cases("FieldSplitter", 12, fc.array(pieces, { minLength: 30, maxLength: 30 }).map(column), {
    splitfield: oneOf("a"),
    delimiter: oneOf(",", ",", ",,"),
    enclosure: oneOf(null, '"'),
    keep_split_field: flag,
    fields: oneOf(threeParts),
  }),
  ...renamed(
    "escaping",
    cases("FieldSplitter", 15, fc.array(pieces, { minLength: 3, maxLength: 6 }).map(column), {
      splitfield: oneOf("a"),
      delimiter: oneOf(","),
      enclosure: oneOf(null, '"'),
      escape_string: oneOf("\\"),
      fields: oneOf(threeParts),
    }),
  ),
  ...generated(
    "split into types",
    12,
    fc
      .record({
        keep_split_field: flag,
        fields: lines({ ...part, id: oneOf(null, null, "1"), idrem: flag }, 3),
      })
      .map((settings) =>
        through(column(["1;2;3", "12;;1", "4", "5;6;;"]), {
          type: "FieldSplitter",
          splitfield: "a",
          delimiter: ";",
          ...settings,
        }),
      ),
  ),
  ...cases("ConcatFields", 15, everyType, {
    separator: oneOf(null, ";", "$[09]"),
    enclosure: oneOf(null, '"'),
    force_enclosure: flag,
    skip_value_empty: flag,
    fields: sometimes(
      lines(
        { name: anyName, format: oneOf("0.0"), nullif: oneOf(null, "-"), trim_type: oneOf("none", "both") },
        4,
      ),
      1,
    ),
    ConcatFields: fc.record({
      targetFieldName: oneOf("all", "String"),
      targetFieldLength: oneOf(0, 9),
      removeSelectedFields: flag,
    }),
  }),
  ...generated(
    "ValueMapper",
    30,
    fc.tuple(everyType, anyName, anyName).chain(([source, from, to]) =>
      fc
        .record({
          field_to_use: oneOf(from),
          non_match_default: sometimes(cellOf(to), 2),
          keep_original_value_on_non_match: sometimes(flag),
          fields: lines(
            {
              source_value: cellOf(from),
              target_value: cellOf(to),
              empty_string_equals_null: sometimes(flag),
            },
            4,
          ),
          target: oneOf(
            { target_field: "mapped", target_type: to },
            { target_field: "mapped" },
            { target_type: from },
          ),
        })
        .map(({ target, ...settings }) => through(source, { type: "ValueMapper", ...settings, ...target })),
    ),
  ),
  ...Object.fromEntries(
    ["BigNumber Number", "BigNumber Integer", "Number BigNumber", "Integer BigNumber"].flatMap((types) =>
      [undefined, "-1"].map((non_match_default) => {
        const [from, target_type] = types.split(" ");
        const texts = ["2.50", "3.5", "1.0", "7", "123456789012345678901234.5"];
        const field = texts.map((text) => ({ source_value: text, target_value: text }));
        const Edit = {
          type: "ValueMapper",
          field_to_use: "n",
          target_field: "m",
          target_type,
          non_match_default,
          fields: { field },
        };
        const Source = grid(
          [`n:${from}`],
          texts.map((text) => [text]),
        );
        return [`ValueMapper of ${types} with the default ${non_match_default}`, through(Source, Edit)];
      }),
    ),
  ),
  "ValueMapper makes text of a number": through(column(["x", "y"]), {
    type: "ValueMapper",
    field_to_use: "n",
    non_match_default: "other",
    fields: { field: { source_value: 1, target_value: "one" } },
  }),
  ...cases(
    "NumberRange",
    9,
    everyType,
    {
      inputField: anyName,
      outputField: oneOf("range"),
      fallBackValue: oneOf(null, "unknown"),
      rules: fc.record({
        rule: few(
          fc.record({
            lower_bound: oneOf(null, "0", " 2.5d"),
            upper_bound: oneOf(null, "1", "1e1"),
            value: oneOf("x", "y", null),
          }),
          3,
        ),
      }),
    },
    caught,
  ),
  ...cases(
    "IfNull",
    24,
    everyType,
    {
      selectFields: flag,
      selectValuesType: oneOf(false),
      replaceAllByValue: oneOf(null, "1"),
      replaceAllMask: oneOf(null, "d"),
      fields: fc.record({
        field: typedLines((type) => ({
          ...constant(type),
          set_empty_string: type === "String" ? flag : oneOf(false),
        })),
      }),
    },
    caught,
  ),
  ...generated(
    "IfNull by type",
    9,
    fc
      .tuple(everyType, typedLines(constant))
      .map(([source, valuetype]) =>
        caught(source, { type: "IfNull", selectValuesType: true, valuetypes: { valuetype } }),
      ),
  ),
  ...cases("NullIf", 12, everyType, {
    fields: fc.record({ field: typedLines((type) => ({ value: cellOf(type) })) }),
  }),
  ...cases("Coalesce", 18, everyType, {
    empty_is_null: flag,
    fields: fc.record({
      field: fc.record({
        name: oneOf("first", "String"),
        type: oneOf("None", "None", "String", "Number"),
        remove: flag,
        input: few(anyName, 3).map((all) => all.join(", ")),
      }),
    }),
  }),
  ...cases("SetValueField", 6, awkward, {
    fields: lines({ name: oneOf("a", "b"), replaceby: oneOf("a", "b", "b", "n") }),
  }),
  ...cases(
    "SetValueConstant",
    15,
    everyType,
    {
      usevar: flag,
      fields: fc.record({
        field: typedLines((type) => ({ ...constant(type), set_empty_string: sometimes(flag) })),
      }),
    },
    caught,
  ),
  ...cases("CheckSum", 18, everyType, {
    checksumtype: oneOf("CRC32", "ADLER32", "MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512"),
    resultType: oneOf("string", "hexadecimal", "binary"),
    resultfieldName: oneOf("sum"),
    separator: oneOf(null, "|"),
    prefix: sometimes(oneOf("é")),
    suffix: sometimes(oneOf("z")),
    fields: lines({ name: anyName }, 3),
  }),
  ...cases("FieldsChangeSequence", 6, everyType, {
    resultfieldName: oneOf("n"),
    start: oneOf(null, 0, "x"),
    increment: oneOf(1, -2),
    fields: sometimes(lines({ name: oneOf("Boolean", "Timestamp", "BigNumber") }), 1),
  }),
  ...cases("TransformMetaStructure", 6, everyType, {
    includeOriginField: sometimes(flag),
    includeMaskField: sometimes(flag),
    typeFieldname: sometimes(oneOf("kind")),
    outputRowcount: flag,
    rowcountField: oneOf("rows"),
  }),
  "origins of changed fields": {
    transforms: {
      Source: column(["x"]),
      Select: {
        type: "SelectValues",
        fields: { field: [{ name: "a", rename: "c" }, { name: "b" }, { name: "n", length: 5 }] },
      },
      Sort: { type: "SortRows", sort_size: 10, fields: { field: { name: "b", ascending: false } } },
      Cut: { type: "StringCut", fields: { field: { in_stream_name: "b", out_stream_name: "d" } } },
      Structure: { type: "TransformMetaStructure", outputRowcount: false },
    },
  },
  ...cases(
    "Validator",
    36,
    everyType,
    {
      validate_all: flag,
      concat_errors: flag,
      concat_separator: oneOf("|"),
      validator_field: few(validation),
    },
    caught,
  ),
  "allowed values without a type": {
    ...caught(column(["x", "y"]), {
      type: "Validator",
      validator_field: { name: "a", allowed_value: { value: "x" } },
    }),
    fails: true,
  },
  "a bound without a type": {
    ...caught(column(["x", "y"]), { type: "Validator", validator_field: { name: "n", min_value: 1 } }),
    fails: true,
  },
  "allowed values from a transform": sourcedValidation(1, true),
  "allowed values from a tapped transform": { ...sourcedValidation(1, true), compare: ["List", "Edit"] },
  "allowed values copied to two copies": sourcedValidation(2, false),
  "allowed values dealt out to two copies": { ...sourcedValidation(2, true), fails: true },

  "lazy IfNull": lazily({ type: "IfNull", replaceAllByValue: "1" }, true),
  "lazy NullIf": lazily({ type: "NullIf", fields: { field: { name: "a", value: "x" } } }, true),
  "lazy ValueMapper": lazily(
    { type: "ValueMapper", field_to_use: "a", fields: { field: { source_value: "x", target_value: "y" } } },
    true,
  ),
  "lazy SetValueConstant": lazily({ type: "SetValueConstant", fields: { field: { name: "b", value: "1" } } }),
  "lazy StringOperations": lazily({
    type: "StringOperations",
    fields: { field: { in_stream_name: "a", lower_upper: "upper" } },
  }),
  "lazy Coalesce": lazily({ type: "Coalesce", fields: { field: { name: "c", input: "b,a" } } }),
  "lazy ConcatFields": lazily({
    type: "ConcatFields",
    separator: "-",
    ConcatFields: { targetFieldName: "c" },
  }),
  "lazy CheckSum": lazily({
    type: "CheckSum",
    resultfieldName: "c",
    fields: { field: [{ name: "a" }, { name: "b" }] },
  }),
});
