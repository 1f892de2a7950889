import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/lab";
import { PipelinePage } from "./support/pipeline-page";

test("check shows a table, and the graph marks the same obstacles", async ({ lab }) => {
  const example = (name: string) => readFileSync(join(lab.folder, "examples/swiss-places", name), "utf8");
  mkdirSync(join(lab.folder, "etl"));
  lab.write("etl/project-config.json", "{}");
  lab.write("etl/broken.hpl", "<pipeline><transform>");
  lab.write("etl/upper-case.hpl", example("upper-case.hpl"));
  lab.write(
    "etl/places.hpl",
    example("places.hpl")
      .replace("${PROJECT_HOME}/data/cantons", "${DATA}/cantons")
      .replace("MergeJoin", "Unheard"),
  );
  await lab.openNew(['check("etl")', 'await loadPipeline("etl/places.hpl")']);

  await lab.run(0);
  const table = lab.cell(0).locator(".jp-OutputArea-output");
  await expect(table).toContainText("3 pipelines");
  await expect(table.getByRole("row", { name: /Cantons variable/ })).toContainText(
    'parameters: { "DATA": "VALUE" }',
  );
  await expect(table.getByRole("row", { name: /broken\.hpl/ })).toContainText("invalid");

  await lab.run(1);
  await lab.show(1);
  const graph = await new PipelinePage(lab.cell(1).locator(".hop-Pipeline")).live();
  await expect(graph.transform("Source")).toContainText("no file");
  await expect(graph.transform("Join")).toContainText("needs Hop");
  await expect(graph.transform("Cantons")).toContainText("unset variable");
  await graph.transform("Cantons").hover();
  await expect(graph.root.locator(".hop-Graph-caption")).toContainText('under "Environment and parameters"');
});
