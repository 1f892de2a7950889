import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { lostIn, traceIn } from "../../src/session/analyses/lineage";
import { checkIn } from "../../src/session/check/check";
import { toMimeBundle } from "../../src/session/display";
import { executionsIn } from "../../src/session/history/executions";
import { cli, jsonLines, newSession } from "../support/built";
import { connectionFiles, execute, select, tableInput, tableOutput } from "../support/databases";
import { GIVE, showing, TAKE } from "../support/executors";
import { textSource } from "../support/input-files";
import { csvSource, idFilter, SAVE } from "../support/jobs";
import { notebookWith } from "../support/outputs";
import { folderWith, grid, type PipelineSpec, pipelineXml, writeFiles } from "../support/pipelines";
import {
  calling,
  logging,
  PROJECT,
  running,
  scripting,
  setting,
  type WorkflowSpec,
  workflowXml,
} from "../support/workflows";

const { session, loadWorkflow, inspect, record, run, share, caches } = newSession();
const MAIL = { type: "MAIL" };
const SHELL = { type: "SHELL" };

async function project(spec: WorkflowSpec, files: Record<string, string> = {}) {
  const folder = folderWith({
    ...PROJECT,
    ...connectionFiles({ pluginId: "SQLITE", databaseName: "${PROJECT_HOME}/data.db" }),
    "data.csv": "id;name\n1;a\n2;b\n",
    "load.hpl": pipelineXml({ transforms: { Read: csvSource(), Write: tableOutput("staging") } }),
    "other.hpl": pipelineXml({
      transforms: { Grid: grid(["id:Integer"], [[7]]), Write: tableOutput("other") },
    }),
    "report.hpl": pipelineXml({
      transforms: {
        Read: tableInput("SELECT * FROM staging"),
        Tax: showing("TAX"),
        Save: { ...SAVE, fields: { field: { name: "TAX", type: "String", length: -1 } } },
      },
    }),
    "rows.hpl": pipelineXml({ transforms: { Read: csvSource(), Give: GIVE } }),
    "each.hpl": pipelineXml({ parameters: { N: "" }, transforms: { Take: TAKE, Show: showing("N") } }),
    "nightly.hwf": workflowXml(spec),
    ...files,
  });
  const database = { pluginId: "SQLITE", databaseName: join(folder, "data.db") };
  await execute(
    database,
    "CREATE TABLE staging (id INTEGER, name TEXT)",
    "CREATE TABLE other (id INTEGER)",
    "INSERT INTO staging VALUES (9, 'old')",
  );
  const file = join(folder, "nightly.hwf");
  return {
    folder,
    file,
    nightly: await loadWorkflow(file),
    rowsOf: (table: string) => select(database, `SELECT * FROM ${table}`),
  };
}

const NIGHTLY: WorkflowSpec = {
  actions: {
    Set: setting({ TAX: "8" }),
    Empty: { type: "TRUNCATE_TABLES", connection: "db", fields: { field: { name: "staging" } } },
    Load: calling("load.hpl"),
    Other: calling("other.hpl"),
    Report: calling("report.hpl"),
  },
  hops: ["Start > Set + Empty + Load + Other + Report"],
};
const valuesOf = async (call: ReturnType<typeof inspect>) =>
  (await (await call).layers[0].rows()).map((row) => Object.values(row).map(String).join());

