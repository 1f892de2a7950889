import { invalidReason } from "../../src/geometry/validity";
import { shapeOf } from "./shapes";

const SQUARE = "(0 0,4 0,4 4,0 4,0 0)";
const OVERLAPPING = "(2 2,6 2,6 6,2 6,2 2)";

test.each([
  "POINT EMPTY",
  "MULTIPOINT(1 2,1 2)",
  "LINESTRING(0 0,2 2,2 0,0 2)",
  `POLYGON(${SQUARE},(1 1,2 1,2 2,1 1))`,
  `GEOMETRYCOLLECTION(POLYGON(${SQUARE}),POLYGON(${OVERLAPPING}))`,
  "CURVEPOLYGON(CIRCULARSTRING(0 0,4 0,0 0),CIRCULARSTRING(1 0,3 0,1 0))",
])("%s is valid", (text) => {
  expect(invalidReason(shapeOf(text))).toBeNull();
});

test.each([
  ["POLYGON((0 0,2 2,2 0,0 2,0 0))", "Self-intersection at (1 1)"],
  ["GEOMETRYCOLLECTION(POINT(0 0),POLYGON((0 0,2 2,2 0,0 2,0 0)))", "Self-intersection at (1 1)"],
  [`MULTIPOLYGON((${SQUARE}),(${OVERLAPPING}))`, "Self-intersection at ("],
  [`POLYGON(${SQUARE},(5 5,6 5,6 6,5 5))`, "Hole lies outside shell at (5 5)"],
  ["POLYGON((3 4,1 0,3 4))", "Too few distinct points in geometry component at (3 4)"],
  ["LINESTRING(1 1,1 1)", "Too few distinct points in geometry component at (1 1)"],
])("%s is not", (text, reason) => {
  expect(invalidReason(shapeOf(text))).toContain(reason);
});
