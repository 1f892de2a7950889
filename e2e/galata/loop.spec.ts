import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { XMLBuilder } from "fast-xml-parser";
import { expectAccessible } from "./support/axe";
import { expect, type Lab, test } from "./support/lab";
import { PipelinePage } from "./support/pipeline-page";
import { latticePipeline } from "./support/pipelines";

/** A service whose one row says how often it was asked. It holds "/slow" open until `finishSlow`. */
let requests = 0;
let finishSlow = () => {};
const service = createServer((request, response) => {
  if (request.method === "HEAD") return void response.end();
  if (request.url !== "/slow") return void response.end(`id;name\n${++requests};a\n`);
  response.write("id;name\n1;first\n");
  finishSlow = () => void response.end("2;last\n");
});
test.beforeAll(() => once(service.listen(0, "127.0.0.1"), "listening"));
test.afterAll(() => void service.close().closeAllConnections());
const urlOf = (path: string) => `http://127.0.0.1:${(service.address() as AddressInfo).port}/${path}`;

/** Source, Mark and Result in a line, with the parameter P. */
function pipeline(source: string, mark: string, Result: object = { type: "Dummy" }) {
  const field = [
    { name: "id", type: "Integer", format: "#" },
    { name: "name", type: "String" },
  ];
  const transform = [
    {
      ...{ name: "Source", type: "TextFileInput2", file: { name: source, type: "CSV" }, format: "mixed" },
      ...{ header: "Y", nr_headerlines: 1, separator: ";", fields: { field } },
    },
    {
      name: "Mark",
      type: "GetVariable",
      fields: { field: { name: "mark", variable: mark, type: "String", length: -1 } },
    },
    { name: "Result", ...Result },
  ].map((each, index) => ({ ...each, GUI: { xloc: 200 * index, yloc: 0 } }));
  const hop = [
    { from: "Source", to: "Mark", enabled: "Y" },
    { from: "Mark", to: "Result", enabled: "Y" },
  ];
  const info = { name: "loop", parameters: { parameter: { name: "P", default_value: "p" } } };
  return new XMLBuilder().build({ pipeline: { info, order: { hop }, transform } });
}

/** Hop empties the file, and writes the end of it only after redrawing its window. */
async function saveAsHop(file: string, text: string) {
  const handle = openSync(file, "w");
  writeSync(handle, text.slice(0, 300));
  await new Promise((done) => setTimeout(done, 200));
  writeSync(handle, text.slice(300));
  closeSync(handle);
}

async function openTab(lab: Lab, name: string) {
  await lab.open(name);
  return new PipelinePage(lab.page.locator(".hop-PipelineTab .hop-Pipeline"), name).live();
}

const click = (graph: PipelinePage) => graph.hop("Mark", "Result").locator(".hop-Graph-halo").click();

