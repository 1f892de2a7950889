import { expect, test } from "./support/lab";
import { picture } from "./support/pictures";

test("the quickstart's map and table are linked both ways", async ({ lab }) => {
  await lab.open("notebooks/quickstart.ipynb");
  const sources = await lab.sources();
  const index = sources.findIndex((source) => /^inspect\(pipeline, "Source"\)/m.test(source));
  const setUp = sources.findIndex((source) => /^const pipeline = /m.test(source));
  if (setUp < index) await lab.run(setUp);
  const inspector = await (await lab.run(index)).live();
  await expect(inspector.counts).toHaveText("1,000 rows");
  await expect(inspector.root.getByRole("listitem")).toContainText(
    /Source · MAIN.*sample.*sample limit reached/,
  );
  await expect(inspector.mapStatus).toContainText("EPSG:2056");
  const allPlaces = await inspector.drawn("features");
  await inspector.expectPixels("outline").toBeGreaterThan(10_000);

  await test.step("a selected row shows on the map, at its own coordinates", async () => {
    await inspector.cell(1, 1).click();
    await expect(inspector.fact("name")).toHaveText("Aarau");
    const [east, north] = await inspector.coordinatesAt(await inspector.drawn("selection"));
    expect(Math.hypot(east - 2_645_722, north - 1_249_256)).toBeLessThan(2000);
  });

  await picture(lab.cell(index), "inspector.png");

  await test.step("a clicked feature shows its row", async () => {
    await inspector.search.fill("chur");
    await inspector.filter("name", "=", "CHUR");
    await expect(inspector.counts).toContainText("1 of 1,000 rows");
    await inspector.expectPixels("features").toBeLessThan(200);
    const chur = await inspector.drawn("features");
    await inspector.button("Show all").click();
    await inspector.expectPixels("features").toBe(allPlaces.pixels);

    await inspector.map.click({ position: chur });
    await inspector.root
      .getByRole("group", { name: "Features here" })
      .getByRole("button", { name: /^Chur/ })
      .click();
    await expect(inspector.selectedRows).toContainText("Chur");
    await expect(inspector.selectedRows).toBeInViewport();
    await expect(inspector.fact("canton")).toHaveText("GR");
    await inspector.button("Close").click();
  });

  await test.step("a row outside the map's view is brought into it", async () => {
    await inspector.button("Zoom to selection").click();
    await inspector.expectPixels("features").toBeLessThan(2000);
    await inspector.grid.press("Control+Home");
    await expect(inspector.fact("name")).toHaveText("Aadorf");
    await expect(async () => {
      const [east, north] = await inspector.coordinatesAt(await inspector.drawn("selection"));
      expect(Math.hypot(east - 2_710_196, north - 1_261_169)).toBeLessThan(60);
    }).toPass();
  });

  await test.step("sorting, search and filters, with the map following", async () => {
    await inspector.button("Zoom to extent").click();
    await inspector.header("id").click();
    await inspector.header("id").click();
    await expect(inspector.cell(0, 0)).toHaveText("1000");
    await inspector.header("canton").click();
    await inspector.header("id").click({ modifiers: ["Shift"] });
    await inspector.header("id").click({ modifiers: ["Shift"] });
    await expect(inspector.header("id")).toContainText("↓2");
    await expect(inspector.cell(0, 2)).toHaveText("AG");
    await expect(inspector.fact("name")).toHaveText("Aadorf");

    await inspector.filter("east", ">", "far");
    await expect(inspector.root.getByRole("alert")).toContainText('"far" does not fit');
    await inspector.button("Cancel").click();
    await inspector.filter("east", "<", "2550000");
    await expect(inspector.details).toContainText("hidden by the filter");
    await inspector.expectPixels("selection").toBe(0);
    await expect.poll(async () => (await inspector.ink("features")).width).toBeLessThan(allPlaces.width / 4);
  });
});
