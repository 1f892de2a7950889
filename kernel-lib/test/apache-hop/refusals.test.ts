import { join } from "node:path";
import { Topology } from "../../src/engine/topology";
import { readPipeline } from "../../src/pipeline/load";
import { registry, TRANSFORMS } from "../../src/transforms/registry";
import { connectionFiles, tableInput, tableOutput } from "../support/databases";
import { counting, csvSource, DUMMY, idFilter, type JobSettings, jobRunner, SAVE } from "../support/jobs";
import { folderWith, pipelineXml, type PipelineSpec, savePipeline, sourceOf } from "../support/pipelines";

/** Enough of an installation to plan with. Nothing here starts it. */
const HOP = { processEnvironment: { HOP_HOME: folderWith({ "hop-server.sh": "" }) } };
const XML = { type: "AddXML" };
const POSTGRES = connectionFiles({
  pluginId: "POSTGRESQL",
  hostname: "127.0.0.1",
  port: "1",
  databaseName: "db",
});
const ORACLE = connectionFiles({ pluginId: "ORACLE" });
const configuration = (engineRunConfiguration: object, name = "c") => ({
  [`metadata/pipeline-run-configuration/${name}.json`]: JSON.stringify({ name, engineRunConfiguration }),
});

let jobs: Awaited<ReturnType<typeof jobRunner>>;
beforeAll(async () => void (jobs = await jobRunner()));

/** The plan for running up to the last transform. */
async function plan(spec: PipelineSpec | PipelineSpec["transforms"], settings: JobSettings = {}, files = {}) {
  const whole = ("transforms" in spec ? spec : { transforms: spec }) as PipelineSpec;
  const to = Object.keys(whole.transforms).at(-1);
  return (
    await jobs.replay(
      savePipeline(whole, files),
      { to, planOnly: true },
      { engine: "hop", ...HOP, ...settings },
    )
  ).plan!;
}
const writers = ({ transforms }: Awaited<ReturnType<typeof plan>>) =>
  transforms.filter(({ writer }) => writer);

describe("the choice of engine", () => {
  test("auto takes Hop only for what the built-in engine refuses", async () => {
    expect((await plan(counting(1), { engine: "auto" })).engine).toBe("built-in engine");
    expect(await plan({ ...counting(1), XML }, { engine: "auto" })).toMatchObject({
      engine: "built-in engine with Apache Hop",
      transforms: [{ name: "Rows" }, { name: "Source" }, { name: "XML", onHop: true }],
    });
    await expect(plan({ ...counting(1), XML }, { engine: "builtin" })).rejects.toThrow(/is not supported\.$/);
  });

  test("without a Hop, the refusal says how to add one, if that would help", async () => {
    const none = { engine: "auto" as const, processEnvironment: {} };
    await expect(plan({ XML }, none)).rejects.toThrow(/\(AddXML\) would have to run.*Set HOP_HOME/);
    await expect(plan({ XML }, { ...none, engine: "hop" })).rejects.toThrow(
      "There is no Apache Hop here. Set HOP_HOME",
    );
    await expect(
      plan({ Script: { type: "ExecSql", connection: "db", sql: "x" } }, none, POSTGRES),
    ).rejects.toThrow(/pass write: \["Script"\]\.$/);
    await expect(plan({ XML }, { processEnvironment: { HOP_HOME: folderWith() } })).rejects.toThrow(
      "is no Apache Hop",
    );
  });

  test("a Java that is not there fails the run, and says what to set", async () => {
    const processEnvironment = { ...HOP.processEnvironment, HOP_JAVA_HOME: join(folderWith(), "none") };
    const { status } = await jobs.inspect(
      savePipeline({ transforms: { XML } }),
      ["XML"],
      {},
      { engine: "hop", processEnvironment },
    );
    expect(status).toMatchObject({
      ending: "failed",
      error: expect.stringMatching(/could not be started.*Set HOP_JAVA_HOME/),
    });
  });

  test("a run configuration names the place", async () => {
    const spark = configuration({ SparkPipelineEngine: { sparkMaster: "local[2]" } });
    const on = { engine: "auto" as const, runConfig: "c" };
    expect((await plan(counting(1), on, spark)).engine).toBe("Apache Hop with Spark");
    await expect(plan(counting(1), { ...on, engine: "builtin" }, spark)).rejects.toThrow(
      "uses the engine SparkPipelineEngine",
    );
    await expect(plan({ ...counting(1), SAVE }, { ...on, write: ["SAVE"] }, spark)).rejects.toThrow(
      "write is refused",
    );
    await expect(
      plan(counting(1), on, configuration({ SparkPipelineEngine: { sparkMaster: "yarn" } })),
    ).rejects.toThrow("need a folder that both sides reach");
    await expect(plan(counting(1), on, configuration({ BeamDataFlowPipelineEngine: {} }))).rejects.toThrow(
      "whose rows we cannot capture",
    );
    const errors = [{ source_transform: "Source", target_transform: "Bad" }];
    await expect(plan({ transforms: { ...counting(1), Bad: DUMMY }, errors }, on, spark)).rejects.toThrow(
      "no error streams",
    );
  });
});

