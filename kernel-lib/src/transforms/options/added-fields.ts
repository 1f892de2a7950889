import { Refusal } from "../../errors";
import { BigDecimal } from "../../values/big-decimal";
import { appendFields, type Field, indexOfField, newField, type ValueEnvironment } from "../../values/field";
import { doubleText } from "../../values/java-numbers";
import { portableText } from "../../values/json-row";
import { hopDoes, type HopRelease } from "../../values/releases";
import { typeOfValue, Unconverted, type Value } from "../../values/value";

/** The Integer field that Hop adds for a count or a row number. */
export function counterField(name: string, environment: ValueEnvironment): Field {
  return { ...newField(name, "Integer", environment), length: 10, precision: 0 };
}

/** The field under a name that none of the others has. */
export function uniquelyNamed(field: Field, others: readonly Field[]): Field {
  return appendFields(others, [field])[others.length];
}

/** What is left of a field when Hop gives it another type. */
export function retyped(field: Field, type: Field["type"]): Field {
  if (type === field.type) return field;
  return { ...field, type, currencySymbol: undefined, descending: undefined, padded: undefined };
}

/** Some types have a fixed precision in Hop, whatever was set. */
export function precisionOf({ type, precision }: Field): number | undefined {
  if (type === "Integer" || type === "Binary") return 0;
  return type === "String" || type === "Boolean" ? undefined : precision;
}

/** A value that Hop puts into a field without converting it. Only a String field can be read after that. */
export function putAsItIs(
  value: Value,
  field: Field,
  transform: string,
  note: (text: string) => void,
): Value {
  const type = typeOfValue(value);
  if (value === null || type === field.type) return value;
  const reason = `"${transform}" puts a value of type ${type} into the ${field.type} "${field.name}"`;
  const text =
    typeof value === "number"
      ? doubleText(value)
      : value instanceof BigDecimal
        ? value.toJavaString()
        : portableText(value);
  if (field.type !== "String") return new Unconverted(text, `${reason}, which Hop cannot use.`);
  if (typeof value === "object" && type !== "BigNumber")
    throw new Refusal(`${reason}, which is not supported.`);
  note(`${reason}. Hop reads it as text, but fails where it stores the row, as in a large sort.`);
  return text;
}

/** For a transform that has removed fields. Older releases then overlook that a new field's name is taken. */
export function refuseTakenName(kept: readonly Field[], added: readonly Field[], release: HopRelease): void {
  const taken = added.find(({ name }) => indexOfField(kept, name) >= 0);
  if (taken && hopDoes(release, "repeatsNames"))
    throw new Refusal(
      `This release of Hop would give two fields the name "${taken.name}". Rename the new one.`,
    );
}
