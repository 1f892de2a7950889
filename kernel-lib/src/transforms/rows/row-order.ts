import { rereader, storedTextReader } from "../../formats/stored-text";
import type { XmlElement } from "../../pipeline/xml";
import { valueComparator } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { type Field, positionsOf, type ValueEnvironment } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import type { Row, Value } from "../../values/value";

export type RowOrder = (left: Row, right: Row) => number;

/** Some of a stream's fields, by position. */
export interface Keys {
  readonly fields: readonly Field[];
  readonly indexes: readonly number[];
}

export function keysNamed(fields: readonly Field[], names: readonly string[]): Keys {
  return { fields, indexes: positionsOf(fields, names) };
}

/** Compares rows key by key. The second row may come from another stream; the first one's fields decide. */
export function rowOrder(left: Keys, environment: ValueEnvironment, right: Keys = left): RowOrder {
  const keys = left.indexes.slice(0, right.indexes.length).map((leftIndex, position) => {
    const rightIndex = right.indexes[position];
    const compare = streamComparator(left.fields[leftIndex], right.fields[rightIndex], environment);
    return { leftIndex, rightIndex, compare };
  });
  return (a, b) => {
    for (const { leftIndex, rightIndex, compare } of keys) {
      const order = compare(a[leftIndex], b[rightIndex]);
      if (order !== 0) return order;
    }
    return 0;
  };
}

/** Compares values of two fields, with what lazy conversion does to that in Hop. */
export function streamComparator(
  left: Field,
  right: Field,
  environment: ValueEnvironment,
): (a: Value, b: Value) => number {
  const compare = valueComparator(left, environment, right);
  if (left.type === right.type) {
    if (!left.lazy || left === right) return compare;
    const reread = rereader(right, left, environment);
    if (right.lazy) return (a, b) => compare(a, reread(b));
    // The second value is written as text, and read back as if it stood in the first one's file.
    const write = textFormatter(
      right.type === "Number" ? right : { ...right, mask: left.storageMask },
      environment,
    );
    const read = storedTextReader(left, environment);
    return (a, b) => {
      const order = compare(a, read(write(b)));
      if (order !== compare(a, b))
        environment.onLazyEffect?.(left, "compares it with values as they would stand in its file");
      return order;
    };
  }
  const deciding = left.type === "Integer" && right.type === "Number" ? right : left;
  if (!deciding.lazy) return compare;
  return (a, b) => {
    if ((deciding === left ? b : a) === null) return compare(a, b);
    const other = deciding === left ? right : left;
    throw lazyFailure(deciding, `compare that ${deciding.type} with the ${other.type} "${other.name}"`);
  };
}

/** A bisection that stops at the first equal that it meets, which gives Hop's order among equal keys. */
export function placeIn<T>(sorted: readonly T[], item: T, compare: (a: T, b: T) => number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low <= high) {
    const middle = (low + high) >>> 1;
    const order = compare(sorted[middle], item);
    if (order === 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle - 1;
  }
  return low;
}

export function sortKeysText(settings: XmlElement): string {
  const keys = settings.children("fields/field");
  return keys
    .map((key) => `${key.text("name") ?? ""}${key.flag("ascending") ? "" : " descending"}`)
    .join("\n");
}
