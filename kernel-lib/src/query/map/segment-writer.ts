import { type Paths, SHELL } from "../../geometry/paths";
import { type Extent, noExtent } from "../../geometry/shape";
import type { RowNumber } from "../../protocol/requests";
import { BLOCK_FEATURES, type BlockEntry, FRACTIONS, isSinglePoint, RECORD_WORDS, Records } from "./block";
import type { IndexFile } from "./index-file";

/** Few enough to be sorted within the processor's cache. */
const SEGMENT_FEATURES = 2 ** 16;
const SEGMENT_WORDS = 2 ** 21;
const BLOCK_WORDS = 2 ** 16;
const GRID_BITS = 7;
const GRID_SIDE = 2 ** GRID_BITS;
/** Large features have blocks of their own, or they would make every block reach far. */
const LARGE_CELLS = 8;
const MAX_FLOAT = 3e38;

/** The blocks of some neighbouring rows. */
export interface Segment {
  readonly firstRow: RowNumber;
  readonly lastRow: RowNumber;
  readonly blocks: BlockEntry[];
}

/** For each cell of the grid, its place on a Hilbert curve. */
const CURVE = Uint16Array.from({ length: GRID_SIDE ** 2 }, (_, cell) => {
  let [x, y, place] = [cell % GRID_SIDE, cell >> GRID_BITS, 0];
  for (let half = GRID_SIDE / 2; half >= 1; half /= 2) {
    const [right, upper] = [x & half ? 1 : 0, y & half ? 1 : 0];
    place += half * half * ((3 * right) ^ upper);
    if (!upper) [x, y] = right ? [GRID_SIDE - 1 - y, GRID_SIDE - 1 - x] : [y, x];
  }
  return place;
});

/** Gathers features in bounded memory, and writes them as blocks of neighbours. */
export class SegmentWriter {
  private readonly records: Records;
  private readonly georeferenced: Uint8Array;
  private shapes = new Uint32Array(2 ** 12);
  private output = new Uint32Array(0);
  private count = 0;
  private shapeWords = 0;

  constructor(
    rowCount: number,
    private readonly file: IndexFile,
    private readonly onSegment: (segment: Segment) => void,
  ) {
    this.records = new Records(Math.min(rowCount, SEGMENT_FEATURES));
    this.georeferenced = new Uint8Array(this.records.capacity);
  }

  /** `extent` holds all of the paths. */
  add(row: RowNumber, paths: Paths, extent: Extent, georeferenced: boolean): void {
    const { doubles, floats, words } = this.records;
    const at = RECORD_WORDS * this.count;
    doubles[at / 2] = extent[0];
    doubles[at / 2 + 1] = extent[1];
    // Enough that a float is never rounded to less.
    floats[at + 4] = Math.min(MAX_FLOAT, (extent[2] - extent[0]) * (1 + 2 ** -23));
    floats[at + 5] = Math.min(MAX_FLOAT, (extent[3] - extent[1]) * (1 + 2 ** -23));
    if (!isSinglePoint(paths.pathCount, paths.heads[0]))
      this.addShape(paths, extent, floats[at + 4], floats[at + 5]);
    words[at + 6] = row;
    words[at + 7] = this.shapeWords;
    this.georeferenced[this.count++] = georeferenced ? 1 : 0;
    if (this.count === this.records.capacity || this.shapeWords > SEGMENT_WORDS) this.flush();
  }

  flush(): void {
    const { count } = this;
    if (count === 0) return;
    const { words } = this.records;
    const keys = this.keys();
    const order = orderOf(keys);
    const blocks: BlockEntry[] = [];
    let [firstRow, lastRow] = [Infinity, 0];
    for (let start = 0, end = 0; start < count; start = end) {
      const group = keys[order[start]] >> (2 * GRID_BITS);
      let shapeWords = 0;
      for (; end < count && end - start < BLOCK_FEATURES && shapeWords < BLOCK_WORDS; end++) {
        if (keys[order[end]] >> (2 * GRID_BITS) !== group) break;
        const at = RECORD_WORDS * order[end];
        shapeWords += words[at + 7] - (at > 0 ? words[at - 1] : 0);
        firstRow = Math.min(firstRow, words[at + 6]);
        lastRow = Math.max(lastRow, words[at + 6]);
      }
      blocks.push(this.writeBlock(order.subarray(start, end), shapeWords));
    }
    this.count = this.shapeWords = 0;
    this.onSegment({ firstRow, lastRow, blocks });
  }

