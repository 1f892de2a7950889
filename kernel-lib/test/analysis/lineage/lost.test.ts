import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { DUMMY, SAVE } from "../../support/jobs";
import { folderWith, grid, pipelineXml, type PipelineSpec, savePipeline } from "../../support/pipelines";
import { comparison, errorHop, filterOn, joinOf, lookupIn, lostOf, recordLayer, sortOn } from "./support";

const ids = (...values: (string | number | null)[]) =>
  grid(
    [typeof values[0] === "number" ? "id:Integer" : "id"],
    values.map((value) => [value]),
  );
const through = (Source: object, steps: object, more: Partial<PipelineSpec> = {}) =>
  ({ transforms: { Source, ...steps, Result: DUMMY }, ...more }) as PipelineSpec;
const joined = (Source: object, Other: object, Join: object = joinOf("Source", "Other", "id", "id")) =>
  through(Source, { Other, Join }, { hops: ["Source > Join > Result", "Other > Join"] });
const script = (text: string, fields: object[] = []) => ({
  type: "ScriptValueMod",
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "Script", jsScript_script: text } },
  fields: { field: fields },
});
const replaces = (name: string) => ({
  name,
  rename: name,
  type: "String",
  length: -1,
  precision: -1,
  replace: true,
});
const places = grid(
  ["id:Integer", "canton"],
  [
    [1, "BE"],
    [2, "BE"],
    [3, "ZH"],
  ],
);
const countBy = (name: string) => ({
  type: "MemoryGroupBy",
  group: { field: { name } },
  fields: { field: { aggregate: "count", subject: "id", type: "COUNT_ANY" } },
});

describe("joins", () => {
  test("numbers sorted as numbers are not sorted for a join that compares text", async () => {
    const other = grid([{ name: "id", type: "Integer", format: "#" }], [[9], [10]]);
    expect((await lostOf(joined(ids("10", "9"), other))).reasons).toEqual([
      [
        "10",
        "Join",
        '"Other" has a partner for id = "10", but the rows of "Other" are not sorted as the join compares keys, in the type String (for instance, id = 10 comes after id = 9).',
      ],
    ]);
  });

  test("a key that differs in its type says so", async () => {
    const other = grid([{ name: "id", type: "Number", format: "0.0" }], [["7.0"]]);
    expect((await lostOf(joined(ids("7"), other))).reasons).toEqual([
      [
        "7",
        "Join",
        'No partner in "Other" for id = "7": id = 7.0 differs only in type (Number there, String here).',
      ],
    ]);
  });

  test("the nulls of an outer join are not the other side's row of nulls", async () => {
    const { reasons } = await lostOf(
      joined(ids(null, "b"), ids("a", "b"), joinOf("Other", "Source", "id", "id", "LEFT OUTER")),
    );
    expect(reasons).toEqual([[null, "Join", 'No partner in "Other" for id = null: the key is null.']]);
  });

  test("a multiway join names the input without a partner", async () => {
    const Join = {
      type: "MultiwayMergeJoin",
      join_type: "INNER",
      transforms: { transform: ["Source", "B", "C"] },
      keys: { key: ["id", "id", "id"] },
    };
    const hops = ["Source > Join > Result", "B > Join", "C > Join"];
    const { reasons } = await lostOf(through(ids(1, 2), { B: ids(1, 2), C: ids(1), Join }, { hops }));
    expect(reasons).toEqual([[2n, "Join", 'No partner in "C" for id = 2: the key is absent there.']]);
  });

  test("a row that is copied and joined with itself is not multiplied", async () => {
    const steps = { A: DUMMY, B: DUMMY, Join: joinOf("A", "B", "id", "id") };
    const hops = ["Source > A > Join > Result", "Source > B > Join"];
    const { counts } = await lostOf(through({ ...ids(1, 2), distribute: false }, steps, { hops }));
    expect(counts).toEqual({ rows: 2, arrived: 2, lost: 0, multiplied: 0, unfollowed: 0 });
  });

  test("a multiplied row hides a lost one in the totals", async () => {
    const { steps, multiplied } = await lostOf(joined(ids(1, 2), ids(1, 1)));
    expect(steps.at(-1)).toMatchObject({ rowsIn: 2 });
    expect(steps[1]).toMatchObject({ transform: "Join", lost: 1, multiplied: 1 });
    expect(multiplied).toEqual([
      {
        id: 1n,
        multiplied_at: "Join",
        multiplied_reason: 'id = 1 has 2 partners in "Other".',
        multiplied_times: 2n,
      },
    ]);
  });

  test("a lookup whose rows are distributed elsewhere names round-robin", async () => {
    const steps = {
      Names: grid(
        ["code", "label"],
        [
          ["BE", "Bern"],
          ["ZH", "Zurich"],
        ],
      ),
      Log: DUMMY,
      Lookup: lookupIn("Names", "canton", "code", "label"),
      Found: filterOn(comparison("label", "IS NOT NULL")),
    };
    const hops = ["Source > Lookup > Found > Result", "Names > Lookup", "Names > Log"];
    expect((await lostOf(through(places, steps, { hops }))).reasons).toEqual([
      [3n, "Found", expect.stringContaining('distributed round-robin, and its partner went to "Log"')],
    ]);
    const fromNames = await lostOf(through(places, steps, { hops }), { from: "Names", key: ["code"] });
    expect(fromNames.counts).toMatchObject({ lost: 1, unfollowed: 1 });
  });

  test("of a row's parts, the one that was dropped is the one whose lookup is explained", async () => {
    const steps = {
      Split: { type: "SplitFieldToRows3", splitfield: "id", delimiter: ",", newfield: "part" },
      Names: grid(["code", "label"], [["BE", "Bern"]]),
      Lookup: lookupIn("Names", "part", "code", "label"),
      Early: filterOn(comparison("part", "<>", "XX")),
      Found: filterOn(comparison("label", "IS NOT NULL")),
    };
    const hops = ["Source > Split > Lookup > Early > Found > Result", "Names > Lookup"];
    expect((await lostOf(through(ids("XX,be"), steps, { hops }))).reasons).toEqual([
      ["XX,be", "Found", expect.stringContaining('for part = "be": code = "BE" differs only in case')],
    ]);
  });

  test("a database lookup that drops rows is searched for keys that nearly match", async () => {
    const file = join(folderWith(), "names.duckdb");
    const database = await DuckDBInstance.create(file);
    const connection = await database.connect();
    await connection.run("CREATE TABLE names AS FROM (VALUES ('BE'), ('ZH')) AS t(code)");
    connection.closeSync();
    database.closeSync();
    const key = { name: "id", field: "code", condition: "=" };
    const Lookup = {
      type: "DBLookup",
      connection: "db",
      lookup: { table: "names", eat_row_on_failure: true, key },
    };
    const rdbms = { DUCKDB: { pluginId: "DUCKDB", databaseName: file } };
    const files = { "metadata/rdbms/db.json": JSON.stringify({ name: "db", rdbms }) };
    const { lost } = await lostOf(savePipeline(through(ids("BE", "zh", "XX", null), { Lookup }), files));
    expect(lost.map((row) => row.lost_reason)).toEqual([
      'No partner in the table "names" for id = "zh": code = "ZH" differs only in case.',
      'No partner in the table "names" for id = "XX": the key is absent there.',
      'No partner in the table "names" for id = null: the key is null.',
    ]);
  });
});