describe("on Hop, looking never writes", () => {
  test("of the built-in engine's transforms, only code, web calls and children need trust", () => {
    const ids = TRANSFORMS.filter(({ configure }) => configure).flatMap(({ ids }) => ids);
    const transforms = Object.fromEntries(ids.map((type) => [type, { type }]));
    const topology = new Topology(readPipeline(sourceOf(savePipeline({ transforms, hops: [] }))), registry);
    const unknown = ids.filter((id) => topology.natureOf(id).kind === "unknown");
    expect(unknown.sort()).toEqual([
      "HttpPost",
      "PipelineExecutor",
      "Rest",
      "ScriptValueMod",
      "SimpleMapping",
      "WorkflowExecutor",
    ]);
  });

  test.each([
    [{ type: "Janino" }, "it runs code"],
    [{ type: "ScriptValueMod" }, "it runs code"],
    [{ type: "PipelineExecutor" }, "it runs another pipeline"],
    [{ type: "SomePlugin" }, "we do not know its effects"],
    [{ type: "Rest", method: "DELETE" }, "it sends DELETE requests"],
    [tableInput("SELECT 1"), "cannot be made read-only: we know no way for the database type ORACLE"],
  ])("%j needs trust or write", async (It, why) => {
    await expect(plan({ It }, {}, ORACLE)).rejects.toThrow(new RegExp(`${why}.*pass trust: \\["It"\\]`));
    expect(writers(await plan({ It }, { trust: ["it"] }, ORACLE))).toEqual([]);
    expect(writers(await plan({ It }, { write: ["It"] }, ORACLE))).toEqual([
      { name: "It", writer: "writing" },
    ]);
  });

  test.each([
    [{ type: "ExecSql", connection: "db", sql: "x" }, "it runs a SQL script"],
    [tableInput("DELETE FROM t RETURNING *"), "its SQL starts with DELETE"],
    [tableInput("SELECT ${F}('s')", { variables_active: true }), "its SQL calls nextval"],
    [tableOutput("t", { return_keys: true, return_field: "key" }), "the keys that the database generates"],
    [{ type: "DimensionLookup", connection: "db", update: true }, "the keys that it generates"],
    [{ type: "AdvancedXMLOutput", operation_type: "both" }, "which rows it passes on"],
    [{ type: "KafkaConsumer" }, "takes its messages away"],
    [
      { type: "PipelineExecutor", filename: "${PROJECT_HOME}/child.hpl" },
      'has the writer "SAVE" in child.hpl',
    ],
  ])("%j needs write, and trust is not enough", async (It, why) => {
    const files = { ...POSTGRES, "child.hpl": pipelineXml({ transforms: { ...counting(1), SAVE } }) };
    const variables = { F: "nextval" };
    await expect(plan({ It }, { trust: ["It"], variables }, files)).rejects.toThrow(
      new RegExp(`${why}.*pass write: \\["It"\\]`),
    );
    expect(writers(await plan({ It }, { write: ["It"], variables }, files))).toEqual([
      { name: "It", writer: "writing" },
    ]);
  });

  test("the same types need nothing with other options, and a trusted writer is still held", async () => {
    const transforms = {
      Read: tableInput("SELECT 1"),
      Lookup: { type: "DimensionLookup", connection: "db", update: false },
      Json: { type: "JsonOutput", operation_type: "outputvalue" },
      Fake: { type: "Fake" },
      SAVE,
    };
    expect(writers(await plan(transforms, { trust: ["SAVE"] }, POSTGRES))).toEqual([
      { name: "SAVE", writer: "held" },
    ]);
  });

  test("a connection whose own SQL may write is not read-only", async () => {
    const files = connectionFiles({ pluginId: "POSTGRESQL", attributes: { SQL_CONNECT: "DELETE FROM t" } });
    await expect(plan({ Read: tableInput("SELECT 1") }, {}, files)).rejects.toThrow(
      "the SQL that it runs first may write",
    );
  });

  test("reading what a held writer would have changed is refused", async () => {
    const Write = { type: "CubeOutput", file: { name: "${PROJECT_HOME}/rows.cube" } };
    const Read = { type: "CubeInput", file: Write.file };
    const hops = ["Rows > Source > Write > End", "Read > End"];
    await expect(plan({ transforms: { ...counting(1), Write, Read, End: DUMMY }, hops })).rejects.toThrow(
      /"Read" reads .*rows\.cube/,
    );
    await expect(plan({ ...counting(1), SAVE, Exists: { type: "XSDValidator" } })).rejects.toThrow(
      '"Exists" may read a file',
    );
    const Lookup = { type: "DBLookup", connection: "db" };
    await expect(
      plan({ ...counting(1), Load: tableOutput("t"), Lookup }, { trust: ["Lookup"] }, ORACLE),
    ).rejects.toThrow('what "Lookup" reads may depend');

    const Wait = {
      type: "BlockUntilTransformsFinish",
      transforms: { transform: { name: "Write", CopyNr: 0 } },
    };
    const waiting = {
      ...counting(1),
      Write,
      Start: counting(1).Rows,
      Wait,
      Exists: { type: "XSDValidator" },
    };
    await expect(
      plan({ transforms: waiting, hops: ["Rows > Source > Write", "Start > Wait > Exists"] }),
    ).rejects.toThrow('"Exists" may read a file');
  });
});

