import { grid, runStream, runStreams } from "../../support/pipelines";

const Grid = grid(
  ["id:Integer", "n:Number", "s"],
  [
    [1, 1, "Bern"],
    [2, 2.5, "a;b"],
    [3, null, null],
  ],
);
const is = (leftvalue: string, test: string, text?: string, type = "String") => ({
  leftvalue,
  function: test,
  value: text && { type, text },
});
const group = (...condition: object[]) => ({ conditions: { condition } });

test.each([
  [is("n", "=", "2.5"), [2]],
  [is("n", "<>", "1", "Integer"), [2, 3]],
  [is("n", "<", "2", "Number"), [1]],
  [is("n", "<=", "2.5", "Number"), [1, 2]],
  [is("id", ">", "1.5", "Number"), [2, 3]],
  [{ leftvalue: "n", function: ">=", rightvalue: "id" }, [1, 2]],
  [is("s", "IS NULL"), [3]],
  [{ ...is("s", "IS NOT NULL"), negated: true }, [3]],
  [is("s", "IN LIST", "x;a\\;b"), [2]],
  [is("n", "IN LIST", "1;2.5"), [2]],
  [is("s", "CONTAINS", "er"), [1]],
  [is("s", "STARTS WITH", "a"), [2]],
  [is("n", "ENDS WITH", ".0"), [1]],
  [is("s", "LIKE", "B?r%"), [1]],
  [is("s", "REGEXP", "(?i)bern|a"), [1]],
  [is("s", "=", "${TOWN}"), [1]],
  [{ function: "TRUE" }, [1, 2, 3]],
  [{ negated: true }, []],
  [
    group(
      is("id", "=", "1"),
      { ...is("id", "=", "2"), operator: "OR" },
      { ...is("id", "=", "1"), operator: "AND NOT" },
    ),
    [2],
  ],
  [{ ...group(is("id", ">", "1"), { ...is("id", "<", "3"), operator: "XOR" }), negated: true }, [2]],
])("%j keeps %j", async (condition, ids) => {
  const Filter = { type: "FilterRows", compare: { condition } };
  const { rows } = await runStream({ transforms: { Grid, Filter }, parameters: { TOWN: "Bern" } });
  expect(rows.map(([id]) => Number(id))).toEqual(ids);
});

test.each([
  ["both targets", { send_true_to: "yes", send_false_to: "No" }, ["Filter > Yes", "Filter > No"], [0, 1, 2]],
  ["a disabled hop", { send_true_to: "Yes" }, ["Filter x Yes", "Filter > No"], [0, 0, 0]],
  ["a target that is gone", { send_true_to: "Gone" }, ["Filter > Yes"], [1, 1, 0]],
])("routes with %s", async (_, targets, hops, counts) => {
  const Filter = { type: "FilterRows", ...targets, compare: { condition: is("id", "=", "1") } };
  const transforms = { Grid, Filter, Yes: { type: "Dummy" }, No: { type: "Dummy" } };
  const { streams } = await runStreams({ transforms, hops: ["Grid > Filter", ...hops] }, [
    "Filter",
    "Yes",
    "No",
  ]);
  expect(streams.map(({ rows }) => rows.length)).toEqual(counts);
});

test("a bad lazy value fails only where it is used", async () => {
  const Read = { type: "CSVInput", filename: "in.csv", lazy_conversion: true, fields: Grid.fields };
  const filter = (name: string) =>
    runStream(
      {
        transforms: { Read, Filter: { type: "FilterRows", compare: { condition: is(name, "IS NOT NULL") } } },
      },
      "Filter",
      { files: { "in.csv": "1,x,a\n" } },
    );
  expect((await filter("id")).rows).toHaveLength(1);
  await expect(filter("n")).rejects.toThrow(/in\.csv, line 1: Field "n".*"x"/);
});
