import fc from "fast-check";
import { grid, pipelineXml } from "../support/pipelines";
import { gridOf, oneOf, SAMPLE_TYPES, type SampleType, sometimes } from "./support/arbitraries";
import { type Case, compareWithHop, generated } from "./support/differential";
import { ERROR_FIELDS, sortBy, pivot } from "./support/cases";

const NUMERIC: SampleType[] = ["Integer", "Number", "BigNumber"];
const ANY_TYPE = [
  "MIN",
  "MAX",
  "COUNT_ALL",
  "COUNT_ANY",
  "COUNT_DISTINCT",
  "FIRST",
  "LAST",
  "FIRST_INCL_NULL",
  "LAST_INCL_NULL",
  "CONCAT_COMMA",
  "CONCAT_STRING",
  "CONCAT_DISTINCT",
];
const NUMBERS_ONLY = ["SUM", "AVERAGE", "MEDIAN", "PERCENTILE", "STD_DEV"];
const SORTED_ONLY = [
  "CUM_SUM",
  "CUM_AVG",
  "MOVING_AVG",
  "STD_DEV_SAMPLE",
  "PERCENTILE_NEAREST_RANK",
  "CONCAT_STRING_CRLF",
];

const named = (names: string[]) => ({ field: names.map((name) => ({ name })) });
const aggregates = (subject: string, types: string[], valuefield = "3") => ({
  field: types.map((type, index) => ({ aggregate: `a${index}`, subject, type, valuefield })),
});

const nullRules = fc.record({
  HOP_AGGREGATION_ALL_NULLS_ARE_ZERO: oneOf("N", "N", "N", "Y"),
  HOP_AGGREGATION_MIN_NULL_IS_VALUED: oneOf("N", "N", "Y"),
});

/** Hop's own settings beat a parameter's default, so a mapping has to hand these variables down. */
function under(rules: Record<string, string>, transforms: Case["transforms"]): Case {
  if (!Object.values(rules).includes("Y")) return { transforms };
  const child = {
    transforms: { In: { type: "MappingInput" }, ...transforms, Out: { type: "MappingOutput" } },
    hops: [[...Object.keys(transforms), "Out"].join(" > ")],
  };
  const variablemapping = Object.entries(rules).map(([variable, input]) => ({ variable, input }));
  const Map = {
    type: "SimpleMapping",
    filename: "${PROJECT_HOME}/child.hpl",
    mappings: { parameters: { variablemapping } },
  };
  return { transforms: { Start: grid(["a"], [["a"]]), Map }, files: { "child.hpl": pipelineXml(child) } };
}

/** Rows with the fields k, flag and v, perhaps sorted, and perhaps with a size and a mask on v. */
function prepared(key: SampleType, value: SampleType) {
  return fc
    .record({
      Grid: gridOf({ k: key, flag: "Boolean", v: value }, 16),
      order: sometimes(fc.record({ ascending: fc.boolean(), case_sensitive: fc.boolean() }), 2),
      isSized: fc.boolean(),
    })
    .map(({ Grid, order, isSized }) => {
      if (isSized && NUMERIC.includes(value))
        Object.assign(Grid.fields.field[2], { length: 9, precision: 2, format: "#.###" });
      return { Grid, Sort: sortBy(["k", "v"], order) };
    });
}

const typePairs = fc.tuple(oneOf(...SAMPLE_TYPES), oneOf(...SAMPLE_TYPES, ...NUMERIC));
const keys = oneOf(["k"], ["flag"], ["flag", "k"], []);

const grouping = (type: string, more: string[]) =>
  typePairs.chain(([key, value]) =>
    fc
      .record({
        before: prepared(key, value),
        keys,
        kinds: fc.subarray(NUMERIC.includes(value) ? [...ANY_TYPE, ...NUMBERS_ONLY, ...more] : ANY_TYPE, {
          maxLength: 6,
        }),
        argument: oneOf("2", "3", "75", "100"),
        all_rows: fc.boolean(),
        add_linenr: fc.boolean(),
        give_back_row: fc.boolean(),
        parameters: nullRules,
      })
      .map(({ before, keys, kinds, argument, parameters, ...flags }): Case => {
        const Group = {
          type,
          ...flags,
          linenr_fieldname: "line",
          group: named(keys),
          fields: aggregates("v", kinds, argument),
        };
        return under(parameters, { ...before, Group });
      }),
  );

