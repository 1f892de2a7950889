import { Geometry } from "../../src/geometry/geometry";
import { textOfGeometry } from "../../src/values/geometry-value";
import type { Row } from "../../src/values/value";

export const square = (x: number, y: number, side = 2) =>
  `POLYGON ((${x} ${y}, ${x} ${y + side}, ${x + side} ${y + side}, ${x + side} ${y}, ${x} ${y}))`;

/** With geometry as Hop spells it. */
export const spelled = (rows: readonly Row[]) =>
  rows.map((row) => row.map((value) => (value instanceof Geometry ? textOfGeometry(value) : value)));
