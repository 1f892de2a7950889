import { readFileSync } from "node:fs";
import { join } from "node:path";
import { read, utils } from "@e965/xlsx";
import { expectAccessible } from "./support/axe";
import { expect, test } from "./support/lab";

const ROWS = [
  ["Zürich", "ZH", "0.1", "SRID=4326;POINT(8.54 47.37)", "SRID=4326;POINT(8 47)"],
  ["aarau", "AG", "0.2", "SRID=4326;POINT(-70 -30)", "SRID=4326;POINT(8 47)"],
  ["two\r\nlines", "ZH", "4.5", "POINT(1 2)", "SRID=4326;POINT(8 47)"],
  ["=1+1", "AG", "10.25", "SRID=4326;POINT(140 35)", "SRID=4326;POINT(9 47)"],
];
const CSV = [
  "name,canton,amount,geometry,centre",
  ...ROWS.map((row) => row.map((cell) => `"${cell}"`).join()),
].join("\n");

test("totals, profile and export follow the table", async ({ lab, page }) => {
  lab.write("rows.csv", CSV);
  await lab.openNew(['inspect("rows.csv")']);
  const table = await (await lab.run(0)).live();
  const totals = table.root.getByRole("group", { name: "Totals" });
  const choose = (name: string) => page.getByRole("menuitem", { name }).click();
  await expect(lab.cell(0).locator(".jp-OutputArea-child:visible")).toHaveCount(1);

  await test.step("totals and profile", async () => {
    await table.cell(0, 2).click();
    await expect(totals).toHaveText("amount: sum 15.05 · mean 3.7625 · range 0.1 to 10.25");
    await table.button("Profile").click();
    await table.filter("amount", "<", "1");
    await expect(totals).toContainText("sum 0.3 · mean 0.15");
    await table.header("canton").getByTitle("ZH: 1").click();
    await expect(table.counts).toContainText("1 of 4 rows");
    await expect(table.header("canton").getByTitle("AG: 1")).toBeVisible();
    await expect(table.header("geometry").getByTitle("Point: 1")).toBeVisible();
    await table.cell(0, 2).click();
    await expect(totals).toContainText("sum 0.1");
    await expectAccessible(table.root);
    await table.button("Profile").click();
  });

  await test.step("export", async () => {
    const exportExcel = async () => {
      await table.button("Export").click();
      await choose("Excel");
      await page.getByRole("dialog").getByRole("button", { name: "Export" }).click();
    };
    const names = () =>
      utils
        .sheet_to_json<{ name: string }>(read(readFileSync(join(lab.folder, "rows.xlsx"))).Sheets.Rows)
        .map(({ name }) => name);
    await exportExcel();
    await expect(table.root).toContainText("Wrote 1 row to rows.xlsx");
    expect(names()).toEqual(["Zürich"]);
    await table.button("Show all").click();
    await exportExcel();
    await page.getByRole("button", { name: "Replace" }).click();
    await expect(table.root).toContainText("Wrote 4 rows");
    expect(names()[3]).toBe("=1+1");
  });

  await test.step("one value is filtered by, and copied, as it is", async () => {
    await table.cell(3, 0).click({ button: "right" });
    await choose("Copy This Value");
    await expect.poll(() => lab.clipboard()).toBe("=1+1");
    await table.cell(2, 0).click({ button: "right" });
    await choose("Filter by This Value");
    await table.button("Apply").click();
    await expect(table.column(0)).toHaveText(["two↵lines"]);
    await table.button("Show all").click();
    await table.cell(3, 0).click();
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await table.fact("name").hover();
    await table.button("Copy name").click();
    await expect.poll(() => lab.clipboard()).toBe("=1+1");
  });

  await test.step("the map", async () => {
    await table.button("1 row cannot be placed.").click();
    await expect(table.column(0)).toHaveText(["two↵lines"]);
    await table.button("Show all").click();
    await table.cell(0, 0).click();
    await table.cell(1, 0).click({ modifiers: ["Control"] });
    await table.root.getByLabel("Rows in the table").selectOption("selected");
    for (let step = 0; step < 3; step++) await table.button("Zoom in").click();
    const centre = table.root.locator(".hop-Map-coordinates");
    await table.cell(0, 0).click();
    await table.drawn("selection");
    const before = await centre.innerText();
    await table.cell(1, 0).click();
    await expect(centre).not.toHaveText(before);

    await table.root.getByRole("button", { name: /options/i }).click();
    await table.root.locator(".hop-LayerOptions").getByLabel("Geometry").selectOption("centre");
    await expect(table.root.getByLabel("Geometry field").locator(":checked")).toHaveText("centre");
  });
});
