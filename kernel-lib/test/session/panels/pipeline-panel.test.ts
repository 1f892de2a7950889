import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeText } from "../../../src/protocol/cell-code";
import { marksOf } from "../../../src/protocol/graph";
import { actionCode } from "../../../src/protocol/pipeline-actions";
import { PIPELINE_MIME_TYPE } from "../../../src/protocol/pipeline-panel";
import { toMimeBundle } from "../../../src/session/display";
import { newSession, script, until } from "../../support/built";
import { counting, csvSource, DUMMY, SAVE } from "../../support/jobs";
import { folderWith, grid, pipelineXml, savePipeline } from "../../support/pipelines";

const { session, loadPipeline, inspect, record, caches } = newSession();
const stopper = new AbortController();
afterAll(() => stopper.abort());

function ask(method: string, params: object, emit?: (event: unknown) => void, signal = stopper.signal) {
  return session.answer({ panel: "pipeline", method, params }, signal, emit);
}

const at = (file: string, settings = {}) => ({ target: { origin: { file }, settings } });
const RECORD = { call: "record", options: {} };

/** Runs an action, and takes its layers as a page does. */
async function perform(order: { target: object; action: object; revision?: string }) {
  const [seen, stop] = [{}, new AbortController()];
  void ask("attend", order, (event) => Object.assign(seen, event), stop.signal);
  await ask("run", order).finally(() => stop.abort());
  await ask("received", { ...order, id: seen.activity.id });
  return { result: seen.delivery?.result, error: seen.activity.error };
}

/** The latest of each kind of event. */
function watch(params: object) {
  const [seen, stop] = [{}, new AbortController()];
  const ended = ask(
    "watch",
    params,
    (event) => Object.assign(seen, event),
    AbortSignal.any([stop.signal, stopper.signal]),
  );
  return { seen, stop: () => (stop.abort(), ended) };
}

test("follows the file, its sources and its caches, also through a half-saved file", async () => {
  const transforms = { Source: csvSource(), Result: DUMMY };
  const file = savePipeline({ transforms }, { "data.csv": "id;name\n1;a\n" });
  const { seen, stop } = watch(at(file));
  expect(await until(() => seen.caches)).toEqual([]);

  await record(file, "Source");
  await until(() => seen.caches[0]?.freshness?.state === "fresh");
  writeFileSync(join(dirname(file), "data.csv"), "id;name\n2;b\n");
  await until(() => seen.caches[0].freshness.state === "stale");
  expect(seen.caches[0].freshness.reasons).toEqual(['the file data.csv, which "Source" reads, changed']);

  writeFileSync(file, "<pipeline><info>");
  expect(await until(() => seen.fault)).toContain("not readable XML");
  writeFileSync(file, pipelineXml({ transforms: { ...transforms, Save: SAVE } }));
  await until(() => seen.description.graph.transforms.length === 3);
  expect(seen.description.graph.transforms[2]).toMatchObject({ name: "Save", writes: true });
  await stop();
});

test("a handle from another kernel names nothing", async () => {
  const params = { target: { origin: { handle: "elsewhere" }, settings: {} } };
  const emit = jest.fn();
  await ask("watch", params, emit);
  expect(emit).not.toHaveBeenCalled();
  await expect(ask("run", { ...params, action: RECORD })).rejects.toThrow("Run its cell again.");
});

