import { closeSync, existsSync, openSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, jsonLines, newSession, until } from "../../support/built";
import { counting, csvSource, DUMMY, idFilter, SAVE } from "../../support/jobs";
import { folderWith, pipelineXml, savePipeline } from "../../support/pipelines";
import { webServer } from "../../support/web-server";

const { session, loadPipeline, inspect, record, caches } = newSession();
const stopper = new AbortController();
afterAll(() => stopper.abort());

const DATA = { "data.csv": "id;name\n1;a\n2;b\n3;c\n4;d\n" };
const look = (stream: string, options = {}) => ({ call: "inspect", streams: [stream], options });
const constant = (value: string) => ({
  type: "GetVariable",
  fields: { field: [{ name: "mark", variable: value, type: "String" }] },
});

function listen(panel: string, method: string, params: object, signal = stopper.signal) {
  const events = [];
  void session.answer({ panel, method, params }, signal, (event) => events.push(event));
  return events;
}

/** A widget in a page: it opens the layers that it gets. */
function attend(file: string, settings = {}) {
  const target = { origin: { file }, settings };
  const leaver = new AbortController();
  const signal = AbortSignal.any([leaver.signal, stopper.signal]);
  const ask = (method: string, params = {}) =>
    session.answer({ panel: "pipeline", method, params: { target, ...params } }, signal);
  const page = { activity: undefined, deliveries: [], ask, leave: () => leaver.abort() };
  void session.answer({ panel: "pipeline", method: "attend", params: { target } }, signal, async (event) => {
    if (!event.delivery) return void (page.activity = event.activity);
    for (const { info } of event.delivery.result.layers)
      await session.answer({ layer: info.id, method: "open" }, signal);
    await ask("received", { id: event.delivery.id });
    page.deliveries.push(event.delivery);
  });
  const layer = async (number: number) => (await until(() => page.deliveries[number])).result.layers[0];
  return Object.assign(page, { layer });
}

test("a save in Hop's way outdates the layer and the counts, runs the stream again, and marks what changed", async () => {
  const spec = (least: number, mark: string, x = 0) => ({
    transforms: {
      Source: csvSource(),
      Filter: idFilter(">", least),
      Last: { ...constant(mark), GUI: { xloc: x } },
    },
  });
  const file = savePipeline(spec(1, "old"), DATA);
  const page = attend(file);
  await page.ask("run", { title: "Last", action: look("Last") });
  const { id } = (await page.layer(0)).info;
  const currency = listen("caches", "watchLayer", { id });
  const counts = listen("pipeline", "runs", await page.ask("describe"));
  writeFileSync(file, pipelineXml(spec(1, "old", 500)));
  await sleep(700);
  expect([currency, counts.length, page.deliveries.length]).toEqual([[{ outdated: [] }], 1, 1]);

  await page.ask("choose", { choices: { follows: false } });
  const [text, handle] = [pipelineXml(spec(1, "new")), openSync(file, "w")];
  writeSync(handle, text.slice(0, 200));
  await sleep(300);
  writeSync(handle, text.slice(200));
  closeSync(handle);
  await until(() => currency[1]);
  expect(currency[1].outdated).toEqual(['the settings of "Last" changed']);
  // No count depends on the last step.
  expect([page.deliveries.length, counts.length]).toEqual([1, 1]);

  await page.ask("choose", { choices: { follows: true } });
  expect((await page.layer(1)).info.edits).toEqual({
    newFields: [],
    newRows: [],
    cells: { 0: [2], 1: [2], 2: [2] },
    goneRowCount: 0,
  });
  expect(page.deliveries[1].succeeds).toEqual([id]);
  expect(page.deliveries[1].result.status.notes).toContain('Executes "Last".');

  writeFileSync(file, pipelineXml(spec(0, "new")));
  expect((await page.layer(2)).info.edits).toMatchObject({ newRows: [0], cells: {} });
  await page.ask("choose", { choices: { follows: false } });
  writeFileSync(join(dirname(file), "data.csv"), "id;name\n1;a\n3;C\n4;d\n");
  expect(await until(() => counts.at(-1).outdated[0])).toBe(
    'the file data.csv, which "Source" reads, changed',
  );
  await page.ask("choose", { choices: { follows: true } });
  expect((await page.layer(3)).info.edits).toEqual({
    newFields: [],
    newRows: [],
    cells: { 1: [1] },
    goneRowCount: 1,
  });
});

test("an edit that fails keeps the old rows, and the one that mends it is followed", async () => {
  const spec = (field: string, least = 1) => {
    const Filter = idFilter(">", least);
    Filter.compare.condition.leftvalue = field;
    return { transforms: { Source: csvSource(), Filter } };
  };
  const file = savePipeline(spec("nothing"), DATA);
  const page = attend(file);
  await page.ask("run", { action: look("Filter") });
  expect(page.activity.error).toContain("nothing");
  await sleep(300);
  const before = page.deliveries.length;
  writeFileSync(file, pipelineXml(spec("id")));
  expect((await page.layer(before)).info.rowCount).toBe(3);
  writeFileSync(file, pipelineXml(spec("wrong")));
  await until(() => page.activity?.error?.includes("wrong"));
  writeFileSync(file, pipelineXml(spec("id", 3)));
  expect((await page.layer(before + 1)).info.rowCount).toBe(1);
});

