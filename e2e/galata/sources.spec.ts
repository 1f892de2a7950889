import { XMLBuilder } from "fast-xml-parser";
import { expectAccessible } from "./support/axe";
import { expect, test } from "./support/lab";
import { PipelinePage } from "./support/pipeline-page";

const Source = {
  ...{ name: "Source", type: "TextFileInput2", copies: 1, separator: ";", format: "mixed" },
  files: { file: { name: "${DATA}\\orders.csv", file_required: "N" } },
  fields: { field: { name: "name", type: "String" } },
};

test("a source without a file is the headline, and the project's environment file leads to it", async ({
  lab,
}) => {
  lab.write("project-config.json", "{}");
  lab.write(
    "p.hpl",
    new XMLBuilder().build({ pipeline: { info: { name: "p" }, order: "", transform: Source } }),
  );
  lab.write("orders.csv", "first\n");
  lab.write("dev.json", JSON.stringify({ variables: [{ name: "DATA", value: "C:\\etl" }] }));
  await lab.openNew([
    'inspect(await loadPipeline("p.hpl", { parameters: { DATA: "${PROJECT_HOME}/in" } }), "Source")',
    'await loadPipeline("p.hpl")',
  ]);

  await lab.run(0);
  await lab.show(0);
  await expect(lab.cell(0).locator(".hop-Run-status")).toHaveText(/^No file found for "Source"/);
  await expectAccessible(lab.cell(0).locator(".hop-Run"));

  await lab.run(1);
  await lab.show(1);
  const graph = await new PipelinePage(lab.cell(1).locator(".hop-Pipeline")).live();
  await graph.root.getByRole("button", { name: "Environment and parameters", exact: true }).click();
  await graph.dialog.getByRole("combobox").selectOption("dev.json");
  await expect(graph.dialog).toContainText(`${lab.folder}/orders.csv`);
  await graph.press("Apply");
  await graph.live();
  await graph.choose("Source", "Inspect data…");
  await graph.start("Inspect");
  await expect(graph.workspace.root).toContainText(
    "reads the project's orders.csv in place of C:/etl/orders.csv",
  );
});
