import { InspectorError } from "../../errors";
import { grouped, LIMITS } from "../../geometry/grammar";
import type { Part, Shape, VertexPart } from "../../geometry/shape";
import { dimensionsWith } from "../features/reshape";
import { polygonsOf } from "../features/rings";

/** A shape type's last digit. Ten more has Z and perhaps M, and twenty more has M. */
export const FAMILIES = { point: 1, line: 3, polygon: 5, multiPoint: 8 } as const;

/** Anything below is a missing measure. */
const LEAST_MEASURE = -1e38;
/** Sorting rings into polygons takes the square of their number. */
const MOST_RINGS = 50_000;

export function isShapeType(type: number): boolean {
  return type === 0 || (type > 0 && type < 30 && Object.values<number>(FAMILIES).includes(type % 10));
}

/** "multi" gives every line and polygon as a collection, with the largest polygon first. */
export type ShapeForm = "multi" | "simplest";

/** The geometry of one record; null for a Null Shape. */
export function decodeShape(body: Buffer, fileType: number, srid: number, form: ShapeForm): Shape | null {
  const need = (bytes: number): void => {
    if (bytes > body.length) throw new InspectorError("The shape claims more points than its record holds.");
  };
  need(4);
  const type = body.readInt32LE(0);
  if (type === 0) return null;
  if (type !== fileType)
    throw new InspectorError(`The shape has the type ${type}, and the file ${fileType}.`);
  const family = type % 10;
  const isPoint = family === FAMILIES.point;
  const hasParts = family === FAMILIES.line || family === FAMILIES.polygon;
  need(isPoint ? 20 : hasParts ? 44 : 40);
  const partCount = hasParts ? body.readUInt32LE(36) : 0;
  const count = isPoint ? 1 : body.readUInt32LE(hasParts ? 40 : 36);
  const xyStart = isPoint ? 4 : hasParts ? 44 + 4 * partCount : 40;

  // Z and M follow in blocks of their own, each after its range.
  const range = isPoint ? 0 : 16;
  const zStart = xyStart + 16 * count + range;
  const hasZ = type > 10 && type < 20;
  const mStart = hasZ ? zStart + 8 * count + range : zStart;
  need(mStart - range);
  const measure = (i: number): number => body.readDoubleLE(mStart + 8 * i);
  let hasM = type > 10 && body.length >= mStart + 8 * count;
  // Many programs write an M block of nothing but missing values with every Z.
  if (hasM && hasZ && form === "simplest")
    hasM = Array.from({ length: count }).some((_, i) => measure(i) >= LEAST_MEASURE);
  const dimensions = dimensionsWith(hasZ, hasM);

  function vertices(type: VertexPart["type"], from: number, to: number): VertexPart {
    const coordinates: number[] = [];
    for (let i = from; i < to; i++) {
      coordinates.push(body.readDoubleLE(xyStart + 16 * i), body.readDoubleLE(xyStart + 16 * i + 8));
      if (hasZ) coordinates.push(body.readDoubleLE(zStart + 8 * i));
      if (hasM) coordinates.push(measure(i) < LEAST_MEASURE ? NaN : measure(i));
    }
    return { type, coordinates };
  }

  function root(): Part {
    if (isPoint) return vertices("Point", 0, 1);
    const [members, most] = [
      hasParts ? partCount : count,
      family === FAMILIES.polygon ? MOST_RINGS : LIMITS.parts,
    ];
    if (members > most)
      throw new InspectorError(`The shape has more parts than the limit of ${grouped(most)}.`);
    if (!hasParts) {
      return {
        type: "MultiPoint",
        parts: Array.from({ length: count }, (_, i) => vertices("Point", i, i + 1)),
      };
    }
    const startOf = (part: number): number => (part < partCount ? body.readUInt32LE(44 + 4 * part) : count);
    const paths = Array.from({ length: partCount }, (_, part) => {
      const [from, to] = [startOf(part), startOf(part + 1)];
      if (from >= to || to > count || (part === 0 && from > 0)) {
        throw new InspectorError("The parts of the shape are not in order.");
      }
      return vertices("LineString", from, to);
    });
    const isLine = family === FAMILIES.line;
    const parts = isLine
      ? paths
      : polygonsOf(paths, dimensions.length, form === "multi" ? "largest first" : "as given");
    if (form === "simplest" && parts.length === 1) return parts[0];
    return { type: isLine ? "MultiLineString" : "MultiPolygon", parts };
  }

  return { srid, dimensions, root: root() };
}
