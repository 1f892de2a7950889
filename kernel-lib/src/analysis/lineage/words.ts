import { cellText, shorten } from "../../values/cell-text";
import type { Field } from "../../values/field";
import { type Row, Unconverted, type Value } from "../../values/value";

const VALUE_LENGTH = 80;
const LISTED_VALUES = 6;
const conjunction = new Intl.ListFormat("en-GB");

export function quoted(name: string): string {
  return `"${name}"`;
}

export function listed(items: readonly string[]): string {
  return conjunction.format(items);
}

/** Text is in quotes, so that its spaces show and it differs from a number. */
export function shown(value: Value, timeZone: string): string {
  const text = cellText(value, timeZone);
  if (text === null) return "null";
  const short = shorten(text, VALUE_LENGTH);
  return typeof value === "string" || value instanceof Unconverted ? JSON.stringify(short) : short;
}

/** Such as: canton = "BE", area = 312. */
export function valuesText(
  fields: readonly Field[],
  positions: readonly number[],
  row: Row,
  timeZone: string,
): string {
  const texts = positions
    .slice(0, LISTED_VALUES)
    .map((position) => `${fields[position].name} = ${shown(row[position], timeZone)}`);
  return [...texts, ...(positions.length > LISTED_VALUES ? ["…"] : [])].join(", ");
}

export function numberText(count: number): string {
  return count.toLocaleString("en-US");
}
