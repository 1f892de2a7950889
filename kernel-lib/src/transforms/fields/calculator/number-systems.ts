import { InspectorError } from "../../../errors";
import { BigDecimal } from "../../../values/big-decimal";
import type { RoundingType, ValueType } from "../../../values/field";
import { roundToLong } from "../../../values/java-numbers";

export type Numeric = bigint | number | BigDecimal;
export type Rounding = RoundingType | "half_ceiling";

/** How the Calculator computes in one numeric type. The type of A chooses it. */
export interface NumberSystem<T extends Numeric = Numeric> {
  readonly type: "Integer" | "Number" | "BigNumber";
  readonly hundred: T;
  add(a: T, b: T): T;
  subtract(a: T, b: T): T;
  multiply(a: T, b: T): T;
  divide(a: T, b: T): T;
  remainder(a: T, b: T): T;
  round(a: T, places: number, mode: Rounding): T;
  fromDouble(value: number): T;
}

export const wrapLong = (value: bigint): bigint => BigInt.asIntN(64, value);

function divisor(value: bigint): bigint {
  if (value === 0n) throw new InspectorError("Division by zero.");
  return value;
}

function roundDecimal(value: BigDecimal, places: number, mode: Rounding): BigDecimal {
  return value.setScale(places, mode !== "half_ceiling" ? mode : value.sign < 0 ? "half_down" : "half_up");
}

export const integers: NumberSystem<bigint> = {
  type: "Integer",
  hundred: 100n,
  add: (a, b) => wrapLong(a + b),
  subtract: (a, b) => wrapLong(a - b),
  multiply: (a, b) => wrapLong(a * b),
  divide: (a, b) => wrapLong(a / divisor(b)),
  remainder: (a, b) => a % divisor(b),
  round: (a, places, mode) =>
    places >= 0 ? a : roundDecimal(BigDecimal.fromBigInt(a), places, mode).toLong(),
  fromDouble: roundToLong,
};

const doubles: NumberSystem<number> = {
  type: "Number",
  hundred: 100,
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  round: (a, places, mode) =>
    Number.isFinite(a) ? roundDecimal(BigDecimal.fromDouble(a), places, mode).toDouble() : a,
  fromDouble: (value) => value,
};

/** A product or quotient has no more digits than the longer operand: 12 × 12 is 140. */
const digitsOf = (a: BigDecimal, b: BigDecimal): number => Math.max(a.precision, b.precision);

function wholeOrScaled(value: BigDecimal, scale = value.scale): BigDecimal {
  return value.setScale(value.stripTrailingZeros().scale <= 0 ? 0 : scale, "half_even");
}

const decimals: NumberSystem<BigDecimal> = {
  type: "BigNumber",
  hundred: BigDecimal.fromBigInt(100n),
  add: (a, b) => a.add(b),
  subtract: (a, b) => a.subtract(b),
  multiply: (a, b) =>
    wholeOrScaled(a.multiply(b).round(digitsOf(a, b), "half_even"), Math.max(a.scale, b.scale)),
  divide: (a, b) => wholeOrScaled(a.divide(b, digitsOf(a, b), "half_even")),
  remainder(a, b) {
    const digits = digitsOf(a, b);
    const whole = a.divideToScale(b, 0, "down");
    if (whole.precision > digits && whole.compare(a.divide(b, digits, "down")) !== 0)
      throw new InspectorError(
        `The whole part of ${a} / ${b} has more digits than either, on which Hop fails.`,
      );
    // The quotient's decimals, which decide those of the result, are limited by the same number of digits.
    const scale = Math.min(a.scale - b.scale, whole.sign === 0 ? Infinity : digits - whole.precision);
    const quotient = whole.setScale(
      Math.max(scale, whole.sign === 0 ? scale : whole.stripTrailingZeros().scale),
    );
    return wholeOrScaled(a.subtract(quotient.multiply(b)));
  },
  round: roundDecimal,
  fromDouble: BigDecimal.fromDouble,
};

export function numberSystemOf(type: ValueType): NumberSystem | undefined {
  return [integers, doubles, decimals].find((system) => system.type === type);
}
