import { type Shape, visitVertexParts } from "../../geometry/shape";
import { oriented } from "../features/rings";
import { FAMILIES } from "./shapes";

/** Esri takes anything below -1e38 for a missing measure. */
const NO_MEASURE = -1e39;

/** The least and the greatest X, Y, Z and M. */
export class Ranges {
  private readonly least = new Map<string, number>();
  private readonly greatest = new Map<string, number>();

  add(letter: string, values: readonly number[]): void {
    let [least, greatest] = [this.least.get(letter) ?? Infinity, this.greatest.get(letter) ?? -Infinity];
    for (const value of values) {
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
    if (least > greatest) return;
    this.least.set(letter, least);
    this.greatest.set(letter, greatest);
  }

  of(letter: string): number[] {
    const absent = letter === "M" ? NO_MEASURE : 0;
    return [this.least.get(letter) ?? absent, this.greatest.get(letter) ?? absent];
  }

  get box(): number[] {
    const [[left, right], [bottom, top]] = [this.of("X"), this.of("Y")];
    return [left, bottom, right, top];
  }
}

/** A record's body for a linear shape that is not empty and has the file's family and dimensions. */
export function encodeShape({ root, dimensions }: Shape, type: number, fileRanges: Ranges): Buffer {
  const stride = dimensions.length;
  const family = type % 10;
  const starts: number[] = [];
  const ordinates = [...dimensions].map((): number[] => []);
  visitVertexParts(oriented(root, stride, true), ({ coordinates }) => {
    if (coordinates.length > 0) starts.push(ordinates[0].length);
    coordinates.forEach((value, i) => ordinates[i % stride].push(value));
  });
  const ranges = new Ranges();
  ordinates.forEach((values, index) => ranges.add(dimensions[index], values));
  ordinates.forEach((values, index) => fileRanges.add(dimensions[index], values));

  const [xs, ys, ...extra] = ordinates;
  const isPoint = family === FAMILIES.point;
  const blocks = [integers([type])];
  if (!isPoint) {
    const counts = family === FAMILIES.multiPoint ? [xs.length] : [starts.length, xs.length].concat(starts);
    blocks.push(doubles(ranges.box), integers(counts));
  }
  blocks.push(doubles(xs.flatMap((x, i) => [x, ys[i]])));
  for (const [index, values] of extra.entries()) {
    if (!isPoint) blocks.push(doubles(ranges.of(dimensions[index + 2])));
    blocks.push(doubles(values.map((value) => (Number.isNaN(value) ? NO_MEASURE : value))));
  }
  if (isPoint && dimensions === "XYZ") blocks.push(doubles([NO_MEASURE]));
  return Buffer.concat(blocks);
}

function integers(values: readonly number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * values.length);
  values.forEach((value, i) => bytes.writeInt32LE(value, 4 * i));
  return bytes;
}

export function doubles(values: readonly number[]): Buffer {
  const bytes = Buffer.allocUnsafe(8 * values.length);
  values.forEach((value, i) => bytes.writeDoubleLE(value, 8 * i));
  return bytes;
}
