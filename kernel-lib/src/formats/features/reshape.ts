import { pathOf } from "../../geometry/flatten";
import { Geometry } from "../../geometry/geometry";
import { linearPart } from "../../geometry/linearize";
import {
  type CompositePart,
  type Dimensions,
  hasCurveType,
  hasOrdinate,
  hasVertices,
  type Part,
  type Shape,
} from "../../geometry/shape";
import { toWkb } from "../../geometry/write";

/** Drops Z or M, or adds them as NaN. */
export function withDimensions(shape: Shape, dimensions: Dimensions): Shape {
  if (shape.dimensions === dimensions) return shape;
  const stride = shape.dimensions.length;
  const offsets = [...dimensions].map((letter) => shape.dimensions.indexOf(letter));
  const convert = (path: number[]): number[] => {
    const coordinates: number[] = [];
    for (let i = 0; i < path.length; i += stride) {
      for (const offset of offsets) coordinates.push(offset < 0 ? NaN : path[i + offset]);
    }
    return coordinates;
  };
  return { ...mapPaths(shape, convert), dimensions };
}

export function withoutOrdinate(shape: Shape, letter: "Z" | "M"): Shape {
  if (shape.dimensions === "XY") return shape;
  return withDimensions(shape, shape.dimensions.replace(letter, "") as Dimensions);
}

export function dimensionsWith(hasZ: boolean, hasM: boolean): Dimensions {
  return `XY${hasZ ? "Z" : ""}${hasM ? "M" : ""}`;
}

/** A shape with curves becomes their chords, in XY. */
export function withoutCurves(shape: Shape): Shape {
  if (!hasCurveType(shape.root)) return shape;
  return {
    srid: shape.srid,
    dimensions: "XY",
    root: linearPart(withDimensions(shape, "XY").root, (curve) => pathOf(curve, 2)),
  };
}

export const MULTI_TYPES: Partial<Record<Part["type"], CompositePart["type"]>> = {
  Point: "MultiPoint",
  LineString: "MultiLineString",
  Polygon: "MultiPolygon",
};

/** A point, line or polygon becomes a collection of one. */
export function asMulti(shape: Shape): Shape {
  const type = MULTI_TYPES[shape.root.type];
  return type ? { ...shape, root: { type, parts: hasVertices(shape.root) ? [shape.root] : [] } } : shape;
}

export function geometryOf(shape: Shape): Geometry {
  return new Geometry(toWkb(shape), shape.srid);
}

/** A Z or M that is NaN throughout is none. */
export function dimensionsOf(shape: Shape): Dimensions {
  return dimensionsWith(hasOrdinate(shape, "Z", Number.isFinite), hasOrdinate(shape, "M", Number.isFinite));
}

/** Works on curves too. */
export function mapPaths(shape: Shape, change: (coordinates: number[]) => number[]): Shape {
  const changed = (part: Part): Part =>
    "parts" in part
      ? { type: part.type, parts: part.parts.map(changed) }
      : { type: part.type, coordinates: change(part.coordinates) };
  return { ...shape, root: changed(shape.root) };
}
