import type { XmlElement } from "../../../pipeline/xml";
import { textParser } from "../../../values/convert";
import type { Field, ValueEnvironment } from "../../../values/field";
import { trimTypeNamed } from "../../../values/type-names";
import type { Value } from "../../../values/value";
import { readField } from "../../options/field-definition";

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
