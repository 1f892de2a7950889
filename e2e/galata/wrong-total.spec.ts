import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/lab";
import { picture } from "./support/pictures";
import { PipelinePage } from "./support/pipeline-page";

test("the example workflow: a total is explained, and follows the mended file", async ({
  lab,
  page,
  tmpPath,
}) => {
  await test.step("a cell finds the row that came twice", async () => {
    await lab.openNew([
      `const nightly = await loadWorkflow("examples/feed-in/nightly.hwf");
explain(nightly.pipeline("Report"), "Sum", { where: { canton: "SO" }, field: "total" })`,
    ]);
    const rows = await (await lab.run(0)).live();
    await expect(lab.cell(0)).toContainText("deliveries.csv, lines 103 and 148");
    await expect(rows.counts).toHaveText("7 rows");
    await rows.drawn("features");
    await picture(lab.cell(0), "wrong-total.png");
  });

  await test.step("the workbench follows a file that an earlier action stages", async () => {
    await page.setViewportSize({ width: 1366, height: 650 });
    const path = `${tmpPath}/examples/feed-in/nightly.hwf`;
    await page.evaluate((path) => void window.jupyterapp.commands.execute("docmanager:open", { path }), path);
    const graph = await new PipelinePage(page.locator(".hop-PipelineTab .hop-Pipeline")).live();
    await graph.transform("Report").press("Enter");
    await graph.press("Open its pipeline");
    const rows = await graph.showRows("Sum", "Find canton");
    await rows.search.fill("VS");
    await expect(rows.cell(0, 2)).toHaveText("26459");
    appendFileSync(join(lab.folder, "examples/feed-in/data/2026-06-02/rates.csv"), "VS,Hydro,100\n");
    // The plant that had no rate delivered 36 MWh.
    await expect(rows.cell(0, 2)).toHaveText(String(26459 + 36 * 100), { timeout: 90_000 });
  });
});
