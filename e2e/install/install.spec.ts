import { expect, type Page } from "@playwright/test";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InspectorPage } from "../galata/support/inspector";
import { PipelinePage } from "../galata/support/pipeline-page";
import { INSTALLED, test, type User } from "./user";

const [TARBALL, GIT] = [join(INSTALLED, "tarball in Zürich"), join(INSTALLED, "git")];
const EXTENSION = join("labextensions", "jupyterlab-hop-inspector");
const FRONT_ENDS = { JupyterLab: "lab/tree", Notebook: "notebooks" };
/** It uses a global, an import of the package, and Node's types. */
const CELL = `import { record } from "hop-inspector";
import { resolve } from "node:path";
record(await loadPipeline(resolve("linear.hpl")), "Source")`;

const hopInspector = (user: User, project: string, ...args: string[]) =>
  user.run(process.execPath, [join(project, "node_modules/hop-inspector/dist/cli/main.js"), ...args]);

function writeNotebook(user: User, name: string, source = CELL) {
  user.write(`work/${name}`, {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: "hop-inspector", display_name: "Hop Inspector" } },
    cells: [{ cell_type: "code", metadata: {}, outputs: [], execution_count: null, source }],
  });
}

const outputOf = (page: Page) =>
  new InspectorPage(page.locator(".jp-Notebook:visible .hop-Inspector").first());
const workspaceOf = (page: Page) => new InspectorPage(page.locator(".hop-Workspace:visible"));

async function startFirstCell(page: Page) {
  await page.locator(".jp-Notebook:visible").waitFor();
  await page
    .locator(".jp-KernelName:visible, .jp-Toolbar-kernelName:visible")
    .getByText("Hop Inspector")
    .waitFor();
  // Some releases ignore a cell that is run while the kernel starts.
  await page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").waitFor();
  await page.locator(".jp-Notebook:visible .cm-content").first().click();
  await page.keyboard.press("Control+Enter");
}

async function runFirstCell(page: Page) {
  await startFirstCell(page);
  return outputOf(page).live();
}

async function showSidebar(page: Page, name: string) {
  await page.getByRole("menuitem", { name: "View" }).click();
  await page.locator(".lm-Menu").getByText("Left Sidebar").click();
  await page.locator(".lm-Menu").getByText(name).click();
}

async function expectLinked(inspector: InspectorPage) {
  await inspector.drawn("features");
  await inspector.cell(1, 1).click();
  await expect(inspector.fact("name")).toHaveText("Aarau");
  await inspector.drawn("selection");
}

for (const [name, project, scope] of [
  ["the tarball", TARBALL, "--sys-prefix"],
  ["the git URL", GIT, "--user"],
]) {
  test(`${name} gives the library and the command line`, ({ user }) => {
    const script = `import { inspect } from "hop-inspector";
      const { layers } = await inspect(process.argv[1], "Source", { size: 3 });
      console.log(String(layers[0].info.rowCount));`;
    const pipeline = join(user.work, "linear.hpl");
    expect(user.run(process.execPath, ["--input-type=module", "-e", script, pipeline], project)).toBe("3\n");
    expect(hopInspector(user, project, "capture", pipeline, "Source", "--size=2")).toContain("Aarau");
    expect(existsSync(join(project, "node_modules/.bin/hop-inspector"))).toBe(true);
  });

  test(`${name}, installed with ${scope}, runs a cell in both front ends`, async ({ user, page }) => {
    const data = scope === "--user" ? user.env.JUPYTER_DATA_DIR : join(user.venv, "share", "jupyter");
    hopInspector(user, project, "install", scope);
    expect(existsSync(join(data, EXTENSION))).toBe(true);
    const address = await user.startJupyter();
    for (const [frontEnd, route] of Object.entries(FRONT_ENDS)) {
      await test.step(frontEnd, async () => {
        writeNotebook(user, `${frontEnd}.ipynb`);
        await page.goto(address(`${route}/${frontEnd}.ipynb`));
        const inspector = await runFirstCell(page);
        await expect(inspector.counts).toHaveText("1,425 rows");
        await expectLinked(inspector);
        await inspector.button("Open in workspace").click();
        await (await workspaceOf(page).live()).drawn("features");
        const area = frontEnd === "Notebook" ? "#jp-right-stack" : "#jp-main-dock-panel";
        await expect(page.locator(`${area} .hop-Workspace`)).toBeVisible();
      });
    }

    hopInspector(user, project, "uninstall", scope);
    expect(user.run("jupyter", ["kernelspec", "list"])).not.toContain("hop-inspector\n");
    expect(existsSync(join(data, EXTENSION))).toBe(false);
  });
}

