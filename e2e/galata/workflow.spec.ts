import { XMLBuilder } from "fast-xml-parser";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, type Lab, test } from "./support/lab";
import { picture } from "./support/pictures";
import { PipelinePage } from "./support/pipeline-page";

const xml = (document: object) => new XMLBuilder().build(document);

function pipeline(first: { name: string }, second: { name: string }, parameters = {}) {
  const hop = { from: first.name, to: second.name, enabled: "Y" };
  return xml({
    pipeline: { info: { name: "test", parameters }, order: { hop }, transform: [first, second] },
  });
}

/** It lists two cantons, and writes a file for each. */
function writeProject(lab: Lab) {
  const local = JSON.stringify({ name: "local", engineRunConfiguration: { Local: {} } });
  for (const kind of ["pipeline", "workflow"]) {
    mkdirSync(join(lab.folder, `metadata/${kind}-run-configuration`), { recursive: true });
    lab.write(`metadata/${kind}-run-configuration/local.json`, local);
  }
  lab.write("project-config.json", "{}");
  const variables = [{ name: "STAGE", value: "live" }];
  lab.write("prod.json", JSON.stringify({ purpose: "Production", variables }));
  const [canton, line] = [{ name: "canton", type: "String" }, [{ item: "SO" }, { item: "BE" }]];
  const grid = { name: "Cantons", type: "DataGrid", fields: { field: canton }, data: { line } };
  lab.write("list.hpl", pipeline(grid, { name: "Give", type: "RowsToResult" }));
  const field = { name: "label", variable: "${PREFIX}-${CANTON}", type: "String", length: -1 };
  const file = { name: "${PROJECT_HOME}/${CANTON}", extention: "csv" };
  lab.write(
    "export.hpl",
    pipeline(
      { name: "Label", type: "GetVariable", fields: { field } },
      { name: "Save", type: "TextFileOutput", separator: ";", header: "Y", format: "UNIX", file },
      { parameter: { name: "CANTON" } },
    ),
  );
  const calling = (file: string) => ({
    ...{ type: "PIPELINE", filename: `\${PROJECT_HOME}/${file}`, run_configuration: "local" },
    wait_until_finished: "Y",
  });
  const prefix = { variable_name: "PREFIX", variable_value: "CH", variable_type: "CURRENT_WORKFLOW" };
  const parameters = { pass_all_parameters: "Y", parameter: { name: "CANTON", stream_name: "canton" } };
  const action = [
    { name: "Start", type: "SPECIAL" },
    { name: "Prefix", type: "SET_VARIABLES", fields: { field: prefix }, parallel: "Y" },
    { name: "List", ...calling("list.hpl") },
    { name: "Export", ...calling("export.hpl"), exec_per_row: "Y", parameters },
    { name: "Done", type: "SUCCESS" },
    { name: "Note", type: "DUMMY", xloc: 320, yloc: 200 },
    { name: "Give up", type: "ABORT", xloc: 640, yloc: 200 },
  ].map((each, index) => ({ xloc: 160 * index, yloc: 80, ...each }));
  const hop = [
    { from: "Start", to: "Prefix", unconditional: "Y" },
    { from: "Prefix", to: "List" },
    { from: "List", to: "Export" },
    { from: "Prefix", to: "Note" },
    { from: "Export", to: "Done" },
    { from: "Export", to: "Give up", evaluation: "N" },
  ].map((each) => ({ enabled: "Y", evaluation: "Y", unconditional: "N", ...each }));
  lab.write("nightly.hwf", xml({ workflow: { name: "nightly", actions: { action }, hops: { hop } } }));
  const outer = [
    action[0],
    { ...action[2], name: "Night", type: "WORKFLOW", filename: "${PROJECT_HOME}/nightly.hwf" },
  ];
  const hops = { hop: { ...hop[0], to: "Night" } };
  lab.write("weekly.hwf", xml({ workflow: { name: "weekly", actions: { action: outer }, hops } }));
}

