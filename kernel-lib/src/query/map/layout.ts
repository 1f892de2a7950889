/** How features lie in the file of a map's index. */
import type { Extent } from "../../geometry/shape";
import type { RowNumber } from "../../protocol/requests";

/** Raise it when the file's layout, or where a geometry is placed, changes. Kept indexes are then built anew. */
export const INDEX_VERSION = 2;

export const BLOCK_FEATURES = 1024;

/** A stored corner is off by at most half of this share of its coordinate. */
export const CORNER_PRECISION = 2 ** -34;

/** Some features that lie near each other. */
export interface BlockEntry {
  readonly extent: Extent;
  readonly georeferenced: boolean;
  /** In bytes from its segment's start. */
  readonly offset: number;
  readonly count: number;
  /** The longest side of a feature's box. */
  readonly largest: number;
  /** Corners count in these steps of x and y from the extent's. With a step of 0 they are doubles. */
  readonly steps: readonly [number, number];
  /** 0 if all features are single points. */
  readonly shapeWords: number;
}

/** The blocks of some neighbouring rows. */
export interface Segment {
  readonly firstRow: RowNumber;
  readonly lastRow: RowNumber;
  readonly offset: number;
  readonly blocks: BlockEntry[];
}

/**
 * Where a block's columns start, in words of 32 bits: the corner of each feature's box, its row, and unless all are
 * single points its width and height as floats and where its shape ends. A shape is paths, each a head as in `Paths`
 * and then vertices as fractions of the box. A ring has no closing vertex, and a single point no shape.
 */
export function columnsOf({
  count,
  steps,
  shapeWords,
}: Pick<BlockEntry, "count" | "steps" | "shapeWords">): Record<
  "xs" | "ys" | "rows" | "widths" | "heights" | "ends" | "shapes",
  number
> {
  const ys = evenUp(steps[0] === 0 ? 2 * count : count);
  const rows = ys + (steps[1] === 0 ? 2 * count : count);
  const widths = rows + count;
  const length = shapeWords > 0 ? count : 0;
  return {
    xs: 0,
    ys,
    rows,
    widths,
    heights: widths + length,
    ends: widths + 2 * length,
    shapes: widths + 3 * length,
  };
}

/** Doubles must start at an even word. */
export function evenUp(words: number): number {
  return words + (words % 2);
}

/** With these, a vertex is one word rather than two. */
export const SHORT_FRACTIONS = 2 ** 16 - 1;
const LONG_FRACTIONS = 2 ** 32 - 1;
/** Up to this size, short fractions are right to a millimetre. */
const SHORT_METRES = 128;

/** Into how many parts the sides of a feature's box are divided. */
export function fractionsFor(width: number, height: number, georeferenced: boolean): number {
  return georeferenced && width <= SHORT_METRES && height <= SHORT_METRES ? SHORT_FRACTIONS : LONG_FRACTIONS;
}
