import { countLabel } from "../../protocol/labels";
import { inBatches } from "../features/reading";
import { type Cell as WorkbookCell, readWorkbook } from "../workbook/workbook";
import { chooseOne, type DataTable, type OpenRequest } from "./data-table";
import { gridTable } from "./grid-table";
import type { Cells } from "./table-bounds";
import type { Cell } from "./text-column";

export async function openWorkbook(request: OpenRequest): Promise<DataTable> {
  const book = await readWorkbook(request.path);
  const filled = book.sheetNames.filter((name) => book.sheet(name).rowCount > 0);
  const sheet = book.sheet(chooseOne(request, "sheet", request.sheet ?? request.layer, filled));

  let uncomputed = 0;
  for (let index = 0; index < sheet.rowCount; index++) {
    uncomputed += sheet.row(index).filter((cell) => cell?.type === "uncomputed").length;
  }
  if (uncomputed > 0) {
    request.notes.push(
      `The file has no result for ${countLabel(uncomputed, "formula")}, read as null. Open and save it in a spreadsheet.`,
    );
  }

  async function* rows(): AsyncGenerator<Cells> {
    for (let index = 0; index < sheet.rowCount; index++) yield sheet.row(index).map(cellOf);
  }
  // The workbook is in memory by now, so even a sample can have the fields of all rows.
  return gridTable({ rows: () => inBatches(rows()) }, { ...request, rowsToJudge: Infinity });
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
