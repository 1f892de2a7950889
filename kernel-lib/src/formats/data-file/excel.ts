import { countLabel } from "../../protocol/labels";
import { inBatches } from "../features/reading";
import { type Cell as WorkbookCell, hasValues, rowsFrom, type Sheet } from "../workbook/sheet";
import { readWorkbook } from "../workbook/workbook";
import { chooseOne, type DataTable, type OpenRequest } from "./data-table";
import { gridTable } from "./grid-table";
import { type Cells, isBlank } from "./table-bounds";
import { type Cell, looksLikeData } from "./text-column";

const PROBED_ROWS = 200;
const LABEL =
  /^\s*(title|titel|titre|source|quelle|author|autor|auteur|date|datum|stand|created|erstellt|updated|version|licen[cs]e|lizenz|contact|kontakt|copyright|description|beschreibung|notes?|hinweis)\b/i;

export async function openWorkbook(request: OpenRequest): Promise<DataTable> {
  await using book = await readWorkbook(request.path);
  const [tables, others]: string[][] = [[], []];
  for (const name of book.sheetNames) {
    const sheet = await book.sheet(name);
    if (await hasValues(sheet)) ((await holdsTable(sheet)) ? tables : others).push(name);
  }
  const sheet = await book.sheet(chooseOne(request, "sheet", request.sheet ?? request.layer, tables, others));

  let uncomputed = 0;
  async function* rows(): AsyncGenerator<Cells> {
    uncomputed = 0;
    let next = 0;
    for await (const stored of sheet.rows()) {
      for (const { index, cells } of stored) {
        if (!cells.some(Boolean)) continue;
        while (next++ < index) yield [];
        for (const cell of cells) if (cell?.type === "uncomputed") uncomputed++;
        yield Array.from(cells, cellOf);
      }
    }
  }
  const table = await gridTable({ rows: () => inBatches(rows()) }, request);
  if (uncomputed > 0) {
    request.notes.push(
      `The file has no result for ${countLabel(uncomputed, "formula")}, read as null. Open and save it in a spreadsheet.`,
    );
  }
  return {
    ...table,
    async *batches(workplace, wanted) {
      try {
        yield* table.batches(workplace, wanted);
      } finally {
        await book[Symbol.asyncDispose]();
      }
    },
  };
}

/** A cover or a page of notes has lines of text, or labels that each have a value beside them. */
async function holdsTable(sheet: Sheet): Promise<boolean> {
  const rows = (await rowsFrom(sheet, 0, PROBED_ROWS))
    .map((cells) => cells.map(cellOf).filter((cell) => !isBlank(cell)))
    .filter((cells) => cells.length > 0);
  const wide = rows.filter((cells) => cells.length > 1 && !/:\s*$/.test(String(cells[0])));
  if (wide.some((cells) => cells.length > 2)) return wide.length > 1 || rows.length === 1;
  const isList = wide.length > 1 && wide.every(([label]) => LABEL.test(String(label)));
  const values = rows.filter(([first]) => looksLikeData(first));
  return (wide.length > 1 && !isList) || (values.length > 0 && values.length * 2 >= rows.length);
}

function cellOf(cell: WorkbookCell | undefined): Cell {
  if (!cell || cell.type === "uncomputed") return "";
  if (cell.type === "number") return cell.value;
  if (cell.type !== "date") return String(cell.value);
  const date = new Date(cell.value);
  if (Number.isNaN(date.getTime())) return cell.serial ?? "";
  const [day, time] = date
    .toISOString()
    .replace(/(\.000)?Z$/, "")
    .split("T");
  // A time of day has no date, whatever day the workbook counts from.
  if (cell.serial !== undefined && cell.serial < 1) return time;
  return time === "00:00:00" ? day : `${day} ${time}`;
}
