import { BigDecimal } from "../values/big-decimal";
import { converter } from "../values/convert";
import type { Field, ValueEnvironment } from "../values/field";
import { LONG_MAX, LONG_MIN } from "../values/java-numbers";
import type { Value } from "../values/value";

/**
 * Converts text from a file as Hop's byte-level readers do, at once or lazily. They take a BigNumber that has
 * no length, precision or trim type through a long or a double; `onRounding` hears when that changes it.
 */
export function storedTextReader(
  field: Field,
  environment: ValueEnvironment,
  onRounding?: (exact: BigDecimal) => void,
): (text: string | null) => Value {
  const { type, length, precision, trim } = field;
  if (type === "String" && !trim) return (text) => text;
  const stored: Field = {
    ...field,
    type: "String",
    length: undefined,
    precision: undefined,
    currencySymbol: undefined,
  };
  const convert = converter(stored, field, environment);
  if (type !== "BigNumber" || length !== undefined || precision !== undefined || trim) return convert;
  return (text) => {
    const exact = convert(text);
    if (!(exact instanceof BigDecimal)) return exact;
    const rounded = throughPrimitive(exact);
    if (rounded.compare(exact) !== 0) onRounding?.(exact);
    return rounded;
  };
}

function throughPrimitive(exact: BigDecimal): BigDecimal {
  const { unscaled, scale } = exact.stripTrailingZeros();
  const whole = scale <= 0 && scale > -19 ? unscaled * 10n ** BigInt(-scale) : undefined;
  if (whole !== undefined && whole >= LONG_MIN && whole <= LONG_MAX) return new BigDecimal(whole, 0);
  return BigDecimal.fromDouble(exact.toDouble());
}
