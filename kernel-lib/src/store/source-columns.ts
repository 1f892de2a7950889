import { sourceTexts, withSourceTexts } from "../values/source-text";
import type { Row, Value } from "../values/value";

/**
 * Hop can write a lazily read value as it stood in its file, so a replay needs that text too. Each lazy field
 * has a column for it: null if it is the value's plain spelling, otherwise one of these marks.
 */
const [TEXT_FOLLOWS, FIELD_HAS_NONE, ROW_HAS_NONE] = ["=", "-", "?"];

export function sourceCell(row: Row, position: number): string | null {
  const texts = sourceTexts(row);
  const text = texts?.[position];
  if (text === undefined) return texts ? FIELD_HAS_NONE : ROW_HAS_NONE;
  return text === plainSpelling(row[position]) ? null : TEXT_FOLLOWS + text;
}

/** `cells` are the row's cells of the source columns, whose fields are at `positions`. */
export function restoreSourceTexts(
  row: Row,
  positions: readonly number[],
  cells: readonly (string | null)[],
): void {
  if (cells[0] === ROW_HAS_NONE) return;
  const texts: (string | undefined)[] = [];
  for (const [index, cell] of cells.entries()) {
    if (cell !== FIELD_HAS_NONE)
      texts[positions[index]] = cell?.slice(1) ?? plainSpelling(row[positions[index]]);
  }
  withSourceTexts(row, texts);
}

function plainSpelling(value: Value): string | undefined {
  if (value === null) return "";
  return typeof value === "object" ? undefined : String(value);
}
