import { Refusal } from "../../errors";
import { nullTest } from "../../values/compare";
import type { Field, ValueEnvironment, ValueType } from "../../values/field";
import type { Value } from "../../values/value";
import { javaText } from "../output/java-text";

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
