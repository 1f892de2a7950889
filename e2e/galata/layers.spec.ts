import { expectAccessible } from "./support/axe";
import type { InspectorPage } from "./support/inspector";
import { expect, test } from "./support/lab";
import { gridPipeline, inspectCell } from "./support/pipelines";
import { picture, takesPictures } from "./support/pictures";

const MARKUP = "<img src=x onerror=alert(1)>";
const [BLUE, ORANGE] = ["#1f83d6", "#e0602a"];

/** One pipeline of several grids, by name. */
function gridsPipeline(grids: Record<string, Parameters<typeof gridPipeline>>) {
  const transforms = Object.entries(grids).map(([name, grid]) =>
    /<transform>.*<\/transform>/s.exec(gridPipeline(...grid))![0].replace("Source", name),
  );
  return gridPipeline([], []).replace(/<transform>.*<\/transform>/s, transforms.join(""));
}

/** What the layers together paint at one place: its nearest of the given colours, and its opacity. */
function paintAt({ map }: InspectorPage, place: { x: number; y: number }, colours = [BLUE, ORANGE]) {
  return map.evaluate(
    (map, [{ x, y }, colours]) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d")!;
      for (const canvas of map.querySelectorAll<HTMLCanvasElement>(".hop-Map-features canvas")) {
        context.globalAlpha = Number(canvas.parentElement!.style.opacity || 1);
        context.setTransform(
          new DOMMatrix()
            .translate(-Math.round(x), -Math.round(y))
            .multiply(new DOMMatrix(canvas.style.transform)),
        );
        context.drawImage(canvas, 0, 0);
      }
      const paint = context.getImageData(0, 0, 1, 1).data;
      const distance = (colour: string) =>
        Math.hypot(
          ...[0, 1, 2].map((part) => parseInt(colour.slice(1 + 2 * part, 3 + 2 * part), 16) - paint[part]),
        );
      const [colour] = colours.toSorted((a, b) => distance(a) - distance(b));
      return { colour: paint[3] === 0 ? null : colour, opacity: paint[3] / 255 };
    },
    [place, colours] as const,
  );
}

async function drag({ map }: InspectorPage, from: number[], to: number[]) {
  const { x, y } = (await map.boundingBox())!;
  const { mouse } = map.page();
  await mouse.move(x + from[0], y + from[1]);
  await mouse.down();
  await mouse.move(x + to[0], y + to[1], { steps: 3 });
  await mouse.up();
}