const analytic = typePairs.chain(([key, value]) =>
  fc
    .tuple(
      prepared(key, value),
      keys,
      fc.array(fc.record({ type: oneOf("LEAD", "LAG"), valuefield: fc.nat(4) }), { maxLength: 3 }),
    )
    .map(([before, keys, queries]): Case => {
      const field = queries.map((query) => ({ aggregate: "other", subject: "v", ...query }));
      return {
        transforms: { ...before, Query: { type: "AnalyticQuery", group: named(keys), fields: { field } } },
      };
    }),
);

/** After the first name in the error field, Hop's hash set lists memory addresses. */
const FIRST_KEY = {
  type: "ReplaceString",
  fields: {
    field: { in_stream_name: "where", use_regex: "yes", replace_string: ",.*", replace_by_string: "," },
  },
};

const uniqueness = (type: string) =>
  typePairs.chain(([key, value]) =>
    fc
      .record({
        before: prepared(key, value),
        keys,
        case_insensitive: fc.boolean(),
        count_rows: fc.boolean(),
        store_values: fc.boolean(),
        reject_duplicate_row: fc.boolean(),
      })
      .map(({ before, keys, case_insensitive, ...flags }): Case => {
        const field = keys.map((name) => ({ name, case_insensitive }));
        const Unique = { type, ...flags, count_field: "n", error_description: "twice", fields: { field } };
        if (!flags.reject_duplicate_row) return { transforms: { ...before, Unique } };
        // For an error stream without rows, Hop reports fields that its rows would not have.
        const [first = { item: [null, null, null] }, ...rest] = before.Grid.data.line;
        before.Grid.data.line = [first, first, ...rest];

        return {
          transforms: {
            ...before,
            Unique,
            Kept: { type: "Dummy" },
            Twice: type === "Unique" ? { type: "Dummy" } : FIRST_KEY,
          },
          hops: ["Grid > Sort > Unique > Kept", "Unique > Twice"],
          errors: [{ source_transform: "Unique", target_transform: "Twice", ...ERROR_FIELDS }],
        };
      }),
  );

const denormaliser = oneOf(...SAMPLE_TYPES).chain((value) => {
  const target = oneOf<SampleType>(value, value, "String", ...(NUMERIC.includes(value) ? NUMERIC : [])).chain(
    (target_type) =>
      fc.record({
        field_name: oneOf("v"),
        key_value: oneOf("0", "1", "2", "10"),
        target_name: oneOf("t"),
        target_type: oneOf(target_type),
        target_length: sometimes(oneOf(-1, 8), 2),
        target_precision: sometimes(oneOf(-1, 2), 2),
        target_aggregation_type: oneOf(
          ...["-", "MIN", "MAX"],
          ...(NUMERIC.includes(target_type)
            ? ["SUM", "AVERAGE", "COUNT_ALL"]
            : target_type === "String"
              ? ["SUM", "CONCAT_COMMA", "COUNT_ALL"]
              : []),
        ),
      }),
  );
  return fc
    .tuple(
      gridOf({ k: "Integer", flag: "Boolean", v: value }, 30),
      oneOf(["flag"], []),
      fc.array(target, { minLength: 1, maxLength: 4 }),
      nullRules,
    )
    .map(([Grid, keys, field, parameters]) =>
      under(parameters, {
        Grid,
        Pivot: { type: "Denormaliser", key_field: "k", group: named(keys), fields: { field } },
      }),
    );
});

const counted = (limit: number) => ({
  Rows: { type: "RowGenerator", limit },
  Count: {
    type: "Sequence",
    valuename: "id",
    use_counter: true,
    start_at: -500,
    increment_by: 7919,
    max_value: 1e15,
  },
});
const lazyFile = {
  Read: {
    type: "CSVInput",
    filename: "${PROJECT_HOME}/data.csv",
    separator: ";",
    header: true,
    buffer_size: 50000,
    lazy_conversion: true,
    fields: {
      field: [
        { name: "k", type: "String" },
        { name: "v", type: "Number", format: "#.##", length: -1, precision: -1 },
      ],
    },
  },
};
const files = { "data.csv": "k;v\nAa;1.5\nAa;1.50\nBB;\nBB;2\nä;2\n;3\nc;3\n;3\nd\nd;4\nd;\n" };
const lazily = (Last: Case["transforms"][string], more = {}): Case => ({
  transforms: { ...lazyFile, Last },
  files,
  ...more,
});
const lazyKinds = [
  "SUM",
  "AVERAGE",
  "MIN",
  "MAX",
  "FIRST",
  "LAST",
  "COUNT_DISTINCT",
  "CONCAT_COMMA",
  "MEDIAN",
];

