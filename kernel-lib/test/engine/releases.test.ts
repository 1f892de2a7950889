/** The choice of a release, and what only Hop 2.20 does. The differential cases hold the rest to real releases. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readPipeline } from "../../src/pipeline/load";
import { checkLoadOptions } from "../../src/session/pipelines/inputs";
import { connectionFiles, execute, keysOf, select, tableInput } from "../support/databases";
import { fileLine, inputFields } from "../support/input-files";
import { jobRunner, rowsOf } from "../support/jobs";
import {
  folderWith,
  grid,
  type PipelineSpec,
  runStream,
  runStreams,
  savePipeline,
  sourceOf,
} from "../support/pipelines";

type Transforms = PipelineSpec["transforms"];

const escaping = (text: string): Transforms => ({
  Grid: grid(["s"], [[text]]),
  Edit: { type: "StringOperations", fields: { field: { in_stream_name: "s", mask_xml: "escapexml" } } },
});

function savedBy(version: string, transforms: Transforms) {
  const file = savePipeline({ transforms });
  const stamp = `<info><modified_hop_version>${version}</modified_hop_version>`;
  writeFileSync(file, readFileSync(file, "utf8").replace("<info>", stamp));
  return file;
}

const rowsIn = async (hopVersion: string | undefined, transforms: Transforms, files = {}) =>
  (await runStream({ transforms }, undefined, { hopVersion, files })).rows;

test("the option beats the file's stamp, and sets HOP_VERSION", () => {
  const file = savedBy("2.20.0", escaping("a"));
  const versionOf = (hopVersion?: string) =>
    readPipeline(sourceOf(file, { hopVersion })).variables.get("HOP_VERSION");
  expect([versionOf(), versionOf("2.17")]).toEqual(["2.20.0", "2.17.0"]);
  for (const hopVersion of ["2.14", "2.2", 2.2])
    expect(() => checkLoadOptions({ hopVersion } as never)).toThrow('"2.15"');
});

test("only rows that depend on the release say so, and are stale in another", async () => {
  const { record, replay } = await jobRunner();
  for (const [text, depends] of [
    ["<a>", false],
    ["ü", true],
  ] as const) {
    const file = savePipeline({ transforms: { ...escaping(text), Out: { type: "Dummy" } } });
    const { status } = await record(file, ["Edit"], { hopVersion: "2.15" });
    expect(/depends on the release/.test(status.notes.join())).toBe(depends);
    const readsCache = async (hopVersion: string) => {
      const { plan, status } = await replay(file, { to: "Out", planOnly: true }, { hopVersion });
      return [plan!.caches.length > 0, /depends on the release/.test(status.notes.join())];
    };
    expect(await readsCache("2.17")).toEqual([true, depends]);
    expect((await readsCache("2.19"))[0]).toBe(!depends);
  }
});

test("a newer Hop's setting is refused by name, unless it is off", async () => {
  const withSetting = (version: string, extra: object) => {
    const { Grid, Edit } = escaping("a");
    const fields = { field: { in_stream_name: "s", ...extra } };
    return runStreams(savedBy(version, { Grid, Edit: { ...Edit, fields } }), ["Edit"]);
  };
  await expect(withSetting("2.21.0", { reverse: true })).rejects.toThrow(
    /"Edit": Hop 2.21.0 .* <fields\/field\/reverse>/,
  );
  expect((await withSetting("3.0.0", { reverse: false, style: null })).ending).toBe("completed");
  expect((await withSetting("2.20.0", { reverse: true })).ending).toBe("completed");
});

describe("on a database", () => {
  async function database(files: Record<string, string> = {}) {
    const rdbms = { pluginId: "SQLITE", databaseName: join(folderWith(), "a.db") };
    await execute(rdbms, "CREATE TABLE t (id integer, day date)", "INSERT INTO t VALUES (1, '2024-03-31')");
    return { rdbms, files: { ...files, ...connectionFiles(rdbms) } };
  }

  test("2.20's Database lookup gives a value of a chosen type the length of its column", async () => {
    const { files } = await database();
    const lookup = {
      table: "t",
      key: keysOf("id = id"),
      value: { name: "id", rename: "found", type: "Integer" },
    };
    const transforms = {
      Grid: grid(["id:Integer"], [[1]]),
      Find: { type: "DBLookup", connection: "db", lookup },
    };
    const lengthIn = async (hopVersion: string) =>
      (await runStream({ transforms }, "Find", { hopVersion, files })).fields[1].length;
    expect([await lengthIn("2.20"), await lengthIn("2.19")]).toEqual([9, undefined]);
  });

  test.each([
    [undefined, 3n],
    ["2.20", 3n],
    ["2.19", 2n],
  ])("Execute SQL script takes its file in %s", async (hopVersion, id) => {
    const { rdbms, files } = await database({ "a.sql": "UPDATE t SET id = ${ID}" });
    const Run = {
      type: "ExecSql",
      connection: "db",
      sql: "UPDATE t SET id = 2",
      replace_variables: true,
      sql_from_file: "${PROJECT_HOME}/a.sql",
    };
    await runStream({ transforms: { Run }, parameters: { ID: "3" } }, "Run", {
      files,
      hopVersion,
      write: ["Run"],
    });
    expect(await select(rdbms, "SELECT id FROM t")).toEqual([[id]]);
  });

  test("Database join takes its file and named parameters, and is stale once the file changes", async () => {
    const { files } = await database({ "a.sql": "SELECT id + ?{a} * ? AS n FROM t" });
    const Join = {
      type: "DBJoin",
      connection: "db",
      sql: "SELECT 0 AS n",
      sql_from_file: "${PROJECT_HOME}/a.sql",
      parameter: { field: { name: "b" } },
    };
    const file = savePipeline(
      { transforms: { Grid: grid(["a:Integer", "b:Integer"], [[2, 3]]), Join } },
      files,
    );
    writeFileSync(join(dirname(file), "a.sql"), "SELECT id FROM t WHERE id + ?{a} = ?");
    const { record } = await jobRunner();
    expect(await rowsOf((await record(file, ["Join"])).layers[0])).toEqual([[2n, 3n, 1n]]);
    writeFileSync(join(dirname(file), "a.sql"), "SELECT id FROM t WHERE ?{b} = 0");
    expect(await rowsOf((await record(file, ["Join"])).layers[0])).toEqual([]);
  });

  test("2.20's Table input has named parameters and specified fields, and reads ISO dates", async () => {
    const { files } = await database();
    const Read = tableInput("SELECT * FROM t WHERE id = { k }", {
      ...{ use_named_parameters: true, specify_fields: true },
      fields: {
        field: [
          { name: "DAY", type: "Date" },
          { name: "id", type: "Number" },
        ],
      },
    });
    const Grid = grid(["other", "k:Integer"], [["x", 1]]);
    expect(await rowsIn("2.20", { Grid, Read }, files)).toEqual([[new Date("2024-03-31T00:00+01:00"), 1]]);
  });
});

test.each([
  [
    {
      type: "FieldSplitter",
      splitfield: "s",
      delimiter: ",",
      keep_split_field: true,
      fields: inputFields("a"),
    },
    [['a,"b,""c"', "a"]],
    [["a"]],
  ],
  [
    {
      type: "SplitFieldToRows3",
      splitfield: "s",
      delimiter: ",",
      newfield: "part",
      enclosure: '"',
      exclude_split_field: true,
    },
    [["a"], ['b,"c']],
    ["a", '"b', '""c"'].map((part) => ['a,"b,""c"', part]),
  ],
])("2.19 ignores 2.20's options in %j", async (Edit, newer, older) => {
  const transforms = { Grid: grid(["s"], [['a,"b,""c"']]), Edit };
  expect([await rowsIn("2.20", transforms), await rowsIn("2.19", transforms)]).toEqual([newer, older]);
});

test("2.20's Group by ignores marked rows, and its Row normaliser takes all fields if none is listed", async () => {
  const Grid = grid(
    ["n:Integer", "skip:Boolean"],
    [
      [1, "N"],
      [100, "Y"],
    ],
  );
  const Sum = {
    type: "GroupBy",
    ignore_aggregate: true,
    field_ignore: "skip",
    fields: { field: { aggregate: "sum", subject: "n", type: "SUM" } },
  };
  expect([await rowsIn("2.20", { Grid, Sum }), await rowsIn("2.19", { Grid, Sum })]).toEqual([
    [[1n]],
    [[101n]],
  ]);
  const Turn = { type: "Normaliser", typefield: "name" };
  expect((await rowsIn("2.20", { Grid, Turn })).slice(0, 2)).toEqual([
    ["n", "1"],
    ["skip", "N"],
  ]);
});

test("2.20's JSON Input skips an empty file, sees a hidden one, and can take a path literally", async () => {
  const Read = {
    type: "JsonInput",
    doNotFailIfNoFile: true,
    ...{ IsIgnoreEmptyFile: true, hiddenFieldName: "hidden", resolveJsonPaths: false },
    files: { file: [fileLine(".a.json"), fileLine("b.json")] },
    fields: inputFields(["v", { path: "$[10]" }]),
  };
  const files = { ".a.json": JSON.stringify([..."abcdefghijk"]), "b.json": "" };
  expect(await rowsIn("2.20", { Read }, files)).toEqual([["k", true]]);
});

test("2.20's JavaScript keeps a replaced field that it does not name, and fails on a missing tab", async () => {
  const running = (jsScript_script: string): Transforms => ({
    Grid: grid(["kept"], [["a"]]),
    Script: {
      type: "ScriptValueMod",
      jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: "tab", jsScript_script } },
      fields: { field: { name: "kept", type: "String", replace: true } },
    },
  });
  expect([await rowsIn("2.20", running("1;")), await rowsIn("2.19", running("1;"))]).toEqual([
    [["a"]],
    [[null]],
  ]);
  await expect(rowsIn("2.20", running('LoadScriptFromTab("none");'))).rejects.toThrow();
});

const both = (transforms: Transforms, files = {}, settings = {}) =>
  Promise.all(
    ["2.20", "2.19"].map((hopVersion) =>
      runStream({ transforms }, undefined, { hopVersion, files, ...settings }).then(
        ({ rows }) => rows,
        () => "fails",
      ),
    ),
  );

test("2.20 keeps a JSON null where that differs from an empty text", async () => {
  const Read = {
    type: "JsonInput",
    doNotFailIfNoFile: true,
    file: fileLine("a.json"),
    ignoreMissingPath: true,
    fields: inputFields(["v", { path: "$.absent" }]),
  };
  const variables = { HOP_EMPTY_STRING_DIFFERS_FROM_NULL: "Y" };
  expect(await both({ Read }, { "a.json": '{"a":1}' }, { variables })).toEqual([[[null]], [[""]]]);
});

test("2.20 skips a JSON file that a row names and that is missing, if it may", async () => {
  const Read = {
    type: "JsonInput",
    ...{ IsInFields: true, IsAFile: true, valueField: "file", doNotFailIfNoFile: true },
    fields: inputFields(["v", { path: "$.a" }]),
  };
  const Names = grid(["file"], [["${PROJECT_HOME}/absent.json"], ["${PROJECT_HOME}/a.json"]]);
  expect(await both({ Names, Read }, { "a.json": '{"a":"x"}' })).toEqual([
    [["${PROJECT_HOME}/a.json", "x"]],
    "fails",
  ]);
});

test("2.20's Stream lookup takes a default for a Timestamp", async () => {
  const value = { name: "t", rename: "t", type: "Timestamp", default: "2024-03-31" };
  const lookUp = (hopVersion: string) =>
    runStream(
      {
        transforms: {
          Main: grid(["k"], [["a"]]),
          Other: grid(["k", "t:Timestamp"], [["b", "2024/01/01 00:00:00.0"]]),
          Find: { type: "StreamLookup", from: "Other", lookup: { key: { name: "k", field: "k" }, value } },
        },
        hops: ["Main > Find", "Other > Find"],
      },
      "Find",
      { hopVersion },
    );
  // Like a Date's, it is null unless it has the locale's short form.
  expect((await lookUp("2.20")).rows).toEqual([["a", null]]);
  await expect(lookUp("2.19")).rejects.toThrow("cannot read the default");
});

test("2.20's Calculator takes an absent length for none", async () => {
  const Edit = {
    type: "Calculator",
    calculation: { field_name: "b", calc_type: "COPY_FIELD", field_a: "a", value_type: "Number" },
  };
  const lengthIn = async (hopVersion: string) =>
    (await runStream({ transforms: { Grid: grid(["a:Number"], [[1]]), Edit } }, "Edit", { hopVersion }))
      .fields[1].length;
  expect([await lengthIn("2.20"), await lengthIn("2.19")]).toEqual([undefined, 0]);
});

test("2.20 reads a translated element type, and a condition's date in Hop's own form", async () => {
  const Read = {
    type: "getXMLData",
    ...{ file: fileLine("a.xml"), loopxpath: "/r" },
    fields: inputFields(["v", { xpath: "a", element_type: "Atributo" }]),
  };
  expect(await both({ Read }, { "a.xml": '<r a="attribute"><a>node</a></r>' })).toEqual([
    [["attribute"]],
    [["node"]],
  ]);

  const value = { type: "Date", mask: "dd.MM.yyyy", text: "2024/02/01 00:00:00.000" };
  const Filter = { type: "FilterRows", compare: { condition: { leftvalue: "d", function: ">", value } } };
  const Grid = grid(["d:Date"], [["2024/01/01 00:00:00.000"], ["2024/03/01 00:00:00.000"]]);
  expect(await both({ Grid, Filter })).toEqual([[[new Date("2024-03-01T00:00+01:00")]], "fails"]);
});

test("2.20 writes one byte-order mark", async () => {
  const Write = {
    type: "TextFileOutput",
    ...{ separator: ";", format: "UNIX", encoding: "UTF-16", file: { name: "${PROJECT_HOME}/out.txt" } },
  };
  const transforms = { Grid: grid(["a", "b"], [["1", "2"]]), Write };
  const { folder } = await runStream({ transforms }, "Write", { hopVersion: "2.20", write: "all" });
  expect(readFileSync(join(folder, "out.txt")).swap16().toString("utf16le")).toBe("\ufeff1;2\n");
});

test("2.20's Sorted merge fails on a key that it cannot compare", async () => {
  const read = (name: string) => ({
    type: "CSVInput",
    ...{ filename: `\${PROJECT_HOME}/${name}`, lazy_conversion: true, fields: inputFields("k:Integer") },
  });
  const Merge = { type: "SortedMerge", fields: { field: { name: "k", ascending: true } } };
  const pipeline = {
    transforms: { A: read("a.csv"), B: read("b.csv"), Merge },
    hops: ["A > Merge", "B > Merge"],
  };
  const files = { "a.csv": "x\n", "b.csv": "1\n" };
  await expect(runStream(pipeline, "Merge", { files, hopVersion: "2.20" })).rejects.toThrow('"x"');
  expect((await runStream(pipeline, "Merge", { files, hopVersion: "2.19" })).rows).toHaveLength(2);
});

test.each([
  [
    'two fields the name "t"',
    { type: "FieldSplitter", splitfield: "s", delimiter: ",", fields: inputFields("t") },
  ],
  ['two fields the name "t"', { type: "Flattener", field_name: "s", fields: { field: { name: "t" } } }],
  [
    "syntax after ES5",
    { type: "ScriptValueMod", jsScripts: { jsScript: { jsScript_script: "let x = 1;" } } },
  ],
])("2.15 refuses %s", async (words, Edit) => {
  const transforms = { Grid: grid(["s", "t"], [["a", "b"]]), Edit };
  await expect(rowsIn("2.15", transforms)).rejects.toThrow(words);
  expect(await rowsIn(undefined, transforms)).toHaveLength(1);
});

test("an absent setting is noted only with a release that has no default for it", async () => {
  const Write = { type: "TextFileOutput", file: { name: "${PROJECT_HOME}/out.txt" } };
  const notesIn = async (hopVersion?: string) =>
    (
      await runStream({ transforms: { Grid: grid(["s"], [["a"]]), Write } }, "Write", { hopVersion })
    ).notes.join();
  expect([await notesIn(), await notesIn("2.15")]).toEqual(["", expect.stringContaining("has no default")]);
});
