import { chordsOf, QUARTER_TURN } from "./arc";

export type Dimensions = "XY" | "XYZ" | "XYM" | "XYZM";

/** Min x, min y, max x, max y. */
export type Extent = [number, number, number, number];

/** Geometry made of vertices. `coordinates` is flat, with one number per letter of the dimensions. */
export interface VertexPart {
  type: "Point" | "LineString" | "CircularString";
  coordinates: number[];
}

/** Geometry made of other geometry. A polygon's parts are its rings, the outer one first. */
export interface CompositePart {
  type:
    | "Polygon"
    | "MultiPoint"
    | "MultiLineString"
    | "MultiPolygon"
    | "GeometryCollection"
    | "CompoundCurve"
    | "CurvePolygon"
    | "MultiCurve"
    | "MultiSurface";
  parts: Part[];
}

export type Part = VertexPart | CompositePart;

/** A parsed geometry. */
export interface Shape {
  /** 0 when unknown. */
  srid: number;
  dimensions: Dimensions;
  root: Part;
}

export function isEmpty(shape: Shape): boolean {
  return !hasVertices(shape.root);
}

export function hasVertices(part: Part): boolean {
  return "parts" in part ? part.parts.some(hasVertices) : part.coordinates.length > 0;
}

/** Whether any of the five curve types occurs, with or without an arc in it. */
export function hasCurveType(part: Part): boolean {
  if (part.type === "GeometryCollection") return part.parts.some(hasCurveType);
  return /Circular|Curve|Surface/.test(part.type);
}

/** The vertices as stored: an arc has three, and a ring's closing vertex counts. */
export function vertexCount(shape: Shape): number {
  let ordinates = 0;
  visitVertexParts(shape.root, (part) => (ordinates += part.coordinates.length));
  return ordinates / shape.dimensions.length;
}

/** Includes the bulge of arcs. Null when the shape is empty. */
export function extentOf(shape: Shape): Extent | null {
  const stride = shape.dimensions.length;
  const extent = noExtent();
  visitVertexParts(shape.root, ({ type, coordinates }) => {
    if (type === "CircularString") growExtent(extent, chordsOf(coordinates, stride, QUARTER_TURN), 2);
    else growExtent(extent, coordinates, stride);
  });
  return extentOrNull(extent);
}

export function visitVertexParts(part: Part, visit: (part: VertexPart) => void): void {
  if ("parts" in part) for (const member of part.parts) visitVertexParts(member, visit);
  else visit(part);
}

export function hasOrdinate(
  { root, dimensions }: Shape,
  letter: string,
  test: (value: number) => boolean,
): boolean {
  const offset = dimensions.indexOf(letter);
  let found = false;
  if (offset < 0) return false;
  visitVertexParts(root, ({ coordinates }) => {
    found ||= coordinates.some((value, i) => i % dimensions.length === offset && test(value));
  });
  return found;
}

/** An extent that holds nothing yet, to be grown. */
export function noExtent(): Extent {
  return [Infinity, Infinity, -Infinity, -Infinity];
}

export function extentOrNull(extent: Extent): Extent | null {
  return extent[0] <= extent[2] ? extent : null;
}

export function grown([minX, minY, maxX, maxY]: Extent, margin: number): Extent {
  return [minX - margin, minY - margin, maxX + margin, maxY + margin];
}

/** Its min lies beyond its max if they have nothing in common. */
export function intersection(a: Extent, b: Extent): Extent {
  return [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
}

export function growExtent(extent: Extent, coordinates: readonly number[], stride: number): void {
  for (let i = 0; i < coordinates.length; i += stride) {
    const x = coordinates[i];
    const y = coordinates[i + 1];
    if (x < extent[0]) extent[0] = x;
    if (y < extent[1]) extent[1] = y;
    if (x > extent[2]) extent[2] = x;
    if (y > extent[3]) extent[3] = y;
  }
}

/** A shape as it is drawn. Every list of numbers is flat x,y pairs; a polygon is its rings, the outer first. */
export interface FlatShape {
  points: number[];
  lines: number[][];
  polygons: number[][][];
}
