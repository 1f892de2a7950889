import { Refusal } from "../../errors";
import { MemoryGuard } from "../../system/memory-guard";
import { nullTest, valueComparator } from "../../values/compare";
import type { Field, ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import type { Row } from "../../values/value";
import type { Key } from "./keys";

/** By the sign of the comparison of the column with the value. */
const ACCEPTED_SIGNS: Partial<Record<Key["condition"], number[]>> = {
  "=": [0],
  "<>": [-1, 1],
  "<": [-1],
  "<=": [-1, 0],
  ">": [1],
  ">=": [0, 1],
};

/** Refuses the keys that Hop pairs with the wrong values when it has loaded the whole table. */
export function checkLoadable(keys: readonly Key[]): void {
  const uneven = keys.findIndex(({ fields }) => fields.length !== 1);
  const isHashed = keys.every(({ condition }) => condition === "=" || condition === "IS NULL");
  const isSound =
    uneven < 0 || (!isHashed && keys.slice(uneven + 1).every(({ fields }) => fields.length === 0));
  if (isSound) return;
  throw new Refusal(
    `"Load all data from table" is not supported with ${keys[uneven].condition} in this place among the keys.`,
  );
}

/** A whole lookup table, searched by Hop's comparison instead of the database's: null equals null, and is lowest. */
export class LoadedTable {
  private readonly guard = new MemoryGuard("the whole lookup table");
  private readonly byKey = new Map<string, Row>();
  private readonly rows: Row[] = [];
  private readonly keyOf?: (row: Row) => string;
  private readonly tests: ((row: Row, values: Row) => boolean)[];

  /** Rows start with the key columns, which have `fields`. Values have the same types. */
  constructor(
    private readonly keys: readonly Key[],
    fields: readonly Field[],
    environment: ValueEnvironment,
  ) {
    if (keys.every(({ condition }) => condition === "=")) {
      this.keyOf = rowGroupingKey(fields, [...keys.keys()], environment, { hashed: true });
    }
    this.tests = keys.map(({ condition }, index) => {
      const compare = valueComparator(fields[index], environment);
      const isNull = nullTest(fields[index], environment);
      const signs = ACCEPTED_SIGNS[condition];
      if (signs) return (row, values) => signs.includes(compare(row[index], values[index]));
      if (condition !== "BETWEEN") return (row) => isNull(row[index]) === (condition === "IS NULL");
      return (row, values) =>
        compare(row[index], values[index]) >= 0 && compare(row[index], values[index + 1]) <= 0;
    });
  }

  add(row: Row): void {
    this.guard.hold(row);
    if (this.keyOf) this.byKey.set(this.keyOf(row), row);
    else this.rows.push(row);
  }

  /** The other columns of the last row with equal keys, or of the first that meets other conditions. */
  find(values: Row): Row | undefined {
    const row = this.keyOf
      ? this.byKey.get(this.keyOf(values))
      : this.rows.find((candidate) => this.tests.every((test) => test(candidate, values)));
    return row?.slice(this.keys.length);
  }
}