test("shows resolved paths and hosts, and no secret anywhere", async () => {
  const connection = (type: string) =>
    JSON.stringify({
      rdbms: { [type]: { hostname: "${HOST}", port: "5433", databaseName: "gis", password: "${ACCESS}" } },
    });
  const file = savePipeline(
    {
      parameters: { NAME: "data", ACCESS: "canary-default" },
      transforms: {
        Source: csvSource("${PROJECT_HOME}/${NAME}.csv"),
        Query: { type: "TableInput", connection: "db", sql: "select 1" },
        Other: { type: "TableInput", connection: "oracle", sql: "select 1" },
        Web: { type: "Drools", url: "https://me:canary-url@${HOST}/${MISSING}" },
        Save: SAVE,
      },
    },
    {
      "metadata/rdbms/db.json": connection("POSTGRESQL"),
      "metadata/rdbms/oracle.json": connection("ORACLE"),
      "dev.json": JSON.stringify({ variables: [{ name: "HOST", value: "dev.invalid" }] }),
    },
  );
  const home = dirname(file);
  const pipeline = await loadPipeline(file, { variables: { API_TOKEN: "canary-token" } });
  const bundle = await pipeline[toMimeBundle]();
  const environment = join(home, "dev.json");
  const settings = {
    environment,
    parameters: { NAME: "other", ACCESS: "canary-typed", LINK: "ftp://a:canary-link@b" },
  };
  const origin = { handle: bundle[PIPELINE_MIME_TYPE].handle };
  const description = await ask("describe", { target: { origin, settings } });

  expect(JSON.stringify([bundle, description])).not.toContain("canary");
  expect(description.places.map(Object.values)).toEqual([
    ["Source", "reads", join(home, "other.csv")],
    ["Query", "reads", 'the PostgreSQL connection "db" at dev.invalid:5433/gis'],
    ["Other", "names", 'the connection "oracle" at dev.invalid:5433/gis'],
    ["Web", "names", "https://me:***@dev.invalid/${MISSING}"],
    ["Save", "writes", join(home, "out.csv")],
  ]);
  expect(description.parameters).toEqual([
    { name: "NAME", value: "other", fallback: "data", isSecret: false, isSet: true },
    { name: "ACCESS", isSecret: true, isSet: true },
    { name: "LINK", isSecret: true, isSet: true },
    { name: "MISSING", isSecret: false, isSet: false },
  ]);
  expect(description.savable).toEqual({ environment, parameters: { NAME: "other" } });
  expect(description.portable).toBeUndefined();
  expect(codeText(description.load, String)).toContain('ACCESS: process.env["ACCESS"]!');
});

test("offers the environments of the pipeline's project", async () => {
  const file = savePipeline({ transforms: { Source: csvSource("${DATA}/a.csv") } });
  const config = folderWith({
    "prod.json": JSON.stringify({ variables: [{ name: "DATA", value: "/prod" }] }),
  });
  const projectsConfig = {
    projectConfigurations: [{ projectName: "ours", projectHome: dirname(file) }],
    lifecycleEnvironments: [
      { name: "prod", projectName: "ours", configurationFiles: [join(config, "prod.json")] },
      { name: "foreign", projectName: "theirs", configurationFiles: [] },
    ],
  };
  writeFileSync(join(config, "hop-config.json"), JSON.stringify({ projectsConfig }));
  process.env.HOP_CONFIG_FOLDER = config;
  try {
    const without = await ask("describe", at(file));
    expect(without.environments).toEqual(["prod"]);
    expect(without.graph.transforms[0].obstacle.reason).toMatch(
      /^The variable DATA is not set.* Give it with a value for "DATA" under/,
    );
    expect(without.parameters).toMatchObject([{ name: "DATA", isSet: false }]);
    const { places, load } = await ask("describe", at(file, { environment: "prod" }));
    expect(places[0].place).toBe("/prod/a.csv");
    expect(codeText(load, String)).toContain('{ environment: "prod" }');
  } finally {
    delete process.env.HOP_CONFIG_FOLDER;
  }
});

test("the code of an action repeats it, whatever the names", async () => {
  const name = '"); throw 1; ("\\ `${x}`';
  const value = "a\"b\\'\u202e";
  const field = [{ name: "value", variable: "${THE VALUE}", type: "String" }];
  const file = savePipeline({ transforms: { [name]: { type: "GetVariable", fields: { field } } } });
  const { load } = await ask("describe", at(file, { parameters: { "THE VALUE": value } }));
  const code = codeText(
    actionCode(load, { call: "inspect", streams: [name], options: { mode: "last" } }),
    String,
  );
  expect(await script(`return (await ${code}).layers[0].rows()`)).toEqual([{ value }]);
});