describe("run", () => {
  test("writes, and records the workflow with its pipelines", async () => {
    const { folder, nightly, rowsOf } = await project(NIGHTLY);
    const { actions, status } = await run(nightly);
    expect(actions!.map(({ path, result }) => `${path} ${result}`)).toEqual(
      ["Start", ...Object.keys(NIGHTLY.actions)].map((name) => `${name} true`),
    );
    expect(status.written).toEqual(["Empty", "Load", "Other", "Report"]);
    expect(await rowsOf("staging")).toEqual([
      [1n, "a"],
      [2n, "b"],
    ]);
    expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("TAX\n8\n8\n");
    const [execution] = await executionsIn(session, nightly);
    expect(execution).toMatchObject({ name: "nightly", type: "Workflow", status: "finished" });
    expect(await execution.children()).toHaveLength(3);
  });

  test("compares files, and follows the hop on failure where a pipeline lacks its connection", async () => {
    const compare = (name: string) => ({
      type: "FILE_COMPARE",
      filename1: "${PROJECT_HOME}/data.csv",
      filename2: `\${PROJECT_HOME}/${name}`,
    });
    const actions = {
      Same: compare("copy.csv"),
      Other: compare("load.hpl"),
      Absent: compare("absent"),
      Lost: calling("lost.hpl"),
      End: { type: "SUCCESS" },
    };
    const lost = pipelineXml({
      transforms: { Read: csvSource(), Write: tableOutput("t", { connection: "absent" }) },
    });
    const { nightly } = await project({ actions }, { "copy.csv": "id;name\n1;a\n2;b\n", "lost.hpl": lost });
    expect((await run(nightly)).actions!.map(({ result }) => result)).toEqual([
      "true",
      "true",
      "false",
      "failed",
      "failed",
      "true",
    ]);
  });

  test("refuses an action or an option of a pipeline before anything starts", async () => {
    const { folder, nightly, rowsOf } = await project({
      actions: { Empty: running("DELETE FROM staging"), Tell: MAIL },
    });
    await expect(run(nightly, { engine: "builtin" })).rejects.toThrow(
      /"Tell": The action MAIL is not supported\. Nothing has run/,
    );
    writeFiles(folder, {
      "nightly.hwf": workflowXml({
        actions: { Empty: running("DELETE FROM staging"), Java: calling("java.hpl") },
      }),
      "java.hpl": pipelineXml({ transforms: { Code: { type: "Janino" } } }),
    });
    await expect(run(nightly, { engine: "builtin" })).rejects.toThrow(
      /"Java": In java.hpl, "Code": The transform Janino/,
    );
    expect(await rowsOf("staging")).toHaveLength(1);
  });

  const child = (transforms: PipelineSpec["transforms"]) => pipelineXml({ transforms });
  test.each([
    [
      "an option beside a variable that only the run tells",
      { Late: calling("late.hpl") },
      child({
        Read: csvSource("${LATE}"),
        Save: { ...SAVE, compression: "Snappy", file: { name: "${LATE}" } },
      }),
      'The compression "Snappy"',
    ],
    [
      "the same in an action",
      { Late: calling("${LATE}.hpl", { wait_timeout: 5 }) },
      "",
      '"Wait timeout" is not supported',
    ],
    [
      "an option for the fields at hand",
      { Late: calling("late.hpl") },
      child({ Rows: grid(["at:Internet Address"], [["127.0.0.1"]]), Once: { type: "UniqueRowsByHashSet" } }),
      '"Compare using stored row values"',
    ],
    [
      "a Java method deep in a script",
      { Late: scripting("previous_result.getRows().get(0).addValue('a'); 'a'.trim(); ({ own() {} }).own()") },
      "",
      "the Java member addValue",
    ],
    [
      "result files that we cannot tell",
      { Late: calling("late.hpl"), Use: scripting("previous_result.getResultFiles().size() > 0") },
      child({ Read: { ...textSource("${PROJECT_HOME}/data.csv"), limit: 1, add_to_result_filenames: true } }),
      '"Add filenames to result" of "Read"',
    ],
  ])("refuses before the start: %s", async (_, actions, late, cause) => {
    const Set = scripting("parent_workflow.setVariable('LATE', 'rows'); true");
    const spec = { actions: { Empty: running("DELETE FROM staging"), Set, ...actions } };
    const { nightly, rowsOf } = await project(spec, { "late.hpl": late });
    await expect(run(nightly, { engine: "builtin" })).rejects.toThrow(
      new RegExp(`${cause}.* Nothing has run`),
    );
    expect(await rowsOf("staging")).toHaveLength(1);
  });

  test("runs what is refused only with the value that a variable has at the start", async () => {
    const Set = scripting("parent_workflow.setVariable('LATE', '0'); true");
    const late = workflowXml({
      parameters: { WAIT: "" },
      actions: { Rows: calling("rows.hpl", { wait_timeout: "${WAIT}" }) },
    });
    const { nightly } = await project(
      { parameters: { LATE: "5" }, actions: { Set, Late: calling("late.hwf", {}, "WAIT:${LATE}") } },
      { "late.hwf": late },
    );
    expect((await run(nightly, { engine: "builtin" })).actions!.at(-1)!.path).toEqual(["Late", "Rows"]);
  });

  test("connects to H2 only where that cannot fail", async () => {
    const Check = { type: "CHECK_DB_CONNECTIONS", connections: { connection: { name: "db" } } };
    const files = connectionFiles({ pluginId: "H2", databaseName: "${PROJECT_HOME}/h2" });
    const { folder, nightly } = await project({ actions: { Check } }, files);
    expect((await run(nightly, { engine: "builtin" })).status.notes.join()).toContain("does not exist yet");
    writeFiles(folder, { "h2.mv.db": "" });
    await expect(run(nightly, { engine: "builtin" })).rejects.toThrow(/H2.* Nothing has run/);
  });

  test("records what executors start, each below its transform", async () => {
    const executor = (type: string, file: string) => ({
      type,
      filename: `\${PROJECT_HOME}/${file}`,
      run_configuration: "local",
      group_size: 1,
    });
    const Grid = { ...grid(["n"], [["1"], ["2"]]), distribute: false };
    const transforms = {
      Grid,
      Flow: executor("WorkflowExecutor", "nightly.hwf"),
      Pipe: executor("PipelineExecutor", "each.hpl"),
    };
    const caller = pipelineXml({ transforms, hops: ["Grid > Flow", "Grid > Pipe"] });
    const { folder } = await project({ actions: { Rows: calling("rows.hpl") } }, { "caller.hpl": caller });
    const notes = (await run(join(folder, "caller.hpl"))).status.notes.join();
    const listed = await executionsIn(session, join(folder, "caller.hpl"));
    const children = [...(await listed.find(({ id }) => notes.includes(id))!.children())];
    expect(children.map(({ type, status }) => `${type} ${status}`).sort()).toEqual(
      ["Pipeline", "Pipeline", "Workflow", "Workflow"].map((type) => `${type} finished`),
    );
    expect(await children.find(({ type }) => type === "Workflow")!.children()).toHaveLength(1);
  });

  test("exits with 1 on a failure, and keeps secrets out of it and of the history", async () => {
    const { folder } = await project({
      parameters: { DB_PASSWORD: "" },
      actions: { Say: logging("It is ${DB_PASSWORD}"), Stop: { type: "ABORT", message: "${DB_PASSWORD}" } },
    });
    const settings = { cwd: folder, cache: folderWith() };
    const { code, stderr } = await cli(["run", "nightly.hwf", "--param", "DB_PASSWORD=canary-123"], settings);
    expect(code).toBe(1);
    expect(stderr).toContain('ended in failure. "Stop": ***');
    const history = readFileSync(join(settings.cache, "executions/executions.sqlite"), "latin1");
    expect(history).toContain("It is ***");
    expect(stderr + history).not.toContain("canary-123");
  });

  test("stops an endless loop at its limit, and a wait at a timeout", async () => {
    const { folder, nightly } = await project({
      actions: { Wait: { type: "DELAY", maximumTimeout: 1, scaletime: 2 } },
    });
    await expect(run(nightly, { timeout: 0.3 })).rejects.toMatchObject({
      result: { status: { ending: "timeout" } },
    });
    writeFiles(folder, {
      "nightly.hwf": workflowXml({ actions: { A: { type: "DUMMY" } }, hops: ["Start > A > A"] }),
    });
    const { code, stderr } = await cli(["rehearse", "nightly.hwf"], { cwd: folder });
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('"A" has run 10,000 times, the limit for a loop'),
    ]);
  });
});

