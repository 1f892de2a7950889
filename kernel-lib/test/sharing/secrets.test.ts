import { unzipSync } from "fflate";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { TAKEN_OUT } from "../../src/pipeline/secret-names";
import { toMimeBundle } from "../../src/session/display";
import { openArchive } from "../../src/sharing/open-archive";
import { SecretStripper } from "../../src/sharing/strip-secrets";
import { newSession } from "../support/built";
import { csvSource, DUMMY } from "../support/jobs";
import { notebookWith, savedResultOf } from "../support/outputs";
import { folderWith, grid, pipelineXml, type PipelineSpec, savePipeline } from "../support/pipelines";

const [sender, recipient] = [newSession(), newSession()];
afterEach(() => jest.restoreAllMocks());

const constant = (name: string, nullif: string) => ({
  type: "Constant",
  fields: { field: { name, type: "String", nullif, length: -1, precision: -1 } },
});
const variable = (name: string, text: string) => ({
  type: "GetVariable",
  fields: { field: { name, variable: text, type: "String" } },
});
const connection = (name: string, settings: object) => ({
  [`metadata/rdbms/${name}.json`]: JSON.stringify({ name, rdbms: { POSTGRESQL: settings } }),
});
const query = (name: string, sql = "select 1") => ({ type: "TableInput", connection: name, sql });
const ONE = grid(["id:Integer"], [[1]]);

/** Shares a notebook that records these streams, removes the sender's project, and opens the archive. */
async function shared(spec: PipelineSpec, files = {}, recorded: string[] = []) {
  const file = savePipeline(spec, files);
  const notebook = join(dirname(file), "n.ipynb");
  jest.spyOn(process, "cwd").mockReturnValue(dirname(file));
  const outputs = [];
  for (const stream of recorded)
    outputs.push({ data: await (await sender.record(file, stream))[toMimeBundle]() });
  writeFileSync(notebook, notebookWith({ source: 'loadPipeline("test.hpl")', outputs }));
  const report = await sender.share(notebook, join(folderWith(), "a.zip"));
  jest.restoreAllMocks();
  rmSync(dirname(file), { recursive: true });
  const entries = unzipSync(readFileSync(report.archive));
  const { folder } = await openArchive(report.archive, folderWith());
  const rows = async (stream: string, parameters = {}) =>
    (
      await recipient.inspect(recipient.loadPipeline(join(folder, basename(file)), { parameters }), stream)
    ).layers[0].rows();
  return {
    report,
    folder,
    rows,
    paths: Object.keys(entries),
    text: Buffer.concat(Object.values(entries)).toString(),
  };
}

test("secrets of every kind are taken out, and each is named", async () => {
  const { text, report } = await shared(
    {
      parameters: {
        PGPASS: "canary",
        DBPWD: "canary",
        DB_PASS_PROD: "canary",
        AUTHORIZATION: "Bearer canary",
      },
      transforms: {
        One: ONE,
        Head: constant("sent", "canary"),
        Call: {
          type: "Rest",
          connection_name: "api",
          headers: { header: { field: "sent", name: "Authorization" } },
        },
        Read: query("ora", "select * from dblink('host=db password=canary','select 1')"),
      },
    },
    {
      ...connection("ora", { manualUrl: "jdbc:oracle:thin:scott/canary@db:1521/XE" }),
      ...connection("unused", { password: "${OTHER}" }),
      "metadata/restconnection/api.json": JSON.stringify({
        auth_header_name: "X-Own",
        auth_header_value: "canary",
      }),
      "project-config.json": JSON.stringify({ config: { variables: [{ name: "OTHER", value: "canary" }] } }),
    },
  );
  expect(text).not.toContain("canary");
  expect(report.takenOut.toSorted()).toEqual([
    "metadata/rdbms/ora.json: a part of manualUrl",
    "metadata/restconnection/api.json: auth_header_value",
    "project-config.json: OTHER",
    "test.hpl: AUTHORIZATION",
    "test.hpl: DBPWD",
    "test.hpl: DB_PASS_PROD",
    "test.hpl: PGPASS",
    'test.hpl: a part of sql in "Read"',
    'test.hpl: sent in "Head"',
  ]);
  expect(String(report)).toContain("Taken out as secrets:\n  test.hpl: PGPASS");
});

test("a password that is also the connection's name goes, and the name stays", async () => {
  const settings = { databaseName: "postgres", username: "postgres", password: "postgres" };
  const { folder, rows } = await shared(
    { transforms: { Read: query("postgres") }, parameters: { DB_USER: "postgres", DB_PASSWORD: "postgres" } },
    connection("postgres", settings),
  );
  const read = (path: string) => readFileSync(join(folder, path), "utf8");
  expect(JSON.parse(read("metadata/rdbms/postgres.json")).rdbms.POSTGRESQL).toEqual({
    ...settings,
    password: TAKEN_OUT,
  });
  expect(read("test.hpl")).toBe(
    pipelineXml({
      transforms: { Read: query("postgres") },
      parameters: { DB_USER: "postgres", DB_PASSWORD: TAKEN_OUT },
    }),
  );
  await expect(rows("Read")).rejects.toThrow(
    '"Read" needs the setting password of the rdbms "postgres", which share took out',
  );
});

test("a key that is data stays as it is", async () => {
  const link = "https://example.org/parcel?key=CH1234";
  const { rows, report } = await shared({
    transforms: { One: ONE, Link: constant("link", link), Out: variable("canton", "${CANTON_KEY}") },
    parameters: { CANTON_KEY: "SO" },
  });
  expect([await rows("Out"), report.takenOut]).toEqual([[{ id: 1n, link, canton: "SO" }], []]);
});

