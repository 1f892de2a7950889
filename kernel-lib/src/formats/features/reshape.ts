import { pathOf } from "../../geometry/flatten";
import { type Dimensions, hasCurveType, type Part, type Shape } from "../../geometry/shape";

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
  CurvePolygon: "Polygon",
  MultiCurve: "MultiLineString",
  MultiSurface: "MultiPolygon",
} as const;

/** A shape with curves becomes their chords, in XY. */
export function withoutCurves(shape: Shape): Shape {
  if (!hasCurveType(shape.root)) return shape;
  function convert(part: Part): Part {
    if (part.type === "CircularString" || part.type === "CompoundCurve") {
      return { type: "LineString", coordinates: pathOf(part, 2) };
    }
    if (!("parts" in part)) return part;
    const type = LINEAR_TYPES[part.type as keyof typeof LINEAR_TYPES] ?? part.type;
    return { type, parts: part.parts.map(convert) };
  }
  return { srid: shape.srid, dimensions: "XY", root: convert(withDimensions(shape, "XY").root) };
}
