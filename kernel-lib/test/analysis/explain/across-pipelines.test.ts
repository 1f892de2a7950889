import { join } from "node:path";
import { explainIn, lostIn, traceIn } from "../../../src/session/analyses/lineage";
import { toMimeBundle } from "../../../src/session/display";
import { cli, jsonLines, newSession } from "../../support/built";
import { connectionFiles, execute, keysOf, tableInput, tableOutput } from "../../support/databases";
import { GIVE, handing, showing, TAKE, withExecutor } from "../../support/executors";
import { csvSource, DUMMY, SAVE } from "../../support/jobs";
import {
  folderWith,
  grid,
  type PipelineSpec,
  pipelineXml,
  savePipeline,
  writeFiles,
} from "../../support/pipelines";
import { calling, PROJECT, workflowXml } from "../../support/workflows";
import { comparison, filterOn } from "../lineage/support";
import { calculating, fieldsOf, grouping } from "./support";

jest.setTimeout(180_000);
const { session, loadWorkflow, loadPipeline } = newSession();
const texts = ({ lines }: { lines: { text: string }[] }) => lines.map(({ text }) => text);
const FIELDS = fieldsOf("id:Integer", "canton", "n:Integer");
const Sum = grouping(["canton"], { total: "SUM(n)" });
const SO = { where: { canton: "SO" }, field: "total" };

async function project(Write: PipelineSpec["transforms"][string], report: PipelineSpec["transforms"]) {
  const folder = folderWith({
    ...PROJECT,
    "data.csv": "id;canton;n\n1;SO;3\n2;BE;4\n3;SO;5\n",
    "load.hpl": pipelineXml({ transforms: { Orders: csvSource(undefined, { fields: FIELDS }), Write } }),
    "report.hpl": pipelineXml({ transforms: report }),
    "nightly.hwf": workflowXml({ actions: { Load: calling("load.hpl"), Report: calling("report.hpl") } }),
  });
  const rdbms = { pluginId: "SQLITE", databaseName: join(folder, "db.sqlite") };
  writeFiles(folder, connectionFiles(rdbms));
  await execute(
    rdbms,
    "CREATE TABLE staged (id INTEGER, canton TEXT, n INTEGER)",
    "INSERT INTO staged VALUES (9, 'SO', 4)",
    "CREATE TABLE rates (canton TEXT, rate INTEGER)",
    "INSERT INTO rates VALUES ('so', 2), ('BE', 0)",
  );
  const file = join(folder, "nightly.hwf");
  return { folder, file, report: (await loadWorkflow(file)).pipeline("Report") };
}

describe("in a workflow", () => {
  test("it goes through a table, and tells a row that was there before", async () => {
    const Read = tableInput("SELECT s.canton, s.n FROM staged s WHERE n > 0");
    const { file } = await project(tableOutput("staged"), { Read, Sum });
    const { stdout, stderr } = await cli([
      "explain",
      file,
      "Sum",
      "total",
      "canton=SO",
      "--action",
      "Report",
      "--format",
      "jsonl",
    ]);
    expect(stderr).toContain('← "Read": n from the table staged, written by "Load › Write"');
    expect(stderr).toContain(
      '! Not written by this workflow: 1 row that "Read" reads from the table staged.',
    );
    expect(jsonLines(stdout)).toMatchObject([
      { source: "Orders", id: 1, source_file: "data.csv", source_line: 2 },
      { source: "Orders", id: 3, source_line: 4 },
      { source: "Read", n: 4, source_row: 1 },
    ]);
  });

  test.each([
    ["a file", SAVE, csvSource("${PROJECT_HOME}/out.csv", { fields: FIELDS }), "out.csv"],
    ["result rows", GIVE, { ...TAKE, fields: FIELDS }, "the result rows"],
  ])("it goes through %s", async (_, Write, Read, label) => {
    const { report } = await project(Write, { Read, Sum });
    expect(texts(await explainIn(session, report, "Sum", SO)).slice(2, 4)).toEqual([
      `"Read": n from ${label}, written by "Load › Write"`,
      '"Load › Orders": n from 2 rows of data.csv, such as n = 5 in line 4',
    ]);
  });

  test("it stops at a query that groups", async () => {
    const Read = tableInput("SELECT canton, CAST(sum(n) AS INTEGER) AS total FROM staged GROUP BY canton");
    const { report } = await project(tableOutput("staged"), { Read });
    const explanation = await explainIn(session, report, "Read", SO);
    expect(texts(explanation)).toContain(
      'It stops at "Read": its query groups rows, so the rows that the action "Load" writes are not followed.',
    );
    expect(explanation.sources.map(({ stream }) => stream.transform)).toEqual(["Read"]);
  });
});

