import { intersection } from "../../geometry/shape";
import { cellCount, type Cells, cellsOver, type DotGrid } from "./dot-grid";
import type { IndexFile } from "./index-file";
import type { BlockEntry } from "./layout";

/** The dots of all rows in an area, at one level. The areas of a level do not overlap. */
export interface Sheet {
  readonly level: number;
  readonly area: Cells;
  /** No dot lies in the rest of the area. The file has a byte for each of these: the binary digits of its count. */
  readonly stored: Cells;
  readonly offset: number;
}

/** Dots that were counted ahead, at the levels and in the places where a view would have too many to read. */
export class Pyramid {
  constructor(
    private readonly file: IndexFile,
    private readonly sheets: readonly Sheet[],
  ) {}

  /** A test of whether `fill` gives a grid all that a block would. */
  standsInFor(grid: DotGrid): (block: BlockEntry) => boolean {
    const areas = this.sheetsIn(grid).map(({ area }) => area);
    return ({ extent, largest }) => {
      if (areas.length === 0 || largest >= grid.dotSize) return false;
      const reached = intersection(cellsOver(extent, grid.level), grid.cells);
      let uncounted = cellCount(reached);
      for (const area of areas) uncounted -= cellCount(intersection(reached, area));
      return uncounted === 0;
    };
  }

  /** Replaces the counts that it knows, by the least with as many digits. */
  fill(grid: DotGrid): void {
    const digits = new Uint8Array(grid.columns);
    for (const { stored, offset } of this.sheetsIn(grid)) {
      const common = intersection(stored, grid.cells);
      if (cellCount(common) === 0) continue;
      const [west, south, east, north] = common;
      const length = east - west;
      for (let row = south; row < north; row++) {
        this.file.read(
          digits,
          length,
          offset + (row - stored[1]) * (stored[2] - stored[0]) + (west - stored[0]),
        );
        const start = grid.positionOf(west, row);
        for (let i = 0; i < length; i++) grid.counts[start + i] = digits[i] === 0 ? 0 : 1 << (digits[i] - 1);
      }
    }
  }

  private sheetsIn(grid: DotGrid): Sheet[] {
    return this.sheets.filter(
      ({ level, area }) => level === grid.level && cellCount(intersection(area, grid.cells)) > 0,
    );
  }
}
