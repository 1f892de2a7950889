import { InspectorError } from "../../errors";
import { textFormatter } from "../../values/convert";
import type { Field, ValueEnvironment } from "../../values/field";
import { ConversionError, converted, LazyValue, type Row, Unconverted, type Value } from "../../values/value";
import { charsetNamed } from "../charset";
import { storedTextReader } from "../stored-text";
import type { DataOutput } from "./java-data";
import { type LazyStorage, writeRowLayout } from "./writer";

/**
 * Writes the start of a file for Hop's "De-serialize from file", and gives the writer of a row. A lazily read field
 * stays lazy, with its texts in UTF-8, so that Hop copies and converts them as it would have.
 */
export function writeCubeLayout(
  output: DataOutput,
  fields: readonly Field[],
  environment: ValueEnvironment,
): (row: Row) => void {
  const lazyStorage = (field: Field): LazyStorage => ({
    stored: { ...asStored(field), type: "String", length: undefined, precision: undefined },
    spell: speller(field, environment),
  });
  return writeRowLayout(
    output,
    fields,
    fields.map((field) => (field.lazy ? lazyStorage(field) : undefined)),
  );
}

function asStored(field: Field): Field {
  return { ...field, mask: field.storageMask === undefined ? field.mask : field.storageMask || undefined };
}

/** Gives a text that Hop reads as the value: the one from its file, if that is known. */
function speller(field: Field, environment: ValueEnvironment): LazyStorage["spell"] {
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
  return (cell) => {
    const value = converted(cell);
    if (value instanceof Unconverted) return value.text;
    const original =
      cell instanceof LazyValue ? charset.decode(Buffer.from(cell.bytes, "latin1")) : undefined;
    if (original !== undefined && readsAs(original, value)) return original;
    const text = value === null || typeof value === "string" ? value : format(value);
    if (typeof value === "string" || readsAs(text, value)) return text;
    throw new InspectorError(
      `The lazily read field "${field.name}" has a value that its format cannot spell.`,
    );
  };
}
