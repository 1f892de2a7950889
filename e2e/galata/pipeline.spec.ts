import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, test } from "./support/lab";
import { PipelinePage } from "./support/pipeline-page";

const MARKUP = "<img src=x onerror=alert(1)>";
const EXAMPLES = "examples/swiss-places";

function edit(file: string, before: string | RegExp, after: string) {
  writeFileSync(file, readFileSync(file, "utf8").replace(before, after));
}

/** A cache serves every pipeline that it fits, and all tests share one cache folder. */
function setApart(file: string) {
  edit(file, /(?<=<buffer_size>)\d+/, String(randomInt(50_001, 1_000_000)));
}

test("pipelines in cells: saved, then both replay examples", async ({ lab, page }) => {
  const widgetOf = async (index: number) => {
    await lab.show(index);
    return new PipelinePage(lab.cell(index).locator(".hop-Pipeline"));
  };
  const [saved] = JSON.parse(readFileSync(join(__dirname, "fixtures/pipeline-1.ipynb"), "utf8")).cells;
  for (const name of ["linear.hpl", "branch.hpl"]) setApart(join(lab.folder, EXAMPLES, name));
  await lab.openNew([
    saved,
    `const branch = await loadPipeline("${EXAMPLES}/branch.hpl");\nbranch`,
    `await loadPipeline("${EXAMPLES}/linear.hpl")`,
  ]);

  await test.step("an output of format 1 shows its graph as text, and offers nothing to run", async () => {
    const graph = await widgetOf(0);
    await expect(graph.status).toHaveText(/^Saved graph/);
    await expect(graph.transform(MARKUP).locator(".hop-Graph-name")).toHaveText(MARKUP);
    await expect(graph.root.locator(".hop-Graph-note")).toContainText("<img src=x onerror=alert(2)> $x^2$");
    await expect(graph.root.locator("img")).toHaveCount(0);
    await expect(graph.root.locator(".hop-Graph-legend")).toHaveText("maintargeterrorinfodisabled");
    await expect(graph.transform("Save")).toContainText("writes");
    await graph.hop("Lookup", "Save").click();
    await expect(graph.root.locator(".hop-Activity")).toBeHidden();
    await graph.transform("Rules").hover();
    await expect(graph.root.locator(".hop-Graph-caption")).toContainText("RuleExecutor");
    await expectAccessible(graph.root);

    const viewport = graph.root.locator(".hop-Graph-viewport");
    const overflow = () => viewport.evaluate((node) => node.scrollWidth - node.clientWidth);
    for (const key of "++++") await page.keyboard.press(key);
    expect(await overflow()).toBeGreaterThan(200);
    const left = await viewport.evaluate((node) => node.scrollLeft);
    await viewport.dragTo(viewport, { sourcePosition: { x: 300, y: 20 }, targetPosition: { x: 200, y: 20 } });
    expect(await viewport.evaluate((node) => node.scrollLeft)).toBe(left + 100);
    await graph.root.getByRole("button", { name: "Fit the whole graph" }).click();
    expect(await overflow()).toBe(0);
  });

  await test.step("the linear example, from the keyboard alone", async () => {
    await lab.run(2);
    const graph = await (await widgetOf(2)).live();
    const keys = async (...names: string[]) => {
      for (const name of names) await page.keyboard.press(name);
    };
    const tabTo = async (name: string) => {
      const button = graph.root.getByRole("button", { name, exact: true });
      await expect(button).toBeEnabled();
      for (
        let step = 0;
        step < 20 && !(await button.evaluate((node) => node === document.activeElement));
        step++
      )
        await keys("Tab");
      await keys("Enter");
    };
    await graph.root.getByRole("button", { name: "Environment and parameters" }).focus();
    await keys("Tab", "ArrowRight");
    await expect(graph.hop("Source", "Filter")).toBeFocused();
    await keys("ArrowRight", "Enter", "Escape");
    await expect(graph.transform("Filter")).toBeFocused();
    await keys("Enter");
    await tabTo("Run FROM…");
    await expect(graph.dialog).toHaveAccessibleName("Run FROM “Filter”");
    await expect(graph.dialog.getByRole("alert")).toContainText("Source · MAIN cannot be replayed");
    await expect(graph.dialog.getByRole("button", { name: "Run", exact: true })).toBeDisabled();
    await tabTo("Record its inputs…");
    await expect(graph.dialog.getByRole("checkbox", { checked: true })).toHaveAccessibleName("Source · MAIN");
    await keys("Enter");
    await expect(graph.badges("Source")).toHaveText("fresh cache");
    await expect((await graph.workspace.live()).counts).toHaveText("1,425 rows");

    await graph.transform("Filter").focus();
    await keys("Shift+F10", "ArrowUp", "ArrowUp", "Enter");
    await expect(graph.lit).toHaveText(["Filter", "Sort", "Result"]);
    await expect(graph.dialog.getByRole("group", { name: "Caches that are read" })).toContainText(
      /Source · MAIN.*fresh cache.*1,425 rows/,
    );
    await tabTo("Run");
    await expect(graph.count("Sort", "Result")).toHaveText("964");
    await expect(graph.workspace.counts).toHaveText("964 rows");
    await graph.root.getByRole("button", { name: "Environment and parameters" }).focus();
    await tabTo("Insert as cell");
    await expect
      .poll(async () => (await lab.sources())[3])
      .toContain(`replay("${EXAMPLES}/linear.hpl", { from: "Filter" })`);
    await expect((await (await lab.run(3)).live()).counts).toHaveText("964 rows");
  });

  await test.step("the two-input example, with counts and caches from a cell", async () => {
    await page.evaluate(() =>
      window.jupyterapp.shell.currentWidget.model.sharedModel.addCell({
        cell_type: "code",
        source: 'await inspect(branch, "Source", { size: 5 }); 1',
      }),
    );
    await lab.run(1);
    await (await widgetOf(1)).live();
    await lab.run(4);
    const graph = await widgetOf(1);
    await expect(graph.count("Source", "Filter")).toHaveText(/^[\d,]+ \(partial\)$/);

    await graph.choose("North", "Record complete cache…");
    await graph.dialog.getByText("Other transforms").click();
    await graph.dialog.getByLabel("South · MAIN").check();
    await expect(graph.listed).toHaveText(["Source", "Filter", "North", "South"]);
    await graph.start("Record");
    await expect(graph.badges("South")).toHaveText("fresh cache");

    await graph.workspace.removeAllLayers();
    await graph.choose("Result", "Run TO…");
    await expect(
      graph.dialog.getByRole("group", { name: "Caches that are read" }).locator(".hop-List-name"),
    ).toHaveText(["North · MAIN", "South · MAIN"]);
    await expect(graph.lit).toHaveText(["Result"]);
    await expectAccessible(graph.root);
    await graph.start("Run");
    await expect(graph.workspace.counts).toHaveText("1,425 rows");
    await expect(graph.workspace.layers).toHaveText([/Result · MAIN/]);

    edit(join(lab.folder, EXAMPLES, "branch.hpl"), "1200000", "1250000");
    await expect(graph.badges("North")).toHaveText("stale cache");
    await expect(graph.root.locator(".hop-Graph-label")).toHaveText([/\(outdated\)$/, /\(outdated\)$/]);
    await graph.choose("Result", "Caches / replay…");
    const north = graph.dialog.getByRole("listitem").filter({ hasText: "North · MAIN" });
    await expect(north).toContainText('the settings of "Filter" changed');
    await north.getByRole("button", { name: "Delete" }).dblclick();
    const question = page.locator(".jp-Dialog");
    await expect(question).toContainText("North · MAIN");
    // A second click that falls on the dialog's own button.
    const confirm = question.getByRole("button", { name: "Delete" });
    await confirm.dispatchEvent("click", { detail: 2 });
    await expect(graph.badges("North")).toHaveText("stale cache");
    await confirm.click();
    await expect(question).toHaveCount(0);
    await expect(graph.badges("North")).toHaveCount(0);
    await graph.dialog
      .getByRole("listitem")
      .filter({ hasText: "South · MAIN" })
      .getByRole("button", { name: "Open" })
      .click();
    await expect(graph.workspace.layers).toHaveText([/South · MAIN.*stale/, /Result · MAIN/]);
  });
});

