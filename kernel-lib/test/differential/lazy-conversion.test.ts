import { ALL_KINDS, MEMORY_KINDS } from "../../src/transforms/rows/grouping/options";
import { grid } from "../support/pipelines";
import { lazyCsv, pivot, type Settings, sortBy } from "./support/cases";
import { type Case, compareWithHop, OLD_FORM, PROJECT_FOLDER } from "./support/differential";

// What the variants of the other cases do not reach.

const through = (fields: (string | object)[], csv: string, ...edits: Settings[]): Case => ({
  transforms: {
    In: lazyCsv(...fields),
    ...Object.fromEntries(edits.map((edit, at) => [`Edit ${at}`, edit])),
  },
  files: { "in.csv": csv },
});
const beside = (fields: (string | object)[], csv: string, Both: Settings, first: Case): Case => ({
  transforms: {
    ...first.transforms,
    Other: { ...lazyCsv(...fields), filename: "${PROJECT_HOME}/other.csv" },
    Both,
  },
  hops: ["In > Both", "Other > Both"],
  files: { ...first.files, "other.csv": csv },
});
/** Hop 2.15 has no defaults for these. */
const spelledOut = ({ transforms, ...spec }: Case): Case => ({
  ...spec,
  transforms: { ...transforms, In: { ...transforms.In, buffer_size: 50000, separator: ",", enclosure: '"' } },
});
const failing = (spec: Case) => ({ ...spec, fails: true });
const withErrorHop = (spec: Case): Case => ({
  ...spec,
  transforms: { ...spec.transforms, Good: { type: "Dummy" }, Bad: { type: "Dummy" } },
  hops: ["In > Edit 0 > Good", "Edit 0 > Bad"],
  errors: [{ source_transform: "Edit 0", target_transform: "Bad", codes_valuename: "code" }],
});
const only = (...names: string[]) => ({
  type: "SelectValues",
  fields: { field: names.map((name) => ({ name })) },
});
const MISPLACING = {
  type: "SelectValues",
  fields: { meta: { name: "a", type: "String", length: -2, precision: -2 } },
};
const misplacedBeside = (Both: Settings): Case => ({
  ...beside(["a"], "2\n", Both, through(["a"], "1\n3\n", MISPLACING)),
  hops: ["In > Edit 0 > Both", "Other > Both"],
});
const day = (name: string, format: string) => ({ name, type: "Date", format });
const DAYS = [day("a", "dd.MM.yyyy"), day("b", "MM.dd.yyyy")];
const script = (text: string, field: object[] = []) => ({
  type: "ScriptValueMod",
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "Script", jsScript_script: text } },
  fields: { field },
});
const renamed = (storage_type?: string | null) => ({
  type: "SelectValues",
  fields: { meta: { name: "a", rename: "x", type: "String", length: -2, precision: -2, storage_type } },
});
const lookup = (...after: Settings[]): Case => {
  const Look = {
    type: "StreamLookup",
    from: "In",
    lookup: {
      key: { name: "k", field: "k" },
      value: { name: "v", rename: "v", default: "none", type: "String" },
    },
  };
  const { transforms, files } = through(["k:Integer", "v"], "01,one\n", Look, ...after);
  return {
    transforms: { Main: grid(["k:Integer"], [[1], [2]]), ...transforms },
    hops: ["Main > Edit 0", Object.keys(transforms).join(" > ")],
    files,
  };
};
const mapping = through([{ name: "a", type: "Integer", format: "#" }], "007\n1\n", {
  type: "ValueMapper",
  field_to_use: "a",
  target_field: "b",
  fields: { field: { source_value: "7", target_value: "found" } },
});
const copying = through(["a", "end"], "x,.\n", {
  type: "Calculator",
  calculation: { field_name: "b", calc_type: "COPY_FIELD", field_a: "a", value_type: "String" },
});
const aggregate = (type: string, kind: string, subject: string, all_rows = false): Case => ({
  ...through(["k", "n:Integer", "t", "end"], "a,,,.\na,007,x,.\na,1,y,.\nb,2,z,.\nb,,,.\nc,,,.\nd\n", {
    type,
    all_rows,
    directory: "${PROJECT_HOME}",
    prefix: "group",
    group: { field: { name: "k" } },
    fields: { field: { aggregate: "x", subject, type: kind, valuefield: "2" } },
  }),
  fails: "maybe",
});

