import { valueText } from "../../../kernel-lib/src/values/cell-text";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import { decodeRow, type WireRow } from "../../../kernel-lib/src/values/wire";

const FORMULA_START = /^\s*[=+\-@＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** Text that a spreadsheet takes as one cell, and never as a formula. */
export function spreadsheetCell(text: string | null): string {
  if (text === null) return "";
  const inert = FORMULA_START.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
  return /^\s*"|[\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Whole values, separated by tabs, under a line of field names. */
export function spreadsheetText(
  rows: WireRow[],
  { fields, timeZone }: LayerInfo,
  columns = [...fields.keys()],
): string {
  const lines = rows.map((row) => decodeRow(row, fields).map((value) => valueText(value, timeZone)));
  return [fields.map(({ name }) => name), ...lines]
    .map((line) => columns.map((column) => spreadsheetCell(line[column])).join("\t"))
    .join("\n");
}
