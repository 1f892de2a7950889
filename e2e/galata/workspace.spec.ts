import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, PROJECT, test } from "./support/lab";
import { PipelinePage } from "./support/pipeline-page";
import { gridPipeline } from "./support/pipelines";
import { picture, takesPictures } from "./support/pictures";

const AWKWARD = "examples/awkward-geometry/geometry.hpl";

test("a workspace gathers layers, and survives a reload and a restart", async ({ lab, page }) => {
  await lab.openNew([
    `const sample = await inspect("${AWKWARD}", "Source");\nsample`,
    `const cached = await record("${AWKWARD}", "Converted");\ncached`,
    "(await sample.layers[0].selection()).map((row) => row.name).join() || 'nothing'",
    `await loadPipeline("${AWKWARD}")`,
  ]);
  const { workspace } = lab;
  const layers = workspace.root.locator(".hop-Layer-name");
  const layer = (name: string) => layers.filter({ hasText: name });
  const inline = await (await lab.run(0)).live();
  await inline.header("name").click();
  await inline.cell(0, 1).click();
  await inline.button("Open in workspace").click();

  await test.step("it takes over the view, and the details follow the keys", async () => {
    await workspace.live();
    await expect(workspace.selectedRows).toContainText("curve");
    await expect(workspace.grid).toBeFocused();
    for (const [keys, name, diagnostic] of [
      [["ArrowDown"], "empty", "The geometry is empty."],
      [["ArrowDown", "ArrowDown"], "malformed", "Malformed: "],
      [["ArrowDown"], "null", "The geometry is null."],
    ] as const) {
      for (const key of keys) await page.keyboard.press(key);
      await expect(workspace.fact("name")).toHaveText(name);
      await expect(workspace.details).toContainText(diagnostic);
    }
    await workspace.drawn("features");
    await expectAccessible(workspace.root);
  });

  await test.step("a second inspection of the pipeline adds a layer on top", async () => {
    await lab.activate("test.ipynb");
    const second = await (await lab.run(1)).live();
    await second.button("Open in workspace").click();
    await expect(layers).toHaveText(["Converted · MAIN", "Source · MAIN"]);
    await workspace.live();
    await workspace.filter("id", ">", "2");
    await expect(workspace.counts).toHaveText("5 of 7 rows");
    const colours = await workspace.root
      .getByLabel(/^Colour of/)
      .evaluateAll((all) => all.map(({ value }) => value));
    expect(new Set(colours).size).toBe(2);
  });

  await test.step("a reload keeps the layout, the layers and the camera, but stores no rows", async () => {
    const splitter = workspace.root.getByRole("separator", { name: "Height of the table" });
    await splitter.press("ArrowUp");
    await splitter.press("ArrowUp");
    await workspace.button("Zoom in").click();
    const picture = await workspace.drawn("features");
    const state = await lab.reload();
    expect(state).toContain("Converted");
    expect(state).not.toMatch(/CIRCULARSTRING|self-intersecting/);

    await workspace.live();
    await expect(layers).toHaveText(["Converted · MAIN", "Source · MAIN"]);
    await expect(workspace.counts).toHaveText("5 of 7 rows");
    await expect(splitter).toHaveAttribute("aria-valuenow", "59");
    await expect
      .poll(async () => Math.round((await workspace.ink("features")).width))
      .toBe(Math.round(picture.width));
    await layer("Source").click();
    await expect(workspace.fact("name")).toHaveText("null");
    await expect(workspace.cell(0, 1)).toHaveText("curve");
  });

  await test.step("the kernel has the selection of this page, and none of the page before", async () => {
    const output = lab.cell(2).locator(".jp-OutputArea");
    await lab.activate("test.ipynb");
    await lab.run(2);
    await expect(output).toContainText("null");
    await lab.activate("Inspector");
    await workspace.grid.press("Escape");
    await lab.activate("test.ipynb");
    await lab.run(2);
    await expect(output).toContainText("nothing");
    await lab.activate("Inspector");
  });

  await test.step("after a restart the cache is live, and the sample offers its cell", async () => {
    await lab.restartKernel();
    await expect(workspace.root).toContainText("These rows are gone");
    await layer("Converted").click();
    await workspace.live();
    await expect(workspace.counts).toHaveText("5 of 7 rows");
    await layer("Source").click();
    await workspace.button("Insert the cell that gets them").click();
    await expect(lab.cell(3)).toContainText("inspect(");
    const again = await (await lab.run(3)).live();
    await expect(again.cell(0, 1)).toHaveText("curve");
  });

  await test.step("a sample from a pipeline's output joins the layers, and is inspected again", async () => {
    await lab.run(4);
    const graph = await new PipelinePage(lab.cell(4).locator(".hop-Pipeline")).live();
    await graph.showRows("Source", "Convert");
    await lab.activate("Inspector");
    await workspace.removeAllLayers();
    await lab.activate("test.ipynb");
    await graph.workspace.button("Open in workspace").click();
    await expect(layers).toHaveText(["Source · MAIN"]);
    await (await workspace.live()).search.fill("malformed");
    await page.evaluate(() => window.jupyterapp.serviceManager.sessions.shutdownAll());
    await workspace.button("Start a kernel").click();
    await workspace.button("Inspect again").click();
    await expect((await workspace.live()).counts).toHaveText("1 of 8 rows");
    await expect(layers).toHaveCount(1);
  });
});

