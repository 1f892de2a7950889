import type { Geometry } from "../geometry/geometry";
import type { BigDecimal } from "./big-decimal";
import { collator } from "./collator";
import { converter } from "./convert";
import type { Field, ValueEnvironment } from "./field";
import { textShaper } from "./from-text";
import { textOfGeometry } from "./geometry-value";
import { addressNumber } from "./internet-address";
import { compareDoubles } from "./java-numbers";
import { compareJson } from "./json";
import { compareIgnoringCase, compareNaturally } from "./text";
import type { Timestamp } from "./timestamp";
import { compareUuids } from "./uuid";
import { converted, usable, type Value } from "./value";

type Comparator = (a: Value, b: Value) => number;

/** Hop's isNull: an empty String counts, unless the environment tells the two apart. */
export function nullTest(field: Field, env: ValueEnvironment): (value: Value) => boolean {
  const emptyIsNull = field.type === "String" && !env.emptyStringDiffersFromNull;
  return (cell) => {
    const value = usable(cell, field);
    return value === null || (emptyIsNull && value === "");
  };
}

/**
 * Hop's compare, as -1, 0 or 1. Null is lowest. A second value of another type is converted to the first
 * one's, except that an Integer is compared with a Number as a Number.
 */
export function valueComparator(field: Field, env: ValueEnvironment, other: Field = field): Comparator {
  if (field.type === "Integer" && other.type === "Number") {
    const reversed = valueComparator(other, env, field);
    return (a, b) => 0 - reversed(b, a);
  }
  const isNull = nullTest(field, env);
  const comparePresent = presentComparator(field, env);
  const direction = field.descending ? -1 : 1;
  const nullDirection = field.type === "Geometry" ? 1 : direction;
  const compare: Comparator = (a, b) => {
    const lacksA = isNull(a);
    const lacksB = isNull(b);
    if (lacksA || lacksB) return nullDirection * (Number(lacksB) - Number(lacksA)) || 0;
    return direction * comparePresent(converted(a), converted(b)) || 0;
  };
  if (other.type === field.type) return compare;
  const convert = converter(other, field, env);
  return (a, b) => compare(a, convert(b));
}

function presentComparator(field: Field, env: ValueEnvironment): Comparator {
  switch (field.type) {
    case "String": {
      const compare = textComparator(field, env);
      const shape = textShaper(field);
      return (a, b) => compare(shape(a as string), shape(b as string));
    }
    case "Integer":
      return (a, b) => ((a as bigint) < (b as bigint) ? -1 : a === b ? 0 : 1);
    case "Number":
      return (a, b) => compareDoubles(a as number, b as number);
    case "BigNumber":
      return (a, b) => (a as BigDecimal).compare(b as BigDecimal);
    case "Date":
      return (a, b) => Math.sign((a as Date).getTime() - (b as Date).getTime());
    case "Timestamp":
      return (a, b) => compareNaturally((a as Timestamp).epochNanos, (b as Timestamp).epochNanos);
    case "Boolean":
      return (a, b) => Number(a) - Number(b);
    case "Binary":
      return (a, b) => compareBytes(a as Uint8Array, b as Uint8Array);
    case "JSON":
      return (a, b) => compareJson(a as string, b as string);
    case "UUID":
      return (a, b) => compareUuids(a as string, b as string);
    case "Internet Address":
      return (a, b) => compareNaturally(addressNumber(a as string), addressNumber(b as string));
    case "Geometry": {
      const compare = field.caseInsensitive ? compareIgnoringCase : compareNaturally;
      return (a, b) => compare(textOfGeometry(a as Geometry), textOfGeometry(b as Geometry));
    }
  }
}

function textComparator(field: Field, env: ValueEnvironment): (a: string, b: string) => number {
  if (field.collatorStrength !== undefined) return collator(env.locale, field.collatorStrength).compare;
  return field.caseInsensitive ? compareIgnoringCase : (a, b) => (a === b ? 0 : a < b ? -1 : 1);
}

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++)
    if (a[index] !== b[index]) return Math.sign(a[index] - b[index]);
  return Math.sign(a.length - b.length);
}
