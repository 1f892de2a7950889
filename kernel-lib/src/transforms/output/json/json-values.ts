import type { BigDecimal } from "../../../values/big-decimal";
import { textFormatter } from "../../../values/convert";
import type { Field, ValueEnvironment } from "../../../values/field";
import { usable, type Value } from "../../../values/value";

/** Hop's two JSON writers use different libraries. */
export interface JsonSpelling {
  text(value: string): string;
  number(value: number): string;
}

export function isWrittenAsText({ type }: Field): boolean {
  return !["Boolean", "Integer", "Number", "BigNumber"].includes(type);
}

/** Gives a cell as JSON, or null for null. */
export function jsonFormatter(
  field: Field,
  environment: ValueEnvironment,
  spelling: JsonSpelling,
): (cell: Value) => string | null {
  const textOf = isWrittenAsText(field) && textFormatter(field, environment);
  return (cell) => {
    const value = textOf ? textOf(cell) : usable(cell, field);
    if (value === null) return null;
    if (typeof value === "string") return spelling.text(value);
    if (typeof value === "number") return spelling.number(value);
    return typeof value === "object" ? (value as BigDecimal).toJavaString() : String(value);
  };
}
