import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXECUTIONS_MIME_TYPE } from "../../../src/protocol/executions";
import { diffIn } from "../../../src/session/analyses/diff";
import { executionsIn, type ExecutionsOptions } from "../../../src/session/history/executions";
import { cli, jsonLines, newSession } from "../../support/built";
import { counting, DUMMY } from "../../support/jobs";
import { pipelineXml } from "../../support/pipelines";
import { nightlyProject, shown } from "./support";
import { PICTURES_MIME_TYPE } from "../../../src/protocol/markup";

const { session, run, loadPipeline } = newSession();
const HOSTILE = "<img src=x onerror=alert(1)>\u009b";
const COUNTED = pipelineXml({
  transforms: { ...counting(), Rows: { type: "RowGenerator", limit: "${COUNT}" }, [HOSTILE]: DUMMY },
  hops: undefined,
}).replace(
  "<name>test</name>",
  "<name>&lt;b>counted</name><name_sync_with_filename>N</name_sync_with_filename>",
);
const names = (list: { name: string }[]) => list.map(({ name }) => name);

test("a workflow that Hop recorded leads to its pipeline's metrics, samples and profile", async () => {
  const list = await executionsIn(session, { project: nightlyProject(), timeZone: "America/Los_Angeles" });
  expect([list.location, names(list)]).toEqual(["production", ["places", "nightly"]]);
  const workflow = await list.last("nightly");
  const text = (await shown(workflow))["text/plain"];
  expect(text).toMatch(/Load places +finished/);
  expect(text).toContain("Loading SO with ***");
  const [pipeline] = await workflow.children();
  expect(String((await shown(pipeline))[PICTURES_MIME_TYPE])).toMatch(/<svg.*3 written/s);

  const [layer] = (await workflow.samples("Source", { mode: "first" })).layers;
  expect(layer.info).toMatchObject({
    title: "places › Source · first rows",
    geometryFields: [7],
    timeZone: "Europe/Zurich",
  });
  expect((await layer.rows()).map(({ name }) => name)).toEqual(["Bern", "Zürich", "Chur"]);
  const [figures, examples] = (await pipeline.profile("Result")).layers;
  expect((await figures.rows())[1]).toMatchObject({
    field: "name",
    nulls: 0n,
    nonNulls: 3n,
    max: "Zürich",
    maxLength: 6n,
  });
  expect(figures.info.notes).toEqual([expect.stringContaining("unreliable")]);
  expect(await examples.query({ where: { profile_field: "height", profile_figure: "Nulls" } })).toMatchObject(
    [{ name: "Chur" }],
  );
  const results = await Promise.all((await workflow.results("Set token")).layers.map((one) => one.rows()));
  expect(JSON.stringify(results)).toMatch(/"API_TOKEN","\w+":"\*\*\*"/);
});

test("runs are filtered, paged, compared and deleted, and a project id hides only other projects", async () => {
  const project = nightlyProject({ "counted.hpl": COUNTED });
  const file = join(project, "counted.hpl");
  const list = (options: ExecutionsOptions = {}) => executionsIn(session, { project, ...options });
  const setId = (projectId: string) =>
    writeFileSync(join(project, "project-config.json"), JSON.stringify({ projectId }));
  const start = new Date();
  for (const COUNT of [2, 5])
    await run(await loadPipeline(file, { parameters: { COUNT } }), { profile: { first: true } });

  expect(names(await list({ name: "NIGHT" }))).toEqual(["nightly"]);
  expect(names(await list({ status: "failed" }))).toEqual([]);
  expect(names(await list({ since: start, name: "count" }))).toHaveLength(2);
  expect(names(await list({ before: start, name: "count" }))).toEqual([]);
  await expect(list({ since: "yesterday" })).rejects.toThrow("is neither a time");
  const page = await list({ limit: 3 });
  const rest = await page.next();
  expect([page.length, rest?.length, await rest?.next()]).toEqual([3, 1, undefined]);

  const own = await executionsIn(session, file);
  const [after, before] = own;
  const compared = await after.compare();
  expect(compared.transforms[1]).toMatchObject({
    transform: "Source",
    before: { Written: 2 },
    after: { Written: 5 },
  });
  expect(
    (await diffIn(session, before.samples("Source"), after.samples("Source"), { key: "id" })).counts,
  ).toMatchObject({ added: 3, removed: 0 });
  await expect(before.compare()).rejects.toThrow("no earlier run");

  for (const bundle of await Promise.all([own, after, compared].map(shown))) {
    expect(bundle["text/html"]).not.toMatch(/<(img|b|script)\b/);
    expect(bundle["text/plain"]).not.toContain("\u009b");
  }
  expect(JSON.stringify((await shown(own))[EXECUTIONS_MIME_TYPE])).not.toContain(project);

  await after.delete();
  await expect(own.get(after.id)).rejects.toThrow("has no pipeline or workflow");
  expect((await own.last()).id).toBe(before.id);

  for (const id of ["", "one", "two"]) {
    setId(id);
    await run(await loadPipeline(file, { parameters: { COUNT: 1 } }), { location: "embedded" });
  }
  setId("one");
  const tags = async (allProjects: boolean) =>
    (await list({ location: "embedded", allProjects })).map(({ projectId }) => projectId);
  expect([await tags(false), await tags(true)]).toEqual([
    ["one", undefined],
    ["two", "one", undefined],
  ]);
  expect((await (await list({ location: "embedded" })).last()).projectId).toBe("one");
});

test("the command line lists, prints rows, and deletes by age after a dry run", async () => {
  const cwd = nightlyProject();
  const executions = (...args: string[]) => cli(["executions", "--format", "jsonl", ...args], { cwd });
  const rows = await executions(
    "--show",
    "last",
    "--type",
    "workflow",
    "--samples",
    "Source",
    "--mode",
    "first",
  );
  expect(jsonLines(rows.stdout).map(({ name }) => name)).toEqual(["Bern", "Zürich", "Chur"]);
  expect(await executions("--delete-older-than", "1d", "--name", "x")).toMatchObject({ code: 2 });
  const dry = await executions("--delete-older-than", "9999-01-01", "--dry-run");
  expect([names(jsonLines(dry.stdout)), dry.stderr]).toEqual([
    ["nightly"],
    expect.stringContaining("Nothing was deleted"),
  ]);
  const deleted = await executions("--delete-older-than", "9999-01-01");
  expect(deleted.stdout).toBe(dry.stdout);
  expect(await executions()).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining('0 executions in the location "production"'),
  });
});
