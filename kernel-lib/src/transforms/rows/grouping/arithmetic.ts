import { InspectorError } from "../../../errors";
import { BigDecimal } from "../../../values/big-decimal";
import type { Field } from "../../../values/field";
import type { Value } from "../../../values/value";

/** Of two numbers of one type. A null counts as nothing, and an Integer wraps round as in Java. */
export function sumOf(a: Value, b: Value): Value {
  if (a === null || b === null) return a ?? b;
  if (typeof a === "bigint") return BigInt.asIntN(64, a + (b as bigint));
  return typeof a === "number" ? a + (b as number) : (a as BigDecimal).add(b as BigDecimal);
}

/** In the sum's type: an Integer is cut, and a BigNumber has no more digits than the sum or the count. */
export function meanOf(sum: Value, count: number): Value {
  if (sum === null) return null;
  if (typeof sum === "bigint") return sum / BigInt(count);
  if (typeof sum === "number") return sum / count;
  const [dividend, divisor] = [sum as BigDecimal, BigDecimal.fromBigInt(BigInt(count))];
  const mean = dividend.divide(divisor, Math.max(dividend.precision, divisor.precision), "half_even");
  const whole = mean.setScale(0, "down");
  return whole.compare(mean) === 0 ? whole : mean;
}

/** What HOP_AGGREGATION_ALL_NULLS_ARE_ZERO puts in place of null. */
export function zeroOf({ name, type }: Field): Value {
  if (type === "Integer") return 0n;
  if (type === "Number") return 0;
  if (type === "BigNumber") return BigDecimal.fromBigInt(0n);
  if (type === "String") return "";
  throw new InspectorError(
    `HOP_AGGREGATION_ALL_NULLS_ARE_ZERO is set, and the ${type} "${name}" has no zero.`,
  );
}

/** Interpolated between the neighbours of rank p × (n + 1). NaN without values. */
export function percentileOf(values: readonly number[], percent: number): number {
  if (!(percent > 0 && percent <= 100))
    throw new InspectorError(`The percentile ${percent} is not above 0 and up to 100.`);
  const sorted = Float64Array.from(values.filter((value) => !Number.isNaN(value))).sort();
  const rank = (percent / 100) * (sorted.length + 1);
  if (sorted.length === 0) return NaN;
  if (rank < 1) return sorted[0];
  if (rank >= sorted.length) return sorted[sorted.length - 1];
  const below = Math.floor(rank);
  return sorted[below - 1] + (rank - below) * (sorted[below] - sorted[below - 1]);
}

export function nearestRankOf(values: readonly number[], percent: number): number {
  const value = Float64Array.from(values).sort()[Math.ceil((percent / 100) * values.length) - 1];
  if (value !== undefined) return value;
  throw new InspectorError(
    `A group with ${values.length} values has no nearest rank for the percentile ${percent}.`,
  );
}
