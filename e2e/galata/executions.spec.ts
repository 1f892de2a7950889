import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { expectAccessible } from "./support/axe";
import { expect, PROJECT, test } from "./support/lab";
import { picture } from "./support/pictures";

const HOSTILE = "<img src=x onerror=alert(1)>";
const FIXTURES = join(PROJECT, "kernel-lib/test/executions/fixtures");
/** Every release must open this file, so it is never regenerated. */
const VERSION_1 = join(__dirname, "fixtures/executions-1.ipynb");

/** Stands in for OpenSearch, and turns everybody away. */
const logins: (string | undefined)[] = [];
const search = createServer((request, response) => {
  logins.push(request.headers.authorization);
  response.writeHead(401).end();
});
test.beforeAll(() => once(search.listen(0, "127.0.0.1"), "listening"));
test.afterAll(() => void search.close());

test("a cell's list leads from a workflow that Hop ran to its rows on a map, and compares two runs", async ({
  lab,
  page,
}) => {
  const project = join(lab.folder, "examples/swiss-places");
  const write = (name: string, content: string) => {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), content);
  };
  const location = (name: string, kind: string, settings: object) =>
    write(
      `metadata/execution-info-location/${name}.json`,
      JSON.stringify({ name, executionInfoLocation: { [kind]: settings } }),
    );
  cpSync(join(FIXTURES, "file"), join(project, "runs"), { recursive: true });
  cpSync(join(FIXTURES, "project/metadata/rdbms"), join(project, "metadata/rdbms"), { recursive: true });
  location("production", "local-folder", { rootFolder: "${PROJECT_HOME}/runs" });
  location("search", "opensearch-location", {
    url: `http://127.0.0.1:${(search.address() as AddressInfo).port}`,
    username: "me",
    indexName: "runs",
    password: "canary",
  });
  write("<img src=x onerror=alert(1)>.hpl", readFileSync(join(project, "linear.hpl"), "utf8"));

  await lab.openNew([
    `const project = "examples/swiss-places", location = "production", profile = { first: 500, random: 200, profiling: true };
await run(project + ${JSON.stringify(`/${HOSTILE}.hpl`)}, { location });
for (const NORTH of [1_200_000, 1_250_000])
  await run(await loadPipeline(project + "/north-of.hpl", { parameters: { NORTH } }), { location, profile });
executions({ project, location, limit: 3 })`,
  ]);
  await lab.run(0);
  const output = lab.cell(0).locator(".hop-Trail");
  const runs = output.locator(".hop-Listed");
  const button = (name: string | RegExp) => output.getByRole("button", { name });

  await test.step("paging and filters", async () => {
    await expect(runs).toHaveCount(3);
    await button("Show older").click();
    await expect(runs).toHaveCount(5);
    await expect(runs.nth(3)).toBeFocused();
    await expect(runs.filter({ hasText: HOSTILE })).toHaveCount(1);
    await expectAccessible(output);
    await output.getByLabel("Since").fill("soon");
    await page.keyboard.press("Enter");
    await expect(output.getByRole("alert")).toContainText('"soon" is neither a time');
    await output.getByLabel("Since").fill("");
    await output.getByLabel("Name", { exact: true }).fill("NIGHT");
    await expect(runs).toHaveCount(1);
  });

  await test.step("from the workflow to its pipeline's sample", async () => {
    await runs.press("Enter");
    await expect(output.getByRole("row", { name: /Load places/ })).toContainText("finished");
    await output.getByText("Log", { exact: true }).click();
    await expect(output.getByRole("region", { name: "Log" })).toContainText("Loading SO with ***");
    await expectAccessible(output);
    await output.getByRole("table").getByRole("button", { name: "places", exact: true }).press("Enter");
    await expect(output.locator(".hop-Graph:visible")).toContainText("3 written");
    await button("First: rows of Source").click();
    const workspace = await lab.workspace.live();
    await expect(workspace.cell(1, 1)).toHaveText("Zürich");
    await workspace.expectPixels("features").toBeGreaterThan(20);
    await lab.activate("test.ipynb");
    await button("Back to nightly").click();
    await button("Back to the list").click();
    await expect(runs).toBeFocused();
  });

  await test.step("two runs side by side, by keyboard", async () => {
    await output.getByLabel("Name", { exact: true }).fill("north");
    await expect(runs).toHaveCount(2);
    await output
      .getByRole("checkbox", { name: /^Compare/ })
      .first()
      .focus();
    for (const key of ["Space", "ArrowDown", "Space", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await expect(output.getByRole("row", { name: /^Result/ })).toContainText(/964\d+−\d+/);
    await expectAccessible(output);
    await button("Back to the list").click();
    await runs.first().click();
    await expect(button("Profile: rows of Result")).toBeVisible();
    // The facts name the machine and a temporary folder.
    await picture(output, "execution.png", ".hop-History-heading dl { display: none !important }");
    await button("Insert as cell").click();
    await expect.poll(() => lab.sources()).toHaveLength(2);
    await lab.run(1);
    await expect(lab.cell(1)).toContainText('Pipeline "north-of" · finished');
  });

  const sidebar = page.locator("#hop-inspector-executions");
  const tab = page.locator(".hop-HistoryTab:visible");

  await test.step("the sidebar follows the file browser, and deletes a run", async () => {
    await lab.setTheme("Dark");
    await page.evaluate(
      async (path) => {
        await window.jupyterapp.commands.execute("filebrowser:go-to-path", { path });
        await window.jupyterapp.commands.execute("hop-inspector:show-executions");
      },
      project.slice(process.env.JUPYTERLAB_GALATA_ROOT_DIR!.length + 1),
    );
    await sidebar.getByLabel("Location", { exact: true }).selectOption("production");
    await expect(sidebar.locator(".hop-Listed")).toHaveCount(5);
    expect(await sidebar.evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
    await expectAccessible(sidebar);
    await sidebar.locator(".hop-Listed", { hasText: HOSTILE }).click();
    await expect(tab.getByRole("row", { name: /^Result/ })).toContainText("964");
    await tab.getByText("Log", { exact: true }).click();
    await expect(tab.getByRole("region", { name: "Log" })).toContainText(HOSTILE);
    await expect(page.locator("img[src=x]")).toHaveCount(0);
    await expectAccessible(tab);
    await tab.getByRole("button", { name: "Delete the execution" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(sidebar.locator(".hop-Listed")).toHaveCount(4);
    await expect(tab).toHaveCount(0);
  });

  await test.step("forms show no secret, and write only on Save", async () => {
    await sidebar.getByRole("button", { name: "Edit locations and profiles" }).click();
    await tab.getByRole("button", { name: "search" }).click();
    await expect(tab.getByLabel("Password", { exact: true })).toHaveAttribute("placeholder", /not shown/);
    await expect(tab.getByLabel("Password", { exact: true })).toHaveValue("");
    await tab.getByRole("button", { name: "Create index" }).click();
    await expect(tab.getByRole("alert")).toContainText('Location "search"');
    expect(logins).toContain(`Basic ${btoa("me:canary")}`);
    await expectAccessible(tab);

    await tab.getByRole("button", { name: "New location" }).click();
    await tab.getByLabel("Location type").selectOption("caching-database-location");
    await tab.getByLabel("Connection").selectOption("warehouse");
    await tab.getByRole("button", { name: "Show DDL" }).click();
    await expect(tab.getByRole("region", { name: "DDL" })).toContainText("CREATE TABLE");
    await tab.getByRole("button", { name: "New profile" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Discard" }).click();
    await tab.getByLabel("Data profile output rows").check();
    await tab.getByLabel("Name", { exact: true }).fill("wide");
    const file = join(project, "metadata/execution-data-profile/wide.json");
    expect(existsSync(file)).toBe(false);
    await tab.getByRole("button", { name: "Save", exact: true }).dblclick();
    await expect(tab.getByRole("status")).toHaveText("Saved “wide”.");
    await expect(tab.getByRole("alert")).toHaveCount(0);
    expect(JSON.parse(readFileSync(file, "utf8")).sampler).toMatchObject([
      { FirstRowsExecutionDataSampler: { sampleSize: "100" } },
      { BasicDataProfilingRowsExecutionDataSampler: { sampleSize: "25", profilingMinimum: true } },
    ]);
  });

  await test.step("a saved list opens without asking a kernel", async () => {
    const sent = lab.recordKernelMessages();
    cpSync(VERSION_1, join(lab.folder, "saved.ipynb"));
    await lab.open("saved.ipynb");
    await expect(runs).toHaveText([/^places.*finished/, /^nightly.*finished/]);
    expect(sent()).not.toContain('"executions"');
    await runs.first().click();
    await expect(output.getByRole("alert")).toContainText("Run its cell again");
  });
});
