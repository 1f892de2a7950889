import { Geometry } from "../geometry/geometry";
import { BigDecimal } from "./big-decimal";
import type { ValueType } from "./field";
import { Timestamp } from "./timestamp";

/** The type that a value has without a field: all text is String. Undefined for null and for what is no value. */
export function typeOfValue(value: unknown): ValueType | undefined {
  if (typeof value === "string") return "String";
  if (typeof value === "bigint") return "Integer";
  if (typeof value === "number") return "Number";
  if (typeof value === "boolean") return "Boolean";
  if (value instanceof BigDecimal) return "BigNumber";
  if (value instanceof Timestamp) return "Timestamp";
  if (value instanceof Geometry) return "Geometry";
  // Not `instanceof`: a sandbox may have made it.
  const tag = Object.prototype.toString.call(value);
  return tag === "[object Date]" ? "Date" : tag === "[object Uint8Array]" ? "Binary" : undefined;
}
