import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/lab";
import { endlessPipeline } from "./support/pipelines";

test("a recording goes on through a reload, and its progress never passes for current", async ({
  lab,
  page,
}) => {
  lab.write("endless.hpl", endlessPipeline());
  await lab.openNew(['record("endless.hpl", "Source")']);
  const output = lab.cell(0).locator(".jp-OutputArea");
  const command = (id: string) => page.evaluate((id) => void window.jupyterapp.commands.execute(id), id);
  await command("notebook:run-cell");
  await expect(output).toContainText("/s");

  await test.step("the reloaded page gets the progress, and the rows so far", async () => {
    await lab.reload();
    await expect(output).toContainText("/s");
    await expect(output).not.toContainText("No longer current");
    await expect(output).not.toHaveText(await output.innerText());
    await command("notebook:interrupt-kernel");
    await expect((await (await lab.show(0)).live()).cell(0, 2)).toHaveText("a");
    await expect(output).toContainText("Cancelled");
    await expect(output.locator(".jp-OutputArea-child")).toHaveCount(2);
  });

  await test.step("a notebook that was saved meanwhile has a last report", async () => {
    await command("notebook:run-cell");
    await expect(output).toContainText("/s");
    await page.evaluate(() => window.jupyterapp.commands.execute("docmanager:save"));
    lab.write("saved.ipynb", readFileSync(join(lab.folder, "test.ipynb"), "utf8"));
    await lab.open("saved.ipynb", { kernel: false });
    await expect(output).toContainText(/No longer current.*\/s/s);
  });

  await test.step("a restart ends the progress too", async () => {
    await lab.activate("test.ipynb");
    await lab.restartKernel();
    await expect(output).toContainText(/No longer current|Cancelled/);
  });
});
