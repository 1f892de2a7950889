import type { Project } from "./flatten";

/** In metres on the map. */
const TOLERANCE = 0.001;
/** How far a fitted position may lie from the true one. A fit is tested at a few places only. */
export const FIT_ERROR = 5 * TOLERANCE;

/** The largest cells are about this wide on the map. */
const ROOT_METRES = 64_000;
const MAX_DEPTH = 6;
/** A fit costs 13 true projections, so a cell gets one only when it has cost as much without. */
const VISITS_BEFORE_FIT = 16;
const MAX_CELLS = 100_000;
/** Where a quadratic through -1, 0 and 1 strays most from a cubic. */
const WORST = 1 / Math.sqrt(3);
/** Cells to either side of the origin, so that a key is a small integer. */
const REACH = 2 ** 14;

/** Positions go in and out by an array: as arguments or results, each would be allocated. */
class Cell {
  visits = 0;
  /** The coefficients of x, then those of y. */
  fit: Float64Array | null = null;
  quarters: Cell[] | null = null;

  // Fields that start as doubles stay doubles, which the compiler reads without a check.
  readonly x: number = NaN;
  readonly y: number = NaN;
  readonly half: number = NaN;

  constructor(
    x: number,
    y: number,
    half: number,
    readonly depth: number,
  ) {
    [this.x, this.y, this.half] = [x, y, half];
  }

  holds(xy: Float64Array, i: number): boolean {
    return Math.abs(xy[i] - this.x) <= this.half && Math.abs(xy[i + 1] - this.y) <= this.half;
  }

  project(xy: Float64Array, i: number): void {
    const fit = this.fit as Float64Array;
    const u = (xy[i] - this.x) / this.half;
    const v = (xy[i + 1] - this.y) / this.half;
    for (let axis = 0, at = 0; axis < 2; axis++, at += 9) {
      const constant = fit[at] + v * (fit[at + 1] + v * fit[at + 2]);
      const linear = fit[at + 3] + v * (fit[at + 4] + v * fit[at + 5]);
      const square = fit[at + 6] + v * (fit[at + 7] + v * fit[at + 8]);
      xy[i + axis] = constant + u * (linear + u * square);
    }
  }
}

/** Stands in for a slow projection: quadratic pieces, made where positions crowd and only where they fit. */
export class FittedProjection {
  private readonly roots = new Map<number, Cell>();
  private cellCount = 0;
  /** The width of the largest cells in the source's units, and its first position. */
  private side = 0;
  private originX = 0;
  private originY = 0;
  private last = new Cell(NaN, NaN, 0, 0);

  constructor(private readonly exact: Project) {}

  readonly project: Project = (x, y) => {
    const xy = Float64Array.of(x, y);
    this.projectInPlace(xy, 2);
    return [xy[0], xy[1]];
  };

  projectInPlace(xy: Float64Array, length: number): void {
    for (let i = 0; i < length; i += 2) {
      const cell = this.last.holds(xy, i) ? this.last : this.fittedCell(xy, i);
      if (cell) (this.last = cell).project(xy, i);
      else xy.set(this.exact(xy[i], xy[i + 1]), i);
    }
  }

  private fittedCell(xy: Float64Array, i: number): Cell | null {
    const x = xy[i];
    const y = xy[i + 1];
    if (this.side === 0 && !this.measure(x, y)) return null;
    const { side, originX, originY } = this;
    const column = Math.round((x - originX) / side);
    const row = Math.round((y - originY) / side);
    if (!(Math.abs(column) < REACH && Math.abs(row) < REACH)) return null;
    const key = (column * 2 * REACH + row) | 0;
    let cell = this.roots.get(key);
    if (!cell) {
      if (this.cellCount++ > MAX_CELLS) return null;
      this.roots.set(key, (cell = new Cell(originX + column * side, originY + row * side, side / 2, 0)));
    }
    while (cell.quarters) cell = cell.quarters[(x > cell.x ? 1 : 0) + (y > cell.y ? 2 : 0)] as Cell;
    if (!cell.fit && ++cell.visits === VISITS_BEFORE_FIT) this.fitOrSplit(cell);
    return cell.fit ? cell : null;
  }

  /** The source may count in metres, feet or degrees. */
  private measure(x: number, y: number): boolean {
    const step = 0.001;
    const [from, to] = [this.exact(x, y), this.exact(x + step, y)];
    const metresPerUnit = Math.hypot(to[0] - from[0], to[1] - from[1]) / step;
    if (!(metresPerUnit > 0.01 && metresPerUnit < 1e6)) return false;
    [this.side, this.originX, this.originY] = [ROOT_METRES / metresPerUnit, x, y];
    return true;
  }

  private fitOrSplit(cell: Cell): void {
    const { x, y, half, depth } = cell;
    const exactAt = (u: number, v: number): number[] => this.exact(x + u * half, y + v * half);
    const nodes = [-1, 0, 1].map((v) => [-1, 0, 1].map((u) => exactAt(u, v)));
    cell.fit = Float64Array.from(
      [0, 1].flatMap((axis) => {
        const rows = nodes.map((row) => quadraticThrough(row.map((node) => node[axis])));
        return [0, 1, 2].flatMap((power) => quadraticThrough(rows.map((row) => row[power])));
      }),
    );
    const fitsAt = (u: number, v: number): boolean => {
      const fitted = Float64Array.of(x + u * half, y + v * half);
      cell.project(fitted, 0);
      return exactAt(u, v).every((value, axis) => Math.abs(value - fitted[axis]) <= TOLERANCE);
    };
    if ([-WORST, WORST].every((u) => fitsAt(u, -WORST) && fitsAt(u, WORST))) return;
    cell.fit = null;
    if (depth < MAX_DEPTH && (this.cellCount += 4) < MAX_CELLS) {
      cell.quarters = [-0.5, 0.5].flatMap((v) =>
        [-0.5, 0.5].map((u) => new Cell(x + u * half, y + v * half, half / 2, depth + 1)),
      );
    }
  }
}

/** The coefficients of 1, t and t², from the values at -1, 0 and 1. */
function quadraticThrough([before, middle, after]: number[]): number[] {
  return [middle, (after - before) / 2, (after + before) / 2 - middle];
}
