import { join } from "node:path";
import { usesSvg } from "../../src/protocol/uses-picture";
import { currentSurroundings } from "../../src/session/pipelines/pipeline-source";
import { fieldWays, uses } from "../../src/session/uses/service";
import { connectionFiles, keysOf, tableInput, tableOutput } from "../support/databases";
import { executor, GIVE, handing, showing, TAKE } from "../support/executors";
import { folderWith, grid, type PipelineSpec, pipelineXml, sourceOf } from "../support/pipelines";
import { calling, PROJECT, running, workflowXml } from "../support/workflows";

const SERVER = {
  pluginId: "POSTGRESQL",
  hostname: "127.0.0.1",
  port: 1,
  databaseName: "gis",
  password: "hunter2-secret",
};
const chain = (transforms: PipelineSpec["transforms"], hops?: string[]) => pipelineXml({ transforms, hops });
const script = (sql: string) => workflowXml({ actions: { SQL: running(sql) } });
const renaming = (name: string, rename: string) => ({
  type: "SelectValues",
  fields: { field: [{ name, rename }], select_unspecified: true },
});
const formula = (field_name: string, text: string) => ({
  type: "Formula",
  formulas: { formula: [{ field_name, formula: text, value_type: "Number" }] },
});
const columns = (...pairs: string[]) => ({
  specify_fields: true,
  fields: {
    field: pairs.map((pair) => ({ column_name: pair.split("=")[0], stream_name: pair.split("=")[1] })),
  },
});
const PLACES = grid(["name", "Einwohner:Integer", "area:Number"], []);

async function answer(
  field: string,
  files: Record<string, string>,
  rdbms: typeof SERVER | { pluginId: string } = SERVER,
) {
  const workingFolder = folderWith({ ...PROJECT, ...connectionFiles(rdbms), ...files });
  const request = {
    field,
    path: ".",
    options: {},
    surroundings: { ...currentSurroundings(), workingFolder },
  };
  return uses(request, { signal: new AbortController().signal, emit() {} } as never);
}

/** Without the plain reads, which only repeat `from`. */
async function lines(...given: Parameters<typeof answer>) {
  return (await answer(...given)).uses
    .filter(({ use, storage }) => use !== "reads" || storage)
    .map(
      ({ step, use, field, storage, isCertain }) =>
        `${step} ${use}${isCertain || use === "unknown" ? "" : "?"} ${field}${storage ? ` @${storage}` : ""}`,
    )
    .sort();
}

const STAGED = {
  "a-load.hpl": chain({
    Grid: PLACES,
    Rename: renaming("Einwohner", "people"),
    Stage: tableOutput("place", { schema: "stg" }),
  }),
  "b-report.hpl": chain({
    Read: tableInput("select * from stg.place"),
    Filter: { type: "FilterRows", compare: { condition: { leftvalue: "people", function: "IS NOT NULL" } } },
    Density: formula("density", "[people] / [area]"),
    Label: formula("size", "[area] * 2"),
    Sum: {
      type: "MemoryGroupBy",
      group: { field: [{ name: "name" }] },
      fields: {
        field: [
          { aggregate: "total", subject: "density", type: "SUM" },
          { aggregate: "room", subject: "size", type: "SUM" },
        ],
      },
    },
    Write: tableOutput("canton", { schema: "res", ...columns("dense=total", "name=name", "room=room") }),
  }),
  "c-other.hpl": chain({ Other: tableInput("select people from old.place"), Out: tableOutput("other") }),
};

test("a field is followed through a rename, a staging table, a formula and a sum", async () => {
  expect(await lines("einwohner", STAGED)).toEqual([
    "Density makes density",
    "Filter decides people",
    "Grid makes Einwohner",
    "Read reads people @stg.place",
    "Rename renames people",
    "Stage writes people @stg.place",
    "Sum makes total",
    "Write writes dense @res.canton",
  ]);
});

test("a table's column starts at that table alone", async () => {
  expect(await lines("old.place.people", STAGED)).toEqual([
    "Other reads people @old.place",
    "Out writes people @other",
  ]);
  expect(await lines("canton.room", STAGED)).toEqual(["Write writes room @res.canton"]);
});

