import { edited } from "../../support/field-edits";
import { square } from "../../support/geoprocessing";

const BOW_TIE = "POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))";
const CROSSING = "LINESTRING (0 0, 2 4, 2 0, 0 4)";

const calculate = (operationId: string, wkt: string | null, outputType = "NUMBER", more = {}) =>
  edited(["wkt"], [[wkt]], {
    type: "GEOMETRY_CALCULATOR_TRANSFORM",
    operationId,
    outputType,
    outputFieldName: "out",
    ...more,
  });

test.each<[string, string | null, number | bigint | boolean | string | null]>([
  ["AREA", "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 2 1, 2 2, 1 1))", 15.5],
  ["AREA", "LINESTRING (0 0, 1 1)", null],
  ["AREA", "broken", null],
  ["AREA", null, null],
  ["LENGTH", "MULTILINESTRING ((0 0, 3 4), (0 0, 0 1))", 6],
  ["PERIMETER", square(0, 0), 8],
  ["X", "POINT (1 2)", 1],
  ["X", "MULTIPOINT ((1 2))", null],
  ["Y", "POINT (1 2)", 2],
  ["Z", "POINT Z (1 2 3)", 3],
  ["Z", "POINT M (1 2 3)", null],
  ["CENTROID_X", square(2, 0), 3],
  ["CENTROID_Y", square(2, 0), 1],
  ["CENTROID_Y", BOW_TIE, null],
  ["INTERIOR_POINT_X", square(2, 0), 3],
  ["INTERIOR_POINT_Y", "LINESTRING (0 0, 1 5, 9 0)", 5],
  ["XMIN", square(1, 5), 1],
  ["YMIN", square(1, 5), 5],
  ["XMAX", square(1, 5), 3],
  ["XMAX", "POLYGON ((0 0, 10 0, 10 10, 0 0), (12 2, 16 2, 16 7, 12 2))", 10],
  ["YMAX", "CIRCULARSTRING (0 0, 1 1, 2 0)", 1],
  ["WIDTH", CROSSING, 2],
  ["HEIGHT", CROSSING, 4],
  ["HEIGHT", "POINT EMPTY", null],
  ["NUM_POINTS", square(0, 0), 5n],
  ["NUM_GEOMETRIES", "MULTIPOINT ((1 2), (3 4))", 2n],
  ["SRID", "SRID=2056;POINT (1 2)", 2056n],
  ["SRID", "POINT (1 2)", null],
  ["GEOMETRY_TYPE", "0101000000000000000000F03F0000000000000040", "Point"],
  ["IS_EMPTY", "POINT EMPTY", true],
  ["IS_VALID", BOW_TIE, false],
  ["IS_VALID", "POLYGON EMPTY", true],
  ["IS_VALID_REASON", "LINESTRING (1 1, 1 1)", "Too few distinct points in geometry component"],
  ["IS_VALID_REASON", square(0, 0), null],
  ["IS_VALID_ERROR_TYPE", BOW_TIE, "SELF_INTERSECTION"],
  ["IS_VALID_ERROR_TYPE", "POLYGON ((0 0, 1 0, 1 1, 0 0), (5 5, 6 5, 6 6, 5 5))", "HOLE_OUTSIDE_SHELL"],
  ["IS_VALID_LOCATION_X", BOW_TIE, 1],
  ["IS_VALID_LOCATION_Y", BOW_TIE, 1],
  ["IS_SIMPLE", CROSSING, false],
  ["IS_SIMPLE_LOCATION_X", CROSSING, 1],
  ["IS_SIMPLE_LOCATION_Y", CROSSING, 2],
])("%s of %s is %p", async (id, wkt, expected) => {
  const types: Record<string, string> = { bigint: "INTEGER", boolean: "BOOLEAN", number: "NUMBER" };
  expect((await calculate(id, wkt, types[typeof expected] ?? "STRING")).rows).toEqual([[wkt, expected]]);
});

test("text is spelled as in Java, and a circle is measured by its chords", async () => {
  expect((await calculate("AREA", square(0, 0), "STRING")).rows[0][1]).toBe("4.0");
  const [[, area]] = (await calculate("AREA", "CURVEPOLYGON (CIRCULARSTRING (0 0, 2 0, 0 0))")).rows;
  expect(area).toBeCloseTo(36 * Math.sin(Math.PI / 36), 12);
});

test("another field stands in for an absent one, with a note", async () => {
  const { notes } = await calculate("X", "POINT (1 2)", "NUMBER", { inputGeometryFieldName: "gone" });
  expect(notes.join()).toContain('"wkt" is used in its place');
});

test.each([
  ["AREA", "NUMBER", { errorMode: "FAIL" }, "does not apply to a Point"],
  ["AREA", "BOOLEAN", {}, "AREA gives NUMBER or STRING"],
  ["AREA", "NUMBER", { outputFieldName: "WKT" }, "exists already"],
  ["VOLUME", "NUMBER", {}, '"VOLUME" is not supported'],
])("%s as %s with %j fails", (id, type, more, message) =>
  expect(calculate(id, "POINT (1 2)", type, more)).rejects.toThrow(message),
);
