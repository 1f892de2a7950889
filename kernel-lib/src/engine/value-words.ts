import { shorten, valueText } from "../values/cell-text";
import type { Field } from "../values/field";
import { type Row, Unconverted, type Value } from "../values/value";

const VALUE_LENGTH = 80;
const LISTED_VALUES = 6;
const conjunction = new Intl.ListFormat("en-GB");

export function quoted(name: string): string {
  return `"${name}"`;
}

export function listed(items: readonly string[]): string {
  return conjunction.format(items);
}

/** Puts values into sentences. */
export class ValueWords {
  constructor(
    private readonly timeZone: string,
    /** Takes secrets out, which cannot be done once a text is shortened. */
    readonly mask: (text: string) => string,
  ) {}

  /** Text is in quotes, so that its spaces show and it differs from a number. */
  of(value: Value): string {
    const text = valueText(value, this.timeZone);
    if (text === null) return "null";
    const short = shorten(this.mask(text), VALUE_LENGTH);
    return typeof value === "string" || value instanceof Unconverted ? JSON.stringify(short) : short;
  }

  /** For a row that found no partner. Empty if all its values at these positions are null. */
  defaults(fields: readonly Field[], positions: readonly number[], row: Row): string {
    const given = positions.filter((position) => row[position] !== null);
    return given.length > 0 ? ` It takes the default ${this.at(fields, given, row)}.` : "";
  }

  /** Such as: canton = "BE", area = 312. */
  at(fields: readonly Field[], positions: readonly number[], row: Row): string {
    const texts = positions
      .slice(0, LISTED_VALUES)
      .map((position) => `${fields[position].name} = ${this.of(row[position])}`);
    return [...texts, ...(positions.length > LISTED_VALUES ? ["…"] : [])].join(", ");
  }
}

/** Such as: as Number with the mask "#.##". A text is read and written by the settings of the other side. */
export function conversionWords(from: Field, to: Field): string {
  const [first, second] = to.type === "String" ? [from, to] : [to, from];
  const { mask = second.mask, decimalSymbol = second.decimalSymbol } = first;
  const settings = [
    mask && `the mask ${quoted(mask)}`,
    decimalSymbol && decimalSymbol !== "." && `the decimal symbol ${quoted(decimalSymbol)}`,
  ].flatMap((words) => words || []);
  const isText = from.type === "String" || to.type === "String";
  return `as ${to.type}${isText && settings.length > 0 ? ` with ${listed(settings)}` : ""}`;
}
