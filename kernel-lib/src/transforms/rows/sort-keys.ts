import type { Batch } from "../../columns/batch";
import { nullTest, valueComparator } from "../../values/compare";
import type { Field, ValueEnvironment } from "../../values/field";
import { textShaper } from "../../values/from-text";
import { compareDoubles, smallInteger } from "../../values/java-numbers";
import { compareFolded, compareNaturally, foldCase } from "../../values/text";
import { type Value, valueBytes } from "../../values/value";

/** One field of a sort. `of` does once per row what a comparator would do at each comparison. */
export interface SortKey {
  readonly position: number;
  of(value: Value): Value;
  compare(a: Value, b: Value): number;
}

/** It orders as `valueComparator` does. */
export function sortKey(field: Field, position: number, environment: ValueEnvironment): SortKey {
  const isNull = nullTest(field, environment);
  const direction = field.descending ? -1 : 1;
  const prepared = <T extends Value>(
    prepare: (value: Value) => T,
    compare: (a: T, b: T) => number,
  ): SortKey => ({
    position,
    of: (value) => (isNull(value) ? null : prepare(value)),
    compare: (a, b) =>
      direction *
      (a === null || b === null ? Number(b === null) - Number(a === null) : compare(a as T, b as T)),
  });
  if (field.type === "Integer")
    return prepared((value) => smallInteger(value as bigint) ?? (value as bigint), compareNaturally);
  if (field.type === "Number") return prepared((value) => value as number, compareDoubles);
  if (field.type === "Date") return prepared((value) => (value as Date).getTime(), compareDoubles);
  if (field.type !== "String" || field.collatorStrength !== undefined)
    return { position, of: (value) => value, compare: valueComparator(field, environment) };
  const shape = textShaper(field);
  return field.caseInsensitive
    ? prepared((value) => foldCase(shape(value as string)), compareFolded)
    : prepared((value) => shape(value as string), compareNaturally);
}

/** The keys of some rows in columns, which a sort reads much faster than the rows themselves. */
export class KeyColumns {
  length = 0;
  private readonly columns: Value[][];

  constructor(
    private readonly keys: readonly SortKey[],
    batch?: Batch,
  ) {
    this.columns = keys.map(({ position, of }) => batch?.column(position).values.map(of) ?? []);
    this.length = batch?.length ?? 0;
  }

  /** `lists` has the values of each key. Gives about how much memory that takes. */
  add(lists: readonly (readonly Value[])[], place: number): number {
    let bytes = 0;
    for (let key = 0; key < this.keys.length; key++) {
      const value = this.keys[key].of(lists[key][place]);
      this.columns[key].push(value);
      bytes += valueBytes(value);
    }
    this.length++;
    return bytes;
  }

  compare(position: number, other: KeyColumns, otherPosition: number, firstKey = 0): number {
    const { keys, columns } = this;
    for (let key = firstKey; key < keys.length; key++) {
      const order = keys[key].compare(columns[key][position], other.columns[key][otherPosition]);
      if (order !== 0) return order;
    }
    return 0;
  }

  /** The rows' positions, sorted. Equal rows keep their order. */
  order(): Uint32Array {
    const { keys, columns, length } = this;
    if (keys.length === 0) return new Uint32Array(length).map((_, position) => position);
    const ranks = ranksInOrder(columns[0], keys[0]) ?? ranksOf(columns[0], keys[0]);
    const positions = sortedByRank(ranks);
    const byLaterKeys = (a: number, b: number): number => this.compare(a, this, b, 1);
    for (let start = 0, end = 1; start < length && keys.length > 1; start = end++) {
      while (end < length && ranks[positions[end]] === ranks[positions[start]]) end++;
      if (end - start > 1) positions.set([...positions.subarray(start, end)].sort(byLaterKeys), start);
    }
    return positions;
  }
}

/** The same as `ranksOf`, if the values are in order already. */
function ranksInOrder(values: readonly Value[], { compare }: SortKey): Uint32Array | undefined {
  const ranks = new Uint32Array(values.length);
  for (let position = 1; position < values.length; position++) {
    const order = compare(values[position - 1], values[position]);
    if (order > 0) return undefined;
    ranks[position] = ranks[position - 1] + Number(order < 0);
  }
  return ranks;
}

/** For each value, how many different ones come before it. A value that repeats is compared only once. */
function ranksOf(values: readonly Value[], { compare }: SortKey): Uint32Array {
  const numbers = new Map<Value | undefined, number>();
  const distinct: Value[] = [];
  const ranks = new Uint32Array(values.length);
  values.forEach((value, position) => {
    // A Map takes -0 for 0.
    const name = Object.is(value, -0) ? undefined : value;
    let number = numbers.get(name);
    if (number === undefined) numbers.set(name, (number = distinct.push(value) - 1));
    ranks[position] = number;
  });
  const order = distinct.map((_, number) => number).sort((a, b) => compare(distinct[a], distinct[b]));
  const rankByNumber = new Uint32Array(distinct.length);
  for (let place = 1, rank = 0; place < order.length; place++) {
    if (compare(distinct[order[place - 1]], distinct[order[place]]) !== 0) rank++;
    rankByNumber[order[place]] = rank;
  }
  return ranks.map((number) => rankByNumber[number]);
}

/** A counting sort, which is stable. */
function sortedByRank(ranks: Uint32Array): Uint32Array {
  const starts = new Uint32Array(ranks.length + 1);
  for (let position = 0; position < ranks.length; position++) starts[ranks[position] + 1]++;
  for (let rank = 1; rank < starts.length; rank++) starts[rank] += starts[rank - 1];
  const sorted = new Uint32Array(ranks.length);
  for (let position = 0; position < ranks.length; position++) sorted[starts[ranks[position]]++] = position;
  return sorted;
}
