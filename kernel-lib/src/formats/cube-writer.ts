import { InspectorError } from "../errors";
import { textFormatter } from "../values/convert";
import { ConversionError } from "../values/conversion-error";
import type { Field, ValueEnvironment } from "../values/field";
import { sourceTexts } from "../values/source-text";
import { VALUE_TYPE_IDS } from "../values/type-names";
import { type Row, Unconverted, type Value } from "../values/value";
import { charsetNamed } from "./charset";
import { STORAGE } from "./hop-rows";
import { type DataOutput, writeDescription, writeValue } from "./hop-rows-writer";
import { storedTextReader } from "./stored-text";

/**
 * Writes the start of a file for Hop's "De-serialize from file", and gives the writer of a row. A lazily read field
 * stays lazy, with its texts in UTF-8, so that Hop copies and converts them as it would have.
 */
export function writeCubeLayout(
  output: DataOutput,
  fields: readonly Field[],
  environment: ValueEnvironment,
): (row: Row) => void {
  const writeType = ({ type }: Field, storage: number): void => {
    output.int(VALUE_TYPE_IDS[type]);
    output.int(storage);
  };
  output.int(fields.length);
  for (const field of fields) {
    writeType(field, field.lazy ? STORAGE.lazy : STORAGE.normal);
    if (field.lazy) {
      const stored: Field = { ...asStored(field), type: "String", length: undefined, precision: undefined };
      output.boolean(true);
      writeType(stored, STORAGE.normal);
      writeDescription(output, stored);
    }
    writeDescription(output, field);
  }

  const spellers = fields.map((field) => (field.lazy ? speller(field, environment) : undefined));
  return (row) => {
    if (fields.length === 0) output.boolean(true);
    const texts = sourceTexts(row);
    fields.forEach(({ type }, index) => {
      const spell = spellers[index];
      const value = spell ? spell(row[index] ?? null, texts?.[index]) : (row[index] ?? null);
      output.boolean(value === null);
      if (value !== null) writeValue(output, spell ? "String" : type, value);
    });
  };
}

function asStored(field: Field): Field {
  return { ...field, mask: field.storageMask === undefined ? field.mask : field.storageMask || undefined };
}

/** Gives a text that Hop reads as the value: the one from its file, if that is known. */
function speller(
  field: Field,
  environment: ValueEnvironment,
): (value: Value, source?: string) => string | null {
  const charset = charsetNamed(field.encoding);
  const [read, format] = [
    storedTextReader(asStored(field), environment),
    textFormatter(asStored(field), environment),
  ];
  const readsAs = (text: string | null, value: Value): boolean => {
    try {
      const again = read(text || (environment.emptyStringDiffersFromNull ? text : null));
      return again instanceof Date ? +again === Number(value) : String(again) === String(value);
    } catch (error) {
      if (error instanceof ConversionError) return false;
      throw error;
    }
  };
  return (value, source) => {
    if (value instanceof Unconverted) return value.text;
    const original = source === undefined ? undefined : charset.decode(Buffer.from(source, "latin1"));
    if (original !== undefined && readsAs(original, value)) return original;
    const text = value === null || typeof value === "string" ? value : format(value);
    if (typeof value === "string" || readsAs(text, value)) return text;
    throw new InspectorError(
      `The lazily read field "${field.name}" has a value that its format cannot spell.`,
    );
  };
}
