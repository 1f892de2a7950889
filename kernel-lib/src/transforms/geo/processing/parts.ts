import { chunksOf } from "../../../collections";
import { InspectorError } from "../../../errors";
import { dimensionsWith, MULTI_TYPES, withDimensions } from "../../../formats/features/reshape";
import { MEMBERS } from "../../../geometry/grammar";
import {
  type CompositePart,
  type Extent,
  extentOf,
  type Part,
  type Shape,
  visitVertexParts,
} from "../../../geometry/shape";

export function isOfKind({ root }: Shape, kind: "Point" | "LineString" | "Polygon"): boolean {
  return root.type === kind || root.type === MULTI_TYPES[kind];
}

/** The members of a collection, or else the shape itself. */
export function membersOf(shape: Shape): Shape[] {
  const { root } = shape;
  return "parts" in root && root.type !== "Polygon"
    ? root.parts.map((part) => ({ ...shape, root: part }))
    : [shape];
}

/** Its points, lines or polygons, from any depth. */
export function leavesOf(shape: Shape): Shape[] {
  return MULTI_TYPES[shape.root.type] ? [shape] : membersOf(shape).flatMap(leavesOf);
}

export function collectionOf(
  shapes: readonly Shape[],
  type: CompositePart["type"] = "GeometryCollection",
): Shape {
  const has = (letter: string): boolean => shapes.some(({ dimensions }) => dimensions.includes(letter));
  const dimensions = dimensionsWith(has("Z"), has("M"));
  const parts = shapes.map((shape) => withDimensions(shape, dimensions).root);
  return { srid: shapes[0]?.srid ?? 0, dimensions, root: { type, parts } };
}

/** In the narrowest type that holds them all. One shape stays as it is. */
export function combined(shapes: readonly Shape[]): Shape {
  if (shapes.length === 1) return shapes[0];
  const type = shapes[0] && MULTI_TYPES[shapes[0].root.type];
  const isUniform = type && shapes.every(({ root }) => MEMBERS[type].allowed.includes(root.type));
  return collectionOf(shapes, isUniform ? type : "GeometryCollection");
}

export function verticesOf(shape: Shape): number[][] {
  const paths: number[][][] = [];
  visitVertexParts(shape.root, ({ coordinates }) =>
    paths.push(chunksOf(coordinates, shape.dimensions.length)),
  );
  return paths.flat();
}

/** The one SRID that two may share, where 0 goes with any. */
export function commonSrid(first: number, second: number): number {
  if (first && second && first !== second)
    throw new InspectorError(`The geometries have different SRIDs: ${first} and ${second}.`);
  return first || second;
}

/** As in JTS: a polygon's is that of its outer ring, even if a hole lies outside. Null when the shape is empty. */
export function envelopeOf(shape: Shape): Extent | null {
  const outline = (part: Part): Part =>
    "parts" in part
      ? {
          ...part,
          parts: (/^(Curve)?Polygon$/.test(part.type) ? part.parts.slice(0, 1) : part.parts).map(outline),
        }
      : part;
  return extentOf({ ...shape, root: outline(shape.root) });
}