test("another parameter outdates the widget's layers, and a cell's run with others has counts of its own", async () => {
  const file = savePipeline({
    parameters: { P: "a" },
    transforms: { ...counting(2), Last: constant("${P}") },
  });
  const page = attend(file);
  const counts = listen("pipeline", "runs", await page.ask("describe"));
  await inspect(loadPipeline(file, { parameters: { P: "other" } }), "Last");
  await sleep(200);
  expect(counts).toEqual([]);
  await inspect(loadPipeline(file, { parameters: { P: "a" } }), "Last");
  await until(() => counts.length > 0);

  await page.ask("run", { action: look("Last") });
  const currency = listen("caches", "watchLayer", (await page.layer(0)).info);
  page.leave();
  const changed = attend(file, { parameters: { P: "b" } });
  expect((await changed.layer(0)).rows[0]).toContain("b");
  expect(await until(() => currency.at(-1)?.outdated[0])).toBe('the variable P, which "Last" uses, changed');
});

test("a run outlasts its page, refuses another, and what wrote is never followed", async () => {
  const spec = (count: number) => ({ transforms: { ...counting(count), Save: SAVE } });
  const file = savePipeline(spec(400_000));
  const page = attend(file);
  const { revision } = await page.ask("describe");
  const run = page.ask("run", {
    title: "Writing",
    revision,
    action: look("Save", { mode: "random", size: 3, write: ["Save"] }),
  });
  await until(() => page.activity?.isRunning);
  await expect(page.ask("run", { action: look("Source") })).rejects.toThrow('"Writing" is still running');
  page.leave();
  await run;
  const reloaded = attend(file);
  const { info } = await reloaded.layer(0);
  expect([info.streamRowCount, reloaded.activity.status.written]).toEqual([400_000, ["Save"]]);
  expect(reloaded.activity.action.options.seed).toBe(info.sampling.seed);

  writeFileSync(file, pipelineXml(spec(2)));
  await sleep(800);
  expect([reloaded.deliveries.length, existsSync(join(dirname(file), "out.csv"))]).toEqual([1, true]);
});

describe("a service", () => {
  let requests = 0;
  const server = webServer((_request, response) => response.end(`id;name\n${++requests};a\n`));
  const spec = (mark: string, path = "a.csv") => {
    const { fields, separator } = csvSource();
    const Source = {
      type: "TextFileInput2",
      file: { name: `${server()}/${path}`, type: "CSV" },
      format: "mixed",
      header: true,
      nr_headerlines: 1,
      separator,
      fields,
    };
    return { transforms: { Source, Last: constant(mark), Result: DUMMY } };
  };

  test("is live in code and on the command line, unless its recording is asked for", async () => {
    const file = savePipeline(spec("x"));
    const idOf = async (options = {}) =>
      (await (await inspect(file, "Result", options)).layers[0].rows())[0].id;
    await record(file, "Last");
    const [first, second] = [await idOf(), await idOf()];
    expect(second).toBeGreaterThan(first);
    const asked = requests;
    const { layers } = await inspect(file, "Result", { sources: "recorded" });
    expect([(await layers[0].rows())[0].id, requests]).toEqual([second, asked]);
    expect(layers[0].label).toMatch(/unverified: .* is not checked, and the capture is 0 min old/);
    const list = await caches(file);
    expect([list.length, list.kept.length]).toEqual([1, 1]);

    const cache = folderWith();
    const capture = async (...more: string[]) =>
      jsonLines((await cli(["capture", file, "Result", "--format", "jsonl", ...more], { cache })).stdout);
    const live = await capture();
    expect(await capture("--sources", "recorded")).toEqual(live);
  });

  test("is not asked by a followed edit unless the switch says live", async () => {
    const file = savePipeline(spec("x", "b.csv"));
    const page = attend(file);
    expect((await page.ask("describe")).liveReaders).toEqual(["Source"]);
    await page.ask("run", { action: look("Result") });
    await page.layer(0);
    const asked = requests;
    writeFileSync(file, pipelineXml(spec("y", "b.csv")));
    expect((await page.layer(1)).info.sourcesReadAt).toBeDefined();
    writeFileSync(file, pipelineXml(spec("y", "c.csv")));
    expect(await until(() => page.activity.error)).toContain('would query "Source"');
    expect(requests).toBe(asked);
    await page.ask("choose", { choices: { sources: "live" } });
    await page.layer(2);
    expect(requests).toBeGreaterThan(asked);
  });
});
