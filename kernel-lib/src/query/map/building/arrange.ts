import { BLOCK_FEATURES } from "../layout";
import type { Features } from "./features";

const GRID_BITS = 7;
const GRID_SIDE = 2 ** GRID_BITS;
/** A crowded cell gets a grid of its own, this many times over. */
const MAX_DEPTH = 4;
const SIZE_SAMPLE = 512;
/** Features beyond these multiples of the usual size are large, and huge. */
const [LARGE, HUGE] = [2, 32];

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

/**
 * Groups of features that may share a block, each with neighbours next to each other. Large features are apart:
 * they would make every block reach far, and keep a scene from skipping the blocks that the pyramid has counted.
 */
export function arrange(features: Features): Uint32Array[] {
  const { count, georeferenced } = features;
  const sizeOf = (feature: number): number => Math.max(features.side(feature, 0), features.side(feature, 1));
  const sample = Float64Array.from({ length: SIZE_SAMPLE }, (_, i) =>
    sizeOf(Math.floor((i * count) / SIZE_SAMPLE)),
  );
  const usual = sample.sort()[(15 / 16) * SIZE_SAMPLE];
  const [all, kinds] = [new Uint32Array(count), new Uint16Array(count)];
  for (let feature = 0; feature < count; feature++) {
    const size = sizeOf(feature);
    all[feature] = feature;
    kinds[feature] = 3 * georeferenced[feature] + (size > HUGE * usual ? 2 : size > LARGE * usual ? 1 : 0);
  }
  const groups = sortByKey(all, kinds, 6, 1);
  for (const group of groups) sortAlongCurve(features, group, 1);
  return groups;
}

function sortAlongCurve(features: Features, members: Uint32Array, depth: number): void {
  if (members.length <= BLOCK_FEATURES || depth > MAX_DEPTH) return;
  const [[minX, scaleX], [minY, scaleY]] = [gridAxis(features, members, 0), gridAxis(features, members, 1)];
  if (scaleX === 0 && scaleY === 0) return;
  const places = new Uint16Array(members.length);
  for (let i = 0; i < members.length; i++) {
    const x = ((features.corner(members[i], 0) - minX) * scaleX) | 0;
    const y = ((features.corner(members[i], 1) - minY) * scaleY) | 0;
    places[i] = CURVE[y * GRID_SIDE + x];
  }
  for (const crowd of sortByKey(members, places, CURVE.length, 2 * BLOCK_FEATURES))
    sortAlongCurve(features, crowd, depth + 1);
}

/** The grid's start, and its cells to the unit. */
function gridAxis(features: Features, members: Uint32Array, axis: number): [number, number] {
  let [min, max] = [Infinity, -Infinity];
  for (let i = 0; i < members.length; i++) {
    const value = features.corner(members[i], axis);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max > min ? (GRID_SIDE - 0.001) / (max - min) : 0];
}

/** Sorts in place, by counting. Gives the runs of one key that have at least `least` members. */
function sortByKey(members: Uint32Array, keys: Uint16Array, keyCount: number, least: number): Uint32Array[] {
  const starts = new Uint32Array(keyCount + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  const runs: Uint32Array[] = [];
  for (let key = 0; key < keyCount; key++) {
    starts[key + 1] += starts[key];
    if (starts[key + 1] - starts[key] >= least) runs.push(members.subarray(starts[key], starts[key + 1]));
  }
  const unsorted = members.slice();
  for (let i = 0; i < keys.length; i++) members[starts[keys[i]]++] = unsorted[i];
  return runs;
}
