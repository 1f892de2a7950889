import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { basename, dirname, join } from "node:path";
import { traceIn } from "../../src/session/analyses/lineage";
import { checkIn } from "../../src/session/check/check";
import { toMimeBundle } from "../../src/session/display";
import { cli, jsonLines, newSession } from "../support/built";
import { csvSource, DUMMY, idFilter, SAVE } from "../support/jobs";
import { folderWith, grid, type PipelineSpec, pipelineXml, savePipeline } from "../support/pipelines";

const { session, inspect, loadPipeline } = newSession();
const IDS = grid(["id:Integer"], [[1], [2], [2]]);
const ODD = { type: "Unheard" };
const query = (connection: string, sql = "SELECT 1 AS id") => ({
  type: "TableInput",
  connection,
  sql,
  variables_active: true,
});
const connection = (name: string, type: string, settings: object) => ({
  [`metadata/rdbms/${name}.json`]: JSON.stringify({ name, rdbms: { [type]: settings } }),
});
const mapping = (filename: string, handed: object[] = []) => ({
  type: "SimpleMapping",
  filename: `\${PROJECT_HOME}/${filename}`,
  mappings: { parameters: { variablemapping: handed } },
});
const child = (transforms: PipelineSpec["transforms"]) =>
  pipelineXml({
    transforms: { In: { type: "MappingInput" }, ...transforms, Out: { type: "MappingOutput" } },
  });
const limit = (type: string) => ({
  type: "GetVariable",
  fields: { field: { name: "limit", variable: "${LIMIT}", type } },
});
const texts = (required: string, name = "${PROJECT_HOME}/data.csv") => ({
  ...{ type: "TextFileInput2", file_type: "CSV", separator: ";", format: "mixed" },
  file: { name: [name, "${PROJECT_HOME}"], filemask: [null, ".*txt"], file_required: ["Y", required] },
  fields: { field: { name: "id", type: "String" } },
});
const FILES = {
  "named.hpl": pipelineXml({ transforms: { Read: csvSource("${PROJECT_HOME}/${F}.csv") } }),
  "metadata/pipeline-run-configuration/local.json":
    '{ "name": "local", "engineRunConfiguration": { "Local": {} } }',
  "data.csv": "id;name\n1;a\n",
  "odd.hpl": child({ A: ODD, B: ODD }),
  "limit.hpl": child({ Limit: limit("Integer") }),
  ...connection("oracle", "ORACLE", {}),
  ...connection("lite", "SQLITE", { databaseName: "${PROJECT_HOME}/gone.db" }),
  ...connection("vague", "SQLITE", { databaseName: "${DB_FILE}" }),
};