test("a save in Hop brings the new rows, and all views agree on what is outdated", async ({ lab, page }) => {
  const [file, data] = [join(lab.folder, "loop.hpl"), join(lab.folder, "rows.csv")];
  lab.write("rows.csv", "id;name\n1;a\n2;b\n3;c\n");
  lab.write("loop.hpl", pipeline(data, "old"));
  const graph = await openTab(lab, "loop.hpl");
  const rows = graph.workspace;
  const follow = graph.root.getByLabel("Follow edits");
  const outdated = graph.root.locator(".hop-Layer .hop-Badge:visible", { hasText: "outdated" });

  await test.step("an edit is followed from the kept source, with its cells marked", async () => {
    await click(graph);
    await expect((await rows.live()).cell(0, 2)).toHaveText("old");
    await expect(graph.root.getByLabel("Databases and services")).toBeHidden();
    await rows.header("id").click();
    await rows.header("id").click();
    await saveAsHop(file, pipeline(data, "new"));
    await expect(rows.column(2)).toHaveText(["new", "new", "new"]);
    await expect(rows.cell(0, 0)).toHaveText("3");
    await expect(rows.grid.locator(".hop-Changed")).toHaveCount(3);
    await expect(graph.root.locator(".hop-Layer")).toHaveCount(1);
    await expect(graph.root.locator(".hop-Run-notes")).toContainText("Reads Source · MAIN from cache-");
    await expect(graph.root.getByRole("alert")).toHaveCount(0);
    await expectAccessible(graph.root);
  });

  await test.step("without following, layer and counts are marked", async () => {
    await follow.uncheck();
    lab.write("rows.csv", "id;name\n1;a\n2;B\n3;c\n");
    await expect(outdated).toHaveCount(1);
    await expect(rows.origin).toContainText("Outdated");
    await expect(graph.count("Mark", "Result")).toHaveText("3 (outdated)");
    await follow.check();
    await expect(rows.grid.locator(".hop-Cell:has(.hop-Changed)")).toHaveText(["B"]);
    await expect(outdated).toHaveCount(0);
    await expect(graph.count("Mark", "Result")).toHaveText("3");
  });

  await test.step("the cell of a random sample has its seed", async () => {
    await graph.choose("Mark", "Inspect data…");
    await graph.dialog.getByLabel("Mode").selectOption("random");
    await graph.start("Inspect");
    const layer = graph.root.locator(".hop-Layer", { hasText: "seed" });
    const [, seed] = /seed (\d+)/.exec((await layer.textContent())!)!;
    await graph.root.getByRole("button", { name: "Insert as cell" }).click();
    await expect.poll(() => lab.sources().then(String, String)).toContain(`seed: ${seed}`);
  });

  await test.step("a notebook's run with other parameters lends the graph no counts, and its cache is theirs", async () => {
    lab.write("rows.csv", "id;name\n1;a\n");
    await lab.activate("loop.hpl");
    await expect(graph.count("Mark", "Result")).toHaveText("1");
    await follow.uncheck();
    lab.write("loop.hpl", pipeline(data, "${P}"));
    await expect(graph.count("Mark", "Result")).toHaveText("1 (outdated)");
    await lab.openNew([
      'const other = await loadPipeline("loop.hpl", { parameters: { P: "q" } });\nawait (await record(other, "Mark")).close()',
      'await (await caches("loop.hpl"))[0].delete()',
    ]);
    await lab.run(0);
    await lab.activate("loop.hpl");
    await expect(graph.badges("Mark")).toHaveText(["cache for P=q"]);
    await expect(graph.count("Mark", "Result")).toHaveText("1 (outdated)");
  });

  await test.step("the cache browser follows the kernel", async () => {
    await page.evaluate(() => window.jupyterapp.commands.execute("hop-inspector:show-caches"));
    const item = page.getByRole("list", { name: "loop.hpl" }).locator(".hop-Cache", { hasText: "P=q" });
    const recorded = item.filter({ hasText: "Mark · MAIN" });
    await expect(recorded.locator(".hop-Cache-state")).toHaveText("fresh");
    lab.write("rows.csv", "id;name\n7;z\n");
    await expect(recorded.locator(".hop-Cache-state")).toHaveText("stale");
    await expect(graph.badges("Mark")).toHaveText(["stale cache"]);
    await recorded.locator(".hop-Cache-open").click();
    const layer = graph.root.locator(".hop-Layer", { hasText: "complete cache" });
    await expect(layer.locator(".hop-Badge:visible", { hasText: /fresh|stale|outdated/ })).toHaveText([
      "stale",
    ]);
    const id = (await recorded.getAttribute("data-id"))!;
    rmSync(join(process.env.HOP_INSPECTOR_CACHE!, "caches", id), { recursive: true });
    await expect(recorded).toHaveCount(0);
  });
});

test("a service is asked only as the switch says, and a run outlasts a reload", async ({ lab, page }) => {
  const file = join(lab.folder, "loop.hpl");
  lab.write("loop.hpl", pipeline(urlOf("rows"), "old"));
  const graph = await openTab(lab, "loop.hpl");
  const rows = graph.workspace;
  const sources = graph.root.getByLabel("Databases and services");

  await test.step("recorded, with its age, until the user chooses live", async () => {
    await click(graph);
    await expect((await rows.live()).cell(0, 2)).toHaveText("old");
    const asked = requests;
    await saveAsHop(file, pipeline(urlOf("rows"), "new"));
    await expect(rows.cell(0, 2)).toHaveText("new");
    await expect(sources.locator("option:checked")).toHaveText("Recorded, 0 min old");
    expect(requests).toBe(asked);
    await sources.selectOption("live");
    await expect(rows.cell(0, 0)).toHaveText(String(asked + 1));
    await graph.root.getByLabel("Follow edits").uncheck();
  });

  const output = join(lab.folder, "out.csv");
  const running = graph.root.locator(".hop-mod-running");
  await test.step("a run that writes answers a click, and asks before its tab closes", async () => {
    const save = { type: "TextFileOutput", separator: ";", format: "UNIX", file: { name: output } };
    lab.write("loop.hpl", pipeline(urlOf("slow"), "x", save));
    await expect(graph.transform("Result")).toHaveAttribute("aria-label", /writes/);
    await graph.choose("Result", "Record complete cache…");
    await graph.dialog.getByRole("checkbox", { name: /really write/ }).check();
    await graph.dialog.getByRole("button", { name: /^Record/ }).click();
    await expect(running).toBeVisible();
    await click(graph);
    await expect(graph.root.getByRole("alert")).toContainText("is still running");
    await lab.closeTab("loop.hpl");
    await expect(page.locator(".jp-Dialog")).toContainText("is still running, and writes");
    await page.locator(".jp-Dialog").getByRole("button", { name: "Cancel" }).click();
  });

  await test.step("the reloaded page shows it, and the file is whole", async () => {
    await lab.reload();
    await graph.live();
    await expect(running).toBeVisible();
    await expect(sources).toHaveValue("live");
    finishSlow();
    await expect(rows.column(1)).toHaveText(["first", "last"]);
    expect(readFileSync(output, "utf8")).toBe("1;first;x\n2;last;x\n");
  });

  await test.step("a run that the user gives up is stopped, and its tab closes", async () => {
    await click(graph);
    await expect(running).toBeVisible();
    await lab.closeTab("loop.hpl");
    await page.locator(".jp-Dialog").getByRole("button", { name: "Stop and close" }).click();
    await expect(graph.root).toHaveCount(0);
  });
});

