import { InspectorError } from "../errors";
import type { RoundingType } from "./field";

/**
 * Whether a magnitude that loses digits other than zeros goes up. `againstHalf` is the sign of what is lost
 * minus half a unit of the last digit kept.
 */
export function roundsAway(
  mode: RoundingType,
  negative: boolean,
  againstHalf: number,
  odd: boolean,
): boolean {
  switch (mode) {
    case "up":
      return true;
    case "down":
      return false;
    case "ceiling":
      return !negative;
    case "floor":
      return negative;
    case "half_up":
      return againstHalf >= 0;
    case "half_down":
      return againstHalf > 0;
    case "half_even":
      return againstHalf > 0 || (againstHalf === 0 && odd);
    case "unnecessary":
      throw new InspectorError('it needs rounding, and the rounding type is "unnecessary"');
  }
}

export function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function divideRounding(dividend: bigint, divisor: bigint, mode: RoundingType): bigint {
  const quotient = dividend / divisor;
  const twiceRest = magnitude(dividend % divisor) * 2n;
  if (twiceRest === 0n) return quotient;
  const negative = dividend < 0n !== divisor < 0n;
  const againstHalf = Math.sign(Number(twiceRest - magnitude(divisor)));
  if (!roundsAway(mode, negative, againstHalf, quotient % 2n !== 0n)) return quotient;
  return negative ? quotient - 1n : quotient + 1n;
}