compareWithHop({
  "more groups in memory than the first table holds": {
    transforms: {
      ...counted(7000),
      Group: { type: "MemoryGroupBy", group: named(["id"]), fields: aggregates("id", ["COUNT_ANY"]) },
    },
  },
  "a long group with all its rows": {
    transforms: {
      ...counted(6000),
      Group: {
        type: "GroupBy",
        all_rows: true,
        directory: "/tmp",
        prefix: "grp",
        fields: aggregates("id", ["CUM_SUM", "STD_DEV", "MOVING_AVG"]),
      },
    },
  },
  "a long window": {
    transforms: {
      ...counted(300),
      Query: {
        type: "AnalyticQuery",
        fields: {
          field: [
            ["LAG", 40],
            ["LEAD", 7],
          ].map(([type, valuefield]) => ({ aggregate: type, subject: "id", type, valuefield })),
        },
      },
    },
  },
  "sum of text": {
    transforms: {
      Grid: grid(["v"], [["1.5"], [null], ["2"]]),
      Group: { type: "GroupBy", fields: aggregates("v", ["SUM", "AVERAGE", "MEDIAN"]) },
    },
  },
  "count without a subject": {
    transforms: {
      Grid: grid(["v"], [["a"]]),
      Group: { type: "GroupBy", all_rows: true, fields: aggregates("", ["COUNT_ANY"]) },
    },
  },
  "unknown aggregate": {
    transforms: {
      Grid: grid(["v"], [["a"]]),
      Group: { type: "MemoryGroupBy", fields: aggregates("v", ["CUM_SUM"]) },
    },
    fails: true,
  },
  "colliding hash codes": {
    transforms: {
      Grid: grid(["v"], [["Aa"], ["BB"], ["C"]]),
      Unique: { type: "UniqueRowsByHashSet", store_values: false },
    },
  },
  "dates from text by the target's mask": {
    transforms: {
      Grid: grid(["k", "v"], [["a", "31.03.2024"]]),
      Pivot: pivot({ target_type: "Date", target_format: "dd.MM.yyyy", target_aggregation_type: "-" }),
    },
  },
  "lazy groups": lazily({ type: "GroupBy", group: named(["k"]), fields: aggregates("v", lazyKinds) }),
  "lazy groups in memory": lazily({
    type: "MemoryGroupBy",
    group: named(["k"]),
    fields: aggregates("v", lazyKinds),
  }),
  ...Object.fromEntries(
    ["GroupBy", "MemoryGroupBy"].map((type) => [
      `lazy text in ${type}`,
      lazily({
        type,
        group: named(["v"]),
        fields: aggregates("k", ["MIN", "FIRST", "LAST", "CONCAT_COMMA"]),
      }),
    ]),
  ),
  "lazy distinct list": lazily(
    { type: "GroupBy", fields: aggregates("k", ["CONCAT_DISTINCT"]) },
    { fails: true },
  ),
  "lazy unique rows": lazily({ type: "Unique", fields: named(["v"]) }),
  "lazy hash set": lazily({ type: "UniqueRowsByHashSet", store_values: true, fields: named(["v"]) }),
  "lazy hash codes": lazily({ type: "UniqueRowsByHashSet", store_values: false, fields: named(["k"]) }),
  ...generated("group by", 50, grouping("GroupBy", SORTED_ONLY)),
  ...generated("memory group by", 40, grouping("MemoryGroupBy", [])),
  ...generated("analytic query", 10, analytic),
  ...generated("unique", 12, uniqueness("Unique")),
  ...generated("hash set", 12, uniqueness("UniqueRowsByHashSet")),
  ...generated("denormaliser", 25, denormaliser),
});
