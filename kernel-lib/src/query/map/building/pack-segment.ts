import { noExtent } from "../../../geometry/shape";
import {
  BLOCK_FEATURES,
  type BlockEntry,
  columnsOf,
  CORNER_PRECISION,
  evenUp,
  type Segment,
} from "../layout";
import { arrange } from "./arrange";
import type { Features } from "./features";

/** A block ends when its shapes have as many. */
const BLOCK_WORDS = 2 ** 16;
/** Beside its shapes: a feature's columns at their widest, and a block's padding. */
const MOST_FEATURE_WORDS = 8 + 2;

/** Copies bytes, and gives the offset at which it has put them. */
export type Store = (bytes: Uint8Array) => number;

/** Writes features as blocks of neighbours. */
export function packSegment(features: Features, store: Store): Segment {
  const output = features.spareWords(MOST_FEATURE_WORDS * features.count + features.shapeWords);
  const blocks: BlockEntry[] = [];
  let length = 0;
  for (const group of arrange(features)) {
    for (let start = 0; start < group.length;) {
      const entry = nextBlock(features, group.subarray(start, start + BLOCK_FEATURES), 4 * length);
      writeBlock(features, group.subarray(start, start + entry.count), entry, output.subarray(length));
      length += evenUp(columnsOf(entry).shapes + entry.shapeWords);
      start += entry.count;
      blocks.push(entry);
    }
  }
  let [firstRow, lastRow] = [Infinity, 0];
  for (let feature = 0; feature < features.count; feature++) {
    firstRow = Math.min(firstRow, features.row(feature));
    lastRow = Math.max(lastRow, features.row(feature));
  }
  return { firstRow, lastRow, offset: store(new Uint8Array(output.buffer, 0, 4 * length)), blocks };
}

/** Describes a block of the first of these features. */
function nextBlock(features: Features, members: Uint32Array, offset: number): BlockEntry {
  let [minX, minY, maxX, maxY] = noExtent();
  let [count, shapeWords, largest] = [0, 0, 0];
  while (count < members.length && shapeWords < BLOCK_WORDS) {
    const feature = members[count++];
    const x = features.corner(feature, 0);
    const y = features.corner(feature, 1);
    const width = features.side(feature, 0);
    const height = features.side(feature, 1);
    if (x < minX) minX = x;
    if (y < minY) minY = y;
    if (x + width > maxX) maxX = x + width;
    if (y + height > maxY) maxY = y + height;
    if (width > largest) largest = width;
    if (height > largest) largest = height;
    shapeWords += features.shapeEnd(feature) - features.shapeStart(feature);
  }
  const steps = [stepFor(minX, maxX), stepFor(minY, maxY)] as const;
  return {
    // A corner may be rounded up.
    extent: [minX, minY, maxX + steps[0], maxY + steps[1]],
    georeferenced: features.georeferenced[members[0]] === 1,
    offset,
    count,
    largest,
    steps,
    shapeWords,
  };
}

/** The finest power of two that spans the range in one word, or 0 if that is too coarse. */
function stepFor(min: number, max: number): number {
  const nearestToZero = Math.max(0, min, -max);
  const step =
    2 ** Math.ceil(Math.log2(Math.max((max - min) / (2 ** 32 - 2), nearestToZero * Number.EPSILON)));
  return step <= nearestToZero * CORNER_PRECISION ? step : 0;
}

function writeBlock(features: Features, members: Uint32Array, entry: BlockEntry, words: Uint32Array): void {
  const at = columnsOf(entry);
  writeCorners(features, members, entry, 0, words.subarray(at.xs));
  writeCorners(features, members, entry, 1, words.subarray(at.ys));
  for (let i = 0; i < members.length; i++) words[at.rows + i] = features.row(members[i]);
  if (entry.shapeWords === 0) return;
  const floats = new Float32Array(words.buffer, words.byteOffset, at.shapes);
  const { shapes } = features;
  for (let i = 0, end = at.shapes; i < members.length; i++) {
    const feature = members[i];
    floats[at.widths + i] = features.side(feature, 0);
    floats[at.heights + i] = features.side(feature, 1);
    const last = features.shapeEnd(feature);
    for (let word = features.shapeStart(feature); word < last; word++) words[end++] = shapes[word];
    words[at.ends + i] = end - at.shapes;
  }
}

function writeCorners(
  features: Features,
  members: Uint32Array,
  { extent, steps }: BlockEntry,
  axis: number,
  words: Uint32Array,
): void {
  if (steps[axis] === 0) {
    const doubles = new Float64Array(words.buffer, words.byteOffset, members.length);
    for (let i = 0; i < members.length; i++) doubles[i] = features.corner(members[i], axis);
    return;
  }
  const [origin, scale] = [extent[axis], 1 / steps[axis]];
  for (let i = 0; i < members.length; i++)
    words[i] = (features.corner(members[i], axis) - origin) * scale + 0.5;
}
