import { InspectorError } from "../../errors";
import { countLabel } from "../../protocol/labels";
import type { Field } from "../../values/field";
import { appendFields } from "../../values/fields";
import type { Row, Value } from "../../values/value";
import { checkColumnCount } from "../features/reading";
import { uniqueNames } from "../features/unique-names";
import type { DataTable, OpenRequest } from "./data-table";
import { type DecimalMark, plainNumber } from "./numbers";
import { coordinatePairs, pointOf } from "./points";
import {
  type Cells,
  filledCount,
  FootnoteFilter,
  isBlank,
  type NumberedRow,
  quoted,
  requireNames,
  tableStart,
} from "./table-bounds";
import { type JudgedColumn, TextColumn } from "./text-column";

const HEAD_ROWS = 200;

/** The cells of a CSV file or a sheet. */
export interface Grid {
  /** Each call reads anew, blank rows included. */
  rows(): AsyncIterable<readonly Cells[]>;
  /** A CSV file's. With one, a row's length tells whether it is whole. */
  readonly separator?: string;
}

/** Finds the table within a grid, and judges its columns from all rows. */
export async function gridTable(grid: Grid, request: OpenRequest): Promise<DataTable> {
  const { path, header, notes } = request;
  const head = await headOf(grid, HEAD_ROWS + (request.skipRows ?? 0));
  const start = tableStart(head, request);
  const top = head[start];
  if (header === undefined) requireNames(top, start + 1, request);

  async function* dataRows(footnotes = new FootnoteFilter(filledCount(top))): AsyncGenerator<NumberedRow[]> {
    let number = 0;
    for await (const rows of grid.rows()) {
      yield rows.flatMap((cells) =>
        ++number > start + Number(header !== false) ? footnotes.add({ number, cells }) : [],
      );
    }
  }

  const columns: TextColumn[] = [];
  const footnotes = new FootnoteFilter(filledCount(top));
  const short = { count: 0, first: 0 };
  const namedWidth = top.findLastIndex((cell) => !isBlank(cell)) + 1;
  checkColumnCount(path, top.length);
  top.forEach(() => columns.push(new TextColumn(request)));
  let last: NumberedRow | undefined;
  for await (const rows of dataRows(footnotes)) {
    for (last of rows) {
      const { number, cells } = last;
      if (grid.separator !== undefined && filledCount(cells.slice(top.length)) > 0) {
        throw new InspectorError(
          `${path}: row ${number} has ${cells.length} cells, and the table's first row ${top.length}. ` +
            `A text with ${JSON.stringify(grid.separator)} in it may lack its quotes, or the option separator or skipRows is needed.`,
        );
      }
      if (grid.separator !== undefined && cells.length < namedWidth && short.count++ === 0)
        short.first = number;
      checkColumnCount(path, cells.length);
      cells.forEach((cell, position) => (columns[position] ??= new TextColumn(request)).add(cell, number));
    }
  }
  if (short.count > 0)
    notes.push(
      `Cells are missing in ${countLabel(short.count)}, first in row ${short.first}. They are null.`,
    );
  if (footnotes.held.length > 0)
    notes.push(`The table ends above ${quoted(footnotes.held[0].cells)} in row ${footnotes.held[0].number}.`);
  if (
    last &&
    /^(grand )?(totals?|sum|summe|gesamt)\b/i.test(String(last.cells.find((cell) => !isBlank(cell))))
  ) {
    notes.push(`The last row, ${quoted(last.cells)}, seems to be a total. It is read like the others.`);
  }

  const labels =
    header === false
      ? []
      : top.map((cell) =>
          String(cell)
            .trim()
            .replace(/\s*[\r\n]+\s*/g, " "),
        );
  const kept = [...columns.keys()].filter((position) => labels[position] || columns[position].count > 0);
  const names = uniqueNames(
    kept.map((position, index) => labels[position] || `field_${index + 1}`),
    notes,
  );
  const table = {
    kept,
    names,
    columns: kept.map((position) => columns[position]),
    sample: head.slice(start),
  };
  const { fields, rowOf } = judgeColumns(table, grid, request);
  return {
    fields,
    async *batches() {
      for await (const rows of dataRows())
        yield rows.map(({ cells }) => rowOf(kept.map((position) => cells[position] ?? "")));
    },
  };
}

