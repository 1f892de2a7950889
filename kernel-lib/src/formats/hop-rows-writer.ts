import { InspectorError } from "../errors";
import type { Geometry } from "../geometry/geometry";
import type { BigDecimal } from "../values/big-decimal";
import type { Field, ValueType } from "../values/field";
import { bytesOfGeometry } from "../values/geometry-value";
import { addressNumber } from "../values/internet-address";
import type { Timestamp } from "../values/timestamp";
import { VALUE_TYPE_IDS } from "../values/type-names";
import type { Row, Value } from "../values/value";

/** Writes what Java's DataInputStream reads. */
export class DataOutput {
  private readonly parts: Uint8Array[] = [];

  get bytes(): Buffer {
    return Buffer.concat(this.parts);
  }

  /** Gives the bytes so far, and forgets them. */
  take(): Buffer {
    return Buffer.concat(this.parts.splice(0));
  }

  boolean(value: boolean | undefined): void {
    this.add(1)[0] = value ? 1 : 0;
  }

  int(value: number): void {
    this.add(4).writeInt32BE(value);
  }

  long(value: bigint): void {
    this.add(8).writeBigInt64BE(value);
  }

  double(value: number): void {
    this.add(8).writeDoubleBE(value);
  }

  counted(bytes: Uint8Array): void {
    this.int(bytes.length);
    this.parts.push(bytes);
  }

  text(value: string | undefined): void {
    if (value === undefined) this.int(-1);
    else this.counted(Buffer.from(value));
  }

  /** Java's modified UTF-8: each UTF-16 unit on its own, and zero as two bytes. */
  utf(value: string): void {
    const bytes = value.split("").flatMap((character) => {
      const unit = character.charCodeAt(0);
      if (unit > 0 && unit < 0x80) return [unit];
      const last = 0x80 | (unit & 0x3f);
      return unit < 0x800
        ? [0xc0 | (unit >> 6), last]
        : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), last];
    });
    if (bytes.length > 0xffff)
      throw new InspectorError("A name in Hop's binary rows has at most 65,535 bytes.");
    this.add(2).writeUInt16BE(bytes.length);
    this.parts.push(Uint8Array.from(bytes));
  }

  private add(count: number): Buffer {
    const part = Buffer.allocUnsafe(count);
    this.parts.push(part);
    return part;
  }
}

const NORMAL_STORAGE = 0;
const TRIM_NUMBERS = { none: 0, left: 1, right: 2, both: 3 };

/** Writes the description that precedes rows, and gives the writer of a row. It takes no `Unconverted`. */
export function writeRowLayout(output: DataOutput, fields: readonly Field[]): (row: Row) => void {
  output.int(fields.length);
  for (const field of fields) writeField(output, field);
  return (row) => {
    if (fields.length === 0) output.boolean(true);
    fields.forEach(({ type }, index) => {
      const value = row[index] ?? null;
      output.boolean(value === null);
      if (value !== null) writeValue(output, type, value);
    });
  };
}

function writeField(output: DataOutput, field: Field): void {
  output.int(VALUE_TYPE_IDS[field.type]);
  output.int(NORMAL_STORAGE);
  writeDescription(output, field);
}

/** All of a field that follows its type and storage. */
export function writeDescription(output: DataOutput, field: Field): void {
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
  output.int(TRIM_NUMBERS[field.trim ?? "none"]);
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

export function writeValue(output: DataOutput, type: ValueType, value: Value): void {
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