test("a workspace of format 1 comes back, on caches of format 1", async ({ lab, page }) => {
  // Every release must open this state, so it is never regenerated.
  const [[key, value]] = Object.entries(
    JSON.parse(readFileSync(join(__dirname, "fixtures/workspace-1.json"), "utf8")),
  );
  const caches = join(process.env.HOP_INSPECTOR_CACHE!, "caches");
  cpSync(join(PROJECT, "kernel-lib/test/store/fixtures/caches-1"), caches, { recursive: true });
  await page.evaluate(
    ({ data }) => window.jupyterapp.commands.execute("hop-inspector:restore-workspace", data),
    value,
  );
  const { workspace } = lab;
  await lab.activate("Inspector: types.hpl");
  await expect(workspace.root.locator(".hop-Layer-name")).toHaveText(["Types · MAIN", "Lazy · MAIN"]);
  await workspace.button("Start a kernel").click();
  await expect((await workspace.live()).search).toHaveValue("e");
  await expect(workspace.column(0)).toHaveText(["-9223372036854775807", "9007199254740993"]);
  await expect(workspace.selectedRows).toContainText("-9223372036854775807");
  const splitter = workspace.root.getByRole("separator", { name: "Height of the table" });
  await expect(splitter).toHaveAttribute("aria-valuenow", "46");
  // JupyterLab finds the state by this key.
  const state = () => page.evaluate(() => window.jupyterapp.serviceManager.workspaces.fetch("default"));
  await expect.poll(async () => Object.keys((await state()).data)).toContain(key);
  await lab.closeTab("Inspector");
  rmSync(caches, { recursive: true });
});