async function headOf(grid: Grid, count: number): Promise<Cells[]> {
  const head: Cells[] = [];
  for await (const rows of grid.rows()) {
    for (const cells of rows) if (head.push(cells) >= count) return head;
  }
  return head;
}

interface SurveyedTable {
  /** The positions of the columns within the grid. */
  readonly kept: readonly number[];
  readonly names: readonly string[];
  readonly columns: readonly TextColumn[];
  readonly sample: readonly Cells[];
}

function judgeColumns(
  table: SurveyedTable,
  { separator }: Grid,
  request: OpenRequest,
): { fields: Field[]; rowOf(cells: Cells): Row } {
  const { names, columns } = table;
  const pairs = coordinatePairs(names, request);
  const proven = new Set(columns.flatMap(({ provenMark }) => provenMark ?? []));
  const likely = columns.map(({ fractionMark }, position): DecimalMark | undefined => {
    // No longitude has thousands, and where commas separate the cells, a full stop is no grouping.
    if (pairs.some(({ x, y, inDegrees }) => inDegrees && (x === position || y === position)))
      return fractionMark;
    if (proven.size === 1) return [...proven][0];
    return proven.size === 0 && separator === "," && fractionMark === "." ? "." : undefined;
  });
  const judged = columns.map((column, position) => column.judge(names[position], likely[position]));
  const fields = judged.map(({ type }, position): Field => ({ name: names[position], type }));
  const valuesOf = (cells: Cells): Value[] => cells.map((cell, position) => valueOf(cell, judged[position]));

  const usable = pairs
    .map((pair) => ({
      ...pair,
      marks: [pair.x, pair.y].flatMap((position) => columns[position].markFor(likely[position]) ?? []),
    }))
    .filter(({ x, marks }) => marks.length === 2 && columns[x].count > 0);
  if (request.x !== undefined && usable.length === 0 && columns[pairs[0].x].count > 0) {
    throw new InspectorError(
      `${request.path}: "${request.x}" and "${request.y}" do not both hold numbers. The option decimal may be needed.`,
    );
  }
  if (usable.length === 0 || (request.x === undefined && fields.some(({ type }) => type === "Geometry")))
    return { fields, rowOf: valuesOf };

  const [{ x, y, marks, inDegrees }] = usable;
  const isWithin = (position: number, mark: DecimalMark, limit: number): boolean =>
    table.sample.every(
      (cells) => !(Math.abs(Number(plainNumber(String(cells[table.kept[position]]), mark))) > limit),
    );
  const isWgs84 =
    request.crs === undefined && inDegrees && isWithin(x, marks[0], 360) && isWithin(y, marks[1], 90);
  const remarks = [
    isWgs84 && "They are taken for WGS 84, unless crs says otherwise.",
    usable.length > 1 && "The options x and y choose other columns.",
  ];
  request.notes.push(
    [`The points are made of "${names[x]}" and "${names[y]}".`, ...remarks].filter(Boolean).join(" "),
  );
  return {
    fields: appendFields(fields, [{ name: "geometry", type: "Geometry" }]),
    rowOf: (cells) => [
      ...valuesOf(cells),
      pointOf([cells[x], cells[y]], marks, isWgs84 ? 4326 : (request.crs ?? 0)),
    ],
  };
}

function valueOf(cell: Cells[number], column: JudgedColumn): Value {
  return (column.type === "String" ? cell === "" : isBlank(cell)) ? null : column.valueOf(cell);
}