test("layers are styled, ordered, picked, boxed and removed, by pointer and by keys", async ({
  lab,
  page,
}) => {
  const lv95 = (east: number, north: number) => `SRID=2056;POINT(${2_600_000 + east} ${1_200_000 + north})`;
  lab.write(
    "layers.hpl",
    gridsPipeline({
      Wells: [
        ["kind:String", "geometry:String", "geom_label:String"],
        [
          [MARKUP, lv95(0, 0), lv95(0, 10)],
          ["dry", lv95(-1000, -500), lv95(-100, -500)],
          ["dry", lv95(1000, 500), lv95(100, 500)],
          [null, lv95(-1000, 500), lv95(-100, 500)],
        ],
      ],
      // LV95's origin, where the first well is.
      Origin: [
        ["name:String", "geometry:String"],
        [["observatory", "SRID=4326;POINT(7.43863242 46.95108277)"]],
      ],
      Plan: [["geometry:String"], [["POINT(1 2)"], ["POINT(31 42)"]]],
    }),
  );
  const lattice = Array.from(
    { length: 100_200 },
    (_, row) => `${row},${2_600_000 + (row % 501)},${1_200_000 + Math.floor(row / 501)}`,
  );
  lab.write("many.csv", ["id,E,N", ...lattice].join("\n"));
  await lab.openNew([
    inspectCell("layers.hpl", '["Wells", "Origin", "Plan"]'),
    'inspect("many.csv", { crs: 2056, size: 200_000 })',
    inspectCell("examples/swiss-places/places.hpl", '["Source", "Countries"], { size: 2000 }'),
  ]);
  const inspector = await (await lab.run(0)).live();
  const { root, map, mapStatus } = inspector;
  const { keyboard } = page;
  const names = root.locator(".hop-Layer-name");
  const wells = await inspector.drawn("features");
  const colourAt = (place = wells) => expect.poll(async () => (await paintAt(inspector, place)).colour);

  await test.step("two systems lie on one map, with its scale", async () => {
    // The wells span 1,000 m from south to north, and a pixel is a 96th of an inch.
    const scale = Number((await root.locator(".hop-Map-ratio").innerText()).replace(/^1:|,/g, ""));
    expect(((wells.height - 11) * scale * 0.0254) / 96 / 1000).toBeCloseTo(1, 1);
    await colourAt().toBe(BLUE);
    await root.getByLabel("Show Wells · MAIN on the map").uncheck();
    await colourAt().toBe(ORANGE);
    await root.getByLabel("Show Wells · MAIN on the map").check();
  });

  await test.step("order, by keys and by dragging", async () => {
    const grip = inspector.button(/^Move Wells/);
    await grip.press("ArrowDown");
    await expect(names).toHaveText([/Origin/, /Wells/, /Plan/]);
    await expect(grip).toBeFocused();
    await colourAt().toBe(ORANGE);
    await grip.dragTo(names.first());
    await expect(names).toHaveText([/Wells/, /Origin/, /Plan/]);
    await colourAt().toBe(BLUE);
  });

  await test.step("opacity, emphasis and the geometry field", async () => {
    await inspector.button("Options of Wells · MAIN").press("Enter");
    const corner = { ...wells, x: wells.x - wells.width / 2 + 6, y: wells.y - wells.height / 2 + 6 };
    const { opacity } = await paintAt(inspector, corner);
    await root.getByLabel("Opacity").fill("50");
    await expect.poll(async () => (await paintAt(inspector, corner)).opacity / opacity).toBeCloseTo(0.5, 1);
    await root.getByLabel("Opacity").press("End");

    await map.click({ button: "right" });
    await page.getByRole("menuitemcheckbox", { name: "Emphasise small features" }).click();
    await inspector.expectPixels("features").toBeGreaterThan(wells.pixels * 1.5);
    await inspector.button("Emphasise small features").click();
    await inspector.expectPixels("features").toBe(wells.pixels);

    const field = root.getByRole("combobox", { name: "Geometry", exact: true });
    await field.selectOption({ label: "geom_label" });
    await expect.poll(async () => (await inspector.ink("features")).width).toBeLessThan(wells.width / 5);
    await field.selectOption({ label: "geometry" });
    await expect.poll(async () => (await inspector.ink("features")).width).toBe(wells.width);
  });

  await test.step("colour by a field, with a legend that follows the filter", async () => {
    await root.getByLabel("Colour by").selectOption({ label: "kind" });
    const legend = root.getByRole("group", { name: "Legend of Wells · MAIN" });
    await expect(legend.locator(".hop-Legend-class")).toHaveText([`${MARKUP}1`, "dry2", "null1"]);
    const dry = { ...wells, x: wells.x + wells.width / 2 - 6, y: wells.y - wells.height / 2 + 6 };
    await colourAt(dry).toBe(ORANGE);
    await expectAccessible(root);
    await inspector.search.fill("dry");
    await expect(legend.locator(".hop-Legend-class")).toHaveText(["dry2"]);
    await expect(legend.getByLabel("Colour of dry")).toHaveValue(ORANGE);
    await legend.getByLabel("Colour of dry").fill(BLUE);
    await colourAt(dry).toBe(BLUE);
    await inspector.search.fill("");
    await inspector.filter("kind", "is null");
    await inspector.button("Zoom to layer").click();
    await page.mouse.move(0, 0);
    await expect(root.locator(".hop-Map-coordinates")).toHaveText("2599000, 1200500");
    await inspector.button("Show all").click();
    await inspector.button("Zoom to extent").click();
    await root.getByLabel("Colour by").selectOption({ index: 0 });
    await root.getByLabel("Colour by").press("Escape");
    await expect(inspector.button("Options of Wells · MAIN")).toBeFocused();
  });

  await test.step("overlapping features of all layers are offered, by keys", async () => {
    await expect(inspector.counts).toContainText("4 rows");
    await map.press("Enter");
    const offered = root.locator(".hop-Picker-list button");
    await expect(offered).toHaveText([`${MARKUP}Wells #1`, "observatoryOrigin #1"]);
    await expect(offered.first()).toBeFocused();
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await expect(inspector.details).toContainText("SRID=4326;POINT(7.43863242 46.95108277)");
    await expectAccessible(root);
    await keyboard.press("Escape");
    await expect(map).toBeFocused();
    await names.first().click();
  });

  await test.step("a box, by pointer and by keys", async () => {
    const [left, right] = [wells.x - wells.width / 2 - 8, wells.x + wells.width / 2 + 8];
    const [top, bottom] = [wells.y - wells.height / 2 - 8, wells.y + wells.height / 2 + 8];
    await inspector.button("Select by box").click();
    await drag(inspector, [left + 40, top], [left, bottom]);
    await expect(inspector.selectedRows).toHaveText([/2599000 1199500/, /2599000 1200500/]);
    await keyboard.press("Enter");
    await expect(inspector.selectedRows).toHaveText([/2600000 1200000/]);
    for (let step = 0; step < 30; step++) await keyboard.press("Shift+ArrowRight");
    for (let step = 0; step < 12; step++) await keyboard.press("Shift+ArrowUp");
    await keyboard.press("Enter");
    await expect(inspector.selectedRows).toHaveCount(4);
    await keyboard.press("Escape");
    await expect(inspector.button("Select by box")).toHaveAttribute("aria-pressed", "false");

    await map.press("Enter");
    await inspector.button("Close").click();
    await keyboard.down("Control");
    await drag(inspector, [right - 30, top + 30], [right, top]);
    await keyboard.up("Control");
    await expect(inspector.selectedRows).toHaveText([/2600000 1200000/, /2601000 1200500/]);
    await map.click({ position: { x: right - 14, y: top + 14 }, modifiers: ["Control"] });
    await expect(inspector.selectedRows).toHaveText([/2600000 1200000/]);
  });

  await test.step("a layer without a CRS has a map of its own, and each map keeps its place", async () => {
    await inspector.button("Zoom in").focus();
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await expect.poll(async () => (await inspector.ink("features")).width).toBeLessThan(wells.width * 0.6);
    const scale = await root.locator(".hop-Map-ratio").innerText();
    await expect(root.getByRole("listitem").last()).toContainText("no CRS", { useInnerText: true });
    await inspector.button("Switch to 1 layer without a CRS").click();
    await expect(mapStatus).toContainText(/No known CRS.*1 pixel = 0\.1\d+ units16\.0, 22\.0/);
    await inspector.expectPixels("outline").toBe(0);
    await inspector.button("Switch to 2 layers with a CRS").click();
    await expect(root.locator(".hop-Map-ratio")).toHaveText(scale);
  });

  await test.step("removing layers", async () => {
    await inspector.button("Remove Wells · MAIN").press("Enter");
    await expect(names).toHaveText([/Origin/, /Plan/]);
    await expect(root.locator(".hop-Layer-label").first()).toBeFocused();
    await expect(mapStatus).toContainText("EPSG:4326");
    await colourAt().toBe(ORANGE);
    await inspector.button("Remove Origin · MAIN").click();
    await expect(mapStatus).toContainText("No known CRS");
    await expect.poll(async () => (await inspector.ink("features")).height).toBeGreaterThan(250);
    await expect(inspector.button(/^Remove|^Switch/)).toHaveCount(0);
  });

  await test.step("a box with more rows than a selection holds", async () => {
    const many = await (await lab.run(1)).live();
    const { x, y, width, height } = await many.drawn("features");
    await many.button("Select by box").click();
    await drag(many, [x - width / 2 - 5, y + height / 2 + 5], [x + width / 2 + 5, y - height / 2 - 5]);
    await expect(many.mapStatus).toContainText(
      /The box holds 100,200 rows of many\.csv.*Only 100,000 of them are selected/,
    );
    await expect(many.counts).toContainText("100,000 selected");
  });

  await test.step("the pictures in the documentation", async () => {
    if (!takesPictures) return;
    const places = await (await lab.run(2)).live();
    await places.root.getByLabel("Colour of Countries · MAIN").fill("#b0b4ba");
    await places.button("Options of Source · MAIN").click();
    await places.root.getByLabel("Colour by").selectOption({ label: "canton" });
    await places.button("Zoom to layer").click();
    await places.drawn("features");
    await places.cell(1, 1).click();
    await places.map.click({ position: await places.drawn("selection") });
    await places.drawn("selection");
    await picture(places.root, "map.png");

    await page.setViewportSize({ width: 560, height: 1400 });
    await page.theme.setDarkTheme();
    await places.root.getByLabel("Colour by").selectOption({ label: "north" });
    await places.button("Zoom to layer").click();
    await places.button("Options of Source · MAIN").click();
    await places.drawn("selection");
    await expectAccessible(places.root);
    await picture(places.root, "map-narrow.png");
  });
});