describe("no reason is invented", () => {
  test("for a script that skips a row, even if it also recodes the key", async () => {
    const text = 'pipeline_Status = n == 2 ? SKIP_PIPELINE : CONTINUE_PIPELINE; var id = id + "x";';
    const source = grid(
      ["id", "n:Integer"],
      [
        ["a", 1],
        ["b", 2],
        ["c", 3],
      ],
    );
    const { reasons, notes } = await lostOf(through(source, { Script: script(text, [replaces("id")]) }));
    expect(reasons).toEqual([["b", "Script", '"Script" did not pass the row on, and we do not know why.']]);
    expect(notes).toContainEqual(
      expect.stringContaining('At "Script" the key field "id" is changed in 2 rows'),
    );
  });

  test("not for a mapping that recodes one key into another, which is looked into", async () => {
    const child = pipelineXml({
      transforms: {
        In: { type: "MappingInput", fields: { field: { name: "id", type: "String" } } },
        Upper: {
          type: "StringOperations",
          fields: { field: { in_stream_name: "id", lower_upper: "upper" } },
        },
        Out: { type: "MappingOutput" },
      },
    });
    const Mapping = { type: "SimpleMapping", filename: "${PROJECT_HOME}/child.hpl" };
    const { counts } = await lostOf(
      savePipeline(through(ids("a", "A"), { Mapping }), { "child.hpl": child }),
    );
    expect(counts).toMatchObject({ arrived: 2, lost: 0, multiplied: 0, unfollowed: 0 });
  });

  test("for an error hop that keeps no description", async () => {
    const Convert = { type: "SelectValues", fields: { meta: { name: "id", type: "Integer" } } };
    const errors = [{ source_transform: "Convert", target_transform: "Bad", nr_valuename: "errors" }];
    const hops = ["Source > Convert > Result", "Convert > Bad"];
    expect(
      (await lostOf(through(ids("007", "x"), { Convert, Bad: DUMMY }, { hops, errors }))).reasons,
    ).toEqual([
      [
        "x",
        "Convert",
        'It is rejected to the error hop to "Bad". The error handling keeps no description of why.',
      ],
    ]);
  });

  test("where a real Hop may have interleaved the hops that meet", async () => {
    const Trim = { type: "StringOperations", fields: { field: { in_stream_name: "id", trim_type: "both" } } };
    const pipeline = through(
      ids(" a", " b"),
      { A: DUMMY, B: DUMMY, Trim },
      { hops: ["Source > A > Trim > Result", "Source > B > Trim"] },
    );
    expect((await lostOf(pipeline)).counts).toMatchObject({ arrived: 2 });
    expect((await lostOf(pipeline, {}, "Apache Hop")).counts).toMatchObject({ lost: 0, unfollowed: 2 });
  });
});

