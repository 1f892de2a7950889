import { BigDecimal } from "../values/big-decimal";

/** Whether the double of a decimal prints as that decimal. */
export function fitsDouble(value: BigDecimal): boolean {
  const double = value.toDouble();
  return Number.isFinite(double) && BigDecimal.parse(String(double)).compare(value) === 0;
}

export function fitsLong(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** Undefined unless the text is a 64-bit integer in plain digits. */
export function longOfText(text: string): bigint | undefined {
  const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && fitsLong(value) ? value : undefined;
}

/** Undefined for a fraction, or beyond 64 bits. */
export function longOfDecimal(value: BigDecimal): bigint | undefined {
  if (value.stripTrailingZeros().scale > 0) return undefined;
  const long = value.toLong();
  return BigDecimal.fromBigInt(long).compare(value) === 0 ? long : undefined;
}
