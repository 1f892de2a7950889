import { join } from "node:path";
import { expect, PROJECT, test } from "./support/lab";

test("lost rows show on the graph, the map and the table, and one of them is traced", async ({
  lab,
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 1500 });
  await lab.openNew([
    'lost("examples/swiss-places/gazetteer.hpl", { from: "Source", to: "Save", key: "id" })',
  ]);
  const badges = (cell: number, name: string) =>
    lab.cell(cell).locator(`.hop-Graph-transform[aria-label^="${name} ("] .hop-Graph-badge`);
  const inspector = await (await lab.run(0)).live();
  await expect(badges(0, "Unique places")).toHaveText([/−\d+ lost/]);
  await expect(badges(0, "Join")).toHaveText([/−\d+ lost/]);
  await expect(badges(0, "Save")).toContainText(["unchecked"]);
  await inspector.drawn("features");

  await inspector.filter("name", "=", "Appenzell");
  await expect(inspector.counts).toContainText("1 of");
  await inspector.cell(0, 1).click();
  await expect(inspector.fact("lost_at")).toHaveText("Join");
  await expect(inspector.fact("lost_reason")).toContainText('the rows of "Sort cantons" are not sorted');
  const id = await inspector.fact("id").textContent();

  await test.step("the picture in the documentation", async () => {
    if (!process.env.HOP_INSPECTOR_SCREENSHOTS) return;
    await inspector.button("Show all").click();
    await expect(inspector.counts).not.toContainText("1 of");
    await inspector.expectPixels("features").toBeGreaterThan(2000);
    await page.mouse.move(0, 0);
    await lab.cell(0).screenshot({ path: join(PROJECT, "docs/images/lost-rows.png") });
  });

  await test.step("Trace this row writes a cell and runs it", async () => {
    await inspector.button("Trace this row").click();
    await expect
      .poll(async () => (await lab.sources())[1])
      .toBe(`trace("examples/swiss-places/gazetteer.hpl", { id: ${id} }, { at: "Source" })`);
    const trace = await (await lab.show(1)).live();
    await expect(trace.column(1)).toHaveText(["Source", "Unique places", "Sort places", "Join"]);
    await expect(badges(1, "Join")).toHaveText(["dropped"]);
    await trace.drawn("features");
  });
});

test("a total is explained, and then one of its rows from a cell's menu", async ({ lab, page }) => {
  test.slow();
  await page.setViewportSize({ width: 1280, height: 1200 });
  await lab.openNew([
    `const nightly = await loadWorkflow("examples/feed-in/nightly.hwf");
explain(nightly.pipeline("Report"), "Sum", { where: { canton: "VS" }, field: "total" })`,
  ]);
  const inspector = await (await lab.run(0)).live();
  await expect(lab.cell(0).locator(".hop-Account .hop-mod-finding")).toContainText(["differs only in case"]);

  await inspector.cell(0, 4).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Explain this value" }).click();
  await expect.poll(async () => (await lab.sources())[1]).toContain('"Sort", { where: { plant: "VS-4", ');
  await (await lab.show(1)).live();
  await expect(lab.cell(1).locator(".hop-Account")).toContainText("deliveries.csv, line 128");
});
