import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/axe";
import { InspectorPage } from "./support/inspector";
import { expect, PROJECT, test } from "./support/lab";
import { picture } from "./support/pictures";

const PLACES = "examples/swiss-places/data/places.csv";
const inZurich = readFileSync(join(PROJECT, PLACES), "utf8")
  .split("\n")
  .filter((line) => line.includes(",ZH,")).length;

test("groups and charts filter the rows and are saved, and the SQL box adds a layer", async ({
  lab,
  page,
}) => {
  await lab.openNew([`record("${PLACES}")`]);
  const places = await (await lab.run(0)).live();
  const groups = places.root.getByRole("group", { name: "Groups" });
  const marks = groups.locator(".hop-Chart-marks > *");
  const zurich = (within: typeof marks) => within.filter({ hasText: `ZH: ${inZurich} rows` });
  const notebook = () => page.evaluate(() => window.jupyterapp.shell.currentWidget.model.toString());

  await test.step("Group by", async () => {
    await places.cell(0, 2).click();
    await places.button("Group by").click();
    await groups.getByRole("button", { name: "ZH" }).press("Enter");
    await expect(places.counts).toContainText(`${inZurich} of 1,425 rows`);
    await expect(groups.getByRole("row")).toHaveCount(27);
    await expectAccessible(places.root);
    await places.button("Show all").click();
  });

  await test.step("SQL", async () => {
    await places.filter("canton", "=", "zh");
    await places.button("SQL").click();
    const query = places.root.getByLabel("Query");
    await expect(query).toHaveValue(`select *\nfrom layer\nwhere lower("canton") = 'zh'`);
    await query.fill("select nmae from layer");
    await places.button("Run").click();
    await expect(places.root.getByRole("alert")).toContainText('"nmae" not found');
    await expectAccessible(places.root);
    await query.fill("select name, geometry from layer where name like 'Z%ich' order by 1 limit 1");
    await query.press("Control+Enter");
    await expect(places.column(0)).toHaveText(["Zürich"]);
    await expect(places.root.getByRole("listitem")).toHaveCount(2);
    await places.button("Insert as cell").click();
    await expect.poll(() => lab.sources()).toHaveLength(2);
    await expect((await lab.run(1)).column(0)).toHaveText(["Zürich"]);
    await (await lab.run(0)).live();
  });

  await test.step("each kind of chart", async () => {
    await places.cell(0, 2).click();
    await places.button("Chart").click();
    await groups.getByLabel("Kind of chart").selectOption("line");
    await groups.getByLabel("By field", { exact: true }).selectOption("east");
    await expect(groups.getByRole("img", { name: "Rows by east" })).toBeVisible();
    await groups.getByLabel("Kind of chart").selectOption("scatter");
    await groups.getByLabel("And by field").selectOption("north");
    await expect(groups.getByRole("img", { name: "Rows by east and north" })).toBeVisible();
    await marks.last().click();
    await expect(places.counts).toContainText("1 of 1,425 rows");
    await places.button("Show all").click();
    await groups.getByLabel("Kind of chart").selectOption("bar");
    await groups.getByLabel("By field", { exact: true }).selectOption("canton");
    const whole = await places.drawn("features");
    await zurich(marks).click();
    await expect(places.counts).toContainText(`${inZurich} of 1,425 rows`);
    await places.expectPixels("features").toBeLessThan(whole.pixels / 2);
    await expect(marks).toHaveCount(26);
    await expectAccessible(places.root);
    await places.details.getByRole("button").first().click();
    await picture(lab.cell(0), "chart.png");
  });

  await test.step("a narrow table keeps one line of tools and one of figures", async () => {
    await page.setViewportSize({ width: 640, height: 1100 });
    await places.cell(0, 0).click();
    await expect(places.root.getByRole("group", { name: "Totals" })).toContainText("sum");
    for (const line of [".hop-Toolbar", ".hop-Table-footer"]) {
      const sizes = await places.root
        .locator(line)
        .evaluate((node) => [node.clientHeight < 33, node.scrollWidth - node.clientWidth]);
      expect([line, ...sizes]).toEqual([line, true, 0]);
    }
  });

  await test.step("without a kernel it is still that of all rows, also for an export", async () => {
    await expect.poll(notebook).toContain("Rows by canton");
    const saved = await notebook();
    const outputs = JSON.parse(saved).cells[0].outputs as { data: Record<string, string> }[];
    expect(
      outputs.filter(({ data }) => data["image/svg+xml"]?.includes(`ZH: ${inZurich} rows`)),
    ).toHaveLength(1);
    lab.write("saved.ipynb", saved);
    await lab.open("saved.ipynb", { kernel: false });
    const again = new InspectorPage(lab.cell(0).locator(".hop-Inspector"));
    await expect(again.origin).toContainText("Snapshot only");
    await expect(zurich(again.root.locator(".hop-Chart-marks > *"))).toBeVisible();
    expect(await page.evaluate(() => window.jupyterapp.shell.currentWidget.context.model.dirty)).toBe(false);
  });
});
