import { getHeapStatistics } from "node:v8";
import type { CellObject, WorkBook, WorkSheet } from "@e965/xlsx";
import { InspectorError, messageOf } from "../../errors";
import { readFile, stat } from "../../system/disk";
import { isDateFormat, numberCell } from "./serial-dates";
import type { Cell, Sheet, StoredRow, Workbook } from "./sheet";
import { unreadable, type XlsxPackage } from "./xlsx/package";

/** Unpacked. Reading takes about ten times as much memory. */
const MOST_WORKBOOK_BYTES = Math.min(256 * 1024 * 1024, getHeapStatistics().heap_size_limit / 16);

/** Reads xls, or ods from its `archive`. `file` is the local copy of `path`. */
export async function readWholeWorkbook(
  path: string,
  file: string,
  archive?: XlsxPackage,
): Promise<Workbook> {
  if (Math.max((await stat(file)).size, archive?.unpackedSize ?? 0) > MOST_WORKBOOK_BYTES) {
    throw new InspectorError(
      `${path} holds more than the ${MOST_WORKBOOK_BYTES >> 20} MiB that xls and ods may have. Save it as xlsx.`,
    );
  }
  await archive?.checkSizes();
  const { read } = await import("@e965/xlsx");
  let book: WorkBook;
  try {
    book = read(await readFile(file), {
      dense: true,
      cellNF: true,
      cellText: false,
      cellHTML: false,
      // Only OpenDocument has cells of the type date; Excel's are numbers with a date format.
      cellDates: Boolean(archive),
      sheetStubs: !archive,
      UTC: true,
    });
  } catch (error) {
    const cause = messageOf(error);
    throw unreadable(path, /password|encrypt/i.test(cause) ? "it is protected by a password" : cause);
  }
  const format = book.bookType === "biff8" ? "xls" : (book.bookType ?? "xls");
  if (format !== "xls" && format !== "ods")
    throw new InspectorError(`${path} is in the format ${format}. Save it as xlsx.`);
  return {
    format,
    sheetNames: book.SheetNames,
    sheet: async (name) => sheetOf(book, name, format === "xls"),
    async [Symbol.asyncDispose]() {},
  };
}

function sheetOf(book: WorkBook, name: string, isXls: boolean): Sheet {
  const stored: (CellObject | undefined)[][] = (book.Sheets[name] as WorkSheet | undefined)?.["!data"] ?? [];
  const from1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const rows = stored.flatMap((cells, index): StoredRow => ({
    index,
    cells: Array.from(cells ?? [], (cell) => cell && cellOf(cell, from1904, isXls)),
  }));
  if (!isXls) rows.length = rows.findLastIndex(({ cells }) => cells.some(Boolean)) + 1;
  return {
    name,
    lacksEmptyRows: isXls,
    async *rows() {
      yield rows;
    },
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

function cellOf(cell: CellObject, from1904: boolean, isXls: boolean): Cell | undefined {
  const { t: type, v: value, z: numberFormat, f: formula } = cell;
  if (type === "e") return { type: "error", value: ERROR_NAMES[Number(value)] ?? "#N/A" };
  if (type === "z" || value === undefined) return formula ? { type: "uncomputed", value: null } : undefined;
  // The library copies a repeated row through JSON, which turns its dates into text.
  if (type === "d") return { type: "date", value: new Date(value as Date | string).getTime() };
  if (typeof value === "string") return { type: "text", value };
  if (typeof value === "boolean") return { type: "boolean", value };
  if (typeof value !== "number") return undefined;
  return numberCell(value, isXls && isDateFormat(String(numberFormat ?? "")), from1904);
}
