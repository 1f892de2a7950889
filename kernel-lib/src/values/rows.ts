import type { Field } from "./field";
import { LazyValue, type Row, type Value } from "./value";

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

/** For those who want values alone. Only a lazily read field has anything else. */
export function convertedRows(rows: readonly Row[], fields: readonly Field[]): readonly Row[] {
  const positions = fields.flatMap(({ lazy }, position) => (lazy ? [position] : []));
  return positions.length > 0 ? rows.map((row) => convertedRow(row, positions)) : rows;
}

/** Rows with the fields that describe them. */
export interface Table {
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
}