describe("aggregation", () => {
  const Many = filterOn(comparison("count", ">", 1));

  test("ends the following, and loses no row", async () => {
    const { counts, notes } = await lostOf(through(places, { Group: countBy("canton"), Many }));
    expect(counts).toMatchObject({ arrived: 0, lost: 0, unfollowed: 3 });
    expect(notes[1]).toContain('3 rows can no longer be followed at "Group", which aggregates rows');
  });

  test("by the key is followed", async () => {
    const { reasons } = await lostOf(through(places, { Group: countBy("canton"), Many }), {
      key: ["canton"],
    });
    expect(reasons).toEqual([["ZH", "Many", "The condition is false: count > 1 fails for count = 1."]]);
  });

  test("on a side branch does not hide the losses of the rows that it is joined to", async () => {
    const steps = {
      Late: filterOn(comparison("id", ">", 1)),
      Group: countBy("canton"),
      Sort: sortOn("canton"),
      Join: joinOf("Late", "Sort", "canton", "canton"),
    };
    const hops = ["Source > Late > Join > Result", "Source > Group > Sort > Join"];
    const { counts } = await lostOf(through({ ...places, distribute: false }, steps, { hops }));
    expect(counts).toMatchObject({ arrived: 2, lost: 1, unfollowed: 0 });
  });
});

test("copies of a transform are followed through their own shares", async () => {
  const steps = {
    Number: { type: "Constant", copies: 2, fields: { field: { name: "one", type: "Integer", nullif: 1 } } },
    Unique: { type: "UniqueRowsByHashSet", copies: 2, store_values: true, fields: { field: { name: "id" } } },
  };
  const { lost } = await lostOf(
    through(
      grid(
        ["id", "n:Integer"],
        [
          ["a", 1],
          ["a", 2],
          ["b", 3],
          ["a", 4],
        ],
      ),
      steps,
    ),
  );
  expect(lost).toMatchObject([{ n: 4n, lost_reason: expect.stringContaining('row 2 of "Source"') }]);
});

test("Merge rows, Join rows and an exploded geometry are followed", async () => {
  const keys = { keys: { key: "id" }, values: { value: "id" }, flag_field: "flag" };
  const Join = { type: "MergeRows", reference: "Source", compare: "Other", ...keys };
  const steps = { Other: ids(2, 3), Join, Kept: filterOn(comparison("flag", "<>", "deleted")) };
  const hops = ["Source > Join > Kept > Result", "Other > Join"];
  expect((await lostOf(through(ids(1, 2), steps, { hops }))).lost).toMatchObject([
    { id: 1n, lost_at: "Kept" },
  ]);

  expect((await lostOf(joined(ids(1), ids(), { type: "JoinRows" }))).reasons).toEqual([
    [1n, "Join", '"Other" gives no row to join it with.'],
  ]);

  const shapes = grid(
    ["id", "geom:Geometry"],
    [
      ["a", "MULTIPOINT (1 1, 2 2)"],
      ["b", null],
    ],
  );
  const Explode = { type: "GEOMETRY_OPERATION_TRANSFORM", operationId: "explode", outputMode: "REPLACE" };
  const { counts, multiplied } = await lostOf(through(shapes, { Explode }));
  expect(counts).toMatchObject({ arrived: 2, lost: 0 });
  expect(multiplied).toMatchObject([{ id: "a", multiplied_at: "Explode", multiplied_times: 2n }]);
});

