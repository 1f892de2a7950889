import { Refusal } from "../../errors";
import type { BigDecimal } from "../../values/big-decimal";
import { nullTest } from "../../values/compare";
import { compatibleFormatter, textFormatter } from "../../values/convert";
import type { Field, ValueEnvironment, ValueType } from "../../values/field";
import type { Value } from "../../values/value";

const WITHOUT_STEADY_TEXT: readonly ValueType[] = ["Binary", "Internet Address", "Geometry"];

/** The text of a value where Hop asks Java for it, and so passes by the field's mask and trim type. */
export function unmaskedText(field: Field, environment: ValueEnvironment): (value: Value) => string | null {
  if (WITHOUT_STEADY_TEXT.includes(field.type))
    throw new Refusal(`Using the ${field.type} field "${field.name}" as text is not supported here.`);
  const requireConverted = nullTest(field, environment);
  const format = javaText(field, environment);
  return (value) => {
    if (typeof value === "string") return value;
    return requireConverted(value) ? null : format(value);
  };
}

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