test("streams that a tap would change or misread are refused", async () => {
  const Filter = { ...idFilter("<", 3, { send_true_to: "End" }), copies: 2 };
  await expect(plan({ ...counting(1), Filter, End: DUMMY })).rejects.toThrow(
    "no target run in several copies",
  );
  const lazy = (encoding: string) => csvSource(undefined, { lazy_conversion: true, encoding });
  const transforms = { A: lazy("UTF-8"), B: lazy("ISO-8859-1"), End: DUMMY };
  await expect(plan({ transforms, hops: ["A > End", "B > End"] })).rejects.toThrow(
    "Turn lazy conversion off",
  );
});

test("a cache that Hop gets in UTF-8 is not dumped as if it had its file's encoding", async () => {
  const Read = csvSource(undefined, { lazy_conversion: true, encoding: "ISO-8859-1" });
  const Save = { ...SAVE, file: { ...SAVE.file, fast_dump: true } };
  const file = savePipeline({ transforms: { Read, Save } }, { "data.csv": "id;name\n1;a\n" });
  await jobs.record(file, ["Read"]);
  const replay = jobs.replay(
    file,
    { from: "Save", planOnly: true },
    { engine: "hop", ...HOP, write: ["Save"] },
  );
  await expect(replay).rejects.toThrow('The fast dump of "Save"');
});
