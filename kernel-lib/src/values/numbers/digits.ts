import { BigDecimal } from "../big-decimal";
import type { RoundingType } from "../field";
import { smallInteger } from "../java-numbers";
import { magnitude, roundsAway } from "../rounding";

/** The magnitude 0.`digits` × 10^`point`, without zeros at either end. Zero has no digits. */
export interface Digits {
  readonly digits: string;
  readonly point: number;
}

const NO_DIGITS: Digits = { digits: "", point: 0 };

export function trimmedDigits(digits: string, point: number): Digits {
  let start = 0;
  let end = digits.length;
  while (start < end && digits.charCodeAt(start) === 0x30) start++;
  while (end > start && digits.charCodeAt(end - 1) === 0x30) end--;
  return start === end ? NO_DIGITS : { digits: digits.slice(start, end), point: point - start };
}

export function decimalDigits(unscaled: bigint, scale: number): Digits {
  const small = smallInteger(unscaled);
  const digits = small === undefined ? String(magnitude(unscaled)) : String(Math.abs(small));
  return trimmedDigits(digits, digits.length - scale);
}

/** The digits that DecimalFormat sees in a finite double that is not negative. */
export function doubleDigits(value: number): Digits {
  if (value >= 2 ** 53 && value < 2 ** 63) {
    // Java keeps the digits of such whole numbers, except those well below the double's spacing.
    const whole = BigInt(value);
    const dropped = whole >= 2n ** 61n ? 2 : whole >= 2n ** 58n ? 1 : 0;
    return decimalDigits(new BigDecimal(whole, 0).setScale(-dropped, "half_up").unscaled, -dropped);
  }
  if (value >= 2 ** 63 || (value > 0 && value < 1e-7)) return generatedDigits(value);
  // Amounts of money are common, and a small integer is quick to spell.
  const cents = Math.round(value * 100);
  if (cents < 2 ** 30 && cents / 100 === value) return trimmedDigits(String(cents), String(cents).length - 2);
  const text = value.toExponential();
  const marker = text.indexOf("e");
  return trimmedDigits(text[0] + text.slice(2, marker), Number(text.slice(marker + 1)) + 1);
}

/**
 * Far from 1, Java's digits are not always the shortest. They are the first two or more that come within
 * half the double's spacing, and within a quarter of it at a power of two.
 */
function generatedDigits(value: number): Digits {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value);
  const exponent = Math.max(view.getUint16(0) >> 4, 1) - 1075;
  const fraction = view.getBigUint64(0) & (2n ** 52n - 1n);
  const isPowerOfTwo = value < 2 ** -1022 ? (fraction & (fraction - 1n)) === 0n : fraction === 0n;
  const spacing = BigDecimal.fromDoubleExactly(2 ** exponent);
  const margin = spacing.multiply(new BigDecimal(isPowerOfTwo ? 25n : 50n, 2));
  const exact = BigDecimal.fromDoubleExactly(value);
  for (let precision = 2; ; precision++) {
    const below = exact.round(precision, "down");
    const above = exact.round(precision, "up");
    const belowFits = exact.subtract(below).compare(margin) < 0;
    const aboveFits = above.subtract(exact).compare(margin) < (value >= 2 ** 85 ? 1 : 0);
    if (!belowFits && !aboveFits) continue;
    const chosen = belowFits && aboveFits ? exact.round(precision, "half_even") : belowFits ? below : above;
    return decimalDigits(chosen.unscaled, chosen.scale);
  }
}

/** Keeps `count` digits. What looks like a tie in a `double` is settled by its exact value. */
export function roundDigits(
  number: Digits,
  count: number,
  mode: RoundingType,
  negative: boolean,
  double?: number,
): Digits {
  const { digits, point } = number;
  if (count >= digits.length) return number;
  // Java drops what lies wholly below the next digit, whatever the rounding type.
  if (count < 0) return NO_DIGITS;
  let againstHalf = digits.charCodeAt(count) - 0x35;
  if (againstHalf === 0) {
    againstHalf = count < digits.length - 1 ? 1 : double === undefined ? 0 : excessOver(number, double);
  }
  const kept = digits.slice(0, count);
  const odd = count > 0 && digits.charCodeAt(count - 1) % 2 === 1;
  if (!roundsAway(mode, negative, againstHalf, odd)) return trimmedDigits(kept, point);
  const raised = String(BigInt(kept) + 1n);
  return trimmedDigits(raised, point + raised.length - count);
}

function excessOver({ digits, point }: Digits, double: number): number {
  // Java does not note that a whole double is exact, so its ties go up.
  if (Number.isInteger(double) && double < 2 ** 63) return 1;
  return BigDecimal.fromDoubleExactly(double).compare(new BigDecimal(BigInt(digits), digits.length - point));
}