test.each<[string, PipelineSpec, string[]]>([
  [
    "a held writer without its connection",
    { transforms: { Read: csvSource(), Save: { type: "TableOutput", connection: "gone", table: "t" } } },
    [],
  ],
  ["an unstarted transform", { transforms: { Read: IDS, End: DUMMY, ODD }, hops: ["Read > End x ODD"] }, []],
  [
    "a parameter's default",
    { transforms: { Read: csvSource("${PROJECT_HOME}/${F}") }, parameters: { F: "data.csv" } },
    [],
  ],
  ["an unset variable that is only text", { transforms: { Limit: limit("String") } }, []],
  [
    "a variable that the parent hands down",
    { transforms: { IDS, Map: mapping("limit.hpl", [{ variable: "LIMIT", input: "3" }]) } },
    [],
  ],
  ["a variable that the child lacks", { transforms: { IDS, Map: mapping("limit.hpl") } }, ["Map variable"]],
  [
    "all of a child's transforms",
    { transforms: { IDS, Map: mapping("odd.hpl") } },
    ["Map transform", "Map transform"],
  ],
  ["an absent child", { transforms: { IDS, Map: mapping("gone.hpl") } }, ["Map file"]],
  ["a path with an unset variable", { transforms: { Read: csvSource("${DIR}/a.csv") } }, ["Read variable"]],
  [
    "an absent file, and a field behind it",
    {
      transforms: {
        Read: csvSource("${PROJECT_HOME}/no.csv"),
        Pick: { type: "SelectValues", fields: { field: { name: "nmae" } } },
      },
    },
    ["Read file", "Pick invalid"],
  ],
  [
    "an absent connection",
    { transforms: { Read: query("gone"), ODD } },
    ["Read connection", "ODD transform"],
  ],
  ["a type of database", { transforms: { Read: query("oracle") } }, ["Read database"]],
  ["an absent database file", { transforms: { Read: query("lite") } }, ["Read file"]],
  ["a connection's variable", { transforms: { Read: query("vague") } }, ["Read variable"]],
  [
    "a partitioned transform",
    { transforms: { Read: { ...IDS, partitioning: { method: "Mod" } } } },
    ["Read option"],
  ],
  [
    "a file that a rehearsed writer would write",
    {
      transforms: {
        IDS: grid(["id:Integer", "name"], [[1, "a"]]),
        SAVE,
        Join: DUMMY,
        Read: csvSource("${PROJECT_HOME}/out.csv"),
      },
      hops: ["IDS > SAVE > Join", "Read > Join"],
    },
    [],
  ],
  [
    "a file that an awaited writer would write",
    {
      transforms: {
        IDS,
        SAVE,
        Read: csvSource("${PROJECT_HOME}/out.csv"),
        Join: { type: "BlockUntilTransformsFinish", transforms: { transform: { name: "SAVE", CopyNr: 0 } } },
      },
      hops: ["IDS > SAVE", "Read > Join"],
    },
    [],
  ],
  [
    "a folder in a file's place",
    { transforms: { Read: csvSource("${PROJECT_HOME}/metadata") } },
    ["Read file"],
  ],
  ["an optional file beside one that is there", { transforms: { Read: texts("N") } }, []],
  ["a required wildcard without a match", { transforms: { Read: texts("Y") } }, ["Read file"]],
  [
    "a number of copies that is unset",
    { transforms: { IDS, End: { ...DUMMY, copies: "${N}" } } },
    ["End variable"],
  ],
  [
    "a variable that an earlier Set variables gives to a child",
    {
      transforms: {
        Name: grid(["name"], [["data"]]),
        Set: {
          type: "SetVariable",
          fields: { field: { field_name: "name", variable_name: "F", variable_type: "JVM" } },
        },
        Run: { type: "PipelineExecutor", run_configuration: "local", filename: "${PROJECT_HOME}/named.hpl" },
      },
    },
    [],
  ],
])("%s is judged as inspect finds it", async (_, spec, expected) => {
  const file = savePipeline(spec, FILES);
  const [{ obstacles, opens }] = await checkIn(session, file);
  expect(obstacles.map(({ step, kind }) => `${step} ${kind}`)).toEqual(expected);
  for (const { step, remedy } of obstacles) {
    expect(remedy).toMatch(/(inputs|parameters): |inspect\(/);
    await expect(inspect(file, spec.hops ? "Join" : step, { engine: "builtin" })).rejects.toThrow();
  }
  for (const name of opens) await inspect(file, name);
  if (spec.transforms.SAVE) expect(opens).toContain("Join");
  expect(opens.length > 0 || expected.length > 0).toBe(true);
  expect(existsSync(join(dirname(file), "out.csv"))).toBe(false);
});

test("it opens no connection, and shows no password", async () => {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const file = savePipeline(
    {
      transforms: {
        Read: query("pg", "SELECT * FROM a WHERE id = ${ID}"),
        Save: { type: "TableOutput", connection: "pg", table: "b" },
        Other: csvSource("/no/canary-secret.csv"),
        Web: texts("N", `http://127.0.0.1:${port}/a.csv`),
        End: DUMMY,
      },
      hops: ["Read > Save > End", "Other > End", "Web > End"],
    },
    connection("pg", "POSTGRESQL", {
      hostname: "127.0.0.1",
      port,
      databaseName: "d",
      password: "canary-secret",
    }),
  );
  const report = await checkIn(session, file);
  expect(report[0].obstacles.map(({ kind }) => kind)).toEqual(["variable", "file"]);
  expect(JSON.stringify(report)).not.toContain("canary-secret");
  const given = await loadPipeline(file, { parameters: { ID: 1 }, inputs: { Other: [{ id: 1 }] } });
  expect(await checkIn(session, given)).toMatchObject([{ obstacles: [], opens: ["End"] }]);
  server.close();
  expect(connections).toBe(0);
});

const project = folderWith({
  "project-config.json": "{}",
  "broken.hpl": "<pipeline><transform>",
  ".ipynb_checkpoints/copy.hpl": "",
  "nightly.hwf": `<workflow><actions><action><name>Start</name><type>SPECIAL</type></action>
    <action><filename>\${PROJECT_HOME}/sub/b.hpl</filename><parameters><parameter><name>DIR</name></parameter></parameters></action>
    <action><name>Tell</name><type>MAIL</type></action></actions><hops><hop><from>Start</from><to>Tell</to></hop></hops></workflow>`,
  "sub/b.hpl": pipelineXml({ transforms: { "<b>": csvSource("${DIR}/a.csv") } }),
  "tail.hpl": pipelineXml({ transforms: { IDS, Keep: idFilter(">", 1), ODD, End: DUMMY } }),
});

test("a writer that only lacks a variable for its rehearsal is the project's to mend", async () => {
  const Keys = { type: "TableOutput", connection: "own", table: "t", return_keys: true, return_field: "key" };
  const file = savePipeline(
    { transforms: { IDS, Keys } },
    connection("own", "SQLITE", { databaseName: "${DB}" }),
  );
  expect((await checkIn(session, file))[0].obstacles).toMatchObject([{ step: "Keys", kind: "variable" }]);
});

test("a folder's files are all listed, whatever is broken", async () => {
  const report = await checkIn(session, project);
  expect(report.map(({ file, obstacles, opens }) => [basename(file), obstacles[0].kind, opens])).toEqual([
    ["broken.hpl", "invalid", []],
    ["nightly.hwf", "action", []],
    ["b.hpl", "variable", []],
    ["tail.hpl", "transform", ["Keep"]],
  ]);
  expect(report[2].obstacles[0].message).toContain("DIR is set by nightly.hwf.");
  expect((await report[toMimeBundle]())["text/html"]).not.toContain("<b>");
});

test("the command line spells the remedies with its own options", async () => {
  const { code, stdout } = await cli(["check", ".", "--format", "jsonl"], { cwd: project });
  const messages = jsonLines(stdout).map(({ file, obstacles }) => `${file} ${obstacles[0].message}`);
  expect([code, ...messages.slice(2)]).toEqual([
    0,
    expect.stringMatching(/^sub.b\.hpl .* --param DIR=VALUE/),
    expect.stringContaining("--rows ODD=rows.csv"),
  ]);
  const refused = await cli(["capture", "tail.hpl", "End", "--engine", "builtin"], { cwd: project });
  expect(refused.stderr).toMatch(/hop-inspector capture tail\.hpl Keep\..* --rows ODD=rows\.csv/);
});

test("a refusal offers the furthest rows, and trace blames the transform", async () => {
  const file = join(project, "tail.hpl");
  await expect(inspect(file, "End", { engine: "builtin" })).rejects.toThrow('inspect(pipeline, "Keep")');
  await expect(traceIn(session, file, { total: 1 }, { engine: "builtin" })).rejects.toThrow(
    /hpl: "ODD" cannot run/,
  );
});

test("--where chooses rows, and --output writes them", async () => {
  const cwd = dirname(savePipeline({ transforms: { IDS } }));
  const sample = await cli(
    ["capture", "test.hpl", "IDS", "--where", "id=2", "--size", "1", "--format", "jsonl"],
    { cwd },
  );
  expect(jsonLines(sample.stdout)).toEqual([{ id: 2 }]);
  const all = await cli(["capture", "test.hpl", "IDS", "--all", "--where", "id=2", "--output", "two.jsonl"], {
    cwd,
  });
  expect([all.stdout, jsonLines(readFileSync(join(cwd, "two.jsonl"), "utf8"))]).toEqual([
    "",
    [{ id: 2 }, { id: 2 }],
  ]);
});
