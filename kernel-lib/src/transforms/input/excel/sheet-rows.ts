import { InspectorError, Refusal } from "../../../errors";
import {
  type Cells,
  hasValues,
  rowsFrom,
  type Sheet,
  type StoredRow,
  type Workbook,
  type WorkbookFormat,
} from "../../../formats/workbook/sheet";
import { foldCase } from "../../../values/text";
import type { ExcelEngine, ExcelOptions } from "./excel-options";

export interface SheetStart {
  readonly name: string;
  readonly row: number;
  readonly column: number;
}

const ENGINES: Record<ExcelEngine, { label: string; formats: readonly WorkbookFormat[] }> = {
  POI: { label: "Excel XLSX, XLS", formats: ["xlsx", "xls"] },
  SAX_POI: { label: "Excel XLSX (Streaming)", formats: ["xlsx"] },
  ODS: { label: "Open Office ODS", formats: ["ods"] },
};

export function checkFormat(path: string, { format }: Workbook, engine: ExcelEngine): void {
  const { label, formats } = ENGINES[engine];
  if (formats.includes(format)) return;
  throw new InspectorError(
    `${path} is in the format ${format}, but the spreadsheet type is set to "${label}".`,
  );
}

export function chosenSheets(
  path: string,
  { sheetNames }: Workbook,
  { sheets, engine }: ExcelOptions,
  note: (text: string) => void,
): SheetStart[] {
  const comparable = engine === "POI" ? foldCase : String;
  return sheets.flatMap(({ name, pattern, row, column }) => {
    const found = sheetNames.filter((candidate) =>
      name === undefined ? (pattern?.test(candidate) ?? true) : comparable(candidate) === comparable(name),
    );
    if (found.length === 0) {
      const wanted = name === undefined ? "that matches the pattern" : `"${name}"`;
      note(
        `${path} has no sheet ${wanted}, and Hop goes on without it. Its sheets are: ${sheetNames.join(", ")}.`,
      );
    }
    return found.map((name) => ({ name, row, column }));
  });
}

type SeenRows = Iterable<[index: number, cells: Cells]>;

/** The rows from `first` to where the engine finds the end, in batches. Take each batch whole, or no further one. */
export async function* rowsAsHopSees(
  sheet: Sheet,
  first: number,
  engine: ExcelEngine,
  report: (oddity: string) => void,
): AsyncGenerator<SeenRows> {
  if (engine === "SAX_POI") return yield* streamedRows(sheet, first, report);
  let next = first;
  function* withGaps(rows: readonly StoredRow[]): SeenRows {
    for (const { index, cells } of rows)
      for (; next <= index; next++) yield [next, next === index ? cells : []];
  }
  for await (const rows of sheet.rows()) yield withGaps(rows);
}

/** Hop's streaming reader trusts the declared range, and ends with one empty row where that reaches further. */
async function* streamedRows(
  sheet: Sheet,
  first: number,
  report: (oddity: string) => void,
): AsyncGenerator<SeenRows> {
  const { name, dimension } = sheet;
  const declaredEnd = dimension === undefined ? 0 : Number(/:\D*(\d+)/.exec(dimension)?.[1] ?? Infinity);
  let next = first;
  let firstStored: number | undefined;
  let isCutShort = false;
  function* seen(rows: readonly StoredRow[]): SeenRows {
    for (const { index: stored, cells, hasMixedText } of rows) {
      if (hasMixedText)
        throw new Refusal(
          `Hop's streaming reader cuts the texts with mixed formatting in the sheet "${name}" short. Choose the spreadsheet type "${ENGINES.POI.label}".`,
        );
      // It has passed the first stored row when it opened the sheet, and returns to it only for row 1.
      const isPassed = stored === (firstStored ??= stored) && stored > 0;
      for (; next <= stored && next < declaredEnd; next++) {
        if (isPassed && next === stored)
          report(`Hop's streaming reader takes row ${next + 1}, the first in use, as empty.`);
        if (!isPassed && next < stored)
          report(
            `Hop's streaming reader gives row ${stored + 1} once more in place of the empty row ${next + 1}. ` +
              `The spreadsheet type "${ENGINES.POI.label}" does not.`,
          );
        yield [next, isPassed ? [] : cells];
      }
      isCutShort ||= stored >= declaredEnd && cells.some(Boolean);
    }
  }
  for await (const rows of sheet.rows()) {
    yield seen(rows);
    if (isCutShort)
      return report(
        `Hop's streaming reader stops after ${declaredEnd} rows, because the sheet declares no more.`,
      );
  }
  if (next < declaredEnd) yield [[next, []]];
}

export function isEmptyRow(cells: Cells, engine: ExcelEngine): boolean {
  const valueless = engine === "SAX_POI" ? "uncomputed" : "error";
  return cells.every((cell) => !cell || cell.value === "" || cell.type === valueless);
}

/** A sheet of notes beside the data is read as data, unless the settings name the sheets. */
export async function sheetsMisfit(
  chosen: readonly { sheet: Sheet; start: SheetStart }[],
  { sheets, header }: ExcelOptions,
): Promise<string | undefined> {
  if (!header || chosen.length < 2 || sheets.some(({ name, pattern }) => name ?? pattern)) return undefined;
  const headers = new Map<string, string>();
  for (const { sheet, start } of chosen) {
    if (!(await hasValues(sheet))) continue;
    const [cells] = await rowsFrom(sheet, start.row, 1);
    headers.set(sheet.name, cells.flatMap((cell) => cell?.value ?? []).join());
  }
  if (new Set(headers.values()).size <= 1) return undefined;
  return `No sheet is chosen, so Hop reads all of them, and their headers differ: ${[...headers.keys()].join(", ")}.`;
}

const ROWS_TO_JUDGE = 30;

/** Fields are often renamed, so only their names in an unexpected place are a sign. Changes no row. */
export async function headerMisfit(
  sheet: Sheet,
  start: SheetStart,
  { columns, header }: ExcelOptions,
): Promise<string | undefined> {
  const comparable = (name: unknown): string =>
    String(name ?? "")
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  const names = columns.map(({ field }) => comparable(field.name));
  for (const [offset, cells] of (await rowsFrom(sheet, start.row, ROWS_TO_JUDGE)).entries()) {
    const labels = Array.from(cells, (cell) => comparable(cell?.value));
    if (names.filter((name) => labels.includes(name)).length * 2 <= names.length) continue;
    if (offset > 0)
      return `Its header seems to be in row ${start.row + offset + 1}, and Hop reads it as a row.`;
    if (!header) return 'It starts with a header, but "Header" is off.';
    const moved = names.findIndex(
      (name, column) => labels.includes(name) && labels[start.column + column] !== name,
    );
    if (moved < 0) return undefined;
    const [found, read] = [labels.indexOf(names[moved]) + 1, start.column + moved + 1];
    return `Its header has "${columns[moved].field.name}" in column ${found}, but Hop reads it, by position, from column ${read}.`;
  }
  return undefined;
}
