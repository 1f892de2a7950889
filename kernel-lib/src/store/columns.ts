import { type DuckDBDataChunk, type DuckDBType, type DuckDBValue, VARCHAR } from "@duckdb/node-api";
import { type Allocate, Arena } from "../columns/arena";
import { Batch, type ColumnSource } from "../columns/batch";
import { type Column, repeated, ValueColumn } from "../columns/column";
import { convertedColumn } from "../columns/storage";
import { InspectorError } from "../errors";
import type { LentChunk } from "../system/lent-tables";
import { readCells, readSpans } from "../system/read-cells";
import { type Cells, cellWriter } from "../system/write-cells";
import type { Field } from "../values/field";
import { converted, Unconverted, type Value } from "../values/value";
import { decodeValue, encodeValue, type WireValue } from "../values/wire";
import { codecOf } from "./codecs";
import { packedCells, readPacked } from "./packed-cells";
import { sourceCells, withSources } from "./source-columns";

const arena = new Arena();

/** Turns rows into DuckDB's chunks and back. */
export class RowCodec {
  /** Those of each field, then `exact`: JSON of the values that their columns cannot hold, by position. */
  readonly columns: { name: string; type: DuckDBType }[];
  /** The lazy fields, whose source texts have the last columns. */
  private readonly lazyPositions: number[];

  /** Where each of `positions` is in a row. */
  private readonly slots: readonly number[];

  /**
   * `positions` picks fields. Rows have only those, unless they are `forEngine`: such rows have a place for
   * every field, and their source texts. Only they can be encoded.
   */
  constructor(
    private readonly fields: readonly Field[],
    private readonly positions: readonly number[] = [...fields.keys()],
    private readonly forEngine = false,
  ) {
    this.slots = forEngine ? positions : [...positions.keys()];
    this.lazyPositions = forEngine ? positions.filter((position) => fields[position].lazy) : [];
    const sources = this.lazyPositions.map((position) => ({ name: `s${position}`, type: VARCHAR }));
    const own = positions.flatMap((position) =>
      codecOf(fields[position]).columns.map(({ letter, type }) => ({ name: letter + position, type })),
    );
    this.columns = [...own, { name: "exact", type: VARCHAR }, ...sources];
  }

  /** The columns that hold the values themselves. */
  get valueColumns(): { name: string; type: DuckDBType }[] {
    return this.columns.filter(({ name }) => name !== "exact");
  }

  get columnList(): string {
    return this.columns.map(({ name }) => name).join(", ");
  }

  /** `firstRow` is the first row's number, for messages. The chunk lies in memory from `keep`. */
  encode(batch: Batch, firstRow: number, keep: Allocate): LentChunk {
    const widths = batch.hasColumns ? [batch.width] : batch.rows.map(({ length }) => length);
    const odd = widths.findIndex((width) => width !== this.fields.length);
    if (odd >= 0)
      throw schemaChange(firstRow + odd, `it has ${widths[odd]} values for ${this.fields.length} fields`);
    arena.clear();
    const { allocate } = arena;
    const exact: ExactValues = new Map();
    const columns = this.positions.flatMap((position): Cells[] => {
      const field = this.fields[position];
      const column = field.lazy ? convertedColumn(batch.column(position)) : batch.column(position);
      const packed = packedCells(column, field.type, allocate);
      if (packed) return packed;
      const values = heldValues(column.values, position, field, exact, firstRow);
      return codecOf(field).columns.map(({ write }) =>
        write ? values.map((value) => (value === null ? null : write(value))) : (values as DuckDBValue[]),
      );
    });
    const exactCells = new Array<string | null>(batch.length).fill(null);
    for (const [index, values] of exact) exactCells[index] = JSON.stringify(values);
    columns.push(
      exactCells,
      ...this.lazyPositions.map((position) => sourceCells(batch.column(position), allocate)),
    );

    const writers = columns.map((cells, column) => cellWriter(this.columns[column].type, cells, keep));
    return { rowCount: batch.length, writers };
  }

  /** The chunk starts with `columns`. The batch does not depend on it. */
  decode(chunk: DuckDBDataChunk): Batch {
    const { rowCount } = chunk;
    const exactColumn = this.columns.length - this.lazyPositions.length - 1;
    const exact = readCells(chunk, exactColumn).flatMap((json, index) =>
      json === null ? [] : { index, values: JSON.parse(json as string) as Record<number, WireValue> },
    );
    const nulls = repeated(null, rowCount);
    const columns = (this.forEngine ? this.fields : this.slots).map((): ColumnSource => nulls);
    let first = 0;
    for (const [at, position] of this.positions.entries()) {
      const field = this.fields[position];
      let column = readPacked(chunk, first, field.type) ?? readValues(chunk, first, field);
      first += codecOf(field).columns.length;
      const exceptions = exact.filter(({ values }) => position in values);
      if (exceptions.length > 0) {
        const all = [...column.values];
        for (const { index, values } of exceptions) all[index] = decodeValue(values[position], field.type);
        column = new ValueColumn(all);
      }
      const lazy = this.lazyPositions.indexOf(position);
      const sources = lazy < 0 ? undefined : readSpans(chunk, exactColumn + 1 + lazy);
      columns[this.slots[at]] = sources ? () => withSources(column, sources) : column;
    }
    return Batch.ofColumns(rowCount, columns);
  }
}

function readValues(chunk: DuckDBDataChunk, column: number, field: Field): Column {
  const { columns, read } = codecOf(field);
  const [first, second, third] = columns.map((_, at) => readCells(chunk, column + at));
  if (!read) return new ValueColumn(first as Value[]);
  return new ValueColumn(
    first.map((cell, index) => (cell === null ? null : read(cell, second?.[index], third?.[index]))),
  );
}

/** By row, then by position: the values that their columns cannot hold. */
type ExactValues = Map<number, Record<number, WireValue>>;

/** A field's values for its columns. The others go into `exact`. */
function heldValues(
  cells: readonly Value[],
  position: number,
  field: Field,
  exact: ExactValues,
  firstRow: number,
): Value[] {
  const { holds, survives } = codecOf(field);
  const values = new Array<Value>(cells.length).fill(null);
  for (let index = 0; index < cells.length; index++) {
    const value = converted(cells[index]);
    if (value === null) continue;
    if (value !== undefined && holds(value)) {
      values[index] = value;
      if (!survives || survives(value)) continue;
    } else if (!((value as Value) instanceof Unconverted)) {
      throw schemaChange(firstRow + index, `the value of "${field.name}" is no ${field.type}`);
    }
    if (!exact.has(index)) exact.set(index, {});
    (exact.get(index) as Record<number, WireValue>)[position] = encodeValue(value);
  }
  return values;
}

function schemaChange(row: number, how: string): InspectorError {
  return new InspectorError(`The stream's layout changed at row ${row + 1}: ${how}.`);
}
