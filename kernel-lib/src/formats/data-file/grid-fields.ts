import { InspectorError } from "../../errors";
import type { Field } from "../../values/field";
import { appendFields } from "../../values/fields";
import type { Row, Value } from "../../values/value";
import type { OpenRequest } from "./data-table";
import { type DecimalMark, plainNumber } from "./numbers";
import { coordinatePairs, pointOf } from "./points";
import { type Cells, isBlank } from "./table-bounds";
import type { Cell, JudgedColumn, TextColumn } from "./text-column";

interface SurveyedTable {
  readonly names: readonly string[];
  readonly columns: readonly TextColumn[];
  /** Its first rows. */
  readonly head: readonly Cells[];
  /** A CSV file's. */
  readonly separator: string | undefined;
}

/** The fields of a CSV file's or a sheet's table, with a point where two columns are coordinates. */
export function gridFields(
  { names, columns, head, separator }: SurveyedTable,
  request: OpenRequest,
): { fields: Field[]; rowOf(cells: Cells): Row } {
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
    head.every((cells) => !(Math.abs(Number(plainNumber(String(cells[position]), mark))) > limit));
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

function valueOf(cell: Cell, column: JudgedColumn): Value {
  return (column.type === "String" ? cell === "" : isBlank(cell)) ? null : column.valueOf(cell);
}
