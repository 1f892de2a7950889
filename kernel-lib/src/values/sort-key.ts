import { BigDecimal } from "./big-decimal";
import { Timestamp } from "./timestamp";
import { Unconverted, type Value } from "./value";

/** What the table sorts and filters a value by. It is also what a store's key columns hold. */
export type SortKey = string | bigint | number | boolean;

/** Null for a value that counts as null. Geometry and Binary have no order, so all their keys are equal. */
export function sortKey(value: Value): SortKey | null {
  if (typeof value === "string") return value.toWellFormed();
  if (value === null || typeof value !== "object") return value;
  if (value instanceof Unconverted) return null;
  if (value instanceof BigDecimal) return decimalKey(value);
  if (value instanceof Timestamp) return value.epochNanos;
  return "getTime" in value ? BigInt(value.getTime()) : true;
}

/** Text by code point, and NaN above all numbers. */
export function compareKeys(a: SortKey, b: SortKey): number {
  if (typeof a === "string" && typeof b === "string") {
    let index = 0;
    while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
    return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
  }
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

export const EXPONENT_BIAS = 5_000_000_000;

/** Text that sorts as the decimal does, however many digits it has: sign, exponent, digits. */
export function decimalKey({ unscaled, scale }: BigDecimal): string {
  if (unscaled === 0n) return "1";
  const digits = String(unscaled < 0n ? -unscaled : unscaled);
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  const key = String(EXPONENT_BIAS + digits.length - scale).padStart(10, "0") + digits.slice(0, end);
  return unscaled > 0n ? `2${key}` : `0${key.replace(/\d/g, (digit) => String(9 - Number(digit)))}~`;
}

/** Lower case letter by letter, as DuckDB does it. JavaScript's own looks at these two in context. */
export function foldCase(text: string): string {
  return text.replaceAll("İ", "i").replaceAll("Σ", "σ").toLowerCase();
}

/** What puts text in a dictionary's order: its letters without case and accents. DuckDB's text ends at a NUL. */
export function baseLetters(text: string): string {
  return foldCase(text.replaceAll("\0", "\u0001").normalize("NFD").replace(/\p{M}/gu, "").normalize("NFC"));
}

/** The keys that the table sorts a value by, in turn. */
export function orderKeys(value: Value): (SortKey | null)[] {
  const key = sortKey(value);
  return [typeof value === "string" ? baseLetters(String(key)) : key, key];
}

/** Nulls come last in either direction. */
export function compareOrderKeys(
  a: readonly (SortKey | null)[],
  b: readonly (SortKey | null)[],
  descending = false,
): number {
  if (a[0] === null || b[0] === null) return Number(a[0] === null) - Number(b[0] === null);
  return (compareKeys(a[0], b[0]) || compareKeys(a[1] ?? "", b[1] ?? "")) * (descending ? -1 : 1);
}