test("a workflow in the workbench", async ({ lab, page, tmpPath }) => {
  writeProject(lab);
  await page.setViewportSize({ width: 1366, height: 650 });
  const graph = new PipelinePage(page.locator(".hop-PipelineTab .hop-Pipeline"));
  const rows = graph.workspace;
  const written = join(lab.folder, "SO.csv");

  await test.step("a double click shows its graph", async () => {
    await page.evaluate(
      (path) => window.jupyterapp.commands.execute("filebrowser:go-to-path", { path }),
      tmpPath,
    );
    await page.locator(".jp-DirListing-item", { hasText: "nightly.hwf" }).dblclick();
    await graph.live();
    await expect(page.getByRole("tab", { name: "nightly.hwf" })).toBeVisible();
    await expect(graph.hop("Start", "Prefix")).toHaveAccessibleName(/unconditional hop/);
    await expect(graph.hop("Export", "Done")).toHaveAccessibleName(/success hop/);
    await expect(graph.hop("Export", "Give up")).toHaveAccessibleName(/failure hop/);
    await expect(graph.transform("Prefix")).toContainText("parallel");
    await expect(graph.transform("Prefix")).toContainText("Set variables");
  });

  await test.step("a rehearsal shows the changed files, and writes nothing", async () => {
    await rows.button("Rehearse").click();
    await expect(rows.layers).toHaveCount(2, { timeout: 60_000 });
    await rows.layers.getByRole("button", { name: /^[^ ]*SO\.csv/ }).click();
    await expect((await rows.live()).grid).toContainText("CH-SO");
    await expect(graph.badges("Export")).toContainText(["finished"]);
    expect(existsSync(written)).toBe(false);
    await expectAccessible(graph.root);
    await picture(page.locator("#jp-main-dock-panel"), "workflow.png");
  });

  await test.step("an action leads to its pipeline, for each round", async () => {
    await graph.transform("Export").press("Enter");
    await expect(graph.dialog).toContainText("CANTON = canton");
    await graph.press("Open its pipeline");
    await expect((await graph.showRows("Label", "Save")).cell(0, 0)).toHaveText("CH-SO");
    await expect(graph.count("Label", "Save")).toHaveText("1");
    await graph.root.getByLabel("Round").fill("2");
    await page.keyboard.press("Enter");
    await expect(rows.cell(0, 0)).toHaveText("CH-BE", { timeout: 60_000 });
    await expectAccessible(graph.root);
    await rows.button("nightly.hwf").click();
    await expect(graph.badges("Export")).toContainText(["finished"]);
    expect(existsSync(written)).toBe(false);
  });

  await test.step("a run against Production asks first", async () => {
    await graph.root.getByRole("button", { name: "Environment and parameters" }).click();
    await graph.dialog.getByRole("combobox").selectOption("prod.json");
    await graph.press("Apply");
    await expect(rows.button(/^Environment and parameters: prod/)).toBeVisible();
    const question = page.locator(".jp-Dialog");
    for (const answer of ["Cancel", "Write to Production"]) {
      await rows.button("Run…").click();
      await expect(graph.dialog.getByRole("group", { name: "It writes" })).toContainText("Export");
      await graph.press("Run");
      await expect(question).toContainText("prod.json");
      expect(existsSync(written)).toBe(false);
      await question.getByRole("button", { name: answer }).click();
    }
    await expect(graph.activity).toContainText("Run for real · Completed", { timeout: 60_000 });
    expect(readFileSync(written, "utf8")).toBe("label\nCH-SO\n");
  });

  await test.step("a cell's workflow is the same workbench, and leads into a nested one", async () => {
    await lab.openNew(['await loadWorkflow("weekly.hwf")']);
    await lab.run(0);
    const output = await new PipelinePage(lab.cell(0).locator(".hop-Pipeline")).live();
    await output.workspace.button("Rehearse").click();
    await expect(output.activity).toContainText("No table and no file would change", { timeout: 60_000 });
    await output.workspace.button("Insert as cell").click();
    await expect.poll(async () => (await lab.sources())[1]).toMatch(/^rehearse\(.*"weekly\.hwf"/s);

    await output.transform("Night").press("Enter");
    await output.press("Open its workflow");
    await expect(output.badges("Export")).toContainText(["finished"]);
    await output.transform("Export").press("Enter");
    await expect(output.dialog).toContainText("CANTON = canton");
    await output.press("Open its pipeline");
    await expect((await output.showRows("Label", "Save")).cell(0, 0)).toHaveText("CH-SO");
    await output.workspace.button("weekly.hwf › Night").click();
    await expect(output.transform("Prefix")).toBeVisible();
    await output.workspace.button("weekly.hwf").click();
    await expect(output.transform("Night")).toBeVisible();
  });
});
