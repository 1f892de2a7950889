import { XMLBuilder } from "fast-xml-parser";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, type Lab, test } from "./support/lab";
import { picture } from "./support/pictures";
import { PipelinePage } from "./support/pipeline-page";

const EXAMPLES = "examples/swiss-places";
const SCREENS = [
  { width: 1366, height: 650, rows: 8 },
  { width: 1536, height: 730, rows: 10 },
  { width: 1920, height: 950, rows: 20 },
];

// galata's stand-in for the saved layout never forgets a key.
test.use({ mockState: false });

async function openTab(lab: Lab, file: string) {
  await lab.open(file);
  return new PipelinePage(lab.page.locator(".hop-PipelineTab:visible .hop-Pipeline")).live();
}

/** Thirty steps in five lines, without geometry. */
function longPipeline() {
  const steps = Array.from({ length: 30 }, (_, index) => ({
    name: `Step ${index}`,
    type: index === 0 ? "RowGenerator" : "Dummy",
    limit: 500,
    fields: { field: { name: "text", type: "String", nullif: "${WORD}" } },
    GUI: { xloc: 160 * (index % 12), yloc: 160 * Math.floor(index / 6) },
  }));
  const hop = steps.slice(1).map(({ name }, index) => ({ from: steps[index].name, to: name, enabled: "Y" }));
  const parameters = { parameter: { name: "WORD", default_value: "one" } };
  const pipeline = { info: { name: "long", parameters }, order: { hop }, transform: steps };
  return new XMLBuilder().build({ pipeline });
}

test("the workbench fits a laptop", async ({ lab, page }) => {
  const graph = await openTab(lab, `${EXAMPLES}/places.hpl`);
  const rows = graph.workspace;
  await page.sidebar.open("left");
  await page.setViewportSize(SCREENS[0]);
  const expectRoom = async (hop: [string, string], hasMap = true) => {
    for (const screen of SCREENS.toReversed()) {
      await page.setViewportSize(screen);
      await expect.poll(() => rows.rowsInSight(), `${screen.width}`).toBeGreaterThanOrEqual(screen.rows);
      await expect(graph.hop(...hop).locator(".hop-Graph-line")).toBeInViewport({ ratio: 1 });
      expect((await graph.activity.boundingBox())!.height).toBeLessThan(32);
      if (hasMap) expect((await rows.map.boundingBox())!.height).toBeGreaterThan(150);
      for (const layer of await rows.layers.all()) expect((await layer.boundingBox())!.height).toBe(24);
    }
  };

  await test.step("after a click on a hop", async () => {
    await graph.showRows("Filter", "South");
    await rows.drawn("features");
    await expect(rows.details).toBeHidden();
    await expectRoom(["Filter", "South"]);
  });

  await test.step("after a replay, whose plan is folded under the warnings", async () => {
    await graph.choose("Save", "Run TO…");
    await graph.start("Run");
    await expect(rows.layers.first()).toContainText("Save · MAIN");
    await graph.showRows("Result", "Save");
    await rows.layers.getByRole("button", { name: /^Save · MAIN/ }).click();
    await expectRoom(["Result", "Save"]);
    const notes = graph.root.locator(".hop-Run-notes .hop-Note");
    await expect(notes.first()).toBeHidden();
    await graph.activity.getByRole("button", { name: /^Held, so nothing was written.*notes$/ }).click();
    await expect(notes.filter({ hasText: /^Executes/ })).toBeVisible();
    await expectAccessible(graph.root);
    await page.keyboard.press("Escape");
    await expect(notes.first()).toBeHidden();
  });

  await test.step("with the profile on, and the details that a selection opens", async () => {
    await rows.button("Profile").click();
    await expect(rows.root.locator(".hop-Chart").first()).toBeVisible();
    const before = await rows.cell(1, 0).boundingBox();
    await rows.cell(1, 0).click();
    await expect(rows.fact("name")).toHaveText("Aarburg");
    expect(await rows.cell(1, 0).boundingBox()).toEqual(before);
    await expectRoom(["Result", "Save"]);
    await lab.setTheme("Dark");
    await expectAccessible(graph.root);
    await lab.setTheme("Light");
  });

  await test.step("with a long pipeline, without geometry, in a tab with rows of its own", async () => {
    lab.write("long.hpl", longPipeline());
    await openTab(lab, "long.hpl");
    await page.sidebar.open("left");
    await expect(rows.layers).toHaveCount(0);
    await graph.showRows("Step 26", "Step 27");
    await expectRoom(["Step 26", "Step 27"], false);
    await rows.button("Profile").click();
    await expectRoom(["Step 26", "Step 27"], false);
  });

  await test.step("in a cell's output", async () => {
    await lab.openNew([`inspect("${EXAMPLES}/places.hpl", "Source")`]);
    await page.sidebar.open("left");
    const output = await (await lab.run(0)).live();
    await expect.poll(() => output.rowsInSight()).toBeGreaterThanOrEqual(8);
    await expect(output.map).toBeInViewport({ ratio: 1 });
  });
});