test("a rehearsal leaves out a mail, and refuses a command that other work follows", async () => {
  const { folder } = await project({ actions: { Tell: MAIL, Load: calling("load.hpl"), Last: SHELL } });
  expect(await cli(["rehearse", "nightly.hwf"], { cwd: folder })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('private copy: "Tell", "Last"'),
  });
  writeFiles(folder, {
    "nightly.hwf": workflowXml({ actions: { First: SHELL, Load: calling("load.hpl") } }),
  });
  expect(await cli(["rehearse", "nightly.hwf"], { cwd: folder })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"First": The action SHELL'),
  });
});

describe("the pipeline of an action", () => {
  test("sees what it depends on, rehearsed once, and nothing is written", async () => {
    const { folder, nightly, rowsOf } = await project(NIGHTLY);
    const report = nightly.pipeline("Report");
    expect(report.transforms).toEqual(["Read", "Tax", "Save"]);
    const notesOf = async () => (await inspect(report, "Tax")).status.notes.join("\n");
    const first = await notesOf();
    expect(first).toContain('depends on them: "Empty", "Load".');
    expect(first).toContain('taken to succeed: "Other"');
    expect(await valuesOf(inspect(report, "Save"))).toEqual(["1,a,8", "2,b,8"]);
    writeFiles(folder, { "report.hpl": readFileSync(report.file, "utf8").replace("* FROM", "name FROM") });
    expect(await notesOf()).toContain("was reused");
    writeFiles(folder, { "data.csv": "id;name\n3;c\n" });
    expect(await valuesOf(inspect(report, "Tax"))).toEqual(["c,8"]);
    expect(await rowsOf("staging")).toEqual([[9n, "old"]]);
    expect(existsSync(join(folder, "out.csv"))).toBe(false);
    await expect(run(report)).rejects.toThrow(/Run its workflow/);
  });

  test("has the row and the parameters of one round, also in a nested workflow", async () => {
    const inner = workflowXml({
      actions: { Rows: calling("rows.hpl"), Each: calling("each.hpl", { exec_per_row: true }, "N=name") },
    });
    const { folder, nightly } = await project(
      { actions: { Inner: calling("inner.hwf") } },
      { "inner.hwf": inner },
    );
    expect(await valuesOf(inspect(nightly.pipeline("each", { round: 2 }), "Show"))).toEqual(["2,b,b"]);
    await expect(inspect(nightly.pipeline(["Inner", "Each"], { round: 3 }), "Show")).rejects.toThrow(
      /2 times, so there is no round 3/,
    );
    expect(() => nightly.pipeline("Inner")).toThrow(/These do: "Inner › Rows", "Inner › Each"/);
    const { stdout } = await cli(
      ["capture", "nightly.hwf", "Show", "--action", "Each", "--format", "jsonl"],
      { cwd: folder },
    );
    expect(jsonLines(stdout)).toEqual([{ id: 1, name: "a", N: "a" }]);
  });

  test("sees the writes of its earlier rounds in a loop", async () => {
    const again = pipelineXml({
      transforms: { Read: tableInput("SELECT count(*) + 10 AS id FROM other"), Write: tableOutput("other") },
    });
    const { nightly } = await project(
      { actions: { Again: calling("again.hpl") }, hops: ["Start > Again + Again"] },
      { "again.hpl": again },
    );
    expect(await valuesOf(inspect(nightly.pipeline("Again", { round: 3 }), "Read"))).toEqual(["12"]);
  });

  test("has caches that go stale with the workflow and with what its actions read", async () => {
    const spec = (value: string) => ({
      actions: { Set: setting({ N: value }), Rows: calling("rows.hpl"), Each: calling("each.hpl") },
    });
    const { folder, nightly } = await project(spec("x"));
    const stateAfter = async (files: Record<string, string>) => {
      const { layers } = await record(nightly.pipeline("Each"), "Show");
      expect(layers[0].info.freshness?.state).toBe("fresh");
      writeFiles(folder, files);
      return (await caches()).find(({ id }) => id === layers[0].id)!.freshness?.state;
    };
    expect(await stateAfter({ "nightly.hwf": workflowXml(spec("y")) })).toBe("stale");
    expect(await stateAfter({ "data.csv": "id;name\n" })).toBe("stale");
    expect(await stateAfter({})).toBe("fresh");
  });

  test("is followed by lost and trace", async () => {
    const transforms = {
      Read: tableInput("SELECT * FROM staging"),
      Filter: idFilter("=", 1),
      Tax: showing("TAX"),
    };
    const { nightly } = await project(NIGHTLY, { "report.hpl": pipelineXml({ transforms }) });
    const lost = await lostIn(session, nightly.pipeline("Report"), { from: "Read", to: "Tax", key: "id" });
    expect(await lost.layers[0].rows()).toHaveLength(1);
    const trace = await traceIn(session, nightly.pipeline("Report"), { name: "a" });
    expect(await trace.layers[0].rows()).toMatchObject([
      { trace_at: "Read" },
      { trace_at: "Filter" },
      { TAX: "8" },
    ]);
  });

  test("says why it is not reached, or cannot be", async () => {
    const spec = {
      actions: { Check: scripting("false"), Report: calling("report.hpl") },
      hops: ["Start > Check + Report"],
    };
    const { folder, nightly } = await project(spec);
    await expect(inspect(nightly.pipeline("Report"), "Read")).rejects.toThrow(
      /would not start the pipeline of "Report"\. The result of "Check" is false/,
    );
    writeFiles(folder, {
      "nightly.hwf": workflowXml({ actions: { Fetch: SHELL, Report: calling("report.hpl") } }),
    });
    await expect(inspect(nightly.pipeline("Report"), "Read")).rejects.toThrow(
      /may depend on "Fetch", which cannot be rehearsed/,
    );
  });
});