test.each([
  ["select a + 1 as x, b from t where c > 0", ["Q makes x", "Q reads a @t", "W writes x @out"]],
  ["select b from t where a > 0", ["Q decides a", "Q reads a @t"]],
  ["with w(p) as (select a from t) select p q from w", ["Q reads a @t", "Q renames q", "W writes q @out"]],
  ["select b as x from u union all select a from t", ["Q reads a @t", "Q renames x", "W writes x @out"]],
  ["select u.a, (select max(t.a) from t) m from u", ["Q makes m", "Q reads a @t", "W writes m @out"]],
  ["select s.* from (select * from t) s", ["Q reads a @t", "W writes a @out"]],
  ["select b from t join u using (a)", ["Q decides a", "Q reads a @t"]],
  ["select u.a from u", []],
  ["select a from t where ((", ["Q unknown a", "W writes? * @out"]],
])("%s", async (sql, expected) => {
  expect(
    await lines("t.a", {
      "q.hpl": chain({ Q: tableInput(sql), W: tableOutput("out") }),
      "t.sql": "insert into t (z) values (1)",
    }),
  ).toEqual(expected);
});

test.each([
  ["MYSQL", 'select `a` x from `t` where b = "y" limit 1, 2'],
  ["SQLITE", "select [a] x from t where b glob 'x'"],
  ["MSSQLNATIVE", "select top 5 [a] x from dbo.t with (nolock)"],
])("the SQL of %s is read", async (pluginId, sql) => {
  expect(await lines("t.a", { "q.hpl": chain({ Q: tableInput(sql) }) }, { pluginId })).toContain(
    "Q renames x",
  );
});

test("scripts fill tables and views, by order where CREATE TABLE gives it", async () => {
  const files = {
    "tables.sql": "create table res (id int, total numeric); create index i on res (id)",
    "night.hwf": script(`truncate res; insert into res select id, sum(amount) from sale group by 1;
      create view v as select total * 2 as twice, id from res; update log set last = v.twice from v; call mend()`),
    "show.hpl": chain({ Read: tableInput("select * from v"), Out: tableOutput("shown") }),
  };
  expect((await lines("sale.amount", files)).filter((line) => !line.includes("reads"))).toEqual([
    "Out writes twice @shown",
    "SQL unknown *",
    "SQL writes last @log",
    "SQL writes total @res",
    "SQL writes twice @v",
  ]);
});

test("lookups and joins read a table, and a keyed writer fills one", async () => {
  const file = chain({
    Grid: PLACES,
    Lookup: {
      type: "DBLookup",
      connection: "db",
      lookup: { table: "rate", key: keysOf("canton = name"), value: [{ name: "percent", rename: "rate" }] },
    },
    Join: {
      type: "DBJoin",
      connection: "db",
      sql: "select ? * factor as tax, note from law",
      parameter: { field: [{ name: "rate" }] },
    },
    Save: {
      type: "InsertUpdate",
      connection: "db",
      lookup: {
        table: "bill",
        key: keysOf("id = name"),
        value: [{ name: "due", rename: "tax" }, { name: "note" }],
      },
    },
  });
  expect(await lines("rate.percent", { "p.hpl": file })).toEqual([
    "Join makes tax",
    "Lookup reads percent @rate",
    "Lookup renames rate",
    "Save writes due @bill",
  ]);
  expect(await lines("rate.canton", { "p.hpl": file })).toEqual(["Lookup decides canton @rate"]);
});

test("a staging file is read by order, and need not exist", async () => {
  const field = ["a", "b", "c"].map((name) => ({ name, type: "String" }));
  const files = {
    "write.hpl": chain({
      Grid: PLACES,
      Write: { type: "TextFileOutput", file: { name: "${PROJECT_HOME}/stage", extention: "csv" } },
    }),
    "read.hpl": chain({
      Read: { type: "CSVInput", filename: "${PROJECT_HOME}/stage.csv", separator: ";", fields: { field } },
      Out: tableOutput("t"),
    }),
  };
  expect(await lines("Einwohner", files)).toEqual([
    "Grid makes Einwohner",
    "Out writes b @t",
    "Read reads b @stage.csv",
    "Write writes Einwohner @stage.csv",
  ]);
});