test("previews, settings, and the life of a pipeline's tab", async ({ lab, page }) => {
  const file = `${EXAMPLES}/north-of.hpl`;
  await page.setViewportSize({ width: 1536, height: 730 });
  const graph = await openTab(lab, file);
  const rows = graph.workspace;
  const names = rows.root.locator(".hop-Layer-name");

  await test.step("Enter on a hop shows its rows, and keeps the keyboard's place", async () => {
    await graph.hop("Source", "Filter").press("Enter");
    await rows.live();
    await expect(graph.hop("Source", "Filter")).toBeFocused();
    await page.keyboard.press("ArrowRight");
    await expect(graph.transform("Filter")).toBeFocused();
  });

  await test.step("a hop replaces the preview, unless that is pinned", async () => {
    await graph.showRows("Filter", "Sort");
    await expect(names).toHaveText([/^Filter/]);
    await rows.button(/^Pin Filter/).click();
    await graph.showRows("Source", "Filter");
    await expect(names).toHaveText([/^Source/, /^Filter/]);
  });

  await test.step("layers that differ in a parameter say so", async () => {
    await graph.root.getByRole("button", { name: "Environment and parameters" }).click();
    await graph.root.getByLabel("Follow edits").uncheck();
    await graph.dialog.getByLabel("NORTH").fill("1250000");
    await graph.press("Apply");
    await graph.live();
    await graph.showRows("Filter", "Sort");
    await expect(rows.root.locator(".hop-Layer-difference")).toHaveText(["NORTH=1250000", "NORTH=1200000"]);
  });

  await test.step("a transform shows its settings", async () => {
    await expect(graph.transform("Filter")).toContainText("Filter rows");
    await graph.transform("Filter").press("Enter");
    await expect(graph.dialog).toContainText("north >= ${NORTH}");
    await graph.transform("Source").locator(".hop-Graph-box").click();
    await expect(graph.dialog.getByRole("group", { name: "Adds" })).toContainText(/idInteger.*cantonString/);
    await graph.dialog.getByText("All settings").click();
    await expectAccessible(graph.root);
    await page.keyboard.press("Escape");
  });

  await test.step("several layers are removed at once, and a double click removes one", async () => {
    for (const count of [3, 4, 5]) {
      await graph.choose("Source", "Inspect data…");
      await graph.start("Inspect");
      await expect(names).toHaveCount(count);
    }
    await expect(rows.root.locator(".hop-Layer-difference").first()).toHaveText(/\d\d:\d\d:\d\d$/);
    await rows.button("Remove Source · MAIN").first().dblclick();
    await expect(names).toHaveCount(4);
    await names.nth(0).click();
    await names.nth(1).click({ modifiers: ["Shift"] });
    await page.keyboard.press("Delete");
    await expect(names).toHaveText([/^Filter/, /^Filter/]);
  });

  await test.step("the rows can be split off, and come back when their tab is closed", async () => {
    await rows.button("Split off the rows").click();
    await expect((await lab.workspace.live()).layers).toHaveCount(2);
    await graph.hop("Source", "Filter").press("Enter");
    await expect(lab.workspace.layers.first()).toContainText("Source · MAIN");
    await expect(graph.hop("Source", "Filter")).toBeFocused();
    await lab.reload();
    await expect((await lab.workspace.live()).layers).toHaveCount(2);
    await graph.live();
    await lab.closeTab("Inspector");
    await expect((await rows.live()).layers).toHaveCount(2);
  });

  await test.step("a renamed file keeps its layers, also over a reload", async () => {
    await lab.rename(file, `${EXAMPLES}/renamed.hpl`);
    await graph.live();
    await graph.showRows("Filter", "Sort");
    await expect(names).toHaveCount(2);
    expect(await lab.reload()).not.toMatch(/hop-inspector-workspaces:[^"]*north-of/);
    await expect((await rows.live()).layers).toHaveCount(2);
    await expect(lab.workspace.root).toHaveCount(0);
  });

  await test.step("the Kernel menu works on the tab's kernel", async () => {
    await graph.live();
    await graph.transform("Source").focus();
    await page.getByRole("menuitem", { name: "Kernel" }).click();
    await page.locator(".lm-Menu").getByText("Restart Kernel…").first().click();
    await page.locator(".jp-Dialog").getByRole("button", { name: "Confirm Kernel Restart" }).click();
    await expect(rows.root).toContainText("These rows are gone");
    await graph.live();
    await rows.button("Inspect again").click();
    await rows.live();
  });

  await test.step("closing the tab leaves the layers that a notebook added", async () => {
    await lab.openNew([`inspect("${EXAMPLES}/renamed.hpl", "Result", { size: 7 })`]);
    await (await (await lab.run(0)).live()).button("Open in workspace").click();
    await expect(names).toHaveText([/^Result/, /^Filter/, /^Filter/]);
    await lab.closeTab("renamed.hpl");
    await lab.activate("Inspector: renamed.hpl");
    await expect((await lab.workspace.live()).counts).toContainText("7 rows");
    await expect(lab.workspace.layers).toHaveCount(1);
  });

  await test.step("that workspace follows a rename too, and joins the file's next tab", async () => {
    await lab.rename(`${EXAMPLES}/renamed.hpl`, `${EXAMPLES}/third.hpl`);
    await lab.activate("Inspector: third.hpl");
    await openTab(lab, `${EXAMPLES}/third.hpl`);
    await expect(names).toHaveText([/^Result/]);
    await expect(page.getByRole("tab", { name: "Inspector: " })).toHaveCount(0);
  });
});

test("a workspace of format 2 comes back in its file's tab", async ({ lab, page, tmpPath }) => {
  // Every release must open this state, so it is never regenerated.
  const { data } = JSON.parse(readFileSync(join(__dirname, "fixtures/workspace-2.json"), "utf8"));
  data.saved.tabPath = `${tmpPath}/${EXAMPLES}/linear.hpl`;
  const graph = await openTab(lab, `${EXAMPLES}/linear.hpl`);
  await page.evaluate(
    (data) => window.jupyterapp.commands.execute("hop-inspector:restore-workspace", data),
    data,
  );
  const { root, layers } = graph.workspace;
  await expect(layers).toHaveText([/^Sort/, /^Source/]);
  await expect(root.getByRole("button", { name: /^Pin/ })).toHaveAccessibleName(/^Pin Sort/);
  for (const [name, size] of [
    ["Height of the graph", Math.round(data.saved.graphSize)],
    ["Width of the map", 41],
  ])
    await expect(root.locator(`[aria-label="${name}"]`)).toHaveAttribute("aria-valuenow", String(size));
  await graph.showRows("Filter", "Sort");
  await expect(layers).toHaveText([/^Filter/, /^Source/]);
});

test("the picture of the workbench", async ({ lab, page }) => {
  test.skip(!process.env.HOP_INSPECTOR_SCREENSHOTS);
  await page.setViewportSize({ width: 1400, height: 780 });
  const graph = await openTab(lab, `${EXAMPLES}/places.hpl`);
  await lab.closeTab("Launcher");
  await graph.showRows("Filter", "South");
  await graph.workspace.button(/^Pin/).click();
  await graph.showRows("Join", "Result");
  await graph.transform("Join").locator(".hop-Graph-box").click();
  await expect(graph.dialog).toContainText("fields");
  await graph.workspace.drawn("features");
  await picture(page.locator("#jp-main-dock-panel"), "pipeline.png");
});
