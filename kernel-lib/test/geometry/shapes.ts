import fc from "fast-check";
import { readGeometry } from "../../src/geometry/read";
import type { CompositePart, Dimensions, Part, Shape } from "../../src/geometry/shape";

export function shapeOf(value: Parameters<typeof readGeometry>[0]) {
  const reading = readGeometry(value);
  if ("error" in reading) throw new Error(reading.error);
  return reading.shape;
}

export function errorOf(value: Parameters<typeof readGeometry>[0]) {
  const reading = readGeometry(value);
  return "error" in reading ? reading.error : null;
}

/** Text has no negative zero, so adding 0 removes it. */
const ordinate = fc
  .oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer().map((n) => n / 1000),
  )
  .map((n) => n + 0);

/** Well-formed shapes. `plain` ones have no curves, no empty members and no nested collections, as wkx needs. */
export function anyShape(plain = false): fc.Arbitrary<Shape> {
  return fc.constantFrom<Dimensions>("XY", "XYZ", "XYM", "XYZM").chain((dimensions) =>
    fc.record(
      {
        srid: fc.constantFrom(0, 2056, 4326),
        dimensions: fc.constant(dimensions),
        root: anyPart(dimensions.length, plain),
      },
      { noNullPrototype: true },
    ),
  );
}

function anyPart(stride: number, plain: boolean): fc.Arbitrary<Part> {
  const vertex = fc.array(ordinate, { minLength: stride, maxLength: stride });
  const path = (type: "LineString" | "CircularString", vertices: number[][]): Part => ({
    type,
    coordinates: vertices.flat(),
  });
  const of = (type: CompositePart["type"], ...members: fc.Arbitrary<Part>[]) =>
    fc
      .array(fc.oneof(...members), { minLength: plain ? 1 : 0, maxLength: 3 })
      .map((parts): Part => ({ type, parts }));
  const four = fc.tuple(vertex, vertex, vertex, vertex);

  const point = (plain ? vertex : fc.oneof(vertex, fc.constant([]))).map((coordinates): Part => ({
    type: "Point",
    coordinates,
  }));
  const line = fc
    .array(vertex, { minLength: 2, maxLength: 5 })
    .map((vertices) => path("LineString", vertices));
  const ring = four.map((vertices) => path("LineString", [...vertices, vertices[0]]));
  const polygon = of("Polygon", ring);
  const linear = [
    point,
    line,
    polygon,
    of("MultiPoint", point),
    of("MultiLineString", line),
    of("MultiPolygon", polygon),
  ];
  if (plain) return fc.oneof(...linear, of("GeometryCollection", ...linear));

  const arcs = four.map((vertices) => path("CircularString", [...vertices, vertices[0]]));
  const compound = four.map(([a, b, c, d]): Part => ({
    type: "CompoundCurve",
    parts: [path("CircularString", [a, b, c]), path("LineString", [c, d, a])],
  }));
  const surface = of("CurvePolygon", ring, arcs, compound);
  const all = [
    ...linear,
    arcs,
    compound,
    surface,
    of("MultiCurve", line, arcs, compound),
    of("MultiSurface", polygon, surface),
  ];
  return fc.oneof(...all, of("GeometryCollection", ...all, of("GeometryCollection", ...all)));
}