test("in Notebook, which has no tabs, a pipeline opens in a page of its own", async ({ user, page }, {
  outputDir,
}) => {
  hopInspector(user, TARBALL, "install", "--user");
  const address = await user.startJupyter();
  await page.goto(address("edit/linear.hpl"));
  const graph = await new PipelinePage(page.locator(".hop-Pipeline")).live();

  await test.step("a recording opens under the graph", async () => {
    await graph.choose("Source", "Record complete cache…");
    await graph.start("Record");
    await expectLinked(await graph.workspace.live());
    await page.screenshot({ path: join(outputDir, "pipeline.png") });
  });

  await test.step("the sidebar lists the cache", async () => {
    await showSidebar(page, "Hop Caches");
    await expect(page.getByRole("region", { name: "Hop Caches" })).toContainText(/Source · MAIN.*1,425 rows/);
  });

  await test.step("an inserted cell comes in a new notebook", async () => {
    const opened = page.context().waitForEvent("page");
    await graph.workspace.button("Insert as cell").click();
    await expect((await runFirstCell(await opened)).counts).toHaveText("1,425 rows");
  });
});

test("in Notebook, the history leads to a run's rows, and a cell shows its pipeline", async ({ user, page }, {
  outputDir,
}) => {
  hopInspector(user, TARBALL, "install", "--user");
  const cell = 'await run("north-of.hpl", { profile: { first: 50 } });\nawait loadPipeline("north-of.hpl")';
  writeNotebook(user, "history.ipynb", cell);
  await page.goto((await user.startJupyter())("notebooks/history.ipynb"));
  await startFirstCell(page);
  await new PipelinePage(page.locator(".jp-Notebook .hop-Pipeline")).live();
  await showSidebar(page, "Hop Executions");
  await page.locator("#hop-inspector-executions .hop-Listed").first().click();
  const execution = page.locator("#jp-right-stack");
  await expect(execution.getByRole("row", { name: /^Source/ })).toContainText("1,425");
  await page.screenshot({ path: join(outputDir, "execution.png") });
  await execution.getByRole("button", { name: "First: rows of Result" }).click();
  await (await workspaceOf(page).live()).drawn("features");
  await page.screenshot({ path: join(outputDir, "samples.png") });
});

test("the wheel shows a saved notebook in both front ends, without Node or kernel", async ({
  user,
  page,
}) => {
  writeNotebook(user, "saved.ipynb");
  hopInspector(user, TARBALL, "install", "--user");
  user.run("jupyter", ["execute", "--inplace", "saved.ipynb"]);
  hopInspector(user, TARBALL, "uninstall", "--user");

  user.run("pip", [
    "install",
    "--no-index",
    join(INSTALLED, "wheel", readdirSync(join(INSTALLED, "wheel"))[0]),
  ]);
  const address = await user.startJupyter();
  for (const [frontEnd, route] of Object.entries(FRONT_ENDS)) {
    await test.step(frontEnd, async () => {
      cpSync(join(user.work, "saved.ipynb"), join(user.work, `${frontEnd}.ipynb`));
      await page.goto(address(`${route}/${frontEnd}.ipynb`));
      const dialog = page.getByRole("dialog");
      await dialog.getByRole("combobox").selectOption("No Kernel");
      await dialog.getByRole("button", { name: "Select" }).click();
      await expect(outputOf(page).origin).toContainText("Snapshot");
      await expectLinked(outputOf(page));
    });
  }

  const extension = join(user.venv, "share", "jupyter", EXTENSION);
  expect(hopInspector(user, TARBALL, "install", "--sys-prefix")).toContain(`Kept ${extension}`);
  hopInspector(user, TARBALL, "uninstall", "--sys-prefix");
  expect(existsSync(extension)).toBe(true);
  user.run("pip", ["uninstall", "--yes", "jupyterlab-hop-inspector"]);
  expect(existsSync(extension)).toBe(false);
});
