import { InspectorError } from "../../errors";
import { BigDecimal } from "../big-decimal";
import { LONG_MAX, LONG_MIN, truncateToLong } from "../java-numbers";
import { digitValue } from "../text";
import { trimmedDigits } from "./digits";
import type { NumberMask } from "./number-mask";
import { type ScannedNumber, scanNumber } from "./scan-number";

function scanAll(text: string, mask: NumberMask, lenient: boolean): ScannedNumber {
  const scanned = scanNumber(text, 0, mask);
  if (!scanned) throw new InspectorError("it is not a number in that form");
  if (scanned.end < text.length && !lenient) {
    throw new InspectorError(`"${text[scanned.end]}" at position ${scanned.end + 1} is not part of a number`);
  }
  return scanned;
}

/** Java's result: a long where the number is one, and otherwise a double. */
export function primitiveOf(scanned: ScannedNumber, shift: number): bigint | number {
  const sign = scanned.negative ? -1 : 1;
  if (scanned.special !== undefined) return sign * scanned.special;
  const { digits, point } = trimmedDigits(scanned.digits, scanned.digits.length - scanned.scale);
  if (!digits) return sign * 0;
  if (point >= digits.length && point <= 19) {
    const whole = BigInt(sign) * BigInt(digits.padEnd(point, "0"));
    const divisor = 10n ** BigInt(shift);
    if (whole >= LONG_MIN && whole <= LONG_MAX && whole % divisor === 0n) return whole / divisor;
  }
  return (sign * Number(`0.${digits}e${point}`)) / 10 ** shift;
}

export function parseDouble(text: string, mask: NumberMask, lenient: boolean): number {
  return Number(primitiveOf(scanAll(text, mask, lenient), mask.shift));
}

/** Cuts any fraction. */
export function parseInteger(text: string, mask: NumberMask, lenient: boolean): bigint {
  const value = primitiveOf(scanAll(text, mask, lenient), mask.shift);
  return typeof value === "bigint" ? value : truncateToLong(value);
}

/** What does not fit the mask, or has no valid one, Hop reads once more as a plain Java decimal. */
export function parseBigDecimal(text: string, mask: NumberMask | null, lenient: boolean): BigDecimal {
  const scanned = mask && scanNumber(text, 0, mask);
  if (scanned && scanned.special === undefined && (lenient || scanned.end === text.length)) {
    const value = BigDecimal.parse(`${scanned.negative ? "-" : ""}${scanned.digits}E${-scanned.scale}`);
    return mask.shift ? value.divide(new BigDecimal(10n ** BigInt(mask.shift), 0)) : value;
  }
  const plain = text.replace(/(?![0-9])\p{Nd}/gu, (digit) => String(digitValue(digit.charCodeAt(0))));
  try {
    return BigDecimal.parse(plain);
  } catch {
    throw new InspectorError("it is not a number in that form");
  }
}
