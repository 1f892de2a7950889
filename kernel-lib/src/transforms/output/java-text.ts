import type { BigDecimal } from "../../values/big-decimal";
import { compatibleFormatter, textFormatter } from "../../values/convert";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Value } from "../../values/value";

type TextOf = (value: Value) => string | null;

/** What Java's toString gives for a value, with no mask at all. */
export function javaText({ name, type }: Field, environment: ValueEnvironment): TextOf {
  switch (type) {
    case "Boolean":
      return (value) => (value === null ? null : String(value));
    case "BigNumber":
      return (value) => (value === null ? null : scientificText(value as BigDecimal));
    case "Date":
      return textFormatter(
        { name, type, mask: "EEE MMM dd HH:mm:ss zzz yyyy", dateLocale: "en_US" },
        environment,
      );
    case "Timestamp": {
      const format = textFormatter({ name, type, mask: "yyyy-MM-dd HH:mm:ss.SSSSSSSSS" }, environment);
      return (value) => format(value)?.replace(/0{1,8}$/, "") ?? null;
    }
    default:
      return compatibleFormatter({ name, type }, environment);
  }
}

function scientificText(value: BigDecimal): string {
  const digits = String(value.unscaled).replace("-", "");
  const exponent = digits.length - 1 - value.scale;
  if (value.scale >= 0 && exponent >= -6) return value.toString();
  const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
  return `${value.unscaled < 0n ? "-" : ""}${mantissa}E${exponent < 0 ? "" : "+"}${exponent}`;
}
