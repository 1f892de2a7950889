// The usual masks, written straight into bytes. They decline all else, and a test holds them to the general writers.
import { civilDate, CUTOVER_YEAR, DAY_MILLIS } from "./dates/calendar";
import type { DateMask } from "./dates/date-mask";
import type { NumberMask } from "./numbers/number-mask";
import type { NumericType } from "./numbers/plain-number";

/** Writes a packed value as ASCII, and gives where that ends, or -1. */
export type PlainWriter = (number: number, extra: number, bytes: Uint8Array, start: number) => number;

/** No plain writer needs more room. */
export const PLAIN_BYTES = 128;
const MOST_PADDING = 20;
const ZERO = 0x30;

/** Undefined for more than a few characters, or for any beyond ASCII. */
function codesOf(text: string): number[] | undefined {
  return /^[ -~]{0,8}$/.test(text) ? [...text].map((character) => character.charCodeAt(0)) : undefined;
}

function putCodes(codes: readonly number[], bytes: Uint8Array, start: number): number {
  for (let at = 0; at < codes.length; at++) bytes[start + at] = codes[at];
  return start + codes.length;
}

/** It declines a number that would have to be rounded. */
export function plainNumberWriter(type: NumericType, mask: NumberMask): PlainWriter | undefined {
  const { positive, negative, symbols, minWholeDigits, minDecimals, maxDecimals, groupSize } = mask;
  const texts = [positive.prefix, positive.suffix, negative.prefix, negative.suffix, symbols.decimal];
  const codes = [...texts, groupSize > 0 ? symbols.grouping : ""].map(codesOf);
  const isPlain =
    !mask.shift && !mask.exponentDigits && Math.max(minWholeDigits, minDecimals) <= MOST_PADDING;
  if (!isPlain || !codes.every((list) => list !== undefined) || codes[5].length > 1) return undefined;
  const [prefix, suffix, negativePrefix, negativeSuffix, point, grouping] = codes;
  /** The last digit first. */
  const digits = new Uint8Array(MOST_PADDING);
  return (number, extra, bytes, start) => {
    let whole = Math.abs(number);
    let scale = type === "BigNumber" ? extra : 0;
    if (type === "Number") {
      // Up to 15 digits that give the double back are its shortest spelling.
      scale = Math.round(whole * 100) / 100 === whole ? 2 : 6;
      const unit = scale === 2 ? 100 : 1e6;
      const scaled = Math.round(whole * unit);
      if (scaled >= 1e15 || scaled / unit !== whole || Object.is(number, -0)) return -1;
      whole = scaled;
    }
    if (scale < 0 || scale > MOST_PADDING) return -1;
    let count = 0;
    for (; whole > 0x7fffffff; whole = (whole - (whole % 10)) / 10) digits[count++] = whole % 10;
    for (let rest = whole | 0; rest > 0; rest = (rest / 10) | 0) digits[count++] = rest % 10;
    let decimals = count > 0 ? scale : 0;
    while (decimals > 0 && digits[scale - decimals] === 0) decimals--;
    if (decimals > maxDecimals) return -1;
    decimals = Math.max(decimals, minDecimals);

    let at = putCodes(number < 0 ? negativePrefix : prefix, bytes, start);
    for (let left = Math.max(count - scale, minWholeDigits, Number(decimals === 0)); left > 0; left--) {
      bytes[at++] = scale + left <= count ? ZERO + digits[scale + left - 1] : ZERO;
      if (groupSize > 0 && left > 1 && (left - 1) % groupSize === 0) at = putCodes(grouping, bytes, at);
    }
    if (decimals > 0 || mask.alwaysShowsPoint) at = putCodes(point, bytes, at);
    for (let digit = scale - 1; digit >= scale - decimals; digit--)
      bytes[at++] = digit >= 0 && digit < count ? ZERO + digits[digit] : ZERO;
    return putCodes(number < 0 ? negativeSuffix : suffix, bytes, at);
  };
}

const DATE_RUNS = ["yyyy", "MM", "dd", "HH", "mm", "ss", "SSS", "SSSSSSSSS"];

/** For masks of fixed-width numbers. */
export function plainDateWriter(
  type: "Date" | "Timestamp",
  { items, zone }: DateMask,
): PlainWriter | undefined {
  const template: number[] = [];
  /** For each run: which it is, and where it starts and ends. */
  const runs: number[] = [];
  for (const item of items) {
    const text = typeof item === "string" ? item : item.letter.repeat(item.count);
    if (typeof item !== "string") {
      const run = DATE_RUNS.indexOf(text);
      if (run < 0 || (run === 7 && type === "Date")) return undefined;
      runs.push(run, template.length, template.length + text.length);
    } else if (!/^[-/.:,_ TZ]+$/.test(text)) return undefined;
    template.push(...[...text].map((character) => character.charCodeAt(0)));
  }
  // Hop takes all from the first S to the last for the nanoseconds.
  const fractions = runs.filter((run, at) => at % 3 === 0 && run >= 6);
  if (template.length > PLAIN_BYTES || fractions.length > 1) return undefined;
  const values = new Int32Array(DATE_RUNS.length);
  return (millis, nanos, bytes, start) => {
    if (Math.abs(millis) > 2.5e14) return -1;
    const wall = millis + zone.offsetAt(millis);
    const days = Math.floor(wall / DAY_MILLIS);
    const ofDay = (wall - days * DAY_MILLIS) | 0;
    const { year, month, day } = civilDate(days);
    if (year <= CUTOVER_YEAR || year > 9999) return -1;
    values[0] = year;
    values[1] = month;
    values[2] = day;
    values[3] = ofDay / 3_600_000;
    values[4] = ((ofDay / 60_000) | 0) % 60;
    values[5] = ((ofDay / 1000) | 0) % 60;
    values[6] = ofDay % 1000;
    values[7] = values[6] * 1e6 + nanos;
    const end = putCodes(template, bytes, start);
    for (let at = 0; at < runs.length; at += 3) {
      for (
        let place = runs[at + 2] - 1, rest = values[runs[at]];
        place >= runs[at + 1];
        place--, rest = (rest / 10) | 0
      )
        bytes[start + place] = ZERO + (rest % 10);
    }
    return end;
  };
}