describe("where a secret is needed, the recipient gets a refusal", () => {
  const DROP = { type: "SelectValues", fields: { remove: { name: "x" } } };
  test.each<[string, PipelineSpec["transforms"][string], string]>([
    ["in a setting", constant("x", "https://example.org/?token=canary-1"), "the setting nullif in test.hpl"],
    ["in a variable", variable("x", "${WRAPPED}"), "the variable API_TOKEN"],
  ])("%s", async (_, Tell, what) => {
    const spec = {
      transforms: { One: ONE, Tell, Drop: DROP, Out: DUMMY },
      parameters: { API_TOKEN: "canary-2", WRAPPED: "<${API_TOKEN}>" },
    };
    const { rows, text, paths, report } = await shared(spec, {}, ["Tell", "Drop"]);
    expect(text).not.toContain("canary");
    expect(paths.filter((path) => path.endsWith("manifest.json"))).toHaveLength(1);
    expect(report.notes.join()).toMatch(/cache of Tell · MAIN is left out, since its field x holds a secret/);
    await expect(rows("Tell")).rejects.toThrow(`"Tell" needs ${what}, which share took out`);
    expect([await rows("One"), await rows("Out")]).toEqual(Array(2).fill([{ id: 1n }]));
  });

  test("or the rows of their own secret, never the sender's", async () => {
    const spec = {
      transforms: { Source: csvSource(), Tell: variable("x", "${API_TOKEN}"), Drop: DROP },
      parameters: { API_TOKEN: "canary-2" },
    };
    const { rows } = await shared(spec, { "data.csv": "id;name\n1;a\n" }, ["Drop"]);
    expect(await rows("Drop")).toHaveLength(1);
    await expect(rows("Drop", { API_TOKEN: "another" })).rejects.toThrow("data.csv");
  });

  test("but not for a writer that is held", async () => {
    const Save = { type: "TableOutput", connection: "db", table: "t" };
    const files = connection("db", { pluginId: "POSTGRESQL", hostname: "localhost", password: "canary-1" });
    const { rows } = await shared({ transforms: { One: ONE, Save, Out: DUMMY } }, files);
    expect(await rows("Out")).toEqual([{ id: 1n }]);
  });
});

describe("a saved output", () => {
  const saved = async (spec: PipelineSpec, files: object) =>
    (await savedResultOf(newSession().inspect(savePipeline(spec, { ...files }), "Rows"))).layers[0].rows;

  test.each(["1234", "geodata"])(
    "keeps data that looks like the connection's password %s",
    async (password) => {
      const lines = [
        ["4512341"],
        ["POINT(2612345 1212340)"],
        ["1234"],
        ["geodata/a.csv"],
        ["https://a.ch/?key=CH12"],
      ];
      const spec = { transforms: { Rows: grid(["text"], lines), Read: query("db") }, hops: [] };
      expect(await saved(spec, connection("db", { password }))).toEqual(lines);
    },
  );

  test("hides what a file feeds into an Authorization header", async () => {
    const Call = { type: "Rest", headers: { header: { field: "name", name: "Authorization" } } };
    const rows = await saved(
      { transforms: { Rows: csvSource(), Call } },
      { "data.csv": "id;name\n1;canary-1\n" },
    );
    expect(rows).toEqual([["1", "***"]]);
  });
});

test("a secret is taken out of an attribute, a comment and a marked section, and nothing else changes", () => {
  const document = (secret: string, inProse = secret) =>
    `<pipeline>\r\n<!-- <password>${inProse}</password> --><transform><name>K</name>
     <option property="ssl.key.password" value="${secret}"/><option property="a" value='&lt;'/>
     <password>${secret}</password><sql><![CDATA[a < b]]></sql></transform></pipeline>`;
  const given = document("canary").replace(
    "<password>canary</password><sql>",
    "<password><![CDATA[<x>]]></password><sql>",
  );
  expect(new SecretStripper([]).pipeline(Buffer.from(given), "p.hpl").toString()).toBe(
    document(TAKEN_OUT, "***"),
  );
});

describe("a child's secrets, and those that are handed down to it, are taken out", () => {
  const child = pipelineXml({
    transforms: { Read: query("db"), Call: { type: "Rest", httpPassword: "canary" } },
    parameters: { WORD: "" },
  });
  const files = {
    "child.hpl": child,
    "flow.hwf":
      "<workflow><actions><action><filename>${PROJECT_HOME}/child.hpl</filename></action></actions></workflow>",
    ...connection("db", { password: "${WORD}" }),
  };
  const [filename, variablemapping] = ["${PROJECT_HOME}/child.hpl", { variable: "WORD", input: "canary" }];

  test.each<[string, object]>([
    ["SimpleMapping", { filename, mappings: { parameters: { variablemapping } } }],
    ["PipelineExecutor", { filename, parameters: { variablemapping } }],
    ["MetaInject", { filename }],
    ["KafkaConsumer", { pipelinePath: filename }],
  ])("%s", async (type, settings) => {
    const { text, paths } = await shared({ transforms: { Run: { type, ...settings } } }, files);
    expect(paths).toEqual(expect.arrayContaining(["child.hpl", "metadata/rdbms/db.json"]));
    expect(text).not.toContain("canary");
  });

  test("WorkflowExecutor", async () => {
    const Run = {
      type: "WorkflowExecutor",
      filename: "${PROJECT_HOME}/flow.hwf",
      parameters: { variablemapping },
    };
    const { report, text } = await shared({ transforms: { Run } }, files);
    expect([report.takenOut, text.includes("canary")]).toEqual([
      ['test.hpl: WORD in "Run"', 'child.hpl: httpPassword in "Call"'],
      false,
    ]);
  });
});