test("a Database lookup that misses is told from one that finds the default's value", async () => {
  const lookup = {
    table: "rates",
    key: keysOf("canton = canton"),
    value: { name: "rate", type: "Integer", default: 0 },
  };
  const Source = grid(["canton"], [["SO"], ["BE"]]);
  const { folder } = await project(DUMMY, {
    Source,
    Rate: { type: "DBLookup", connection: "db", lookup },
    Sum: grouping([], { total: "SUM(rate)" }),
  });
  const file = join(folder, "report.hpl");
  const words =
    'No partner in the table `rates` for canton = "SO": canton = "so" differs only in case. It takes the default rate = 0.';
  const explanation = await explainIn(session, file, "Sum", { field: "total" });
  expect(texts(explanation)).toContain(`Missed: 1 row at "Rate". ${words}`);
  expect(await explanation.sources[0].rows()).toEqual([{ source: "Rate", canton: "BE", rate: 0n }]);
  expect((await traceIn(session, file, { canton: "SO" })).steps[1].outcome).toContain(words);
});

describe("an executor", () => {
  const Source = grid(["id:Integer"], [[1], [2], [3]]);
  const Large = filterOn(comparison("id", ">", 1));
  const saved = (child: PipelineSpec["transforms"], settings = {}) => {
    const { transforms, files } = withExecutor(
      { Source },
      { transforms: { Take: { ...TAKE, fields: fieldsOf("id:Integer") }, ...child, Give: GIVE } },
      settings,
    );
    return savePipeline({ transforms }, files);
  };

  test("whose runs each add rows up is followed run by run", async () => {
    const file = saved({ Sum: grouping([], { total: "SUM(id)" }) }, { group_size: 2 });
    const { sources } = await explainIn(session, file, "Result", { where: { total: 3 }, field: "total" });
    expect((await sources[0].rows()).map(({ id }) => id)).toEqual([1n, 2n]);
  });

  test.each([
    ["without", {}, {}],
    ["with", { Show: showing("ID") }, handing("ID=id")],
  ])("%s parameters tells lost where a row ends", async (_, more, settings) => {
    const file = saved({ Large, Square: calculating("y MULTIPLY id id"), ...more }, settings);
    const { lost } = await lostIn(session, file, { from: "Source", to: "Result", key: "id" });
    expect(await lost.rows()).toEqual([
      { id: 1n, lost_at: "Run", lost_reason: expect.stringContaining('In child.hpl, at "Large"') },
    ]);
  });
});

test("it masks secrets, and says that it is from a sample", async () => {
  const Secret = showing("DB_PASSWORD");
  const file = savePipeline({ transforms: { Source: grid(["n:Integer"], [[1], [2]]), Secret } });
  const sample = await session.inspector.inspect(file, "Source", { size: 1 });
  const pipeline = await loadPipeline(file, {
    variables: { DB_PASSWORD: "hunter2-x9" },
    inputs: { Source: sample },
  });
  const explanation = await explainIn(session, pipeline, "Secret", { field: "DB_PASSWORD" });
  expect(JSON.stringify(await explanation[toMimeBundle]())).not.toContain("hunter2");
  expect(texts(explanation).slice(0, 2)).toEqual([
    'DB_PASSWORD = "***" at "Secret"',
    expect.stringMatching(/^Not from all rows: .*sample/),
  ]);
});
