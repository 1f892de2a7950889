import fc from "fast-check";
import WKTReader from "jsts/org/locationtech/jts/io/WKTReader.js";
import RelateOp from "jsts/org/locationtech/jts/operation/relate/RelateOp.js";
import { extentOfFlat, flatten, touchesExtent } from "../../src/geometry/flatten";
import { extentOf, isEmpty, vertexCount, type Extent } from "../../src/geometry/shape";
import { shapeOf } from "./shapes";

const flatOf = (text: string) => flatten(shapeOf(text));
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 6));
const pairsOf = (path: number[]) => path.flatMap((x, i) => (i % 2 ? [] : [[x, path[i + 1]]]));

test("a collection is sorted into points, lines and polygons, without Z and empty members", () => {
  const shape = shapeOf(
    "GEOMETRYCOLLECTION Z(MULTIPOINT(1 2 9,EMPTY),POLYGON EMPTY,LINESTRING(0 0 9,1 1 9),POLYGON((0 0 9,4 0 9,4 4 9,0 0 9)))",
  );
  expect(flatten(shape)).toEqual({
    points: [1, 2],
    lines: [[0, 0, 1, 1]],
    polygons: [[[0, 0, 4, 0, 4, 4, 0, 0]]],
  });
  expect([vertexCount(shape), isEmpty(shape), extentOf(shape)]).toEqual([7, false, [0, 0, 4, 4]]);
  expect(isEmpty(shapeOf("GEOMETRYCOLLECTION(MULTIPOINT(EMPTY))"))).toBe(true);
  expect(extentOfFlat(flatOf("POINT EMPTY"))).toBeNull();
});

test("projecting leaves the shape as it was, and omits a part that has no place", () => {
  const shape = shapeOf("MULTILINESTRING((1 1,2 2),(1 1,9 9))");
  expect(flatten(shape, (x, y) => [x < 5 ? -x : NaN, y]).lines).toEqual([[-1, 1, -2, 2]]);
  expect(extentOf(shape)).toEqual([1, 1, 9, 9]);
});

describe("arcs", () => {
  test("three points make a half circle", () => {
    const vertices = pairsOf(flatOf("CIRCULARSTRING(0 0,1 1,2 0)").lines[0]);
    expect([vertices.length, vertices[0], vertices.at(-1)]).toEqual([181, [0, 0], [2, 0]]);
    for (const [x, y] of vertices) expect(y).toBeCloseTo(Math.sqrt(1 - (x - 1) ** 2), 9);
  });

  test.each([
    ["CIRCULARSTRING(-5 0,-3 4,5 0)", [-5, 0, 5, 5]],
    ["CIRCULARSTRING(-5 0,-3 -4,5 0)", [-5, -5, 5, 0]],
    ["CIRCULARSTRING(4 3,-3 4,4 -3)", [-5, -5, 4, 5]],
    ["CIRCULARSTRING(4 3,5 0,4 -3)", [4, -3, 5, 3]],
    ["CIRCULARSTRING(3 4,-3 -4,3 4)", [-5, -5, 5, 5]],
    ["CIRCULARSTRING(0 0,1 1,2 2)", [0, 0, 2, 2]],
    ["CIRCULARSTRING(1 1,1 1,1 1)", [1, 1, 1, 1]],
    ["CIRCULARSTRING M(0 0 7,1 1 7,2 0 7,3 -1 7,4 0 7)", [0, -1, 4, 1]],
    [
      "CIRCULARSTRING(2599999.95 1200000,2599999.97 1200000.04,2600000.05 1200000)",
      [2599999.95, 1200000, 2600000.05, 1200000.05],
    ],
  ])("%s has its true extent", (text, extent) => {
    expect(extentOf(shapeOf(text))).toEqual(near(extent));
    expect(extentOfFlat(flatOf(text))).toEqual(near(extent));
  });

  test("neighbours that share an arc get the same chords", () => {
    const forward = pairsOf(flatOf("CIRCULARSTRING(4 3,-3 4,4 -3)").lines[0]);
    expect(pairsOf(flatOf("CIRCULARSTRING(4 -3,-3 4,4 3)").lines[0]).reverse()).toEqual(forward.map(near));
  });

  test("a compound ring is one closed path", () => {
    const [[ring]] = flatOf("CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING(0 0,1 1,2 0),(2 0,0 0)))").polygons;
    expect([ring.length / 2, ring.slice(-4)]).toEqual([182, [2, 0, 0, 0]]);
  });
});

describe("touchesExtent", () => {
  const frame = flatOf("POLYGON((0 0,10 0,10 10,0 10,0 0),(3 3,7 3,7 7,3 7,3 3))");

  test.each<[string, Extent, boolean]>([
    ["the interior", [1, 1, 2, 2], true],
    ["the hole", [4, 4, 6, 6], false],
    ["the hole's edge", [4, 4, 7, 6], true],
    ["a corner", [10, 10, 11, 11], true],
    ["a point within", [1, 3, 1, 3], true],
    ["everything", [-Infinity, -Infinity, Infinity, Infinity], true],
    ["the outside", [11, 0, 12, 1], false],
  ])("%s", (_, extent, expected) => {
    expect(touchesExtent(frame, extent)).toBe(expected);
  });

  test("agrees with jsts", () => {
    const reader = new WKTReader();
    const position = fc.tuple(fc.nat(12), fc.nat(12));
    const side = fc.integer({ min: 1, max: 4 });
    fc.assert(
      fc.property(position, position, position, position, side, side, (a, b, c, [x, y], width, height) => {
        fc.pre((b[0] - a[0]) * (c[1] - a[1]) !== (b[1] - a[1]) * (c[0] - a[0]));
        const [right, top] = [x + width, y + height];
        const box = reader.read(`POLYGON((${x} ${y},${right} ${y},${right} ${top},${x} ${top},${x} ${y}))`);
        const path = [a, b, c, a].map((vertex) => vertex.join(" ")).join();
        for (const text of [`POINT(${a.join(" ")})`, `LINESTRING(${path})`, `POLYGON((${path}))`]) {
          expect(touchesExtent(flatOf(text), [x, y, right, top])).toBe(
            RelateOp.intersects(reader.read(text), box),
          );
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});
