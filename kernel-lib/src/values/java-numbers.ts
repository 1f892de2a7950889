export const LONG_MAX = 2n ** 63n - 1n;
export const LONG_MIN = -(2n ** 63n);

const long = new BigInt64Array(1);
const halves = new Int32Array(long.buffer);

/** An Integer as a number, if it fits 32 bits. Maps and sorts take those much faster, and `Number()` is slow. */
export function smallInteger(value: bigint): number | undefined {
  long[0] = value;
  return halves[1] === halves[0] >> 31 ? halves[0] : undefined;
}

/** A whole number as an Integer, faster than by `BigInt()`. It must be within 2^53. */
export function wholeToLong(value: number): bigint {
  halves[0] = value;
  halves[1] = Math.floor(value / 2 ** 32);
  return long[0];
}

/** Java's cast to long: it cuts the fraction, stops at the limits and makes NaN zero. */
export function truncateToLong(value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  if (value >= 2 ** 63) return LONG_MAX;
  return value <= -(2 ** 63) ? LONG_MIN : BigInt(Math.trunc(value));
}

/** Java's Math.round: a half goes towards positive infinity. */
export function roundToLong(value: number): bigint {
  return truncateToLong(Math.round(value));
}

/** Java's Double.toString: 1.0, 1.0E7, 1.0E-4. */
export function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
  const shortest = value.toExponential();
  return (shortest.includes(".") ? shortest : value.toExponential(1)).replace(/e\+?/, "E");
}

/** Java's Double.compare: -0 is below 0, and NaN is above everything else. */
export function compareDoubles(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  if (Object.is(a, b)) return 0;
  return Number.isNaN(a) || (Object.is(a, 0) && Object.is(b, -0)) ? 1 : -1;
}

/** Java's Double.parseDouble for decimal text. Undefined where that fails. */
export function parseJavaDouble(text: string): number | undefined {
  const match = /^(?:([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)[dDfF]?|([+-]?(?:NaN|Infinity)))$/.exec(
    text.trim(),
  );
  return match ? Number(match[1] ?? match[2]) : undefined;
}
