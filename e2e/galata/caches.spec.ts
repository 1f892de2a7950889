import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, PROJECT, test } from "./support/lab";
import { latticePipeline } from "./support/pipelines";

test("a cache is live again after a restart, and says so when it is damaged", async ({ lab, page }) => {
  lab.write("lattice.hpl", latticePipeline(6000));
  await lab.openNew([
    'const result = await record("lattice.hpl");\nresult',
    'result.layers[0].export("view.jsonl")',
  ]);
  const inspector = await (await lab.run(0)).live();
  await expect(inspector.root).toContainText("complete cache: 6,000 rows");
  await expect(inspector.root).toContainText("fresh");
  await inspector.drawn("features");

  await test.step("export writes what the table shows", async () => {
    await inspector.search.fill("point 599");
    await expect(inspector.counts).toHaveText("11 of 6,000 rows");
    await inspector.header("id").click();
    await inspector.header("id").click();
    await expect(inspector.cell(0, 0)).toHaveText("5999");
    await lab.run(1);
    const lines = readFileSync(join(lab.folder, "view.jsonl"), "utf8").trim().split("\n");
    expect([lines.length, JSON.parse(lines[0]).id]).toEqual([11, 5999]);
    await lab.show(0);
  });

  await lab.restartKernel();
  await inspector.search.fill("point 600");
  await expect(inspector.counts).toHaveText("2 of 6,000 rows");

  const notebook = await page.evaluate(() => window.jupyterapp.shell.currentWidget.model.toString());
  const [id] = /cache-[\da-f]{16}/.exec(notebook)!;
  appendFileSync(join(process.env.HOP_INSPECTOR_CACHE!, "caches", id, "part-00000.parquet"), "x");
  await lab.restartKernel();
  await expect(inspector.origin).toContainText(/damaged in rows 1 to 6000: .*part-00000\.parquet/);

  await test.step("HTML export shows a static map and table", async () => {
    lab.write("export.ipynb", notebook);
    const python = join(PROJECT, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python");
    const exported = await page.context().newPage();
    for (const sanitizes of ["True", "False"]) {
      const options = ["--to=html", "--template=basic", `--HTMLExporter.sanitize_html=${sanitizes}`];
      execFileSync(python, ["-m", "nbconvert", ...options, "export.ipynb"], {
        cwd: lab.folder,
        stdio: "pipe",
      });
      await exported.setContent(readFileSync(join(lab.folder, "export.html"), "utf8"));
      await expect(exported.locator("img")).toHaveJSProperty("naturalWidth", 720);
      await expect(exported.getByRole("row").first()).toHaveText(/^id\s*name\s*geometry$/);
      await expect(exported.getByRole("row").nth(1)).toContainText("point 1");
      await expect(exported.locator(".output_html").first()).not.toContainText("<");
      await expect(exported.locator("script")).toHaveCount(0);
    }
  });
});
