import { expect, test } from "./support/lab";
import { gridPipeline, inspectCell } from "./support/pipelines";

const AWKWARD = "examples/awkward-geometry/geometry.hpl";

test("awkward geometry stays in the table, with its diagnostic", async ({ lab }) => {
  await lab.openNew([
    inspectCell(AWKWARD),
    inspectCell(AWKWARD, '["Source", "Converted", { transform: "Convert", error: true }]'),
  ]);
  const inspector = await (await lab.run(0)).live();

  await test.step("null, empty, malformed and invalid rows", async () => {
    const cases = [
      [5, "Null geometry", "The geometry is null."],
      [6, "Empty geometry", "The geometry is empty."],
      [7, "Malformed geometry", /Malformed: .*SRID=2056;LINESTRING\(2600000 1199500,2600100/],
    ] as const;
    for (const [position, mark, diagnostic] of cases) {
      await expect(inspector.row(position).getByRole("img", { name: mark })).toBeVisible();
      await inspector.cell(position, 1).click();
      await expect(inspector.details).toContainText(diagnostic);
      await inspector.expectPixels("selection").toBe(0);
    }
    await expect(inspector.grid.getByRole("img")).toHaveCount(3);
    await inspector.cell(4, 1).click();
    await expect(inspector.fact("Validity")).toContainText(/Invalid: .*self-intersection/i);
  });

  await test.step("an arc is drawn as one", async () => {
    await inspector.cell(3, 1).click();
    await expect(inspector.fact("Type")).toHaveText("CircularString");
    await expect(inspector.fact("SRID")).toHaveText("2056");
    await inspector.button("Zoom to selection").click();
    await expect.poll(async () => (await inspector.ink("selection")).width).toBeGreaterThan(300);
    const arc = await inspector.drawn("selection");
    const [radius, leg] = [arc.width / 2 - 2, Math.SQRT1_2];
    await inspector.grid.press("Escape");
    await inspector.map.click({
      position: { x: arc.x + radius * leg, y: arc.y + radius / 2 - radius * leg },
    });
    await expect(inspector.selectedRows).toContainText("curve");
  });

  await test.step("details follow the row through sorting and another geometry field", async () => {
    await inspector.header("name").click();
    await expect(inspector.row(0)).toHaveAttribute("aria-selected", "true");
    await inspector.root.getByLabel("Geometry field").selectOption({ label: "anchor" });
    await expect(inspector.fact("Type")).toHaveText("Point");
    await expect(inspector.fact("name")).toHaveText("curve");
    await expect(inspector.grid.getByRole("img")).toHaveCount(1);
    await expect.poll(async () => (await inspector.drawn("selection")).width).toBeLessThan(20);
  });

  await test.step("overlapping layers are all offered, and each keeps its view", async () => {
    const layered = await (await lab.run(1)).live();
    await expect(layered.root.getByRole("listitem")).toHaveCount(3);
    await layered.search.fill("point");
    await layered.filter("id", "=", "1");
    await expect(layered.counts).toHaveText("1 of 8 rows");
    await layered.cell(0, 1).click();
    const point = await layered.drawn("selection");
    await layered.map.click({ position: point });
    await layered.root.locator(".hop-Picker").getByTitle("Converted · MAIN").click();
    await expect(layered.counts).toHaveText("7 rows · 1 selected");
    await expect(layered.header("geometry")).toContainText("Geometry");

    await layered.root.getByLabel("Show Converted · MAIN on the map").uncheck();
    await layered.expectPixels("selection").toBe(0);
    await layered.root.getByLabel(/Show Convert · ERROR/).uncheck();
    await expect.poll(async () => (await layered.drawn("features")).width).toBeLessThan(15);
    await layered.map.click({ position: point });
    await expect(layered.counts).toHaveText("1 of 8 rows · 1 selected");
    await expect(layered.search).toHaveValue("point");
  });
});

test("the map places what it can, and says what it cannot", async ({ lab, page }) => {
  const square = (west: number) =>
    `SRID=4326;POLYGON((${west} 0,${west + 1} 0,${west + 1} 1,${west} 1,${west} 0))`;
  const pipelines = {
    dateline: [square(179), square(-180)],
    plain: ["POINT(1 2)", "POINT(30 40)"],
    mixed: ["SRID=2056;POINT(2600000 1200000)", "SRID=4326;POINT(7.53 47.21)", "POINT(1 2)"],
  };
  for (const [name, texts] of Object.entries(pipelines)) {
    lab.write(
      `${name}.hpl`,
      gridPipeline(
        ["geometry:String"],
        texts.map((text) => [text]),
      ),
    );
  }
  await lab.openNew(Object.keys(pipelines).map((name) => inspectCell(`${name}.hpl`)));

  await test.step("across the antimeridian", async () => {
    const inspector = await (await lab.run(0)).live();
    const ink = await inspector.drawn("features");
    expect(ink.width).toBeGreaterThan(300);
    expect(ink.width / ink.height).toBeCloseTo(2, 1);
    const eastern = { x: ink.x + ink.width / 4, y: ink.y };
    expect((await inspector.coordinatesAt(eastern))[0]).toBeCloseTo(-179.5, 1);
    await inspector.map.click({ position: eastern });
    await expect(inspector.selectedRows).toContainText("-180 0");
    expect((await inspector.drawn("selection")).x).toBeGreaterThan(ink.x);
    await inspector.button("Select by box").click();
    await inspector.map.press("Enter");
    await expect(inspector.selectedRows).toHaveCount(2);
  });

  await test.step("without a CRS", async () => {
    const inspector = await (await lab.run(1)).live();
    await expect(inspector.mapStatus).toContainText("No known CRS");
    const [x, y] = await inspector.coordinatesAt(await inspector.drawn("features"));
    expect(Math.hypot(x - 15.5, y - 21)).toBeLessThan(0.5);
    await inspector.expectPixels("outline").toBe(0);
  });

  const inspector = await (await lab.run(2)).live();
  await expect(inspector.mapStatus).toContainText(
    /Mixed SRIDs: unknown, 2056, 4326\.\s*1 row cannot be placed\./,
  );

  await test.step("the dark theme reaches the canvas", async () => {
    const brightness = () =>
      inspector.root
        .locator(".hop-Map-outline canvas")
        .first()
        .evaluate(
          (canvas: HTMLCanvasElement) =>
            canvas.getContext("2d")!.getImageData(canvas.width / 2, 99, 1, 1).data[0],
        );
    await expect.poll(brightness).toBeGreaterThan(200);
    await page.theme.setDarkTheme();
    await expect.poll(brightness).toBeLessThan(100);
  });
});
