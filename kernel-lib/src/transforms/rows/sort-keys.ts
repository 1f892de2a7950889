import { nullTest, valueComparator } from "../../values/compare";
import type { Field, ValueEnvironment } from "../../values/field";
import { textShaper } from "../../values/from-text";
import { compareDoubles } from "../../values/java-numbers";
import { compareFolded, compareNaturally, foldCase } from "../../values/text";
import type { Row, Value } from "../../values/value";

/** One field of a sort. `of` does once per row what a comparator would do at each comparison. */
export interface SortKey {
  of(row: Row): Value;
  compare(a: Value, b: Value): number;
}

/** It orders as `valueComparator` does. */
export function sortKey(field: Field, index: number, environment: ValueEnvironment): SortKey {
  const isNull = nullTest(field, environment);
  const direction = field.descending ? -1 : 1;
  const prepared = <T extends Value>(
    prepare: (value: Value) => T,
    compare: (a: T, b: T) => number,
  ): SortKey => ({
    of: (row) => (isNull(row[index]) ? null : prepare(row[index])),
    compare: (a, b) =>
      direction *
      (a === null || b === null ? Number(b === null) - Number(a === null) : compare(a as T, b as T)),
  });
  if (field.type === "Number") return prepared((value) => value as number, compareDoubles);
  if (field.type === "Date") return prepared((value) => (value as Date).getTime(), compareDoubles);
  if (field.type !== "String" || field.collatorStrength !== undefined)
    return { of: (row) => row[index], compare: valueComparator(field, environment) };
  const shape = textShaper(field);
  return field.caseInsensitive
    ? prepared((value) => foldCase(shape(value as string)), compareFolded)
    : prepared((value) => shape(value as string), compareNaturally);
}

/** Rows with their keys in columns, which a sort reads much faster than the rows themselves. */
export class KeyedRows {
  private readonly columns: Value[][];

  constructor(
    readonly rows: readonly Row[],
    private readonly keys: readonly SortKey[],
  ) {
    this.columns = keys.map((key) => rows.map(key.of));
  }

  compare(position: number, other: KeyedRows, otherPosition: number): number {
    const { keys, columns } = this;
    for (let key = 0; key < keys.length; key++) {
      const order = keys[key].compare(columns[key][position], other.columns[key][otherPosition]);
      if (order !== 0) return order;
    }
    return 0;
  }

  /** Equal rows keep their order. */
  sorted(): Row[] {
    return this.rows
      .map((_, position) => position)
      .sort((a, b) => this.compare(a, this, b))
      .map((position) => this.rows[position]);
  }
}
