import { type BigDecimal, checkDigitCount } from "../big-decimal";
import { decimalDigits, type Digits, doubleDigits, roundDigits } from "./digits";
import type { NumberMask } from "./number-mask";

/** Java writes no more of a double or a long. */
const MOST_WHOLE_DIGITS = 309;
const MOST_DECIMALS = 340;

export function formatDouble(value: number, mask: NumberMask): string {
  if (Number.isNaN(value)) return mask.symbols.notANumber;
  const negative = value < 0 || Object.is(value, -0);
  const size = Math.abs(value) * 10 ** mask.shift;
  if (size === Infinity) return withAffixes(mask.symbols.infinity, negative, mask);
  return formatDigits(doubleDigits(size), negative, withinPrimitiveLimits(mask), size);
}

export function formatInteger(value: bigint, mask: NumberMask): string {
  return formatDigits(decimalDigits(value, -mask.shift), value < 0n, withinPrimitiveLimits(mask));
}

export function formatBigDecimal(value: BigDecimal, mask: NumberMask): string {
  return formatDigits(decimalDigits(value.unscaled, value.scale - mask.shift), value.sign < 0, mask);
}

function withinPrimitiveLimits(mask: NumberMask): NumberMask {
  if (mask.minWholeDigits <= MOST_WHOLE_DIGITS && mask.maxDecimals <= MOST_DECIMALS) return mask;
  return {
    ...mask,
    minWholeDigits: Math.min(mask.minWholeDigits, MOST_WHOLE_DIGITS),
    minDecimals: Math.min(mask.minDecimals, MOST_DECIMALS),
    maxDecimals: Math.min(mask.maxDecimals, MOST_DECIMALS),
  };
}

function withAffixes(text: string, negative: boolean, mask: NumberMask): string {
  const { prefix, suffix } = negative ? mask.negative : mask.positive;
  return prefix + text + suffix;
}

function formatDigits(number: Digits, negative: boolean, mask: NumberMask, double?: number): string {
  const isScientific = mask.exponentDigits > 0;
  const count = mask.maxDecimals + (isScientific ? mask.maxWholeDigits : number.point);
  const rounded = roundDigits(number, count, mask.rounding, negative, double);
  return withAffixes(isScientific ? scientific(rounded, mask) : positional(rounded, mask), negative, mask);
}

function positional({ digits, point }: Digits, mask: NumberMask): string {
  checkDigitCount(point);
  let whole = (point > 0 ? digits.slice(0, point).padEnd(point, "0") : "").padStart(mask.minWholeDigits, "0");
  const decimals = (point < 0 ? "0".repeat(-point) + digits : digits.slice(point)).padEnd(
    mask.minDecimals,
    "0",
  );
  if (mask.groupSize > 0) whole = grouped(whole, mask.groupSize, mask.symbols.grouping);
  if (decimals) return whole + mask.symbols.decimal + decimals;
  return (whole || "0") + (mask.alwaysShowsPoint ? mask.symbols.decimal : "");
}

function grouped(whole: string, size: number, separator: string): string {
  let position = whole.length % size || size;
  let text = whole.slice(0, position);
  for (; position < whole.length; position += size)
    text += separator + whole.slice(position, position + size);
  return text;
}

function scientific({ digits, point }: Digits, mask: NumberMask): string {
  const { minWholeDigits, maxWholeDigits, symbols } = mask;
  // With ##0, the exponent is a multiple of three.
  const isEngineering = maxWholeDigits > 1 && maxWholeDigits > minWholeDigits;
  let wholeCount = minWholeDigits;
  if (isEngineering)
    wholeCount = digits ? point - Math.floor((point - 1) / maxWholeDigits) * maxWholeDigits : 1;
  const exponent = digits ? point - wholeCount : 0;
  const padded = digits.padEnd(Math.max(wholeCount, minWholeDigits + mask.minDecimals), "0");
  const separator = padded.length > wholeCount || mask.alwaysShowsPoint ? symbols.decimal : "";
  const mantissa = padded.slice(0, wholeCount) + separator + padded.slice(wholeCount);
  const exponentText = String(Math.abs(exponent)).padStart(mask.exponentDigits, "0");
  return mantissa + symbols.exponent + (exponent < 0 ? symbols.minus : "") + exponentText;
}
