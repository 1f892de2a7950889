import { extentOfFlat, flatten, type FlatShape, type Project, touchesExtent } from "../geometry/flatten";
import { Geometry } from "../geometry/geometry";
import { extentOnMap, ExtentUnion, MapProjector, WORLD_EDGE } from "../geometry/projection";
import { type Reading, readGeometry } from "../geometry/read";
import { type Extent, extentOf, type Shape, vertexCount } from "../geometry/shape";
import type { Value } from "../values/value";
import type { GeometrySummary } from "./requests";
import type { CrsDefinitions, LayerSnapshot } from "./result";

export const MAX_PICKED_ROWS = 100;

/** Up to this size on the map, a projection bends a rectangle too little to matter for finding it. */
const SMALL_METRES = 10_000;

/** Where one geometry lies. */
export interface Placement {
  /** In Web Mercator if `georeferenced`, otherwise in the geometry's own coordinates. */
  extent: Extent;
  georeferenced: boolean;
  vertices: number;
}

/** Reads a cell of a geometry field. Null for null, and for blank text, which is how files write null. */
export function readCell(value: Value): Reading | null {
  if (value === null || value === "") return null;
  if (typeof value === "string" || value instanceof Geometry || ArrayBuffer.isView(value))
    return readGeometry(value);
  return { error: "The value is no geometry." };
}

/** What is known of coordinate systems. */
export interface CrsSource {
  definitionOf(srid: number): string | undefined;
  caveatOf(srid: number): string | undefined;
  /** For geometry without an SRID. */
  readonly assumedSrid?: number;
}

export function savedCrs({ info, crs, crsCaveats }: LayerSnapshot): CrsSource {
  return {
    definitionOf: (srid) => crs[srid],
    caveatOf: (srid) => crsCaveats?.[srid],
    assumedSrid: info.assumedSrid,
  };
}

/** Places the values of one geometry field on the map, and sums them up. */
export class Placer {
  private readonly projector: MapProjector;
  private readonly crs: CrsDefinitions = {};
  private readonly caveats: Record<number, string> = {};
  private assumes = false;
  private readonly srids = new Set<number>();
  private readonly counts = { null: 0, empty: 0, malformed: 0 };
  private readonly onEarth = { count: 0, union: new ExtentUnion() };
  private readonly elsewhere = { count: 0, union: new ExtentUnion() };

  constructor(private readonly source: CrsSource) {
    this.projector = new MapProjector((srid) => this.crs[srid]);
  }

  /** Null for a value with nothing to draw. */
  add(value: Value): Placement | null {
    const reading = readCell(value);
    const own = reading && "shape" in reading ? extentOf(reading.shape) : null;
    if (!reading || "error" in reading || !own) {
      this.counts[!reading ? "null" : "error" in reading ? "malformed" : "empty"]++;
      return null;
    }
    const { shape } = reading;
    const srid = this.sridOf(shape);
    this.assumes ||= srid !== shape.srid;
    if (!this.srids.has(srid)) this.learn(srid);
    const project = this.projector.toMap(srid);
    const projected = project && projectedExtent(shape, own, project);
    const group = projected ? this.onEarth : this.elsewhere;
    group.count++;
    group.union.add(projected ?? own);
    return { extent: projected ?? own, georeferenced: projected !== null, vertices: vertexCount(shape) };
  }

  /** The map shows the placements whose `georeferenced` equals the summary's. */
  summary(): GeometrySummary {
    const georeferenced = this.onEarth.count > 0;
    const drawn = georeferenced ? this.onEarth : this.elsewhere;
    return {
      georeferenced,
      extent: drawn.union.extent(georeferenced),
      srids: [...this.srids].sort((a, b) => a - b),
      crs: this.crs,
      ...(Object.keys(this.caveats).length > 0 && { crsCaveats: this.caveats }),
      ...(this.assumes && { assumedSrid: this.source.assumedSrid }),
      counts: { drawn: drawn.count, ...this.counts, unplaced: georeferenced ? this.elsewhere.count : 0 },
    };
  }

  /** A placed value in map coordinates. */
  flatShape(value: Value): FlatShape | null {
    const reading = readCell(value);
    if (!reading || "error" in reading) return null;
    const project = this.onEarth.count > 0 ? this.projector.toMap(this.sridOf(reading.shape)) : null;
    return flatten(reading.shape, project ?? undefined);
  }

  touches(value: Value, extent: Extent): boolean {
    const flat = this.flatShape(value);
    return (
      flat !== null && worldCopies(extent, this.onEarth.count > 0).some((copy) => touchesExtent(flat, copy))
    );
  }

  private sridOf(shape: Shape): number {
    return shape.srid || (this.source.assumedSrid ?? 0);
  }

  private learn(srid: number): void {
    this.srids.add(srid);
    const definition = srid > 0 ? this.source.definitionOf(srid) : undefined;
    if (!definition) return;
    this.crs[srid] = definition;
    const caveat = this.source.caveatOf(srid);
    if (caveat) this.caveats[srid] = caveat;
  }
}

function projectedExtent(shape: Shape, [minX, minY, maxX, maxY]: Extent, project: Project): Extent | null {
  const corners =
    minX === maxX && minY === maxY
      ? project(minX, minY)
      : [...project(minX, minY), ...project(maxX, maxY), ...project(minX, maxY), ...project(maxX, minY)];
  const box = corners.every(Number.isFinite) && extentOfFlat({ points: corners, lines: [], polygons: [] });
  if (box && box[2] - box[0] < SMALL_METRES && box[3] - box[1] < SMALL_METRES) return box;
  return extentOnMap(flatten(shape, project));
}

/**
 * A view can reach across the antimeridian. These are its positions over the one world that holds the data,
 * and over the next, into which the extent of a geometry on both sides reaches.
 */
export function worldCopies(extent: Extent, georeferenced: boolean): Extent[] {
  if (!georeferenced) return [extent];
  const [minX, minY, maxX, maxY] = extent;
  const world = 2 * WORLD_EDGE;
  const first = Math.floor((minX + WORLD_EDGE) / world) - 1;
  const count = Math.min(5, Math.floor((maxX + WORLD_EDGE) / world) - first + 1);
  return Array.from({ length: count }, (_, index) => {
    const shift = (first + index) * world;
    return [minX - shift, minY, maxX - shift, maxY];
  });
}

export function extentsMeet(a: Extent, b: Extent): boolean {
  return a[0] <= b[2] && a[2] >= b[0] && a[1] <= b[3] && a[3] >= b[1];
}
