import type { Field, ValueEnvironment, ValueType } from "./field";

const DEFAULT_MASKS: Partial<Record<ValueType, string>> = {
  Integer: "####0;-####0",
  Number: "####0.0#########;-####0.0#########",
  BigNumber: "######0.0###################;-######0.0###################",
  Date: "yyyy/MM/dd HH:mm:ss.SSS",
  Timestamp: "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
};

/** Keeps an absurd length from filling the memory. */
const LONGEST_MASK = 100_000;

export function isNumericType(type: ValueType): boolean {
  return type === "Integer" || type === "Number" || type === "BigNumber";
}

/** Empty for a type that has none. */
export function defaultMask(type: ValueType, env?: ValueEnvironment): string {
  return env?.defaultMasks?.[type] ?? DEFAULT_MASKS[type] ?? "";
}

/** A field as Hop first makes it: a number has its default mask, so a length does not pad it with zeros. */
export function newField(name: string, type: ValueType, env?: ValueEnvironment): Field {
  if (!isNumericType(type)) return { name, type };
  return { name, type, mask: defaultMask(type, env), ...(type === "BigNumber" && { decimalSymbol: "." }) };
}

/** The mask that writes the field's values: its own, one built from its length, or its type's default. */
export function outputMask(field: Field, env: ValueEnvironment): string {
  if (field.mask) return field.mask;
  const length = Math.min(field.length ?? -1, LONGEST_MASK);
  if (length < 1 || !isNumericType(field.type)) return defaultMask(field.type, env);
  const digits = field.type === "Integer" ? "0".repeat(length) : decimalDigits(length, field.precision ?? -1);
  // With a precision one past the length, Hop's point lands on the place of the sign.
  if (field.type !== "Integer" && field.precision === length + 1) return `.${digits};-${digits}`;
  return ` ${digits};-${digits}`;
}

function decimalDigits(length: number, precision: number): string {
  if (precision < 0) return `${"0".repeat(length)}.00`;
  if (precision > length) return "0".repeat(length + 1);
  return `${"0".repeat(length - precision)}.${"0".repeat(precision)}`;
}
