import { crsDefinition } from "../../src/geometry/crs-registry";
import { extentOfFlat, flatten } from "../../src/geometry/flatten";
import { ExtentUnion, MapProjector, WORLD_EDGE } from "../../src/geometry/projection";
import type { Extent } from "../../src/geometry/shape";
import { shapeOf } from "./shapes";

const projector = new MapProjector(crsDefinition);
const degreesOf = (position: number[]) => projector.fromMap(4326)!(position[0], position[1]);
const near = (values: number[], decimals = 6) => values.map((value) => expect.closeTo(value, decimals));

function onMap(text: string) {
  const shape = shapeOf(text);
  return flatten(shape, projector.toMap(shape.srid)!);
}

// An SRID, a position, and what `gdaltransform -t_srs EPSG:3857` of GDAL 3.6 makes of it.
test.each([
  [2056, 2600000, 1200000, 828064.77, 5934093.19],
  [2056, 2830000, 1170000, 1162550.43, 5883769.05],
  [21781, 683000, 248000, 950411.34, 6003928.46],
  [25832, 500000, 5700000, 1001875.42, 6701494.04],
  [27700, 530000, 180000, -14288.3, 6710932.76],
  [4326, 7.53, 47.21, 838235.77, 5976419.03],
  [3857, 828000, 5934000, 828000.0, 5934000.0],
  [102100, 828000, 5934000, 828000.0, 5934000.0],
  [4150, 7.5, 47, 834789.2, 5941857.32],
  [2154, 652000, 6862000, 261134.59, 6250504.82],
  [28992, 121000, 487000, 544126.42, 6867273.0],
  [31370, 149000, 170000, 484746.81, 6593112.59],
  [31467, 3513000, 5404000, 1021449.61, 6236494.19],
  [3035, 4321000, 3210000, 1113194.91, 6800125.45],
  [2263, 988000, 213000, -8236135.65, 4975729.08],
  [26718, 585000, 4511000, -8236835.62, 4975163.92],
  [2048, 53000, 3755000, 2051267.44, -4018142.87],
  [7855, 320000, 5813000, 16136330.56, -4552995.5],
  [9210, 500000, 2300000, 11772245.43, 2367172.39],
  [3413, 500000, -2000000, -3446869.61, 11448467.99],
])("SRID %i puts %d / %d within a metre of GDAL", (srid, x, y, mapX, mapY) => {
  const [ourX, ourY] = projector.toMap(srid)!(x, y);
  expect(Math.hypot(ourX - mapX, ourY - mapY)).toBeLessThan(1);
  expect(projector.fromMap(srid)!(ourX, ourY)).toEqual(near([x, y], Math.abs(x) < 360 ? 6 : 1));
});

test("New Zealand's old grid is placed without its correction file, within 5 m", () => {
  const [x, y] = projector.toMap(27200)!(2659000, 5989000);
  expect(Math.hypot(x - 19456336.95, y + 5055524.49)).toBeLessThan(5);
});

test("the origin of LV95 has its datum shift", () => {
  expect(degreesOf(onMap("SRID=2056;POINT(2600000 1200000)").points)).toEqual(near([7.438632, 46.951083]));
});

test("longitude comes first, and rows in different systems meet on the map", () => {
  const [x, y] = onMap("SRID=4326;POINT(7.53 47.21)").points;
  const [solothurnX, solothurnY] = onMap("SRID=2056;POINT(2607400 1228500)").points;
  expect(Math.hypot(x - solothurnX, y - solothurnY)).toBeLessThan(1500);
});

test("an SRID that is absent, unknown, not horizontal or badly defined has no projection", () => {
  expect([0, 999_999, 5703, 4978].map((srid) => projector.toMap(srid))).toEqual([null, null, null, null]);
  expect(new MapProjector(() => "nonsense").fromMap(2056)).toBeNull();
});

test("a definition that arrives later is used", () => {
  const known = new Map();
  const late = new MapProjector((srid) => known.get(srid));
  expect(late.toMap(2056)).toBeNull();
  known.set(2056, crsDefinition(2056));
  expect(late.toMap(2056)!(2600000, 1200000)).toEqual(near([828064.77, 5934093.19], 1));
});

test("poles lie on the map's edge, and metres labelled as degrees nowhere", () => {
  expect(onMap("SRID=4326;MULTIPOINT(-180 -90,180 90)").points).toEqual(
    [-1, -1, 1, 1].map((n) => n * WORLD_EDGE),
  );
  expect(degreesOf(onMap("SRID=4326;POINT(350 10)").points)).toEqual(near([-10, 10]));
  expect(onMap("SRID=4326;POINT(2600000 1200000)").points).toEqual([]);
});

describe("ExtentUnion", () => {
  function unionOf(...spans: [number, number][]) {
    const union = new ExtentUnion();
    for (const [west, east] of spans) {
      union.add(
        extentOfFlat(onMap(`SRID=4326;POLYGON((${west} 0,${east} 0,${east} 1,${west} 1,${west} 0))`))!,
      );
    }
    return union;
  }
  const longitudesOf = (extent: Extent | null) => [extent![0], extent![2]].map((x) => (x / WORLD_EDGE) * 180);

  test("squares on both sides of the antimeridian have a narrow extent", () => {
    const union = unionOf([179, 180], [-180, -179]);
    expect(longitudesOf(union.extent(true))).toEqual(near([179, 181]));
    expect(longitudesOf(union.extent(false))).toEqual(near([-180, 180]));
  });

  test("others have the plain one", () => {
    expect(longitudesOf(unionOf([-9, -8], [7, 8]).extent(true))).toEqual(near([-9, 8]));
    expect(longitudesOf(unionOf([-180, 180], [-9, -8]).extent(true))).toEqual(near([-180, 180]));
    expect(longitudesOf(unionOf([-9, -8]).extent(true))).toEqual(near([-9, -8]));
    expect(unionOf().extent(true)).toBeNull();
  });
});
