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

/** For yyyy-MM-dd. */
export function sqlDateReader(zone: TimeZone): PlainReader {
  return new FixedDateReader(10, Int32Array.of(0, 5, 8, -1, -1, -1, -1), literalsOf("yyyy-MM-dd"), zone);
}

const NANOS_PER_DIGIT = [0, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1];

/** For yyyy-MM-dd HH:mm:ss with up to nine decimals, and else for what `other` reads. */
export function sqlTimestampReader(zone: TimeZone, other?: PlainReader): PlainReader {
  const seconds = new FixedDateReader(
    19,
    Int32Array.of(0, 5, 8, 11, 14, 17, -1),
    literalsOf("yyyy-MM-dd HH:mm:ss"),
    zone,
  );
  return {
    extra: 0,
    read(bytes, start, end) {
      const point = start + 19;
      const decimals = end - point - 1;
      const fraction =
        decimals >= 1 && decimals <= 9 && bytes[point] === 0x2e ? digitsAt(bytes, point + 1, end) : -1;
      const whole = seconds.read(bytes, start, fraction < 0 ? end : point);
      const nanos = fraction < 0 || Number.isNaN(whole) ? 0 : fraction * NANOS_PER_DIGIT[decimals];
      this.extra = nanos % 1e6;
      if (Number.isNaN(whole)) return other ? other.read(bytes, start, end) : NaN;
      return whole + (nanos - this.extra) / 1e6;
    },
  };
}

function literalsOf(pattern: string): Int32Array {
  return Int32Array.from(
    [...pattern.matchAll(/\W/g)].flatMap((match) => [match.index, match[0].charCodeAt(0)]),
  );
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