test("the sides of a join whose columns nothing lists stay apart", async () => {
  const Join = {
    type: "MergeJoin",
    join_type: "INNER",
    transform1: "A",
    transform2: "B",
    keys_1: { key: ["id"] },
    keys_2: { key: ["ref"] },
  };
  const transforms = {
    A: tableInput("select * from a"),
    B: tableInput("select * from b"),
    Join,
    Out: tableOutput("t", columns("x=ref")),
  };
  const files = { "p.hpl": chain(transforms, ["A > Join > Out", "B > Join"]) };
  expect(await lines("b.ref", files)).toEqual(["B reads ref @b", "Join decides ref", "Out writes x @t"]);
  expect(await lines("a.ref", files)).toEqual(["A reads ref @a"]);
  expect(await lines("else", files)).toEqual(["A unknown *", "B unknown *"]);
});

test("mappings, executors, result rows and variables hand a field on", async () => {
  const mappings = {
    input: { mapping: { connector: [{ parent: "Einwohner", child: "n" }] } },
    output: { mapping: { connector: [{ parent: "m", child: "doubled" }] } },
  };
  const files = {
    "map.hpl": chain({
      In: { type: "MappingInput" },
      Double: formula("m", "[n] * 2"),
      Out: { type: "MappingOutput" },
    }),
    "child.hpl": chain({ Take: TAKE, Variable: showing("V"), Give: GIVE }),
    "first.hpl": chain({
      Grid: PLACES,
      Map: { type: "SimpleMapping", filename: "${PROJECT_HOME}/map.hpl", mappings },
      Run: executor({ result_rows_target_transform: "Hand", ...handing("V=doubled") }),
      Hand: GIVE,
    }),
    "second.hpl": chain({ Take: TAKE, Save: tableOutput("t", columns("a=V", "b=doubled", "c=area")) }),
    "both.hwf": workflowXml({ actions: { First: calling("first.hpl"), Second: calling("second.hpl") } }),
  };
  expect(await lines("Einwohner", files)).toEqual([
    "Double makes m",
    "Grid makes Einwohner",
    "Map renames doubled",
    "Map renames n",
    "Run writes V @${V}",
    "Save writes a @t",
    "Save writes b @t",
    "Variable makes V",
    "Variable reads V @${V}",
  ]);
});

test("a script, a foreign transform and a broken file are unknown", async () => {
  const Script = {
    type: "ScriptValueMod",
    jsScripts: { jsScript: [{ jsScript_type: 0, jsScript_script: "var x = row[1]" }] },
    fields: { field: [{ name: "x", type: "Number" }] },
  };
  const files = {
    "script.hpl": chain({ Grid: PLACES, Script, Save: tableOutput("t", columns("x=x", "area=area")) }),
    "foreign.hpl": chain({
      Grid: PLACES,
      Plugin: { type: "NoSuchPlugin" },
      Keep: tableOutput("u", columns("y=y", "e=Einwohner")),
    }),
    "broken.hpl": "<pipeline>",
  };
  expect((await lines("Einwohner", files)).filter((line) => !line.startsWith("Grid"))).toEqual([
    " unknown *",
    "Keep writes e @u",
    "Keep writes? y @u",
    "Plugin makes? *",
    "Plugin unknown Einwohner",
    "Save writes? x @t",
    "Script makes? x",
    "Script unknown Einwohner",
  ]);
});

test("a secret in a table's name is masked, and a name is no markup", async () => {
  const found = await answer("Einwohner", {
    "p.hpl": chain({ "<b>": PLACES, Save: tableOutput("hunter2-secret") }),
  });
  expect(JSON.stringify(found)).not.toContain("hunter2");
  expect(found.graph.links).toHaveLength(2);
  expect(usesSvg(found.graph, "")).not.toContain("<b>");
  expect((await answer("Einwoner", STAGED)).nearName).toBe("Einwohner");
});

test("a field's way in one pipeline ends where it is dropped", async () => {
  const Drop = { type: "SelectValues", fields: { remove: [{ name: "Einwohner" }, { name: "m" }] } };
  const folder = folderWith({
    "p.hpl": chain({
      Grid: PLACES,
      Double: formula("m", "[Einwohner] * 2"),
      Pass: { type: "Dummy" },
      Drop,
      End: { type: "Dummy" },
    }),
  });
  const ways = await fieldWays({ source: sourceOf(join(folder, "p.hpl")), name: "Pass" });
  const wayOf = (name: string) => ways.find(({ field }) => field === name)?.transforms.sort();
  expect(wayOf("m")).toEqual(["Double", "Drop", "Grid", "Pass"]);
  expect(wayOf("area")).toEqual(["Double", "Drop", "End", "Grid", "Pass"]);
});
