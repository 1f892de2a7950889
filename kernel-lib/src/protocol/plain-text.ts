import { cellText, shorten } from "../values/cell-text";
import { type Field, isNumericType } from "../values/field";
import type { Row } from "../values/value";
import { decodeRow } from "../values/wire";
import { criteriaLabel, criteriaOf } from "./criteria";
import { countLabel, countText, layerLabel, statusLabel, statusNotes } from "./labels";
import type { AccountLine, LayerInfo, LayerSnapshot, RunStatus, SavedResult } from "./result";

const SHOWN_ROWS = 10;
const SHOWN_FIELDS = 20;
const SHOWN_WIDTH = 40;
const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Control characters in data must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function isNumeric({ type }: Field): boolean {
  return isNumericType(type);
}

/** Lays out lines of cells in columns as wide as the cells that it was made with. */
export function columnLayout(
  lines: readonly string[][],
  alignsRight: readonly boolean[] = [],
): (cells: string[]) => string {
  const widths = (lines[0] ?? []).map((_, column) =>
    lines.reduce((width, line) => Math.max(width, line[column].length), 0),
  );
  return (cells) =>
    cells
      .map((cell, column) =>
        alignsRight[column] ? cell.padStart(widths[column]) : cell.padEnd(widths[column]),
      )
      .join("  ")
      .trimEnd();
}

/** Null and the empty string look different. */
export function plainCells(row: Row, timeZone: string): string[] {
  return row.map((value) => (value === "" ? '""' : printable(cellText(value, timeZone) ?? "<null>")));
}

export function layerLines(info: LayerInfo): string[] {
  return [layerLabel(info), ...info.notes].map(printable);
}

/** How many rows its output shows: those of the view, if it has one. */
export function shownRowCount({ info, viewRows }: LayerSnapshot): number {
  return viewRows?.total ?? info.rowCount;
}

export function viewNotes({ info, view, viewRows }: LayerSnapshot): string[] {
  const label = view && criteriaLabel(criteriaOf(view), info.fields);
  return label && viewRows
    ? [`This view has ${countLabel(viewRows.total)} of ${countText(info.rowCount)}: ${label}.`]
    : [];
}

export function statusLines(status: RunStatus): string[] {
  return [statusLabel(status), ...statusNotes(status)].map(printable);
}

const ACCOUNT_SIGNS = { value: "", finding: "! ", step: "← ", stop: "■ ", remark: "" };

/** The sign says the kind of a line where there is no colour. */
export function accountText({ kind, depth, text }: AccountLine): string {
  return "    ".repeat(depth) + ACCOUNT_SIGNS[kind] + printable(text);
}

export function resultText({ pipeline, status, layers, account }: SavedResult): string {
  const tables = layers.map((layer) => {
    const { info, rows } = layer;
    const fields = info.fields.slice(0, SHOWN_FIELDS);
    const lines = [
      fields.map(({ name }) => printable(name)),
      ...rows
        .slice(0, SHOWN_ROWS)
        .map((row) => plainCells(decodeRow(row.slice(0, SHOWN_FIELDS), fields), info.timeZone)),
    ].map((cells) => cells.map((cell) => shorten(cell, SHOWN_WIDTH)));
    const [moreRows, moreFields] = [
      shownRowCount(layer) - (lines.length - 1),
      info.fields.length - fields.length,
    ];
    return [
      ...layerLines(info),
      ...viewNotes(layer).map(printable),
      ...lines.map(columnLayout(lines, fields.map(isNumeric))),
      ...(moreRows > 0 ? [`… and ${countLabel(moreRows, "more row")}`] : []),
      ...(moreFields > 0 ? [`… and ${countLabel(moreFields, "more field")}`] : []),
    ].join("\n");
  });
  const told = account ? [account.map(accountText).join("\n")] : [];
  return [...told, `${printable(pipeline)}: ${statusLines(status).join("\n")}`, ...tables].join("\n\n");
}