  private addShape(
    { xy, length, heads, pathCount }: Paths,
    extent: Extent,
    width: number,
    height: number,
  ): void {
    if (this.shapes.length < this.shapeWords + pathCount + length) {
      const larger = new Uint32Array(2 * (this.shapeWords + pathCount + length));
      larger.set(this.shapes);
      this.shapes = larger;
    }
    const { shapes } = this;
    const minX = extent[0];
    const minY = extent[1];
    const scaleX = width > 0 ? FRACTIONS / width : 0;
    const scaleY = height > 0 ? FRACTIONS / height : 0;
    let at = this.shapeWords;
    for (let path = 0, i = 0; path < pathCount; path++) {
      const closing = (heads[path] & 3) >= SHELL ? 1 : 0;
      shapes[at++] = heads[path] - 4 * closing;
      for (let left = (heads[path] >>> 2) - closing; left > 0; left--) {
        shapes[at++] = (xy[i++] - minX) * scaleX + 0.5;
        shapes[at++] = (xy[i++] - minY) * scaleY + 0.5;
      }
      i += 2 * closing;
    }
    this.shapeWords = at;
  }

  /** Two bits for a feature's group, then its place on the curve. */
  private keys(): Uint16Array {
    const { count, georeferenced } = this;
    const { doubles, floats } = this.records;
    const [[minX, scaleX], [minY, scaleY]] = [this.gridAxis(0), this.gridAxis(1)];
    const keys = new Uint16Array(count);
    for (let feature = 0; feature < count; feature++) {
      const x = Math.max(0, Math.min(GRID_SIDE - 1, (doubles[4 * feature] - minX) * scaleX)) | 0;
      const y = Math.max(0, Math.min(GRID_SIDE - 1, (doubles[4 * feature + 1] - minY) * scaleY)) | 0;
      const at = RECORD_WORDS * feature;
      const isLarge = floats[at + 4] * scaleX > LARGE_CELLS || floats[at + 5] * scaleY > LARGE_CELLS;
      keys[feature] =
        ((2 * georeferenced[feature] + (isLarge ? 1 : 0)) << (2 * GRID_BITS)) + CURVE[y * GRID_SIDE + x];
    }
    return keys;
  }

  /** The grid's start and scale. It spans most features, so that a stray one does not squeeze them into one cell. */
  private gridAxis(axis: number): [number, number] {
    const { count } = this;
    const size = Math.min(count, 500);
    const sample = Float64Array.from(
      { length: size },
      (_, index) => this.records.doubles[4 * Math.floor((index * count) / size) + axis],
    ).sort();
    const strays = Math.floor(size / 100);
    const span = sample[size - 1 - strays] - sample[strays];
    return [sample[strays], span > 0 ? GRID_SIDE / span : 0];
  }

  private writeBlock(features: Uint32Array, shapeWords: number): BlockEntry {
    const count = features.length;
    const length = RECORD_WORDS * count + shapeWords;
    if (this.output.length < length) this.output = new Uint32Array(2 * length);
    const { output, shapes } = this;
    const { doubles, floats, words } = this.records;
    let [minX, minY, maxX, maxY] = noExtent();
    let end = RECORD_WORDS * count;
    for (let index = 0; index < count; index++) {
      const at = RECORD_WORDS * features[index];
      for (let word = 0; word < 7; word++) output[RECORD_WORDS * index + word] = words[at + word];
      for (let word = at > 0 ? words[at - 1] : 0; word < words[at + 7]; word++) output[end++] = shapes[word];
      output[RECORD_WORDS * index + 7] = end - RECORD_WORDS * count;
      const x = doubles[at / 2];
      const y = doubles[at / 2 + 1];
      if (x < minX) minX = x;
      if (y < minY) minY = y;
      if (x + floats[at + 4] > maxX) maxX = x + floats[at + 4];
      if (y + floats[at + 5] > maxY) maxY = y + floats[at + 5];
    }
    const georeferenced = this.georeferenced[features[0]] === 1;
    const offset = this.file.append(output.subarray(0, length));
    return { extent: [minX, minY, maxX, maxY], georeferenced, offset, count, shapeWords };
  }
}

/** The positions of the keys in ascending order, by counting. */
function orderOf(keys: Uint16Array): Uint32Array {
  const starts = new Uint32Array(2 ** 16 + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const order = new Uint32Array(keys.length);
  for (let i = 0; i < keys.length; i++) order[starts[keys[i]]++] = i;
  return order;
}
