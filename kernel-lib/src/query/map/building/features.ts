import { type Paths, POINTS, SHELL } from "../../../geometry/paths";
import type { Extent } from "../../../geometry/shape";
import type { RowNumber } from "../../../protocol/requests";
import { fractionsFor, SHORT_FRACTIONS } from "../layout";

const MAX_FLOAT = 3e38;
/** The head of a path of one point. */
const ONE_POINT = 4 + POINTS;

/** Features on their way into blocks, in the order of their rows. Each has a record of 32 bytes, and a shape. */
export class Features {
  count = 0;
  /** As `columnsOf` describes them. */
  shapes = new Uint32Array(2 ** 12);
  shapeWords = 0;
  readonly georeferenced: Uint8Array;
  private spare = new Uint32Array(0);
  private readonly words: Uint32Array;
  private readonly doubles: Float64Array;
  private readonly floats: Float32Array;

  constructor(readonly capacity: number) {
    this.words = new Uint32Array(8 * capacity);
    this.doubles = new Float64Array(this.words.buffer);
    this.floats = new Float32Array(this.words.buffer);
    this.georeferenced = new Uint8Array(capacity);
  }

  /** The least x for axis 0, and the least y for 1. */
  corner(feature: number, axis: number): number {
    return this.doubles[4 * feature + axis];
  }

  side(feature: number, axis: number): number {
    return this.floats[8 * feature + 4 + axis];
  }

  row(feature: number): RowNumber {
    return this.words[8 * feature + 6];
  }

  shapeStart(feature: number): number {
    return feature > 0 ? this.shapeEnd(feature - 1) : 0;
  }

  shapeEnd(feature: number): number {
    return this.words[8 * feature + 7];
  }

  /** `extent` holds all of the paths. */
  add(row: RowNumber, paths: Paths, extent: Extent, georeferenced: boolean): void {
    const { doubles, floats, words } = this;
    const feature = this.count++;
    doubles[4 * feature] = extent[0];
    doubles[4 * feature + 1] = extent[1];
    // Enough that a float is never rounded to less.
    floats[8 * feature + 4] = Math.min(MAX_FLOAT, (extent[2] - extent[0]) * (1 + 2 ** -23));
    floats[8 * feature + 5] = Math.min(MAX_FLOAT, (extent[3] - extent[1]) * (1 + 2 ** -23));
    if (paths.pathCount > 1 || paths.heads[0] !== ONE_POINT) this.addShape(feature, paths, georeferenced);
    words[8 * feature + 6] = row;
    words[8 * feature + 7] = this.shapeWords;
    this.georeferenced[feature] = georeferenced ? 1 : 0;
  }

  /** Room to pack them in. It is the same each time, since new memory is slow to touch. */
  spareWords(count: number): Uint32Array {
    if (this.spare.length < count) this.spare = new Uint32Array(Math.ceil(1.25 * count));
    return this.spare;
  }

  clear(): void {
    this.count = this.shapeWords = 0;
  }

  private addShape(feature: number, { xy, length, heads, pathCount }: Paths, georeferenced: boolean): void {
    if (this.shapes.length < this.shapeWords + pathCount + length) {
      const larger = new Uint32Array(2 * (this.shapeWords + pathCount + length));
      larger.set(this.shapes);
      this.shapes = larger;
    }
    const { shapes } = this;
    const minX = this.corner(feature, 0);
    const minY = this.corner(feature, 1);
    const width = this.side(feature, 0);
    const height = this.side(feature, 1);
    const fractions = fractionsFor(width, height, georeferenced);
    const scaleX = width > 0 ? fractions / width : 0;
    const scaleY = height > 0 ? fractions / height : 0;
    let at = this.shapeWords;
    for (let path = 0, i = 0; path < pathCount; path++) {
      const closing = (heads[path] & 3) >= SHELL ? 1 : 0;
      shapes[at++] = heads[path] - 4 * closing;
      for (let left = (heads[path] >>> 2) - closing; left > 0; left--) {
        const x = (xy[i++] - minX) * scaleX + 0.5;
        const y = (xy[i++] - minY) * scaleY + 0.5;
        if (fractions === SHORT_FRACTIONS) shapes[at++] = (x << 16) | y;
        else {
          shapes[at++] = x;
          shapes[at++] = y;
        }
      }
      i += 2 * closing;
    }
    this.shapeWords = at;
  }
}