compareWithHop(
  {
    "a default in a lazily read field is dropped": lookup(only("k")),
    "a default in a lazily read field is sorted": failing(lookup(sortBy(["v"], {}), only("k"))),
    "a default in a lazily read field is carried through a sort": lookup(sortBy(["k"], {}), only("k")),
    "new metadata with conversion": through(["a", "b"], "x,y\n", renamed("normal")),
    "new metadata without conversion": failing(through(["a", "b"], "x,y\n", renamed(null))),
    "new metadata without a storage type": failing(through(["a", "b"], "x,y\n", renamed())),
    "new metadata of a field that is dropped": through(["a", "b"], "x,y\n", renamed(null), only("b")),
    "values are mapped": failing(mapping),
    "values are mapped in an older release": { ...spelledOut(mapping), releases: ["2.15.0"] },
    "a field is copied": { ...spelledOut(copying), ...OLD_FORM, fails: "maybe" },
    "two masks are compared": through(DAYS, "01.02.2024,01.02.2024\n01.02.2024,02.01.2024\n", {
      type: "FilterRows",
      compare: { condition: { leftvalue: "a", function: "=", rightvalue: "b" } },
    }),
    "a field is set from another mask": through(DAYS, "05.06.2024,01.02.2024\n", {
      type: "SetValueField",
      fields: { field: { name: "a", replaceby: "b" } },
    }),
    "another mask is appended": beside(
      [day("a", "MM.dd.yyyy")],
      "01.02.2024\n",
      { type: "Append", head_name: "In", tail_name: "Other" },
      through([DAYS[0]], "01.02.2024\n"),
    ),
    "differences are listed": beside(
      ["k", "v", "end"],
      "a,ü,.\nb,,.\n",
      {
        type: "MergeRows",
        reference: "In",
        compare: "Other",
        flag_field: "flag",
        "diff-field": "diff",
        keys: { key: "k" },
        values: { value: "v" },
      },
      through(["k", "v", "end"], "a,x,.\nb,y,.\n"),
    ),
    "keys as they stand in the file": through(["n:Integer"], "7\n007\n7\n", {
      type: "UniqueRowsByHashSet",
      store_values: true,
    }),
    "a script passes rows on": through(
      ["n:Integer", "t"],
      "007,x\n,y\n",
      script("putRow(createRowCopy(2));"),
    ),
    "a script reads its row": through(
      ["n:Integer", "t"],
      "007,x\n",
      script("var x = getInputRowMeta().getString(row, 0);", [{ name: "x", type: "String" }]),
    ),
    "a script replaces a field": failing(
      through(["t"], "x\n", script("t = t + 'y';", [{ name: "t", type: "String", replace: true }])),
    ),
    "a tail after an empty head": {
      transforms: {
        Head: grid(["n:Integer"], []),
        In: lazyCsv("n:Integer"),
        Both: { type: "Append", head_name: "Head", tail_name: "In" },
      },
      hops: ["Head > Both", "In > Both"],
      files: { "in.csv": "007\n" },
    },
    "a bound with more digits than a double has": withErrorHop(
      through(["n:BigNumber"], "123456789012345678901234.50\n", {
        type: "Validator",
        validator_field: {
          name: "n",
          data_type: "BigNumber",
          max_value: "123456789012345678901234.5",
          error_code: "E",
        },
      }),
    ),
    "a good constant before a bad one": withErrorHop(
      through(["t", "n:Integer"], "x,007\n", {
        type: "SetValueConstant",
        fields: {
          field: [
            { name: "t", value: "y" },
            { name: "n", value: "no number" },
          ],
        },
      }),
    ),
    "a captured text in its place, with an error hop": withErrorHop(
      through(["t"], "x\n", {
        type: "RegexEval",
        script: "(.*)",
        matcher: "t",
        allowcapturegroups: true,
        replacefields: true,
        fields: { field: { name: "t", type: "String" } },
      }),
    ),
    "the least of a value and an empty cell, in another type": failing(
      through(
        ["k", "v:BigNumber"],
        'a,1.0\na,""\n',
        pivot({ target_type: "Number", target_aggregation_type: "MIN" }),
      ),
    ),
    "a blank that no capture replaces, with an error hop": failing(
      withErrorHop(
        through(["n", "t"], '1," "\n', {
          type: "RegexEval",
          ...{ script: "(z)", matcher: "n", allowcapturegroups: true, replacefields: true },
          fields: { field: { name: "t", type: "String" } },
        }),
      ),
    ),
    "misplaced bytes that are blocked": through(["a"], "1\n2\n", MISPLACING, {
      ...{ type: "BlockingTransform", pass_all_rows: true, cache_size: 2 },
    }),
    "misplaced bytes that are merged under lazily read fields": misplacedBeside({
      type: "SortedMerge",
      fields: { field: { name: "a", ascending: true } },
    }),
    "misplaced bytes that are joined with no row": failing(
      misplacedBeside({
        ...{
          type: "JoinRows",
          directory: "${java.io.tmpdir}",
          prefix: "out",
          cache_size: 500,
          main: "Other",
        },
        compare: { condition: { negated: true, function: "TRUE", leftvalue: "a" } },
      }),
    ),
    "the file's name": {
      transforms: {
        Names: grid(["file"], [[`${PROJECT_FOLDER}/in.csv`]]),
        In: { ...lazyCsv("a"), filename_field: "file", include_filename: true },
      },
      files: { "in.csv": "x\n" },
    },
    ...Object.fromEntries(
      ["n", "t"].flatMap((subject) => [
        ...MEMORY_KINDS.map((kind) => [
          `${kind} of ${subject} in memory`,
          aggregate("MemoryGroupBy", kind, subject),
        ]),
        ...ALL_KINDS.map((kind) => [`${kind} of ${subject}`, aggregate("GroupBy", kind, subject)]),
        ...ALL_KINDS.filter((kind) => subject === "n" || !/AVERAGE|CUM/.test(kind)).map((kind) => [
          `${kind} of ${subject} beside all rows`,
          aggregate("GroupBy", kind, subject, true),
        ]),
      ]),
    ),
  },
  { lazily: false },
);