test("a writer is held unless it is named, and then only for the file that was seen", async () => {
  const spec = { transforms: { Source: grid(["id:Integer"], [[1]]), Save: SAVE } };
  const file = savePipeline(spec);
  const output = join(dirname(file), "out.csv");
  const { revision } = await ask("describe", at(file));
  const replay = (write?: string[]) => ({
    ...at(file),
    revision,
    action: { call: "replay", options: { to: "Save", write } },
  });

  expect((await ask("plan", replay(["Save"]))).transforms).toEqual([
    { name: "Source" },
    { name: "Save", writer: "writing" },
  ]);
  expect((await perform(replay())).result.status.held).toEqual(["Save"]);
  await ask("sample", {
    ...at(file),
    action: { call: "record", streams: ["Save"], options: { mode: "last", write: ["Save"] } },
  });
  expect(existsSync(output)).toBe(false);
  await perform(replay(["Save"]));
  expect(readFileSync(output, "utf8")).toBe("id\n1\n");

  writeFileSync(file, pipelineXml({ ...spec, parameters: { NEW: "" } }));
  await expect(ask("run", replay(["Save"]))).rejects.toThrow("saved just now, so nothing ran");
});

test("only the widget keeps a recorded cache open, and no cell hears of its calls", async () => {
  const file = savePipeline({ transforms: counting(3) });
  const heard = jest.fn();
  session.onCall(heard);
  const { result } = await perform({ ...at(file), action: { ...RECORD, streams: ["Source"] } });
  const { id } = result.layers[0].info;
  const layer = (method: "open" | "close") => session.answer({ layer: id, method }, stopper.signal);
  expect(await layer("open")).toBe(true);
  await expect(ask("deleteCache", { id })).rejects.toThrow("open");
  await layer("close");
  expect((await ask("openCache", { id })).layers[0].info.rowCount).toBe(3);
  await layer("open");
  await layer("close");
  await ask("deleteCache", { id });
  expect(heard).not.toHaveBeenCalled();
  expect(await caches(file)).toHaveLength(0);
  expect(heard).toHaveBeenCalledTimes(1);
});

test("reports the counts of this file's runs, and a cancelled run gives its rows so far", async () => {
  const file = savePipeline({ transforms: counting() });
  const reports = [];
  const { loadKey } = await ask("describe", at(file));
  void ask("runs", { file, loadKey }, (report) => reports.push(report));
  await inspect(savePipeline({ transforms: counting(3) }), "Source");
  expect(reports).toEqual([]);

  const answer = perform({ ...at(file), action: { ...RECORD, streams: ["Source"] } });
  await until(() => reports.some(({ hops }) => hops[0]?.rows > 0));
  await ask("cancel", at(file));
  const { result, error } = await answer;
  expect(error).toContain("Cancelled");
  expect(result.layers[0].info).toMatchObject({ ending: "cancelled", kind: "cache" });
  await until(() => reports.at(-1).ending);
  expect(reports.map(({ ending }) => ending).filter(Boolean)).toEqual(["cancelled"]);
});

test("marks what needs a real Hop, its writers, and what it would have to trust", async () => {
  const transforms = {
    Source: grid([], []),
    Rules: { type: "Drools" },
    Save: { ...SAVE, partitioning: { method: "ModPartitioner" } },
  };
  const { graph, doubts } = await ask("describe", at(savePipeline({ transforms })));
  expect(graph.transforms.map(marksOf)).toEqual([[], ["needs Hop"], ["writes", "needs Hop"]]);
  expect(graph.transforms[2].obstacle.reason).toMatch(/^The built-in engine cannot run it: Partitioning/);
  expect(doubts.map(({ transform }) => transform)).toEqual(["Rules"]);
});