test("the cache browser, and cells that repeat a table", async ({ lab, page }) => {
  const NAME = `<img src="x" onerror="window.wasMarkup = true">'\`\${1}\\`;
  const lines = [
    [1, "Bern"],
    [2, "bern"],
    [3, 'Biel "Bienne"'],
    [4, null],
    [5, "BERN"],
    [6, "Chur"],
  ];
  const pipeline = gridPipeline(["id:Integer", `${NAME}:String`], lines);
  lab.write("towns.hpl", pipeline);
  lab.write("other.hpl", pipeline.replace("Chur", "Sion").replace("BERN", "Genf"));
  const browser = page.getByRole("region", { name: "Hop Caches" });
  const item = browser.getByRole("list", { name: "towns.hpl" }).getByRole("listitem");
  const { workspace } = lab;
  const kernels = () => page.evaluate(() => [...window.jupyterapp.serviceManager.sessions.running()].length);

  await test.step("its first use starts a kernel", async () => {
    expect(await kernels()).toBe(0);
    await page.getByRole("tab", { name: "Hop Caches" }).click();
    await expect(browser).toContainText("of 10.0 GiB");
    expect(await kernels()).toBe(1);
  });

  await test.step("an inserted cell, run afresh, gives the same table", async () => {
    await lab.openNew([
      'inspect("towns.hpl", "Source", { mode: "random", size: 5 })',
      'await (await record("towns.hpl")).close()',
      'diff(inspect("towns.hpl", "Source"), inspect("other.hpl", "Source"), { key: "id" })',
    ]);
    const first = await (await lab.run(0)).live();
    await first.filter(NAME, "≠", 'biel "bienne"');
    await first.filter(NAME, "≠", "CHUR");
    await first.filter("id", "≥", "2");
    await first.header("id").click();
    await first.header("id").click();
    await expect(first.header("id")).toHaveAttribute("aria-sort", "descending");
    await first.live();
    const ids = await first.column(0).allInnerTexts();
    await first.button("Insert as cell").click();
    await expect.poll(async () => (await lab.sources())[1]).toMatch(/seed: \d+.*\.layer\("Source"\)\.show\(/);
    const second = await (await lab.run(1)).live();
    await expect(second.column(0)).toHaveText(ids);
    await expect(second.root.locator(".hop-Chip")).toHaveText(
      await first.root.locator(".hop-Chip").allTextContents(),
    );
    await expectAccessible(second.root);
  });

  await test.step("a finding is repeated by its own cell's expression", async () => {
    const first = await (await lab.run(3)).live();
    await expect(first.row(0).getByRole("img", { name: "changed" })).toHaveCount(2);
    await first.search.fill("Sion");
    await expect(first.counts).toHaveText("1 of 2 rows");
    await first.button("Insert as cell").click();
    await expect(lab.cell(4)).toContainText("(await diff(");
    await expect((await (await lab.run(4)).live()).column(0)).toHaveText(["6"]);
  });

  await test.step("it lists a recording, and says why that is stale", async () => {
    await page.getByRole("tab", { name: "Hop Caches" }).click();
    await lab.run(2);
    await expect(item).toContainText(/Source · MAIN.*fresh.*6 rows/);
    lab.write("towns.hpl", pipeline.replace("Chur", "Thun"));
    await browser.getByRole("button", { name: "Refresh the caches" }).click();
    await expect(item).toContainText(/stale.*"Source"/);
    await item.getByRole("button", { name: /^Pin/ }).press("Enter");
    await expect(item.getByRole("button", { name: /^Pin/, pressed: true })).toBeFocused();
    await expectAccessible(browser);
  });

  await test.step("an opened cache inserts the cell that opens it", async () => {
    await item.getByRole("button", { name: /^Source/ }).press("Enter");
    await expect(workspace.origin).toHaveText("Outdated");
    await expect(item).toContainText("open");
    await workspace.search.fill("ern");
    await expect(workspace.counts).toHaveText("3 of 6 rows");
    await workspace.button("Insert as cell").click();
    await expect(lab.cell(3)).toContainText("(await caches()).get(");
    await expect((await lab.run(3)).column(0)).toHaveText(["1", "2", "5"]);
    expect(await page.evaluate(() => "wasMarkup" in window)).toBe(false);
    await page.evaluate(async () => {
      await window.jupyterapp.commands.execute("docmanager:save");
      await window.jupyterapp.shell.currentWidget.sessionContext.shutdown();
    });
    expect(readFileSync(join(lab.folder, "test.ipynb"), "utf8")).toContain("This view has 3 rows");
  });

  await test.step("closing the workspace releases the cache, which can then be deleted", async () => {
    const remove = item.getByRole("button", { name: /^Delete/ });
    await item.getByRole("button", { name: /^Pin/ }).click();
    await expect(item.getByRole("button", { name: /^Pin/, pressed: false })).toBeVisible();
    await remove.click();
    await expect(browser.getByRole("alert")).toContainText("is open");
    await lab.closeTab("Inspector");
    await expect(item).not.toContainText("open");
    await remove.click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(item).toHaveCount(0);
  });

  await test.step("several caches are deleted at once", async () => {
    await lab.activate("test.ipynb");
    await page.evaluate(async () => {
      const { sessionContext } = window.jupyterapp.shell.currentWidget;
      const kernel = await sessionContext.changeKernel({ name: "hop-inspector" });
      const code = 'for (const file of ["towns.hpl", "other.hpl"]) await (await record(file)).close()';
      await kernel.requestExecute({ code }).done;
    });
    await browser.getByRole("searchbox").fill("Source");
    const ours = browser.getByRole("list", { name: /^(towns|other)\.hpl$/ }).getByRole("checkbox");
    await expect(ours).toHaveCount(2);
    for (const index of [0, 1]) await ours.nth(index).check();
    await browser.getByRole("button", { name: "Delete 2…" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(ours).toHaveCount(0);
  });
});

const pictures = takesPictures ? test : test.skip;

pictures("the pictures in the documentation", async ({ lab, page }) => {
  await page.setViewportSize({ width: 1380, height: 860 });
  await lab.openNew(['record("examples/swiss-places/places.hpl", "Filter")']);
  await (await (await lab.run(0)).live()).button("Open in workspace").click();
  const workspace = await lab.workspace.live();
  await lab.closeTab("Launcher");
  await page.getByRole("tab", { name: "Hop Caches" }).click();
  await expect(page.locator(".hop-Cache").first()).toContainText("open");
  await workspace.header("canton").click();
  await workspace.filter("east", ">", "2550000");
  await workspace.cell(3, 1).click();
  await workspace.drawn("features");
  await picture(page.locator("#main"), "workspace.png");
  await lab.setTheme("Dark");
  await expectAccessible(workspace.root);
  await expectAccessible(page.getByRole("region", { name: "Hop Caches" }));
});
