import { extentOfFlat, flatten, type FlatShape, type Project, touchesExtent } from "../geometry/flatten";
import { Geometry } from "../geometry/geometry";
import { extentOnMap, ExtentUnion, MapProjector, WORLD_EDGE } from "../geometry/projection";
import { type Reading, readGeometry } from "../geometry/read";
import { type Extent, isEmpty, type Shape } from "../geometry/shape";
import type { Value } from "../values/value";
import type { GeometrySummary } from "./requests";
import type { CrsDefinitions, LayerSnapshot } from "./result";

export const MAX_PICKED_ROWS = 100;

/** The map draws the world 256 pixels wide at least. */
const MAX_WORLD_COPIES = 32;

/** Where one geometry lies. */
export interface Placement {
  /** In Web Mercator if `georeferenced`, otherwise in the geometry's own coordinates. */
  extent: Extent;
  georeferenced: boolean;
  /** It lies within the extent, also where that reaches beyond the edge of the world. */
  flat: FlatShape;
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

  constructor(
    private readonly source: CrsSource,
    /** Gives a faster stand-in for a projection. */
    private readonly speedUp: (project: Project, srid: number) => Project = (project) => project,
  ) {
    this.projector = new MapProjector((srid) => this.crs[srid]);
  }

  /** Null for a value with nothing to draw. */
  add(value: Value): Placement | null {
    const reading = readCell(value);
    const placement = reading && "shape" in reading ? this.place(reading.shape) : null;
    if (placement) this.count(placement.extent, placement.georeferenced);
    else this.counts[!reading ? "null" : "error" in reading ? "malformed" : "empty"]++;
    return placement;
  }

  /** Adds a geometry that the caller has placed. */
  count(extent: Extent, georeferenced: boolean): void {
    const group = georeferenced ? this.onEarth : this.elsewhere;
    group.count++;
    group.union.add(extent);
  }

  /** Notes a geometry's SRID. Gives the one that it is drawn with, and its way to Web Mercator. */
  meet(own: number): { srid: number; project: Project | null } {
    const srid = own || (this.source.assumedSrid ?? 0);
    this.assumes ||= srid !== own;
    if (!this.srids.has(srid)) this.learn(srid);
    return { srid, project: this.projector.toMap(srid) };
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
    const project = this.onEarth.count > 0 ? this.meet(reading.shape.srid).project : null;
    return flatten(reading.shape, project ?? undefined);
  }

  private place(shape: Shape): Placement | null {
    if (isEmpty(shape)) return null;
    const { srid, project } = this.meet(shape.srid);
    const projected = project && flatten(shape, this.speedUp(project, srid));
    const onMap = projected && extentOnMap(projected);
    if (onMap) return { extent: onMap, georeferenced: true, flat: movedInto(onMap, projected) };
    const flat = flatten(shape);
    const extent = extentOfFlat(flat);
    return extent && { extent, georeferenced: false, flat };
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

/** Moves the parts west of an extent across the antimeridian into the next copy of the world. */
function movedInto([minX, , maxX]: Extent, flat: FlatShape): FlatShape {
  if (maxX <= WORLD_EDGE) return flat;
  const isWest = (path: number[]): boolean => path.some((value, i) => i % 2 === 0 && value < minX);
  const moved = (path: number[]): number[] =>
    path.map((value, i) => (i % 2 ? value : value + 2 * WORLD_EDGE));
  return {
    points: flat.points.map((value, i) => (i % 2 === 0 && value < minX ? value + 2 * WORLD_EDGE : value)),
    lines: flat.lines.map((line) => (isWest(line) ? moved(line) : line)),
    polygons: flat.polygons.map((rings) => (isWest(rings[0]) ? rings.map(moved) : rings)),
  };
}

export function placementTouches({ flat, extent: own, georeferenced }: Placement, extent: Extent): boolean {
  return worldCopies(extent, georeferenced).some(
    (copy) => extentsMeet(copy, own) && touchesExtent(flat, copy),
  );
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
  const count = Math.min(MAX_WORLD_COPIES, Math.floor((maxX + WORLD_EDGE) / world) - first + 1);
  return Array.from({ length: count }, (_, index) => {
    const shift = (first + index) * world;
    return [minX - shift, minY, maxX - shift, maxY];
  });
}

export function extentsMeet(a: Extent, b: Extent): boolean {
  return a[0] <= b[2] && a[2] >= b[0] && a[1] <= b[3] && a[3] >= b[1];
}
