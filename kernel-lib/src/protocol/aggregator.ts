import { BigDecimal } from "../values/big-decimal";
import { compareKeys, compareOrderKeys, type SortKey, sortKey } from "../values/sort-key";
import type { Row, Value } from "../values/value";

/** The exact sum of numbers as the table shows them, so that no order of adding changes it. NaN and infinities stay numbers. */
export type Sum = BigDecimal | number;

/** Rows are grouped by a field's value, or with `edges`, by how many of these ascending keys it reaches. */
export interface Dimension {
  readonly field: number;
  readonly edges?: readonly SortKey[];
}

export interface GroupTally {
  /** Those of its first row, one per dimension. */
  readonly values: readonly Value[];
  readonly count: number;
  /** Null if all its values are. */
  readonly sum: Sum | null;
}

/** The rows of one view. The kernel has them in a store, the browser in memory. */
export interface Aggregator {
  /** How many values a field has, with the least and the greatest. Null if it has none. */
  range(field: number, finiteOnly: boolean): Promise<{ count: number; min: Value; max: Value } | null>;
  sum(field: number): Promise<Sum | null>;
  /** The groups with the largest sums, or without `sum` the most rows; then by their first rows. And how many there are in all. */
  tally(
    by: readonly Dimension[],
    sum: number | undefined,
    limit: number,
  ): Promise<{ tallies: GroupTally[]; total: number }>;
}

export function addSums(a: Sum | null, b: Sum | null): Sum | null {
  if (a === null || b === null) return a ?? b;
  if (typeof a === "number") return typeof b === "number" ? a + b : a;
  return typeof b === "number" ? b : a.add(b);
}

export function sumAsDouble(sum: Sum): number {
  return typeof sum === "number" ? sum : sum.toDouble();
}

export function isFiniteKey(key: SortKey | null): key is SortKey {
  return key !== null && (typeof key !== "number" || Number.isFinite(key));
}

/** Which of the ranges between the edges a value lies in. A null or an infinity is a group of its own. */
export function placeAmong(value: Value, { edges }: Dimension): { range: number } | { key: SortKey | null } {
  const key = sortKey(value);
  return edges && isFiniteKey(key)
    ? { range: edges.findLastIndex((edge) => compareKeys(edge, key) <= 0) + 1 }
    : { key };
}

export function memoryAggregator(rows: readonly Row[]): Aggregator {
  const sumOf = (some: readonly Row[], field: number): Sum | null =>
    some.reduce<Sum | null>((sum, row) => {
      const key = sortKey(row[field]);
      if (key === null) return sum;
      return addSums(sum, isFiniteKey(key) ? BigDecimal.parse(String(row[field])) : Number(key));
    }, null);
  return {
    async range(field, finiteOnly) {
      const keyed = rows.flatMap((row) => {
        const key = sortKey(row[field]);
        return key === null || (finiteOnly && !isFiniteKey(key)) ? [] : { key, value: row[field] };
      });
      const end = (sign: number): Value =>
        keyed.reduce((a, b) => (compareKeys(b.key, a.key) * sign > 0 ? b : a)).value;
      return keyed.length > 0 ? { count: keyed.length, min: end(-1), max: end(1) } : null;
    },
    sum: async (field) => sumOf(rows, field),
    async tally(by, sum, limit) {
      const groups = new Map<string, Row[]>();
      for (const row of rows) {
        const places = by.map((dimension) => placeAmong(row[dimension.field], dimension));
        const name = JSON.stringify(
          places.map((place) =>
            "range" in place ? place.range : place.key === null ? null : String(place.key),
          ),
        );
        if (!groups.get(name)?.push(row)) groups.set(name, [row]);
      }
      const tallies = Array.from(groups.values(), (members) => ({
        values: by.map(({ field }) => members[0][field]),
        count: members.length,
        sum: sum === undefined ? null : sumOf(members, sum),
      }));
      const size = (tally: GroupTally): (number | null)[] => [
        sum === undefined
          ? tally.count
          : tally.sum === null
            ? null
            : Math.fround(Math.abs(sumAsDouble(tally.sum))),
      ];
      return {
        tallies: tallies.sort((a, b) => compareOrderKeys(size(a), size(b), true)).slice(0, limit),
        total: groups.size,
      };
    },
  };
}
