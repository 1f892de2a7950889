import type { Row, Value } from "./value";

/** By position: the bytes that a lazily read value had in its file, one character for each. */
export type SourceTexts = readonly (string | undefined)[];

/**
 * Hop may write a lazily read value as it stood in the file: 1.50 stays 1.50. Readers keep those texts only
 * in a run that needs them. Rows that are built with the functions below inherit them.
 */
const kept = new WeakMap<Row, SourceTexts>();

export function sourceTexts(row: Row): SourceTexts | undefined {
  return kept.get(row);
}

export function withSourceTexts(row: Row, texts: SourceTexts | undefined): Row {
  if (texts) kept.set(row, texts);
  return row;
}

export function concatRows(first: Row, second: Row): Row {
  const row = first.concat(second);
  const [left, right] = [kept.get(first), kept.get(second)];
  if (!left && !right) return row;
  return withSourceTexts(row, [...first.map((_, index) => left?.[index]), ...(right ?? [])]);
}

export function pickValues(row: Row, indexes: readonly number[]): Value[] {
  const picked = indexes.map((index) => row[index]);
  const texts = kept.get(row);
  if (texts) {
    kept.set(
      picked,
      indexes.map((index) => texts[index]),
    );
  }
  return picked;
}
