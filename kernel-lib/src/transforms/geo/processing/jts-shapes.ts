import Coordinate from "jsts/org/locationtech/jts/geom/Coordinate.js";
import CoordinateXYZM from "jsts/org/locationtech/jts/geom/CoordinateXYZM.js";
import GeometryFactory from "jsts/org/locationtech/jts/geom/GeometryFactory.js";
import { chunksOf } from "../../../collections";
import { InspectorError } from "../../../errors";
import { dimensionsWith } from "../../../formats/features/reshape";
import type { CompositePart, Part, Shape, VertexPart } from "../../../geometry/shape";

export interface JtsCoordinate {
  readonly x: number;
  readonly y: number;
  getZ(): number;
  getM(): number;
}

/** What we use of jsts's geometries, whose own declarations leave most types open. */
export interface JtsGeometry {
  getGeometryType(): string;
  isEmpty(): boolean;
  getArea(): number;
  getLength(): number;
  getCoordinates(): JtsCoordinate[];
  getNumGeometries(): number;
  getGeometryN(index: number): JtsGeometry;
  getExteriorRing(): JtsGeometry;
  getNumInteriorRing(): number;
  getInteriorRingN(index: number): JtsGeometry;
  getEnvelope(): JtsGeometry;
}

export const factory = new GeometryFactory();

/** The shape must have no curves. */
export function toJts({ root, dimensions }: Shape): JtsGeometry {
  const [z, m] = [dimensions.indexOf("Z"), dimensions.indexOf("M")];
  const coordinatesOf = (part: Part): unknown[] =>
    chunksOf((part as VertexPart).coordinates, dimensions.length).map((vertex) =>
      m < 0
        ? new Coordinate(vertex[0], vertex[1], vertex[z] ?? NaN)
        : new CoordinateXYZM(vertex[0], vertex[1], vertex[z] ?? NaN, vertex[m]),
    );

  function ringOf(part: Part): unknown {
    const ring = coordinatesOf(part);
    if (ring.length === 2) throw new InspectorError("A ring has only two vertices.");
    // JTS takes a ring of three vertices, but jsts wants four.
    return factory.createLinearRing(ring.length === 3 ? [...ring, ring[2]] : ring);
  }

  function build(part: Part): unknown {
    if (!("parts" in part)) {
      if (part.type !== "Point") return factory.createLineString(coordinatesOf(part));
      return factory.createPoint(...coordinatesOf(part));
    }
    if (part.type !== "Polygon") return factory[`create${part.type as "MultiPoint"}`](part.parts.map(build));
    const [shell, ...holes] = part.parts.map(ringOf);
    return shell ? factory.createPolygon(shell, holes) : factory.createPolygon();
  }

  return build(root) as JtsGeometry;
}

/** It has the SRID of `source`, and those of its Z and M for which some vertex has a value. */
export function fromJts(geometry: JtsGeometry, source: Shape): Shape {
  const has = (letter: "Z" | "M"): boolean =>
    source.dimensions.includes(letter) &&
    geometry.getCoordinates().some((vertex) => !Number.isNaN(vertex[`get${letter}`]()));
  const [hasZ, hasM] = [has("Z"), has("M")];

  function partOf(own: JtsGeometry): Part {
    const type = own.getGeometryType();
    if (type === "Polygon") {
      const holes = Array.from({ length: own.getNumInteriorRing() }, (_, i) => own.getInteriorRingN(i));
      return { type, parts: own.isEmpty() ? [] : [own.getExteriorRing(), ...holes].map(partOf) };
    }
    if (/^Multi|Collection/.test(type)) {
      const parts = Array.from({ length: own.getNumGeometries() }, (_, i) => partOf(own.getGeometryN(i)));
      return { type: type as CompositePart["type"], parts };
    }
    const coordinates: number[] = [];
    for (const vertex of own.getCoordinates()) {
      coordinates.push(vertex.x, vertex.y);
      if (hasZ) coordinates.push(vertex.getZ());
      if (hasM) coordinates.push(vertex.getM());
    }
    return { type: type === "Point" ? type : "LineString", coordinates };
  }

  const dimensions = dimensionsWith(hasZ, hasM);
  return { srid: source.srid, dimensions, root: partOf(geometry) };
}
