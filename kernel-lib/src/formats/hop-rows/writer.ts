import type { Geometry } from "../../geometry/geometry";
import type { BigDecimal } from "../../values/big-decimal";
import { type Field, VALUE_TYPE_IDS, type ValueType } from "../../values/field";
import { bytesOfGeometry } from "../../values/geometry-value";
import { addressNumber } from "../../values/internet-address";
import type { Timestamp } from "../../values/timestamp";
import { converted, type Row, type Value } from "../../values/value";
import type { DataOutput } from "./java-data";
import { STORAGE, TRIM_BY_NUMBER } from "./reader";

/** How a lazily read field stays lazy: the String field that describes its texts, and each value's text. */
export interface LazyStorage {
  readonly stored: Field;
  spell(cell: Value): string | null;
}

/**
 * Writes the description that precedes rows, and gives the writer of a row. A field that has nothing at its
 * position in `lazy` takes no `Unconverted`.
 */
export function writeRowLayout(
  output: DataOutput,
  fields: readonly Field[],
  lazy: readonly (LazyStorage | undefined)[] = [],
): (row: Row) => void {
  output.int(fields.length);
  fields.forEach((field, index) => writeField(output, field, lazy[index]?.stored));
  return (row) => {
    if (fields.length === 0) output.boolean(true);
    fields.forEach(({ type }, index) => {
      const storage = lazy[index];
      const value = storage ? storage.spell(row[index] ?? null) : converted(row[index] ?? null);
      output.boolean(value === null);
      if (value !== null) writeValue(output, storage ? "String" : type, value);
    });
  };
}

function writeField(output: DataOutput, field: Field, stored?: Field): void {
  output.int(VALUE_TYPE_IDS[field.type]);
  output.int(stored ? STORAGE.lazy : STORAGE.normal);
  if (stored) {
    output.boolean(true);
    writeField(output, stored);
  }
  writeDescription(output, field);
}

/** All of a field that follows its type and storage. */
function writeDescription(output: DataOutput, field: Field): void {
  output.text(field.name);
  output.int(field.length ?? -1);
  output.int(field.precision ?? -1);
  const [origin, comments] = [undefined, undefined];
  for (const text of [
    origin,
    comments,
    field.mask,
    field.decimalSymbol,
    field.groupingSymbol,
    field.currencySymbol,
  ])
    output.text(text);
  output.int(TRIM_BY_NUMBER.indexOf(field.trim === "none" ? undefined : field.trim));
  output.boolean(field.caseInsensitive);
  // The collator's locale, which Hop cannot do without.
  output.text("en-US");
  output.boolean(field.collatorStrength === undefined);
  output.int(field.collatorStrength ?? 0);
  for (const flag of [field.descending, field.padded, field.lenientDates]) output.boolean(flag);
  output.text(field.dateLocale);
  output.text(field.dateTimeZone);
  output.boolean(field.lenientNumbers);
}

function writeValue(output: DataOutput, type: ValueType, value: Value): void {
  switch (type) {
    case "String":
    case "JSON":
    case "UUID":
      return output.text(value as string);
    case "Integer":
      return output.long(value as bigint);
    case "Number":
      return output.double(value as number);
    case "BigNumber":
      return output.text((value as BigDecimal).toJavaString());
    case "Boolean":
      return output.boolean(value as boolean);
    case "Date":
      return output.long(BigInt((value as Date).getTime()));
    case "Timestamp":
      output.long(BigInt((value as Timestamp).epochMillis));
      return output.int((value as Timestamp).nanoOfSecond);
    case "Binary":
      return output.counted(value as Uint8Array);
    case "Internet Address": {
      const digits = (value as string).includes(":") ? 32 : 8;
      return output.counted(
        Buffer.from(
          addressNumber(value as string)
            .toString(16)
            .padStart(digits, "0"),
          "hex",
        ),
      );
    }
    case "Geometry":
      return output.counted(bytesOfGeometry(value as Geometry));
  }
}
