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
