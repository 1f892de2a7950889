import { expect, test } from "./support/lab";
import { gridPipeline, inspectCell } from "./support/pipelines";

test("the status line names an assumed and approximate system, and shapes cross 180°", async ({ lab }) => {
  const geometries = {
    unlabelled: "LINESTRING(600000 200000, 683000 248000)",
    crossing: "SRID=4326;POLYGON((179 0, -179 0, -179 1, 179 1, 179 0))",
  };
  for (const [name, text] of Object.entries(geometries))
    lab.write(`${name}.hpl`, gridPipeline(["geometry:String"], [[text]]));
  await lab.openNew([inspectCell("unlabelled.hpl", '"Source", { crs: 21781 }'), inspectCell("crossing.hpl")]);

  const labelled = await (await lab.run(0)).live();
  await expect(labelled.mapStatus).toContainText(
    "Geometry without an SRID is taken as EPSG:21781. Positions in EPSG:21781 are approximate",
  );
  const [x] = await labelled.coordinatesAt(await labelled.drawn("features"));
  expect(Math.abs(x - 641_500)).toBeLessThan(2000);

  const crossing = await (await lab.run(1)).live();
  const ink = await crossing.drawn("features");
  expect(ink.width / ink.height).toBeCloseTo(2, 1);
  await crossing.map.click({ position: { x: ink.x + ink.width / 4, y: ink.y } });
  await expect(crossing.selectedRows).toContainText("179 0");
  await crossing.button("Zoom to selection").click();
  const mapWidth = (await crossing.map.boundingBox())!.width;
  await expect.poll(async () => (await crossing.drawn("selection")).width / mapWidth).toBeGreaterThan(0.7);
});
