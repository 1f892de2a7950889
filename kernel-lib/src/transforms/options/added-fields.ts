import type { Field, ValueEnvironment } from "../../values/field";
import { appendFields } from "../../values/fields";
import { newField } from "../../values/masks";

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
