import { pickBy } from "../collections";
import type { Extent, FlatShape } from "../geometry/shape";
import { SCENE_STEPS, type SceneRequest } from "./requests";

/** Shapes are cut this far outside, so that no stroke of a cut edge reaches in. */
const MARGIN = 8;
/** A vertex this near to the one before is left out, in device pixels. */
const DETAIL = 0.5;
const MAX_PIXEL_RATIO = 3;

/** Moves shapes from the map to pixels counted from the top left, and drops what would not show. */
export class Screen {
  readonly scaleX: number;
  readonly scaleY: number;
  private readonly bounds: Extent;

  constructor(
    readonly extent: Extent,
    readonly width: number,
    readonly height: number,
    /** The size of a device pixel. */
    private readonly pixel = 1,
  ) {
    this.scaleX = width / (extent[2] - extent[0]);
    this.scaleY = height / (extent[3] - extent[1]);
    const margin = MARGIN * Math.max(1, pixel * MAX_PIXEL_RATIO);
    this.bounds = [-margin, -margin, width + margin, height + margin];
  }

  /** The screen of a scene's shapes, in `SCENE_STEPS`. */
  static forShapes(request: SceneRequest): Screen {
    const { extent, width, height } = request;
    return new Screen(extent, width * SCENE_STEPS, height * SCENE_STEPS, SCENE_STEPS / pixelRatioOf(request));
  }

  /** Adds a shape to `target`. `shift` moves it into another copy of the world. */
  add(target: FlatShape, { points, lines, polygons }: FlatShape, shift: number): void {
    const west = this.extent[0] - shift;
    for (let i = 0; i < points.length; i += 2) {
      const [x, y] = [(points[i] - west) * this.scaleX, (this.extent[3] - points[i + 1]) * this.scaleY];
      if (this.sidesOf(x, y) === 0) target.points.push(x, y);
    }
    for (const line of lines) for (const piece of this.path(line, west, false)) target.lines.push(piece);
    for (const rings of polygons) {
      const kept: number[][] = [];
      for (const ring of rings) for (const piece of this.path(ring, west, true)) kept.push(piece);
      if (kept.length > 0) target.polygons.push(kept);
    }
  }

  /** One bit for each edge that a position lies beyond, in the order of an extent. */
  private sidesOf(x: number, y: number): number {
    const { bounds } = this;
    return (x < bounds[0] ? 1 : x > bounds[2] ? 4 : 0) | (y < bounds[1] ? 2 : y > bounds[3] ? 8 : 0);
  }

  private path(path: number[], west: number, isRing: boolean): number[][] {
    const { scaleX, scaleY } = this;
    const north = this.extent[3];
    const detail = DETAIL * this.pixel;
    const kept: number[] = [];
    let crossed = 0;
    let lastSides = 0;
    let sidesBefore = 0;
    for (let i = 0; i < path.length; i += 2) {
      const x = (path[i] - west) * scaleX;
      const y = (north - path[i + 1]) * scaleY;
      const end = kept.length;
      const isNear = end > 0 && Math.abs(x - kept[end - 2]) < detail && Math.abs(y - kept[end - 1]) < detail;
      if (isNear && i < path.length - 2) continue;
      const sides = this.sidesOf(x, y);
      // Of three vertices beyond the same edge, the middle one changes nothing in sight.
      if (sides & lastSides & sidesBefore) {
        kept[end - 2] = x;
        kept[end - 1] = y;
      } else {
        kept.push(x, y);
        sidesBefore = lastSides;
      }
      lastSides = sides;
      crossed |= sides;
    }
    let pieces = [kept];
    for (let edge = 0; crossed !== 0 && edge < 4; edge++) {
      if (crossed & (1 << edge))
        pieces = pieces.flatMap((piece) => cut(piece, edge, this.bounds[edge], isRing));
    }
    return pieces;
  }
}

export function pixelRatioOf({ pixelRatio = 1 }: SceneRequest): number {
  return Math.min(MAX_PIXEL_RATIO, pixelRatio > 0.5 ? pixelRatio : 1);
}

/** What lies inside one edge. A ring stays one, and runs along the edge. */
function cut(path: number[], edge: number, limit: number, isRing: boolean): number[][] {
  const axis = edge % 2;
  const isInside = (i: number): boolean => (edge < 2 ? path[i + axis] >= limit : path[i + axis] <= limit);
  const pieces: number[][] = [[]];
  for (let i = 0; i < path.length; i += 2) {
    const piece = pieces[pieces.length - 1];
    if (i > 0 && isInside(i) !== isInside(i - 2)) {
      const along = (limit - path[i - 2 + axis]) / (path[i + axis] - path[i - 2 + axis]);
      const other = path[i - 1 - axis] + along * (path[i + 1 - axis] - path[i - 1 - axis]);
      piece.push(axis === 0 ? limit : other, axis === 0 ? other : limit);
      if (!isRing && !isInside(i)) pieces.push([]);
    }
    if (isInside(i)) piece.push(path[i], path[i + 1]);
  }
  if (isRing && !isInside(0) && pieces[0].length > 0) pieces[0].push(pieces[0][0], pieces[0][1]);
  return pieces.filter((piece) => piece.length > 0);
}

/** A shape on `Screen.forShapes` as a scene holds it, with its vertices; null if none of it is in sight. */
export function sceneShape(
  screen: Screen,
  flat: FlatShape,
  shifts: readonly number[],
): { parts: Partial<FlatShape>; vertices: number } | null {
  const seen: FlatShape = { points: [], lines: [], polygons: [] };
  for (const shift of shifts) screen.add(seen, flat, shift);
  let vertices = 0;
  for (const path of [seen.points, ...seen.lines, ...seen.polygons.flat()]) {
    for (let i = 0; i < path.length; i++) path[i] = Math.round(path[i]) | 0;
    vertices += path.length / 2;
  }
  const parts = pickBy(seen, (list) => list.length > 0);
  return vertices > 0 ? { parts, vertices } : null;
}