test("a secret stays out of a reason, however long it is", async () => {
  const parameters = { API_TOKEN: `se"cret-${"x".repeat(100)}` };
  const Filter = filterOn(comparison("id", "=", "${API_TOKEN}"));
  const { lost } = await lostOf(through(ids("a"), { Filter }, { parameters }));
  expect(lost[0].lost_reason).toContain('fails for id = "a"');
  expect(lost[0].lost_reason).not.toContain("cret-");
});

test("a hash collision is no duplicate", async () => {
  const { lost } = await lostOf(through(ids("Aa", "BB"), { Unique: { type: "UniqueRowsByHashSet" } }));
  expect(lost).toMatchObject([
    { id: "BB", lost_reason: expect.stringContaining("hash code of another key") },
  ]);
});

test("a row that fails two validations is lost once, with both descriptions", async () => {
  const check = (name: string, more: object) => ({
    name: "id",
    validation_name: name,
    error_description: name,
    null_allowed: true,
    ...more,
  });
  const Check = {
    type: "Validator",
    validate_all: true,
    validator_field: [check("short", { min_length: 2 }), check("no a", { start_string: "a" })],
  };
  const more = { hops: ["Source > Check > Result", "Check > Bad"], errors: [errorHop("Check", "Bad")] };
  expect((await lostOf(through(ids("ab", "b"), { Check, Bad: DUMMY }, more))).reasons).toEqual([
    ["b", "Check", 'It is rejected to the error hop to "Bad": short; no a.'],
  ]);
});

test("rows are followed from a filter's own branches, and from an empty stream", async () => {
  const Filter = filterOn(comparison("id", ">", 1), { send_true_to: "Result", send_false_to: "Low" });
  const hops = ["Source > Filter > Result", "Filter > Low"];
  expect(
    (await lostOf(through(places, { Filter, Low: DUMMY }, { hops }), { from: "Filter" })).reasons,
  ).toEqual([
    [
      1n,
      "Filter",
      'The condition is false: id > 1 fails for id = 1. It goes to "Low", which passes no rows on to "Result".',
    ],
  ]);
  expect((await lostOf(through(ids(), { Sort: sortOn("id") }))).counts).toMatchObject({ rows: 0, lost: 0 });
});

test("bad requests name their fault", async () => {
  const pipeline = through(places, {});
  await expect(lostOf(pipeline, { key: ["nr"] })).rejects.toThrow(
    'The key at "Source": There is no field "nr"',
  );
  await expect(lostOf(pipeline, { from: "Result", to: "Source" })).rejects.toThrow(
    'No enabled path leads from "Result"',
  );
});

describe("a writer", () => {
  const pipeline = {
    transforms: {
      Source: ids(1, 2, 3, 3, 4, 5, 6),
      Filter: filterOn(comparison("id", "<", 5), { send_true_to: "Rename", send_false_to: "Rejects" }),
      Rename: { type: "SelectValues", fields: { field: { name: "id", rename: "nr" } } },
      Save: SAVE,
      Rejects: SAVE,
    },
    hops: ["Source > Filter > Rename > Save", "Filter > Rejects"],
  };

  test("is unchecked", async () => {
    const { steps, counts } = await lostOf(pipeline, { to: "Save" });
    expect(steps.filter(({ unchecked }) => unchecked)).toMatchObject([{ transform: "Save", rowsIn: 5 }]);
    expect(counts).toMatchObject({ arrived: 5, lost: 2 });
  });

  test("is checked against a layer of its target, key by key", async () => {
    const stored = grid(["nr"], [["001"], ["3"], ["4"], ["4"], ["6"]]);
    const layer = await recordLayer({ transforms: { Table: stored } }, "Table");
    const { reasons, multiplied, counts } = await lostOf(pipeline, { to: "Save", target: { layer } });
    expect(reasons).toEqual([
      [2n, "Save", expect.stringContaining('1 row with nr = 2 to "Save", and the target has none')],
      [3n, "Save", expect.stringContaining('2 rows with nr = 3 to "Save", and the target has 1')],
      [5n, "Filter", expect.stringContaining("id < 5 fails")],
    ]);
    expect(multiplied).toMatchObject([{ id: 4n, multiplied_at: "Save", multiplied_times: 2n }]);
    expect(counts).toMatchObject({ arrived: 4, lost: 3 });
  });

  test("is chosen by the target's keys", async () => {
    const layer = await recordLayer(
      { transforms: { Table: grid(["nr:Integer"], [[1], [2], [6]]) } },
      "Table",
    );
    const { steps } = await lostOf(pipeline, { to: undefined, target: { layer, key: ["nr"] } });
    expect(steps.at(-1)?.transform).toBe("Save");
  });
});
