// Reads GEOS's geometries where they lie. Its WKB writer takes as long as a buffer does.
import type initGeos from "geos-wasm";
import { InspectorError } from "../../../errors";
import { grouped, LIMITS } from "../../../geometry/grammar";
import type { Part, Shape } from "../../../geometry/shape";

export type Api = Awaited<ReturnType<typeof initGeos>>;
/** An address in GEOS's memory. 0 stands for a failure. */
export type Pointer = number;

/** By GEOS's number. The third is a ring. */
// prettier-ignore
const TYPES = [
  "Point", "LineString", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection",
] as const;

export function fromGeos(api: Api, geometry: Pointer, srid: number): Shape {
  const vertices = api.GEOSGetNumCoordinates(geometry);
  if (vertices > LIMITS.vertices)
    throw new InspectorError(`The result has more vertices than the limit of ${grouped(LIMITS.vertices)}.`);
  const hasZ = api.GEOSHasZ(geometry);
  const stride = 2 + hasZ;
  const room = allocate(api, 8 * stride * vertices + 8);

  function coordinatesOf(path: Pointer): number[] {
    const coordinates = new Array<number>(stride * api.GEOSGetNumCoordinates(path));
    if (coordinates.length === 0) return coordinates;
    api.GEOSCoordSeq_copyToBuffer(api.GEOSGeom_getCoordSeq(path), room, hasZ, 0);
    const copied = new Float64Array(api.Module.HEAPU8.buffer, room, coordinates.length);
    for (let at = 0; at < coordinates.length; at++) coordinates[at] = copied[at];
    return coordinates;
  }

  function partOf(own: Pointer): Part {
    const type = TYPES[api.GEOSGeomTypeId(own)];
    if (type === "Point" || type === "LineString") return { type, coordinates: coordinatesOf(own) };
    const parts: Part[] = [];
    if (type !== "Polygon") {
      for (let at = 0, count = api.GEOSGetNumGeometries(own); at < count; at++)
        parts.push(partOf(api.GEOSGetGeometryN(own, at)));
    } else if (!api.GEOSisEmpty(own)) {
      parts.push(partOf(api.GEOSGetExteriorRing(own)));
      for (let at = 0, count = api.GEOSGetNumInteriorRings(own); at < count; at++)
        parts.push(partOf(api.GEOSGetInteriorRingN(own, at)));
    }
    return { type, parts };
  }

  try {
    return { srid, dimensions: hasZ ? "XYZ" : "XY", root: partOf(geometry) };
  } finally {
    api.Module._free(room);
  }
}

export function allocate(api: Api, size: number): Pointer {
  const place = api.Module._malloc(size);
  if (place) return place;
  throw new InspectorError("The geometries need more memory than GEOS can have. Give it fewer rows.");
}
