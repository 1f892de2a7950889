import { getHeapStatistics } from "node:v8";
import type { CellObject, WorkBook, WorkSheet } from "@e965/xlsx";
import { InspectorError, messageOf } from "../../errors";
import { readFile, stat } from "../../system/disk";
import { fileFailure } from "../../system/file-errors";
import { localCopy } from "../vfs/files";
import { isDateFormat, wallMillisOfSerial } from "./serial-dates";
import { checkUnpackedSize, type SheetOutline, sheetOutline } from "./zip-package";

export type WorkbookFormat = "xlsx" | "xls" | "ods";

/** A formula's cell has the result that was saved with it. */
export type Cell =
  | { readonly type: "text"; readonly value: string }
  | { readonly type: "number"; readonly value: number }
  | { readonly type: "boolean"; readonly value: boolean }
  /** Workbooks know no time zone: the value is what a wall clock shows, as milliseconds of UTC. */
  | { readonly type: "date"; readonly value: number; readonly serial?: number }
  /** Such as #N/A. */
  | { readonly type: "error"; readonly value: string }
  /** A formula that was saved without a result. */
  | { readonly type: "uncomputed"; readonly value: null };

export interface Sheet {
  readonly name: string;
  /** Up to the last row that has a value. */
  readonly rowCount: number;
  /** Counts from 0. A blank cell is undefined. */
  row(index: number): readonly (Cell | undefined)[];
  /** How an Excel file stores the sheet. */
  readonly outline?: SheetOutline;
}

export interface Workbook {
  /** By its content, whatever the file's name says. */
  readonly format: WorkbookFormat;
  readonly sheetNames: readonly string[];
  sheet(name: string): Sheet;
}

/** Unpacked. A workbook is read whole, and takes about ten times as much memory. */
const MOST_WORKBOOK_BYTES = Math.min(256 * 1024 * 1024, getHeapStatistics().heap_size_limit / 16);

const FORMATS: Readonly<Record<string, WorkbookFormat>> = {
  xlsx: "xlsx",
  xlsm: "xlsx",
  xls: "xls",
  biff8: "xls",
  ods: "ods",
};

export async function readWorkbook(path: string): Promise<Workbook> {
  const bytes = await workbookBytes(path);
  const { read } = await import("@e965/xlsx");
  let book: WorkBook;
  try {
    const entries = bytes[0] === 0x50 ? await checkUnpackedSize(bytes, MOST_WORKBOOK_BYTES) : [];
    book = read(bytes, {
      dense: true,
      cellNF: true,
      cellText: false,
      cellHTML: false,
      // Only OpenDocument has cells of the type date; Excel's are numbers with a date format.
      cellDates: entries.includes("content.xml"),
      sheetStubs: !entries.includes("content.xml"),
      UTC: true,
      bookFiles: true,
    });
  } catch (error) {
    const cause = /password|encrypt/i.test(messageOf(error))
      ? "it is protected by a password"
      : messageOf(error).replace(/\.$/, "");
    throw new InspectorError(`${path} cannot be read as a workbook: ${cause}.`);
  }
  const format = FORMATS[book.bookType ?? "xls"];
  if (!format) throw new InspectorError(`${path} is in the format ${book.bookType}. Save it as xlsx.`);
  return {
    format,
    sheetNames: book.SheetNames,
    sheet(name) {
      if (!book.SheetNames.includes(name)) throw new InspectorError(`${path} has no sheet "${name}".`);
      return sheetOf(book, name, format);
    },
  };
}

async function workbookBytes(path: string): Promise<Buffer> {
  const fail = fileFailure(path);
  const file = await localCopy(path);
  if ((await stat(file).catch(fail)).size > MOST_WORKBOOK_BYTES) {
    throw new InspectorError(
      `${path} is larger than the ${MOST_WORKBOOK_BYTES >> 20} MiB that a workbook may have.`,
    );
  }
  const bytes = await readFile(file).catch(fail);
  // The library would take any other file for CSV or HTML.
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString("hex", 0, 4))) return bytes;
  const content = bytes.length === 0 ? "is empty" : "seems to be text, such as CSV, HTML or XML";
  throw new InspectorError(`${path} is no xlsx, xls or ods workbook: it ${content}.`);
}

function sheetOf(book: WorkBook, name: string, format: WorkbookFormat): Sheet {
  const rows: (CellObject | undefined)[][] = (book.Sheets[name] as WorkSheet | undefined)?.["!data"] ?? [];
  const from1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const row = (index: number): (Cell | undefined)[] =>
    Array.from(rows[index] ?? [], (cell) => cell && cellOf(cell, from1904, format));
  let rowCount = rows.length;
  while (rowCount > 0 && !row(rowCount - 1).some(Boolean)) rowCount--;
  const storedRows = format === "xls" ? Object.keys(rows).map(Number) : undefined;
  return {
    name,
    rowCount,
    row,
    outline:
      format === "xlsx" ? sheetOutline(book, name) : storedRows && { storedRows, lacksEmptyRows: true },
  };
}

const ERROR_NAMES: Readonly<Record<number, string>> = {
  0x00: "#NULL!",
  0x07: "#DIV/0!",
  0x0f: "#VALUE!",
  0x17: "#REF!",
  0x1d: "#NAME?",
  0x24: "#NUM!",
};

function cellOf(cell: CellObject, from1904: boolean, format: WorkbookFormat): Cell | undefined {
  const { t: type, v: value, z: numberFormat, f: formula } = cell;
  if (type === "e") return { type: "error", value: ERROR_NAMES[Number(value)] ?? "#N/A" };
  if (type === "z" || value === undefined) return formula ? { type: "uncomputed", value: null } : undefined;
  // The library copies a repeated row through JSON, which turns its dates into text.
  if (type === "d") return { type: "date", value: new Date(value as Date | string).getTime() };
  if (typeof value === "string") return { type: "text", value };
  if (typeof value === "boolean") return { type: "boolean", value };
  if (typeof value !== "number") return undefined;
  const isDate = format !== "ods" && value >= 0 && isDateFormat(String(numberFormat ?? ""));
  return isDate
    ? { type: "date", value: wallMillisOfSerial(value, from1904), serial: value }
    : { type: "number", value };
}
