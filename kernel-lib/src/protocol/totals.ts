import { UsageError } from "../errors";
import { BigDecimal } from "../values/big-decimal";
import { cellText } from "../values/cell-text";
import { type Field, isNumericType } from "../values/field";
import type { Aggregator, Sum } from "./aggregator";
import type { Totals } from "./requests";
import type { LayerInfo } from "./result";
import { fieldAt } from "./row-filter";

/** A mean has this many more decimals than its sum at most. */
const MEAN_DECIMALS = 4;
/** A longer sum is written with an exponent. */
const PLAIN_DIGITS = 40;

export type Layout = Pick<LayerInfo, "timeZone"> & { readonly fields: readonly Field[] };

export function requireNumeric(fields: readonly Field[], position: number): void {
  const { name, type } = fieldAt(fields, position);
  if (!isNumericType(type)) throw new UsageError(`"${name}" is a ${type} field, which has no sum.`);
}

export function sumText(sum: Sum): string {
  if (typeof sum === "number") return String(sum);
  const short = sum.stripTrailingZeros();
  return Math.abs(short.scale) > PLAIN_DIGITS
    ? short.toJavaString()
    : String(short.setScale(Math.max(0, short.scale)));
}

export async function totalsOf(
  rows: Aggregator,
  field: number,
  { fields, timeZone }: Layout,
): Promise<Totals | null> {
  requireNumeric(fields, field);
  const [range, sum] = await Promise.all([rows.range(field, false), rows.sum(field)]);
  if (!range || sum === null) return null;
  const [min, max] = [range.min, range.max].map((value) => cellText(value, timeZone) ?? "");
  return { count: range.count, sum: sumText(sum), ...meanOf(sum, range.count), min, max };
}

function meanOf(sum: Sum, count: number): Pick<Totals, "mean" | "isMeanRounded"> {
  if (typeof sum === "number") return { mean: String(sum), isMeanRounded: false };
  const [short, divisor] = [sum.stripTrailingZeros(), BigDecimal.fromBigInt(BigInt(count))];
  // A small sum over many rows needs more decimals to show any digit.
  const scale = Math.max(0, short.scale) + MEAN_DECIMALS + Math.max(0, divisor.precision - short.precision);
  const mean = short.divideToScale(divisor, scale, "half_up");
  return { mean: sumText(mean), isMeanRounded: mean.multiply(divisor).compare(sum) !== 0 };
}