test("a moved cell keeps its view, and the sidebar sees new runs and renamed locations", async ({
  lab,
  page,
}) => {
  const locations = join(lab.folder, "metadata/execution-info-location");
  const configuration = "metadata/pipeline-run-configuration/local.json";
  for (const folder of [locations, join(lab.folder, "runs"), join(lab.folder, configuration, "..")])
    mkdirSync(folder, { recursive: true });
  const settings = { "local-folder": { rootFolder: "${PROJECT_HOME}/runs" } };
  lab.write("project-config.json", "{}");
  lab.write(
    "metadata/execution-info-location/old.json",
    JSON.stringify({ name: "old", executionInfoLocation: settings }),
  );
  lab.write(configuration, '{ "name" : "local", "executionInfoLocationName" : "old" }');
  lab.write("lattice.hpl", latticePipeline(60));
  await lab.openNew(['inspect("lattice.hpl", "Source")', 'await run("lattice.hpl", { location: "old" });']);

  await test.step("moving a cell", async () => {
    const inspector = await (await lab.run(0)).live();
    await inspector.search.fill("point 5");
    await expect(inspector.counts).toHaveText("11 of 60 rows");
    await inspector.cell(1, 0).click();
    await page.evaluate(() => window.jupyterapp.commands.execute("notebook:move-cell-down"));
    const moved = await (await lab.show(1)).live();
    await expect(moved.search).toHaveValue("point 5");
    await expect(moved.selectedRows).toContainText("point 50");
  });

  const sidebar = page.locator(".hop-ExecutionsSidebar");
  await test.step("a new run", async () => {
    const path = lab.folder.slice(process.env.JUPYTERLAB_GALATA_ROOT_DIR!.length);
    await page.evaluate(async (path) => {
      await window.jupyterapp.commands.execute("filebrowser:go-to-path", { path });
      await window.jupyterapp.commands.execute("hop-inspector:show-executions");
    }, path);
    await sidebar.getByLabel("Location", { exact: true }).selectOption("old");
    await expect(sidebar).toContainText("no executions yet");
    await lab.run(0);
    await expect(sidebar.locator(".hop-Listed")).toHaveCount(1);
  });

  await test.step("renaming and deleting a location", async () => {
    await sidebar.getByRole("button", { name: "Edit locations and profiles" }).click();
    const editor = page.locator(".hop-Settings");
    await expect(editor.getByLabel("Name", { exact: true })).toHaveValue("old");
    await editor.getByLabel("Name", { exact: true }).fill("new");
    await editor.getByRole("button", { name: "Save" }).click();
    await expect(editor.getByRole("status")).toHaveText("Saved “new”.");
    expect(["old", "new"].map((name) => existsSync(join(locations, `${name}.json`)))).toEqual([false, true]);
    expect(readFileSync(join(lab.folder, configuration), "utf8")).toBe(
      '{ "name" : "local", "executionInfoLocationName" : "new" }',
    );
    await expect(sidebar.getByLabel("Location", { exact: true })).toHaveValue("new");
    await expect(sidebar.locator(".hop-Listed")).toHaveCount(1);

    await editor.getByRole("button", { name: "Delete" }).click();
    await expect(page.locator(".jp-Dialog")).toContainText('name it, and will need another: "local"');
    await page.locator(".jp-Dialog").getByRole("button", { name: "Delete" }).click();
    await expect(editor.getByRole("status")).toHaveText("Deleted “new”.");
    expect([existsSync(join(locations, "new.json")), existsSync(join(lab.folder, "runs"))]).toEqual([
      false,
      true,
    ]);
    await expect(sidebar.getByRole("alert")).toHaveCount(0);
  });
});
