import type { PlainReader } from "../packing";
import { CUTOVER_YEAR, DAY_MILLIS, dayNumber } from "./calendar";
import type { DateMask } from "./date-mask";
import type { TimeZone } from "./time-zone";

const RUNS = ["yyyy", "MM", "dd", "HH", "mm", "ss", "SSS"];
const DEFAULT_VALUES = [1970, 1, 1, 0, 0, 0, 0];

/** A reader for masks of fixed-width numbers, such as yyyy-MM-dd HH:mm:ss; undefined for other masks. */
export function plainDateReader({ items, zone }: Pick<DateMask, "items" | "zone">): PlainReader | undefined {
  const starts = RUNS.map(() => -1);
  /** Pairs of a place and a character's code. */
  const literals: number[] = [];
  let length = 0;
  for (const item of items) {
    if (typeof item === "string") {
      // A digit or an exponent would continue the number before it.
      if (!/^[-/.:,_ TZ]+$/.test(item)) return undefined;
      for (const character of item) literals.push(length++, character.charCodeAt(0));
    } else {
      const run = RUNS.indexOf(item.letter.repeat(item.count));
      if (run < 0 || starts[run] >= 0) return undefined;
      starts[run] = length;
      length += item.count;
    }
  }
  return new FixedDateReader(length, Int32Array.from(starts), Int32Array.from(literals), zone);
}

class FixedDateReader implements PlainReader {
  readonly extra = 0;

  constructor(
    private readonly length: number,
    private readonly starts: Int32Array,
    private readonly literals: Int32Array,
    private readonly zone: TimeZone,
  ) {}

  read(bytes: Uint8Array, start: number, end: number): number {
    const { literals, zone } = this;
    if (end - start !== this.length) return NaN;
    for (let at = 0; at < literals.length; at += 2)
      if (bytes[start + literals[at]] !== literals[at + 1]) return NaN;
    const year = this.run(0, 4, bytes, start);
    const month = this.run(1, 2, bytes, start);
    const day = this.run(2, 2, bytes, start);
    const hour = this.run(3, 2, bytes, start);
    const minute = this.run(4, 2, bytes, start);
    const second = this.run(5, 2, bytes, start);
    const millis = this.run(6, 3, bytes, start);
    if (year <= CUTOVER_YEAR || month < 1 || month > 12 || day < 1) return NaN;
    if ((hour | minute | second | millis) < 0 || hour > 23 || minute > 59 || second > 59) return NaN;
    const days = monthStart(year, month) + day - 1;
    if (day > 28 && days >= monthStart(year, month + 1)) return NaN;
    const wallMillis = days * DAY_MILLIS + ((hour * 60 + minute) * 60 + second) * 1000 + millis;
    const offset = zone.offsetAt(wallMillis - DAY_MILLIS);
    return offset === zone.offsetAt(wallMillis + DAY_MILLIS) ? wallMillis - offset : NaN;
  }

  private run(run: number, width: number, bytes: Uint8Array, start: number): number {
    const first = this.starts[run];
    return first < 0 ? DEFAULT_VALUES[run] : digitsAt(bytes, start + first, start + first + width);
  }
}

/** The number that these bytes spell, or -1. */
export function digitsAt(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

/** By month since the year 0. Zero stands for a day number that is not worked out yet. */
const monthStarts = new Int32Array(12 * 10_001);

function monthStart(year: number, month: number): number {
  return (monthStarts[12 * year + month] ||= dayNumber(year, month, 1, false));
}
