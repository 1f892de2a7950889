import Coordinate from "jsts/org/locationtech/jts/geom/Coordinate.js";
import GeometryFactory from "jsts/org/locationtech/jts/geom/GeometryFactory.js";
import IsValidOp from "jsts/org/locationtech/jts/operation/valid/IsValidOp.js";
import { flatten } from "./flatten";
import type { Shape } from "./shape";

const factory = new GeometryFactory();
const MIN_RING_VERTICES = 4;

/** Why a shape breaks the OGC's rules, and where; null if it is valid. Curves are judged by their chords. */
export function invalidReason(shape: Shape): string | null {
  if (shape.root.type === "GeometryCollection") {
    // Its members may overlap, unlike those of a MultiPolygon.
    return shape.root.parts.reduce<string | null>(
      (reason, root) => reason ?? invalidReason({ ...shape, root }),
      null,
    );
  }
  const { lines, polygons } = flatten(shape);
  // jsts cannot even build such a ring.
  const short = polygons.flat().find((ring) => ring.length < 2 * MIN_RING_VERTICES);
  if (short) return reasonAt("Too few distinct points in geometry component", short[0], short[1]);

  const geometry =
    polygons.length > 0
      ? factory.createMultiPolygon(polygons.map(polygonOf))
      : factory.createMultiLineString(lines.map((line) => factory.createLineString(coordinatesOf(line))));
  const fault = new IsValidOp(geometry).getValidationError();
  if (!fault) return null;
  const { x, y } = fault.getCoordinate();
  return reasonAt(fault.getMessage(), x, y);
}

function polygonOf(rings: number[][]): unknown {
  const [shell, ...holes] = rings.map((ring) => factory.createLinearRing(coordinatesOf(ring)));
  return factory.createPolygon(shell, holes);
}

function coordinatesOf(path: number[]): Coordinate[] {
  return Array.from({ length: path.length / 2 }, (_, i) => new Coordinate(path[2 * i], path[2 * i + 1]));
}

function reasonAt(reason: string, x: number, y: number): string {
  return `${reason} at (${x} ${y})`;
}
