import { expect, test } from "./support/lab";
import { inspectCell } from "./support/pipelines";
import { cellShowing, VERSION_1_NOTEBOOK, version1Result } from "./support/saved";

test("an untrusted notebook with a version 1 output works without a kernel", async ({
  lab,
  page,
  kernels,
}) => {
  lab.write("saved.ipynb", VERSION_1_NOTEBOOK);
  await lab.open("saved.ipynb", { kernel: false });
  const inspector = await lab.show(0);
  await expect(inspector.origin).toHaveText("Snapshot of all rows");
  await expect(inspector.root.getByRole("listitem")).toHaveCount(3);

  await inspector.header("id").click();
  await inspector.header("id").click();
  await expect(inspector.column(0)).toHaveText(["8", "7", "6", "5", "4", "3", "2", "1"]);
  await inspector.cell(7, 1).click();
  await expect(inspector.details).toContainText("SRID=2056;POINT(2600000 1200000)");
  const [east, north] = await inspector.coordinatesAt(await inspector.drawn("selection"));
  expect(Math.hypot(east - 2_600_000, north - 1_200_000)).toBeLessThan(10);
  await inspector.search.fill("curve");
  await expect(inspector.counts).toContainText("1 of 8 rows");

  await page.setViewportSize({ width: 520, height: 1100 });
  await expect.poll(() => inspector.root.evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
  await expect(inspector.fact("name")).toBeVisible();
  expect([...kernels!.keys()]).toEqual([]);
});

test("bad outputs get a message, and another kernel gets no comm", async ({ lab }) => {
  const sent = lab.recordKernelMessages();
  const result = version1Result();
  const damaged = version1Result();
  damaged.layers[0].rows[2] = [];
  const blanks = version1Result();
  [blanks.layers[0].rows[0][1], blanks.layers[0].rows[1][1]] = ["", null];
  await lab.openNew([{ ...result, version: 99 }, damaged, blanks].map(cellShowing), {
    kernelName: "python3",
  });

  await expect(lab.cell(0).getByRole("alert")).toContainText("A newer Hop Inspector saved this output");
  await expect(lab.cell(1).getByRole("alert")).toContainText("damaged at “layers.0.rows.2”");
  const inspector = await lab.show(2);
  await expect(inspector.cell(0, 1)).toHaveText("“”");
  await expect(inspector.cell(1, 1)).toHaveText("null");
  expect(sent()).toContain("kernel_info_request");
  expect(sent()).not.toContain("hop-inspector");
});

test("a reopened notebook goes live again, and so does a console on its kernel", async ({ lab, page }) => {
  const sent = lab.recordKernelMessages();
  await lab.openNew([
    `const result = await ${inspectCell("examples/awkward-geometry/geometry.hpl")};\nresult`,
  ]);
  await (await lab.run(0)).live();
  await page.evaluate(async () => {
    const panel = window.jupyterapp.shell.currentWidget;
    await panel.context.save();
    panel.dispose();
  });
  await expect.poll(sent).toContain('"method":"close"');
  await lab.open("test.ipynb");
  await (await lab.show(0)).live();

  await page.evaluate(async () => {
    const { commands, shell } = window.jupyterapp;
    const panel = await commands.execute("console:create", { path: shell.currentWidget.context.path });
    await panel.sessionContext.ready;
    await panel.console.inject("result");
  });
  await expect(page.locator(".jp-CodeConsole .hop-Table-origin")).toHaveText("Live");
});
