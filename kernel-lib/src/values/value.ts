import { InspectorError, Refusal } from "../errors";
import { Geometry } from "../geometry/geometry";
import { BigDecimal } from "./big-decimal";
import type { Field, ValueType } from "./field";
import { Timestamp } from "./timestamp";

/** What lazy conversion left unusable: text that is not of its field's type, or a `misplaced` value. */
export class Unconverted {
  constructor(
    readonly text: string,
    /** Names the file, line, field and cause. */
    readonly reason: string,
  ) {}
}

/**
 * What a lazily read field holds inside the engine. Hop carries the bytes of the file along, and may write
 * or compare those: 1.50 stays 1.50, and an empty cell is not null until it is converted.
 */
export class LazyValue {
  constructor(
    readonly value: ConvertedValue,
    /** One character for each byte. */
    readonly bytes: string,
  ) {}
}

/** The value itself, whether or not it was read lazily. */
export function converted(value: Value): ConvertedValue {
  return value instanceof LazyValue ? value.value : value;
}

export type Value = ConvertedValue | LazyValue;

/**
 * Integer is `bigint`, Number is `number`, BigNumber is `BigDecimal`, Binary is `Uint8Array`.
 * String, JSON, UUID and Internet Address are `string`.
 */
export type ConvertedValue =
  | null
  | string
  | bigint
  | number
  | boolean
  | BigDecimal
  | Date
  | Timestamp
  | Uint8Array
  | Geometry
  | Unconverted;

/** Rows and their values are never changed, so branches and captures can share them. */
export type Row = readonly Value[];

/** The type that a value has without a field: all text is String. Undefined for null and for what is no value. */
export function typeOfValue(value: unknown): ValueType | undefined {
  if (typeof value === "string") return "String";
  if (typeof value === "bigint") return "Integer";
  if (typeof value === "number") return "Number";
  if (typeof value === "boolean") return "Boolean";
  if (value instanceof BigDecimal) return "BigNumber";
  if (value instanceof Timestamp) return "Timestamp";
  if (value instanceof Geometry) return "Geometry";
  // Not `instanceof`: a sandbox may have made it.
  const tag = Object.prototype.toString.call(value);
  return tag === "[object Date]" ? "Date" : tag === "[object Uint8Array]" ? "Binary" : undefined;
}

/** Roughly what a row takes in memory, for capping batches and buffers. */
export function rowBytes(row: Row): number {
  let bytes = 32;
  for (let index = 0; index < row.length; index++) bytes += valueBytes(row[index]);
  return bytes;
}

export function valueBytes(value: Value): number {
  if (typeof value === "string") return 24 + value.length;
  if (typeof value !== "object" || value === null) return 24;
  if (value instanceof LazyValue) return 96 + 2 * value.bytes.length;
  if (value instanceof Geometry) return 124 + value.source.length;
  return 124 + (ArrayBuffer.isView(value) ? value.byteLength : 0);
}

export function batchBytes(rows: readonly Row[]): number {
  let bytes = 0;
  for (const row of rows) bytes += rowBytes(row);
  return bytes;
}

export function concatRows(first: Row, second: Row): Row {
  // Much faster than `concat`.
  const row = new Array<Value>(first.length + second.length);
  for (let index = 0; index < first.length; index++) row[index] = first[index];
  for (let index = 0; index < second.length; index++) row[first.length + index] = second[index];
  return row;
}

export function pickValues(row: Row, indexes: readonly number[]): Value[] {
  return indexes.map((index) => row[index]);
}

/** The row without the bytes of its lazily read values, or of those at `positions`. */
export function convertedRow(row: Row, positions: Iterable<number> = row.keys()): Row {
  let values: Value[] | undefined;
  for (const position of positions) {
    const value = row[position];
    if (value instanceof LazyValue) (values ??= row.slice())[position] = value.value;
  }
  return values ?? row;
}

/** Rows with the fields that describe them. */
export interface Table {
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
}

/** A value that Hop, too, fails to convert. Error handling may send its row to the error stream. */
export class ConversionError extends InspectorError {
  override name = "ConversionError";
}

/** The value, for code that takes it as one of its field's type. */
export function usable(cell: Value, field: Field): ConvertedValue {
  const value = converted(cell);
  if (!(value instanceof Unconverted)) return value;
  if (field.lazy || field.type !== "String") throw new ConversionError(value.reason);
  throw new Refusal(`Hop would take a memory address for this text. ${value.reason}`);
}
