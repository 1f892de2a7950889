import { counting, csvSource } from "../../support/jobs";
import { grid, runStream } from "../../support/pipelines";

const Grid = grid(
  ["k", "v:Integer"],
  [
    ["a", null],
    ["a", 4],
    ["a", 1],
    ["a", 4],
    ["a", 10],
    ["b", null],
  ],
);
const grouping = (type: string, kinds: string[], more = {}, subject = "v") => ({
  type,
  group: { field: { name: "k" } },
  fields: { field: kinds.map((kind) => ({ aggregate: kind, subject, type: kind, valuefield: "2" })) },
  ...more,
});

test.each([
  ["SUM", 19n, null],
  ["AVERAGE", 4n, null],
  ["MEDIAN", 4, NaN],
  ["PERCENTILE", 1, NaN],
  ["MIN", 1n, null],
  ["MAX", 10n, null],
  ["COUNT_ALL", 4n, 0n],
  ["COUNT_ANY", 5n, 1n],
  ["COUNT_DISTINCT", 3n, null],
  ["FIRST", 4n, null],
  ["FIRST_INCL_NULL", null, null],
  ["LAST", 10n, null],
  ["STD_DEV", expect.closeTo(Math.sqrt(42.75 / 4)), null],
  ["STD_DEV_SAMPLE", expect.closeTo(Math.sqrt(42.75 / 3)), null],
  ["CONCAT_COMMA", "4, 1, 4, 10", ""],
  ["CONCAT_DISTINCT", "124210", ""],
])("%s", async (kind, a, b) => {
  const { rows } = await runStream({ transforms: { Grid, Group: grouping("GroupBy", [kind]) } });
  expect(rows).toEqual([
    ["a", a],
    ["b", b],
  ]);
});

test("with all rows, running aggregates start anew in each group", async () => {
  const Group = grouping("GroupBy", ["CUM_SUM", "CUM_AVG", "MOVING_AVG", "MAX"], {
    all_rows: true,
    add_linenr: true,
    linenr_fieldname: "line",
  });
  expect((await runStream({ transforms: { Grid, Group } })).rows.map((row) => row.slice(2))).toEqual([
    [null, null, null, 10n, 1n],
    [4n, 4, null, 10n, 2n],
    [5n, 2.5, 2.5, 10n, 3n],
    [9n, 3, 2.5, 10n, 4n],
    [19n, 4.75, 7, 10n, 5n],
    [null, null, null, null, 1n],
  ]);
});

test("Hop's variables for nulls count", async () => {
  const variables = { HOP_AGGREGATION_ALL_NULLS_ARE_ZERO: "Y", HOP_AGGREGATION_MIN_NULL_IS_VALUED: "Y" };
  const { rows } = await runStream(
    { transforms: { Grid, Group: grouping("GroupBy", ["SUM", "MIN"]) } },
    "Group",
    { variables },
  );
  expect(rows).toEqual([
    ["a", 19n, 0n],
    ["b", 0n, 0n],
  ]);
});

test.each(["GroupBy", "MemoryGroupBy"])("%s can give a row for no input", async (type) => {
  const Group = grouping(type, ["SUM", "COUNT_ANY"], { give_back_row: true });
  expect((await runStream({ transforms: { Grid: grid(["k", "v:Integer"], []), Group } })).rows).toEqual([
    [null, null, 0n],
  ]);
});

test("in memory, groups come in the order of Hop's hash table", async () => {
  const keys = grid(["k"], [["pear"], ["b"], ["apple"], ["a"], ["b"]]);
  const { rows } = await runStream({ transforms: { keys, Group: grouping("MemoryGroupBy", ["COUNT_ANY"]) } });
  expect(rows).toEqual([
    ["a", 1n],
    ["b", 2n],
    ["apple", 1n],
    ["pear", 1n],
  ]);
});

test("an empty value that is read lazily counts as the first, as in Hop", async () => {
  const Group = grouping("GroupBy", ["FIRST"], { group: null }, "name");
  const first = async (lazy_conversion: boolean) =>
    (
      await runStream({ transforms: { Read: csvSource(undefined, { lazy_conversion }), Group } }, "Group", {
        files: { "data.csv": "id;name\n1;\n2;b\n" },
      })
    ).rows;
  expect([await first(true), await first(false)]).toEqual([[[null]], [["b"]]]);
});

test("a group that outgrows its memory keeps its rows in order", async () => {
  const Group = grouping("GroupBy", ["COUNT_ANY"], { all_rows: true, group: null });
  const { rows } = await runStream({ transforms: { ...counting(160_000), Group } });
  expect(rows).toHaveLength(160_000);
  expect(rows.findIndex(([id, count], index) => id !== BigInt(index + 1) || count !== 160_000n)).toBe(-1);
});