test("a .hpl file in a tab", async ({ lab, page }) => {
  const folder = join(lab.folder, EXAMPLES);
  const file = join(folder, "places.hpl");
  const graph = new PipelinePage(page.locator(".hop-PipelineTab .hop-Pipeline"));
  const sessions = () =>
    page.evaluate(async () => {
      const { sessions } = window.jupyterapp.serviceManager;
      await sessions.refreshRunning();
      return [...sessions.running()].map(({ name }) => name);
    });
  setApart(file);
  const untouched = statSync(file).mtimeMs;

  await test.step("a double click opens it, and saving does nothing to it", async () => {
    const path = folder.slice(process.env.JUPYTERLAB_GALATA_ROOT_DIR!.length);
    await page.evaluate(
      (path) => window.jupyterapp.commands.execute("filebrowser:go-to-path", { path }),
      path,
    );
    await page.locator(".jp-DirListing-item", { hasText: "places.hpl" }).dblclick();
    await graph.live();
    await page.sidebar.close("left");
    await graph.transform("Source").focus();
    await page.keyboard.press("Control+s");
    await page.evaluate(() => window.jupyterapp.commands.execute("docmanager:save-all"));
  });

  await test.step("a hop shows its rows, and the dialog more streams", async () => {
    await graph.hop("Filter", "South").locator(".hop-Graph-halo").click();
    await expect((await graph.workspace.live()).counts).toHaveText("461 rows");
    await expect(graph.count("Filter", "South")).toHaveText("461");

    await graph.choose("Join", "Inspect data…");
    await graph.dialog.getByLabel("Mode").selectOption("Last rows");
    await graph.dialog.getByLabel("Size").fill("50");
    await graph.dialog.getByLabel("Geometry field").fill("geometry");
    await expect(graph.dialog.locator("datalist [value=geometry]")).toBeAttached();
    await graph.dialog.getByLabel("Join · INPUT ← Sort places").check();
    await expectAccessible(graph.root);
    await graph.start("Inspect");
    await expect(graph.workspace.layers).toHaveCount(3);
    await expect(graph.workspace.layers.filter({ hasText: "Join · MAIN" })).toContainText("last 50 of 964");
  });

  await test.step("parameters change the resolved paths", async () => {
    await graph.root.getByRole("button", { name: "Environment and parameters" }).click();
    await graph.dialog.getByLabel("OUTPUT_NAME").fill("chosen");
    await expect(graph.dialog).toContainText(join(folder, "output/chosen.csv"));
    await expectAccessible(graph.root);
    await graph.press("Apply");
    await graph.live();
  });

  await test.step("a writer is held until its box is ticked", async () => {
    await graph.workspace.removeAllLayers();
    await graph.choose("Sort places", "Record complete cache…");
    await graph.dialog.getByText("Other transforms").click();
    await graph.dialog.getByLabel("Sort cantons · MAIN").check();
    await graph.start("Record");
    await graph.choose("Join", "Run BETWEEN…");
    await graph.transform("Result").click();
    await expect(graph.listed).toHaveText(["Join", "Result"]);
    await graph.dialog.getByLabel("Other end").selectOption("Save");
    await expect(graph.lit).toHaveText(["Join", "Result", "Save"]);
    const box = graph.dialog.getByLabel("Let “Save” really write");
    await expect(box).not.toBeChecked();
    await graph.start("Run");
    await expect(graph.activity).toContainText('Held, so nothing was written: "Save".');
    expect(existsSync(join(folder, "output"))).toBe(false);

    await expect(graph.badges("Save")).toHaveText("fresh cache");
    await graph.choose("Join", "Run FROM…");
    await expect(graph.dialog.getByRole("button", { name: "Run", exact: true })).toBeEnabled();
    await box.check();
    await graph.start("Run");
    await expect(graph.activity).toContainText('Allowed to write: "Save".');
    expect(readFileSync(join(folder, "output/chosen.csv"), "utf8").trim().split("\n")).toHaveLength(1 + 964);
    expect(statSync(file).mtimeMs).toBe(untouched);
    expect(readdirSync(folder, { recursive: true }).join()).not.toContain("-checkpoint.hpl");
  });

  await test.step("in a narrow window, a click from the workspace hits what it points at", async () => {
    const size = page.viewportSize()!;
    await page.setViewportSize({ width: 520, height: 1900 });
    await graph.workspace.grid.focus();
    await graph.choose("Filter", "Inspect data…");
    await expect(graph.lit).toHaveText(["Source", "Filter"]);
    await expectAccessible(graph.root);
    await graph.press("Close");
    await page.setViewportSize(size);
  });

  await test.step("a failure is shown with its cause, and leads to the dialog", async () => {
    rmSync(join(folder, "data/cantons.csv"));
    await graph.hop("Cantons", "Sort cantons").locator(".hop-Graph-halo").click();
    await expect(graph.activity.getByRole("alert")).toContainText(/"Cantons".*cantons\.csv/);
    await graph.activity.getByRole("button", { name: "Options…" }).click();
    await expect(graph.listed).toHaveText(["Cantons"]);
    await page.keyboard.press("Escape");
    await expect(graph.dialog).toHaveCount(0);
    await graph.activity.getByRole("button", { name: "Dismiss" }).click();
  });

  await test.step("it follows the file; a long run can be cancelled, and a secret stays out", async () => {
    const endless = `<transform><name>${MARKUP.replace("<", "&lt;")}</name><type>RowGenerator</type><limit>9000000000</limit>
      <fields><field><name>a</name><type>String</type><nullif>\${API_TOKEN}</nullif></field></fields>
      <GUI><xloc>900</xloc><yloc>320</yloc></GUI></transform>`;
    edit(file, "<transform>", "<transform");
    await expect(graph.root.getByRole("alert")).toContainText("not readable XML");
    edit(file, /<transform\s/, `${endless}<transform>`);
    await graph.live();
    await graph.root.getByRole("button", { name: "Environment and parameters" }).click();
    await graph.dialog.getByLabel("API_TOKEN").fill("canary");
    await expect(graph.dialog.getByLabel("API_TOKEN")).toHaveAttribute("type", "password");
    await graph.press("Apply");
    await graph.live();
    await graph.choose(MARKUP, "Record complete cache…");
    await graph.press("Record");
    await expect(graph.badges(MARKUP)).toHaveText("incomplete cache");
    await graph.activity.getByRole("button", { name: "Cancel run" }).click();
    await expect(graph.activity).toContainText("Cancelled after");
    await expect(page.locator("#jp-main-dock-panel img[src=x]")).toHaveCount(0);
  });

  await test.step("a reload brings it back with its parameters, but for the secret", async () => {
    const state = () =>
      page.evaluate(async () =>
        JSON.stringify(await window.jupyterapp.serviceManager.workspaces.fetch("default")),
      );
    await expect.poll(state).toContain("chosen");
    expect(await state()).not.toContain("canary");
    await page.mainFrame().goto("/lab", { waitUntil: "domcontentloaded" });
    await graph.live();
    await expect(graph.root.getByRole("button", { name: "Environment and parameters" })).toHaveText(
      "1 parameter",
    );
  });

  await test.step("a kernel that was shut down is started again on request", async () => {
    await page.evaluate(() => window.jupyterapp.serviceManager.sessions.shutdownAll());
    await graph.root.getByRole("button", { name: "Start the kernel" }).click();
    await graph.live();
  });

  await test.step("closing it closes its workspace and its kernel", async () => {
    await expect(graph.workspace.grid).toBeVisible();
    expect(await sessions()).toEqual(["places.hpl"]);
    await page
      .locator(".lm-DockPanel .lm-TabBar-tab", { hasText: /^places.hpl$/ })
      .locator(".lm-TabBar-tabCloseIcon")
      .click();
    await expect(page.locator(".hop-Inspector")).toHaveCount(0);
    await expect.poll(sessions).toEqual([]);
  });
});

