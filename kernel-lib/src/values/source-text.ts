import type { Row, Value } from "./value";

/** By position: the bytes that a lazily read value had in its file, one character for each. */
export type SourceTexts = readonly (string | undefined)[];

/** Its constructor gives back the object that it gets, so a subclass adds its private fields to that object. */
class Borrowed {
  constructor(object: object) {
    return object;
  }
}

/** A private field of a row. It is as hidden as an entry in a WeakMap, which would halve the speed of a run. */
class Kept extends Borrowed {
  #texts?: SourceTexts;

  static get(row: Row): SourceTexts | undefined {
    return #texts in row ? row.#texts : undefined;
  }

  static set(row: Row, texts: SourceTexts): void {
    (#texts in row ? row : new Kept(row)).#texts = texts;
  }
}

/**
 * Hop may write a lazily read value as it stood in the file: 1.50 stays 1.50. Readers keep those texts only
 * in a run that needs them. Rows that are built with the functions below inherit them.
 */
export function sourceTexts(row: Row): SourceTexts | undefined {
  return Kept.get(row);
}

export function withSourceTexts(row: Row, texts: SourceTexts | undefined): Row {
  if (texts) Kept.set(row, texts);
  return row;
}

export function concatRows(first: Row, second: Row): Row {
  // Much faster than `concat`.
  const row = new Array<Value>(first.length + second.length);
  for (let index = 0; index < first.length; index++) row[index] = first[index];
  for (let index = 0; index < second.length; index++) row[first.length + index] = second[index];
  const left = sourceTexts(first);
  const right = sourceTexts(second);
  if (!right) return withSourceTexts(row, left);
  return withSourceTexts(row, [...first.map((_, index) => left?.[index]), ...right]);
}

export function pickValues(row: Row, indexes: readonly number[]): Value[] {
  const picked = indexes.map((index) => row[index]);
  const texts = sourceTexts(row);
  withSourceTexts(picked, texts && indexes.map((index) => texts[index]));
  return picked;
}