test("a Workflow executor's workflow is rehearsed for a look behind it", async () => {
  const Run = {
    type: "WorkflowExecutor",
    filename: "${PROJECT_HOME}/nightly.hwf",
    run_configuration: "local",
    group_size: 1,
    execution_result_target_transform: "Result",
    execution_result_field: "ok",
  };
  const caller = pipelineXml({ transforms: { Grid: grid(["n"], [["1"]]), Run, Result: { type: "Dummy" } } });
  const { folder, rowsOf } = await project(NIGHTLY, { "caller.hpl": caller });
  expect(await valuesOf(inspect(join(folder, "caller.hpl"), "Result"))).toEqual(["1,true"]);
  expect(await rowsOf("staging")).toEqual([[9n, "old"]]);

  writeFiles(folder, { "look.ipynb": notebookWith({ source: 'inspect("caller.hpl", "Result")' }) });
  const { archive } = await share(join(folder, "look.ipynb"));
  expect(Object.keys(unzipSync(readFileSync(archive)))).toEqual(
    expect.arrayContaining(["nightly.hwf", "load.hpl", "metadata/rdbms/db.json"]),
  );
});

test("share packs a workflow with all that it runs, and without its secrets", async () => {
  const spec = {
    actions: { Set: setting({ API_PASSWORD: "canary-123", NEXT: "load" }), Load: calling("${NEXT}.hpl") },
  };
  const { folder } = await project(spec, {
    "look.ipynb": notebookWith({ source: 'await loadWorkflow("nightly.hwf")' }),
  });
  const files = unzipSync(readFileSync((await share(join(folder, "look.ipynb"))).archive));
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining([
      "nightly.hwf",
      "load.hpl",
      "metadata/rdbms/db.json",
      "metadata/pipeline-run-configuration/local.json",
    ]),
  );
  expect(
    Object.values(files)
      .map((bytes) => Buffer.from(bytes).toString())
      .join(),
  ).not.toContain("canary-123");
});

test("check and the graph tell what stands in the way, but not what an earlier action provides", async () => {
  const actions = {
    ...NIGHTLY.actions,
    Later: calling("later.hpl"),
    Absent: calling("absent.hpl"),
    Tell: MAIL,
    Bad: { ...running("SELECT 1"), connection: "none" },
  };
  const later = pipelineXml({ transforms: { Read: csvSource("${PROJECT_HOME}/out.csv") } });
  const { file, nightly } = await project({ actions }, { "later.hpl": later });
  const [{ obstacles }] = await checkIn(session, file);
  expect(obstacles.map(({ step, kind }) => `${step} ${kind}`)).toEqual([
    "Absent file",
    "Tell action",
    "Bad connection",
  ]);
  expect((await nightly[toMimeBundle]())["text/plain"]).toContain("Load (PIPELINE, writes) → Other");
});