test("a Hop on this machine is offered, and trust is remembered until it is withdrawn", async ({ lab }) => {
  const hop = join(lab.folder, "bin");
  mkdirSync(join(hop, "lib/core"), { recursive: true });
  for (const name of ["hop-server.sh", "lib/core/hop-core-9.9.9.jar"]) writeFileSync(join(hop, name), "");
  edit(join(lab.folder, EXAMPLES, "linear.hpl"), "<type>SortRows</type>", "<type>Janino</type>");
  const environment = { PATH: hop, HOP_JAVA_HOME: hop, HOP_INSPECTOR_CONFIG: join(lab.folder, "choices") };
  await lab.openNew([
    `delete process.env.HOP_HOME; Object.assign(process.env, ${JSON.stringify(environment)});
await loadPipeline("${EXAMPLES}/linear.hpl")`,
  ]);
  await lab.run(0);
  const graph = await new PipelinePage(lab.cell(0).locator(".hop-Pipeline")).live();
  await graph.choose("Result", "Inspect data…");
  await expect(graph.dialog).toContainText(`Apache Hop 9.9.9 is in ${hop}.`);
  await graph.press("Use this Hop");
  const box = graph.dialog.getByRole("checkbox", { name: /^Trust/ });
  await box.check();
  await graph.start("Inspect");
  await expect(graph.activity).toContainText("could not be started");

  await graph.choose("Result", "Inspect data…");
  await expect(graph.dialog).toContainText("You have trusted it");
  await graph.press("Withdraw trust");
  await expect(box).not.toBeChecked();
});
