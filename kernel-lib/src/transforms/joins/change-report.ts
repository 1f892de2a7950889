import { Refusal } from "../../errors";
import { valueComparator } from "../../values/compare";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { javaText } from "../output/java-text";
import type { Keys } from "../rows/row-order";

export const NO_CHANGES = '{"changes":[]}';

/** The differing values of two rows, as the text that Hop writes: JSON, but with dates unquoted. */
export function changeReporter(
  { fields, indexes }: Keys,
  environment: ValueEnvironment,
): (before: Row, after: Row) => string {
  const columns = indexes.map((index) => {
    const field = fields[index];
    return {
      index,
      name: quoted(field.name),
      compare: valueComparator(field, environment),
      write: valueWriter(field, environment),
    };
  });
  return (before, after) => {
    const changes = columns
      .filter(({ index, compare }) => compare(before[index], after[index]) !== 0)
      .map(
        ({ index, name, write }) => `{${name}:{"from":${write(before[index])},"to":${write(after[index])}}}`,
      );
    return `{"changes":[${changes.join(",")}]}`;
  };
}

function valueWriter(field: Field, environment: ValueEnvironment): (value: Value) => string {
  const { name, type, lazy } = field;
  if (lazy || type === "Binary" || type === "Geometry" || type === "Internet Address")
    throw new Refusal(
      `Listing the differences of the ${lazy ? "lazily read" : type} field "${name}" is not supported.`,
    );
  const write = javaText(field, environment);
  return (value) => {
    if (value === null || (typeof value === "number" && !Number.isFinite(value))) return "null";
    if (typeof value === "string") return type === "String" ? quoted(value) : value;
    return String(write(value));
  };
}

function quoted(text: string): string {
  const escape = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  const escaped = text.replace(/["\\/\p{Cc}\u2000-\u20ff]/gu, (character) => {
    const short = character === "/" ? "\\/" : JSON.stringify(character).slice(1, -1);
    return short.length === 2 ? short : escape(character);
  });
  return `"${escaped}"`;
}
