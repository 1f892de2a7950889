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
      return (value) => (value === null ? null : (value as BigDecimal).toJavaString());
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
