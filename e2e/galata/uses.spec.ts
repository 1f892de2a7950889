import { expectAccessible } from "./support/axe";
import { expect, test } from "./support/lab";
import { picture } from "./support/pictures";
import { PipelinePage } from "./support/pipeline-page";

test("uses shows a graph and a table, and a picked field lights its way", async ({ lab, page }, info) => {
  await lab.openNew(['uses("rate", "examples/feed-in")']);
  await lab.run(0);
  const outputs = lab.cell(0).locator(".jp-OutputArea");
  await expect(outputs.getByRole("row", { name: /Keep totals/ })).toContainText("canton_total");
  await expect(outputs.locator("img")).toBeVisible();
  await picture(outputs, "uses.png");

  await lab.open("examples/feed-in/report.hpl");
  const graph = await new PipelinePage(page.locator(".hop-PipelineTab:visible .hop-Pipeline")).live();
  await graph.transform("Rates").press("Enter");
  await graph.dialog.getByLabel("Follow a field").selectOption("rate");
  for (const name of ["Rates", "Amount", "Save"])
    await expect(graph.transform(name)).toHaveClass(/hop-mod-lit/);
  await expect(graph.hop("Rates", "Find rate")).toHaveClass(/hop-mod-lit/);
  await expect(graph.root.locator(".hop-Graph-hop.hop-mod-dimmed")).not.toHaveCount(0);
  await expectAccessible(graph.root);
  await graph.root.screenshot({ path: info.outputPath("way.png") });
  await page.keyboard.press("Escape");
  await expect(graph.root.locator(".hop-mod-dimmed")).toHaveCount(0);
});
