import type { Extent } from "../../geometry/shape";

/** A feature whose box has shorter sides than this many cells is a dot, in the cell of the box's centre. */
const DOT_CELLS = 3;

/** The first column and row, and those after the last. Cells of level L are 2^L wide, and count from the map's origin. */
export type Cells = Extent;

export function cellsOver([minX, minY, maxX, maxY]: Extent, level: number): Cells {
  const scale = 2 ** -level;
  return [
    Math.floor(minX * scale),
    Math.floor(minY * scale),
    Math.floor(maxX * scale) + 1,
    Math.floor(maxY * scale) + 1,
  ];
}

export function cellCount(cells: Cells): number {
  return Math.max(0, cells[2] - cells[0]) * Math.max(0, cells[3] - cells[1]);
}

export function scaled(cells: Cells, factor: number): Extent {
  return [cells[0] * factor, cells[1] * factor, cells[2] * factor, cells[3] * factor];
}

/** The coarsest level whose cells are no wider than `size`, as far as doubles can number them in the extent. */
export function levelFor(size: number, extent: Extent): number {
  const finest = Math.max(...extent.map(Math.abs), 2 ** -900) * 2 ** -50;
  return Math.min(1023, Math.floor(Math.log2(Math.max(size, finest))));
}

/** Counts dots. Its cells do not depend on the view, so the counts can be made ahead. */
export class DotGrid {
  /** The southern row first. */
  readonly counts: Uint32Array;
  readonly columns: number;
  readonly rows: number;
  readonly extent: Extent;
  /** A feature is a dot if its width and height are less. */
  readonly dotSize: number;
  private readonly scale: number;
  private readonly firstColumn: number;
  private readonly firstRow: number;

  constructor(
    readonly level: number,
    readonly cells: Cells,
  ) {
    [this.firstColumn, this.firstRow] = cells;
    [this.columns, this.rows] = [Math.max(0, cells[2] - cells[0]), Math.max(0, cells[3] - cells[1])];
    this.counts = new Uint32Array(this.columns * this.rows);
    this.extent = scaled(cells, 2 ** level);
    this.dotSize = DOT_CELLS * 2 ** level;
    this.scale = 2 ** -level;
  }

  /** Gives the position in `counts`, or -1 outside the grid. */
  add(x: number, y: number): number {
    const column = Math.floor(x * this.scale) - this.firstColumn;
    const row = Math.floor(y * this.scale) - this.firstRow;
    if (!(column >= 0 && column < this.columns && row >= 0 && row < this.rows)) return -1;
    const position = (row | 0) * this.columns + (column | 0);
    this.counts[position]++;
    return position;
  }

  /** Where `counts` has a cell. */
  positionOf(column: number, row: number): number {
    return ((row - this.firstRow) * this.columns + (column - this.firstColumn)) | 0;
  }
}
