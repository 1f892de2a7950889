import { InspectorError } from "../../../errors";
import { MEMBERS } from "../../../geometry/grammar";
import {
  type CompositePart,
  type Dimensions,
  type Extent,
  extentOf,
  type Part,
  type Shape,
  visitVertexParts,
} from "../../../geometry/shape";

const MULTI_TYPES: Partial<Record<Part["type"], CompositePart["type"]>> = {
  Point: "MultiPoint",
  LineString: "MultiLineString",
  Polygon: "MultiPolygon",
};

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

export function asMulti(shape: Shape): Shape {
  const type = MULTI_TYPES[shape.root.type];
  return type ? { ...shape, root: { type, parts: [shape.root] } } : shape;
}

export function collectionOf(
  shapes: readonly Shape[],
  type: CompositePart["type"] = "GeometryCollection",
): Shape {
  const has = (letter: string): string =>
    shapes.some(({ dimensions }) => dimensions.includes(letter)) ? letter : "";
  const dimensions = `XY${has("Z")}${has("M")}` as Dimensions;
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

/** Works on curves too. */
export function mapPaths(shape: Shape, change: (coordinates: number[]) => number[]): Shape {
  const changed = (part: Part): Part =>
    "parts" in part
      ? { type: part.type, parts: part.parts.map(changed) }
      : { type: part.type, coordinates: change(part.coordinates) };
  return { ...shape, root: changed(shape.root) };
}

export function verticesIn(coordinates: readonly number[], stride: number): number[][] {
  return Array.from({ length: coordinates.length / stride }, (_, i) =>
    coordinates.slice(i * stride, (i + 1) * stride),
  );
}

export function verticesOf(shape: Shape): number[][] {
  const paths: number[][][] = [];
  visitVertexParts(shape.root, ({ coordinates }) =>
    paths.push(verticesIn(coordinates, shape.dimensions.length)),
  );
  return paths.flat();
}

/** An ordinate that it lacks becomes NaN. */
export function withDimensions(shape: Shape, dimensions: Dimensions): Shape {
  if (shape.dimensions === dimensions) return shape;
  const places = [...dimensions].map((letter) => shape.dimensions.indexOf(letter));
  const picked = (coordinates: number[]): number[] =>
    verticesIn(coordinates, shape.dimensions.length).flatMap((vertex) =>
      places.map((place) => vertex[place] ?? NaN),
    );
  return { ...mapPaths(shape, picked), dimensions };
}

export function without(shape: Shape, letter: "Z" | "M"): Shape {
  return withDimensions(shape, shape.dimensions.replace(letter, "") as Dimensions);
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
