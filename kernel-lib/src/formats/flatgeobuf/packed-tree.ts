import type { Extent } from "../../geometry/shape";
import { levelSizes, NODE_BYTES, NODE_SIZE } from "./schema";

const GRID = 1 << 16;

/** The features' positions along a Hilbert curve through `extent`. `boxes` has four numbers for each. */
export function hilbertOrder(boxes: readonly number[], [left, bottom, right, top]: Extent): Uint32Array {
  const cell = (middle: number, from: number, to: number): number =>
    Math.floor(((GRID - 1) * (middle - from)) / (to - from || 1));
  const keys = Uint32Array.from({ length: boxes.length / 4 }, (_, i) => {
    const [minX, minY, maxX, maxY] = boxes.slice(4 * i, 4 * i + 4);
    return hilbertKey(cell((minX + maxX) / 2, left, right), cell((minY + maxY) / 2, bottom, top));
  });
  return keys.map((_, i) => i).sort((a, b) => keys[a] - keys[b] || a - b);
}

function hilbertKey(x: number, y: number): number {
  let key = 0;
  for (let half = GRID / 2; half > 0; half >>= 1) {
    const [isRight, isUp] = [x & half ? 1 : 0, y & half ? 1 : 0];
    key += half * half * ((3 * isRight) ^ isUp);
    if (!isUp) [x, y] = isRight ? [GRID - 1 - y, GRID - 1 - x] : [y, x];
  }
  return key;
}

/** The R-tree over the features in that order, with the root first. `sizeOf` gives a feature's bytes. */
export function packedTree(
  boxes: readonly number[],
  order: Uint32Array,
  sizeOf: (feature: number) => number,
): Buffer {
  const levels = levelSizes(order.length, NODE_SIZE);
  const total = levels.reduce((sum, size) => sum + size);
  const tree = Buffer.alloc(total * NODE_BYTES);
  const put = (node: number, side: (index: number) => number, offset: number): void => {
    for (let index = 0; index < 4; index++) tree.writeDoubleLE(side(index), node * NODE_BYTES + 8 * index);
    tree.writeBigUInt64LE(BigInt(offset), node * NODE_BYTES + 32);
  };

  let [start, end, offset] = [total - order.length, total, 0];
  for (const [place, feature] of order.entries()) {
    put(start + place, (index) => boxes[4 * feature + index], offset);
    offset += sizeOf(feature);
  }
  for (const size of levels.slice(1)) {
    for (let node = 0; node < size; node++) {
      const first = start + node * NODE_SIZE;
      const sides = (index: number): number[] =>
        Array.from({ length: Math.min(NODE_SIZE, end - first) }, (_, i) =>
          tree.readDoubleLE((first + i) * NODE_BYTES + 8 * index),
        );
      put(start - size + node, (index) => (index < 2 ? Math.min : Math.max)(...sides(index)), first);
    }
    [start, end] = [start - size, start];
  }
  return tree;
}
