import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { converter, textParser } from "../../values/convert";
import { type Field, trimTypeNamed, type ValueEnvironment, valueTypeNamed } from "../../values/field";
import type { Value } from "../../values/value";
import { whenNeeded } from "../faults";

/**
 * The `<field>` element that most of Hop's transforms share. A missing type means String.
 * `missingSize` is what the transform's length and precision are in Hop when their elements are absent.
 */
export function readField(element: XmlElement, missingSize: number): Field {
  const trim = trimTypeNamed(element.text("trim_type"));
  return withoutBlanks({
    name: element.text("name") ?? "",
    type: valueTypeNamed(element.text("type")) ?? "String",
    length: size(element.integer("length", missingSize)),
    precision: size(element.integer("precision", missingSize)),
    mask: element.child("format")?.content,
    decimalSymbol: element.text("decimal"),
    groupingSymbol: element.text("group"),
    currencySymbol: element.text("currency"),
    trim: trim === "none" ? undefined : trim,
  });
}

/** Hop writes "no length" and "no precision" as a negative number. */
export function size(value: number): number | undefined {
  return value < 0 ? undefined : value;
}

/** Drops what is undefined, so that equal fields look equal. */
export function withoutBlanks<T extends object>(settings: T): T {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as T;
}

/** The String field through which Hop reads text as `field`: it has its mask, but not its currency. */
export function asTextField(field: Field): Field {
  return { ...field, type: "String", currencySymbol: undefined, lazy: undefined };
}

/** Whether a constant field is to hold the empty string instead of its value. */
export function setsEmptyString(element: XmlElement, field: Field): boolean {
  if (!element.flag("set_empty_string")) return false;
  if (field.type === "String") return true;
  throw new Refusal(`"Set empty string" is not supported for the ${field.type} field "${field.name}".`);
}

/** A text from the options as a value of `field`, read by the field's own mask unless one is given. */
export function constantValue(
  text: string | undefined,
  mask: string | undefined,
  field: Field,
  environment: ValueEnvironment,
): () => Value {
  const convert = converter({ ...asTextField(field), mask: mask || field.mask }, field, environment);
  return whenNeeded(() => convert(text ?? null));
}

/** A field that is read from a part of a text. Its blank settings are present, so that they override. */
export function readPart(
  line: XmlElement,
  environment: ValueEnvironment,
): { field: Field; parse: (text: string | null) => Value } {
  const trim = trimTypeNamed(line.text("trimtype"));
  const { name, type, length, precision, mask, decimalSymbol, groupingSymbol, currencySymbol } = readField(
    line,
    0,
  );
  const format = { mask, decimalSymbol, groupingSymbol, currencySymbol };
  const field = { name, type, length, precision, ...format, trim: trim === "none" ? undefined : trim };
  const markers = { nullIf: line.text("nullif"), ifNull: line.text("ifnull") };
  return { field, parse: textParser({ ...field, currencySymbol: undefined }, environment, markers) };
}
