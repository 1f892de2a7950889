import { crsCaveat, crsDefinition } from "../../src/geometry/crs-registry";
import { WORLD_EDGE } from "../../src/geometry/projection";
import type { Extent } from "../../src/geometry/shape";
import { extentsMeet, placementTouches, Placer, worldCopies } from "../../src/protocol/placement";

function placed(text: string) {
  const placer = new Placer({ definitionOf: crsDefinition, caveatOf: crsCaveat, assumedSrid: 4326 });
  const placement = placer.add(text)!;
  const { extent } = placement;
  const isAt = (longitude: number, y = 50_000) => {
    const x = (longitude / 180) * WORLD_EDGE;
    const spot: Extent = [x - 1000, y - 1000, x + 1000, y + 1000];
    return (
      worldCopies(spot, true).some((copy) => extentsMeet(copy, extent)) && placementTouches(placement, spot)
    );
  };
  return { span: [extent[0], extent[2]].map((x) => Math.round((x / WORLD_EDGE) * 180)), isAt };
}

test.each([
  "LINESTRING(179 0.45, -179 0.45)",
  "LINESTRING(-179 0.45, -180 0.45, 180 0.45, 179 0.45)",
  "LINESTRING(179 0.45, 181 0.45)",
  "POLYGON((179 0, -179 0, -179 1, 179 1, 179 0))",
  "POLYGON((-179 0, -179 1, 179 1, 179 0, -179 0))",
  "MULTIPOLYGON(((179 0, 180 0, 180 1, 179 1, 179 0)), ((-180 0, -179 0, -179 1, -180 1, -180 0)))",
])("%s lies on both sides of 180°, and nowhere else", (text) => {
  const { span, isAt } = placed(text);
  expect(span).toEqual([179, 181]);
  expect([179.5, -179.5, 180.5, 0, 170].map((x) => isAt(x))).toEqual([true, true, true, false, false]);
});

test("holes stay open, on either side and across", () => {
  const hole = (west: number, east: number) => `(${west} 0, ${east} 0, ${east} 1, ${west} 1, ${west} 0)`;
  const { isAt } = placed(
    `POLYGON((170 -5, -170 -5, -170 5, 170 5, 170 -5), ${hole(179, -179)}, ${hole(-176, -174)})`,
  );
  expect([175, 179.5, -179.5, -177, -175].map((x) => isAt(x))).toEqual([true, false, false, true, false]);
});

test.each([
  "POLYGON((-180 -90, 180 -90, 180 90, -180 90, -180 -90))",
  "POLYGON((-180 -10, 30 -10, 30 10, -180 10, -180 -10))",
  "LINESTRING(-180 0.45, 180 0.45)",
])("%s starts at the edge, and is as wide as it says", (text) => {
  expect([-170, 0].map((x) => placed(text).isAt(x))).toEqual([true, true]);
});

test("a ring around the South Pole encloses it", () => {
  const { isAt } = placed("SRID=3031;POLYGON((-1e6 -1e6, 1e6 -1e6, 1e6 1e6, -1e6 1e6, -1e6 -1e6))");
  expect([-179, -90, 0, 179].map((x) => isAt(x, -19e6))).toEqual([true, true, true, true]);
  expect(isAt(0, -9e6)).toBe(false);
});
