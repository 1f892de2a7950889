import { sourceTexts, withSourceTexts } from "../values/source-text";
import type { Row, Value } from "../values/value";

/**
 * Hop can write a lazily read value as it stood in its file, so a replay needs that text too. Each lazy field
 * has a column for it: null if it is the value's plain spelling, otherwise one of these marks.
 */
const [TEXT_FOLLOWS, FIELD_HAS_NONE, ROW_HAS_NONE] = ["=", "-", "?"];

export type SourceCell = string | null;

/** A column for each of the fields at `positions`. */
export function sourceColumns(rows: readonly Row[], positions: readonly number[]): SourceCell[][] {
  return positions.map((position) =>
    rows.map((row) => {
      const texts = sourceTexts(row);
      const text = texts?.[position];
      if (text === undefined) return texts ? FIELD_HAS_NONE : ROW_HAS_NONE;
      return text === plainSpelling(row[position]) ? null : TEXT_FOLLOWS + text;
    }),
  );
}

export function restoreSourceTexts(
  rows: readonly Row[],
  positions: readonly number[],
  columns: readonly (readonly SourceCell[])[],
): void {
  if (positions.length === 0) return;
  rows.forEach((row, index) => {
    // Columns that a replay carried over may say so while the added ones do not.
    if (columns.every((cells) => cells[index] === ROW_HAS_NONE)) return;
    const texts: (string | undefined)[] = [];
    positions.forEach((position, column) => {
      const cell = columns[column][index];
      if (cell !== FIELD_HAS_NONE && cell !== ROW_HAS_NONE)
        texts[position] = cell?.slice(1) ?? plainSpelling(row[position]);
    });
    withSourceTexts(row, texts);
  });
}

function plainSpelling(value: Value): string | undefined {
  if (value === null) return "";
  return typeof value === "object" ? undefined : String(value);
}
