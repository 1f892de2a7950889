import { FatalError, InspectorError, Refusal } from "../errors";
import { Geometry } from "../geometry/geometry";
import { castBetween, rejectsNull } from "./casts";
import { type Field, outputMask, type ValueEnvironment } from "./field";
import { inputMask, textReader } from "./from-text";
import { doubleText } from "./java-numbers";
import { fitToLength, foldCase, isBlank, trimText } from "./text";
import { textWriter } from "./to-text";
import { ConversionError, converted, usable, type Value } from "./value";

export { ConversionError };

const LONGEST_QUOTE = 100;

/**
 * Hop's convertData. The mask, symbols and trim type of `from` apply, not those of `to`: only text that
 * becomes a Timestamp is read by the mask of `to`.
 */
export function converter(from: Field, to: Field, env: ValueEnvironment): (value: Value) => Value {
  const convert = plainConverter(from, to, env);
  return (cell) => {
    const value = usable(cell, from);
    try {
      return convert(value);
    } catch (error) {
      throw explained(error, value, from, to, env);
    }
  };
}

function plainConverter(from: Field, to: Field, env: ValueEnvironment): (value: Value) => Value {
  if (to.type === "String") return textWriter(from, env);
  if (from.type === "String") {
    const read = textReader(from, to, env);
    // A padded null is blank text to the types that ask the field for its text.
    const readsNull = from.padded && (to.type === "Timestamp" || to.type === "Internet Address");
    return (value) => (value !== null ? read(value as string) : readsNull ? read("") : null);
  }
  const cast = castBetween(from.type, to.type);
  return (value) => {
    if (value === null && (cast || !rejectsNull(from.type, to.type))) return null;
    if (cast) return cast(value);
    throw new InspectorError(`Hop has no conversion from ${from.type} to ${to.type}`);
  };
}

/** Hop's getString. */
export function textFormatter(field: Field, env: ValueEnvironment): (value: Value) => string | null {
  return converter(field, { name: field.name, type: "String" }, env) as (value: Value) => string | null;
}

/** Hop's getCompatibleString: Integer and Number as Java prints them, without a mask. */
export function compatibleFormatter(field: Field, env: ValueEnvironment): (value: Value) => string | null {
  const isPadded = field.padded && !["Integer", "Number", "Date"].includes(field.type);
  const format = textFormatter({ ...field, padded: isPadded }, env);
  return (cell) => {
    const value = converted(cell);
    return typeof value === "number"
      ? doubleText(value)
      : typeof value === "bigint"
        ? String(value)
        : format(value);
  };
}

/**
 * Hop's convertDataFromString, by the field's own mask, symbols and trim type. Blank text and `nullIf`
 * give null, or "" in a String field; `ifNull` is read in their place.
 */
export function textParser(
  field: Field,
  env: ValueEnvironment,
  { nullIf = "", ifNull = "" }: { nullIf?: string; ifNull?: string } = {},
): (text: string | null) => Value {
  const from: Field = { ...field, type: "String", padded: false };
  const read = textReader(from, field, env);
  const empty = field.type === "String" ? "" : null;
  const missing = env.emptyStringDiffersFromNull ? empty : null;
  // Hop pads the marker to the text's length, or cuts it.
  const marker = foldCase(nullIf);
  const fitsMarker = (text: string): boolean => foldCase(text) === fitToLength(marker, text.length);
  return (given) => {
    const text = ifNull && (!given || fitsMarker(given)) ? ifNull : given;
    if (text === null) return missing;
    if (text === "" || (nullIf ? text.length >= nullIf.length && fitsMarker(text) : isBlank(text)))
      return empty;
    try {
      return read(trimText(text, field.trim));
    } catch (error) {
      throw explained(error, text, from, field, env);
    }
  };
}

function explained(error: unknown, value: Value, from: Field, to: Field, env: ValueEnvironment): unknown {
  if (error instanceof Refusal || error instanceof FatalError || !(error instanceof InspectorError))
    return error;
  const mask =
    from.type === "String" ? inputMask(from, to, env) : to.type === "String" && outputMask(from, env);
  const name = from.name || to.name;
  const conversion = `${describe(value)} to ${to.type}${mask ? ` with the mask "${mask}"` : ""}`;
  return new ConversionError(
    `Field "${name}": cannot convert ${conversion}: ${error.message.replace(/\.$/, "")}.`,
  );
}

function describe(value: Value): string {
  if (value instanceof Geometry) return describe(value.source);
  if (ArrayBuffer.isView(value)) return `${value.length} bytes`;
  const text = value instanceof Date ? value.toISOString() : String(value);
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return typeof value === "string" ? `"${shown}"` : shown;
}
