import { InspectorError } from "../../errors";
import { pathOf } from "../../geometry/flatten";
import { Geometry } from "../../geometry/geometry";
import { readGeometry } from "../../geometry/read";
import {
  type Dimensions,
  hasCurveType,
  hasVertices,
  type Part,
  type Shape,
  visitVertexParts,
} from "../../geometry/shape";
import { toWkb } from "../../geometry/write";

/** Drops Z or M, or adds them as NaN. */
export function withDimensions(shape: Shape, dimensions: Dimensions): Shape {
  if (shape.dimensions === dimensions) return shape;
  const stride = shape.dimensions.length;
  const offsets = [...dimensions].map((letter) => shape.dimensions.indexOf(letter));
  function convert(part: Part): Part {
    if ("parts" in part) return { type: part.type, parts: part.parts.map(convert) };
    const coordinates: number[] = [];
    for (let i = 0; i < part.coordinates.length; i += stride) {
      for (const offset of offsets) coordinates.push(offset < 0 ? NaN : part.coordinates[i + offset]);
    }
    return { type: part.type, coordinates };
  }
  return { srid: shape.srid, dimensions, root: convert(shape.root) };
}

export function withoutM(shape: Shape): Shape {
  return withDimensions(shape, shape.dimensions.includes("Z") ? "XYZ" : "XY");
}

const LINEAR_TYPES = {
  CircularString: "LineString",
  CompoundCurve: "LineString",
  CurvePolygon: "Polygon",
  MultiCurve: "MultiLineString",
  MultiSurface: "MultiPolygon",
} as const;

export function linearType<T extends string>(type: T): T | (typeof LINEAR_TYPES)[keyof typeof LINEAR_TYPES] {
  return LINEAR_TYPES[type as keyof typeof LINEAR_TYPES] ?? type;
}

/** A shape with curves becomes their chords, in XY. */
export function withoutCurves(shape: Shape): Shape {
  if (!hasCurveType(shape.root)) return shape;
  function convert(part: Part): Part {
    if (part.type === "CircularString" || part.type === "CompoundCurve") {
      return { type: "LineString", coordinates: pathOf(part, 2) };
    }
    if (!("parts" in part)) return part;
    return { type: linearType(part.type), parts: part.parts.map(convert) } as Part;
  }
  return { srid: shape.srid, dimensions: "XY", root: convert(withDimensions(shape, "XY").root) };
}

const MULTI_TYPES = { Point: "MultiPoint", LineString: "MultiLineString", Polygon: "MultiPolygon" } as const;

/** A point, line or polygon becomes a collection of one. */
export function asMulti(shape: Shape): Shape {
  const type = MULTI_TYPES[shape.root.type as keyof typeof MULTI_TYPES];
  return type ? { ...shape, root: { type, parts: hasVertices(shape.root) ? [shape.root] : [] } } : shape;
}

export function geometryOf(shape: Shape): Geometry {
  return new Geometry(toWkb(shape), shape.srid);
}

/** Fails for malformed geometry. */
export function requireShape(geometry: Geometry): Shape {
  const reading = readGeometry(geometry);
  if ("error" in reading) throw new InspectorError(reading.error);
  return reading.shape;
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

/** A Z or M that is NaN throughout is none. */
export function dimensionsOf(shape: Shape): Dimensions {
  return `XY${["Z", "M"].filter((letter) => hasOrdinate(shape, letter, Number.isFinite)).join("")}` as Dimensions;
}
