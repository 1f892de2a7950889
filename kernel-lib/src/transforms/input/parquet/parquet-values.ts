import { InspectorError, Refusal } from "../../../errors";
import type { StoredColumn, StoredValue, TimeUnit } from "../../../formats/parquet/stored-values";
import { BigDecimal } from "../../../values/big-decimal";
import { DAY_MILLIS } from "../../../values/dates/calendar";
import type { TimeZone } from "../../../values/dates/time-zone";
import type { Field, ValueType } from "../../../values/field";
import { doubleText } from "../../../values/java-numbers";
import { parseJson } from "../../../values/json";
import { Timestamp } from "../../../values/timestamp";
import type { Value } from "../../../values/value";

type Readers<T> = Partial<Record<ValueType, (value: T) => Value>>;

const NANOS_PER: Record<TimeUnit, bigint> = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const SECOND = 1_000_000_000n;
const DECIMAL_TEXT = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$/;

/** The type that Hop gives a column when no fields are listed. */
export function defaultType({ storage, annotation: { kind } }: StoredColumn): ValueType {
  const byAnnotation: Record<string, ValueType> = {
    timestamp: "Timestamp",
    time: "Timestamp",
    date: "Date",
    json: "JSON",
    decimal: "BigNumber",
    integer: "Integer",
  };
  const byStorage: Record<string, ValueType> = {
    INT32: "Integer",
    INT64: "Integer",
    INT96: "Timestamp",
    FLOAT: "Number",
    DOUBLE: "Number",
    BOOLEAN: "Boolean",
    BYTE_ARRAY: "Binary",
  };
  return (kind === "none" ? byStorage[storage] : byAnnotation[kind]) ?? "String";
}

/** Hop goes by how a value is stored, and has only some conversions. `note` hears where they change it. */
export function valueReader(
  column: StoredColumn,
  field: Field,
  zone: TimeZone,
  note: (text: string) => void,
): (value: StoredValue) => Value {
  const { name, storage, annotation } = column;
  const refuse = (what: string): never => {
    throw new Refusal(`The column "${name}" holds ${what}, which are not supported as ${field.type}.`);
  };
  if (annotation.kind === "uuid") refuse("UUIDs");
  if (annotation.kind === "decimal" && annotation.precision > 38) refuse("decimals of more than 38 digits");
  if (
    annotation.kind === "timestamp" &&
    annotation.unit === "NANOS" &&
    annotation.isUtc &&
    field.type !== "Date"
  ) {
    refuse("UTC timestamps in nanoseconds");
  }
  const read = (readersOf(column, zone, note) as Readers<StoredValue>)[field.type];
  return (value) => {
    if (value === null) return null;
    if (read) return read(value);
    throw new InspectorError(
      `Hop cannot read the ${storage} column "${name}" as ${field.type}. Its own type is ${defaultType(column)}.`,
    );
  };
}

function readersOf(column: StoredColumn, zone: TimeZone, note: (text: string) => void): Readers<never> {
  const { name, storage } = column;
  if (storage === "BOOLEAN") return { Boolean, String, Integer: BigInt };
  if (storage === "FLOAT" || storage === "DOUBLE")
    return { Number, String: doubleText, BigNumber: BigDecimal.fromDouble };
  if (storage === "INT96") return { Timestamp: (nanos) => legacyTimestamp(nanos, name, note) };
  return storage.startsWith("INT") ? wholeReaders(column, zone, note) : byteReaders(column, note);
}

function wholeReaders(
  { name, storage, annotation }: StoredColumn,
  zone: TimeZone,
  note: (text: string) => void,
): Readers<bigint | number> {
  const isTime = annotation.kind === "timestamp" || annotation.kind === "time";
  // Hop knows no unsigned numbers.
  const stored = (value: bigint | number): bigint =>
    BigInt.asIntN(storage === "INT32" ? 32 : 64, BigInt(value) / (isTime ? NANOS_PER[annotation.unit] : 1n));
  const timestamp = (value: bigint | number): Timestamp => {
    if (!isTime) throw new InspectorError(`The column "${name}" holds no timestamps.`);
    const nanos = BigInt(value);
    if (nanos % SECOND < 0n && annotation.unit !== "MILLIS") throw fractionBefore1970(name);
    const offset =
      annotation.kind === "timestamp" && annotation.isUtc ? 0 : zone.offsetAt(Number(nanos / 1_000_000n));
    return new Timestamp(nanos - BigInt(offset) * 1_000_000n);
  };
  return {
    Integer: stored,
    String: (value) => String(stored(value)),
    Timestamp: timestamp,
    Date(value) {
      const wall = Number(value) * DAY_MILLIS;
      return new Date(
        annotation.kind === "date" ? wall - zone.offsetAtWall(wall) : timestamp(value).epochMillis,
      );
    },
    BigNumber(value) {
      if (annotation.kind !== "decimal") return BigDecimal.fromBigInt(stored(value));
      const rounded = BigInt(Number(value));
      if (rounded !== value) note(roundingNote(name));
      return new BigDecimal(rounded, annotation.scale);
    },
  };
}

function byteReaders(
  { name, byteLength, annotation }: StoredColumn,
  note: (text: string) => void,
): Readers<string | bigint | Uint8Array> {
  const bytesOf = (value: string | bigint | Uint8Array): Buffer =>
    typeof value === "bigint" ? twosComplement(value, byteLength) : Buffer.from(value);
  const textOf = (value: string | bigint | Uint8Array): string =>
    typeof value === "string" ? value : bytesOf(value).toString();
  return {
    String: textOf,
    Binary: bytesOf,
    JSON: (value) => parseJson(textOf(value)),
    BigNumber(value) {
      const text = textOf(value);
      if (DECIMAL_TEXT.test(text)) {
        if (typeof value === "bigint")
          note(
            `Hop takes decimals of the column "${name}" for text where their bytes look like digits, and so do these rows.`,
          );
        return BigDecimal.parse(text);
      }
      if (typeof value !== "bigint" || annotation.kind !== "decimal") {
        throw new Refusal(
          `The column "${name}" holds text that is no number, which is not supported as BigNumber.`,
        );
      }
      const exact = new BigDecimal(value, annotation.scale);
      if (annotation.precision > 18) return exact;
      const rounded = BigDecimal.fromDouble(Number(value) / 10 ** annotation.scale);
      if (rounded.compare(exact) !== 0) note(roundingNote(name));
      return rounded;
    },
  };
}

function twosComplement(value: bigint, byteLength?: number): Buffer {
  let length = byteLength ?? 1;
  while (BigInt.asIntN(8 * length, value) !== value) length++;
  return Buffer.from(
    BigInt.asUintN(8 * length, value)
      .toString(16)
      .padStart(2 * length, "0"),
    "hex",
  );
}

/** Hop takes the last nine digits of the milliseconds for the nanoseconds. */
function legacyTimestamp(nanos: bigint, name: string, note: (text: string) => void): Timestamp {
  const fraction = (nanos / 1_000_000n) % SECOND;
  if (fraction < 0n) throw fractionBefore1970(name);
  note(`Hop gets the fraction of a second wrong in the INT96 column "${name}", and so do these rows.`);
  return new Timestamp(nanos - (nanos % SECOND) + fraction);
}

function fractionBefore1970(name: string): InspectorError {
  return new InspectorError(`The column "${name}" has a timestamp before 1970 that Hop cannot read.`);
}

function roundingNote(name: string): string {
  return `Hop rounds the decimals of the column "${name}" to about 16 digits, and so do these rows.`;
}
