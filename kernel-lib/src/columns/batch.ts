import { batchBytes, type Row, type Value } from "../values/value";
import { type Column, type Places, repeated, taken, ValueColumn } from "./column";

/** A function stands for a column that is made only if something asks for it. */
export type ColumnSource = Column | (() => Column);

/**
 * Some rows of a stream. It is made either of rows or of columns, and gives the other form on demand,
 * so a step that reads two fields leaves the rest as they came from the file. It never changes.
 */
export class Batch implements Iterable<Row> {
  private constructor(
    readonly length: number,
    readonly width: number,
    readonly hasColumns: boolean,
    private readonly columns: (ColumnSource | undefined)[],
    private madeRows?: readonly Row[],
  ) {}

  static ofRows(rows: readonly Row[]): Batch {
    return new Batch(rows.length, rows[0]?.length ?? 0, false, [], rows);
  }

  static ofColumns(length: number, columns: readonly ColumnSource[]): Batch {
    return new Batch(length, columns.length, true, [...columns]);
  }

  get rows(): readonly Row[] {
    return (this.madeRows ??= this.makeRows([...this.columns.keys()]));
  }

  /** Roughly what it takes in memory, once it is `compacted`. */
  get byteSize(): number {
    if (!this.hasColumns) return batchBytes(this.rows);
    let bytes = 0;
    for (let position = 0; position < this.width; position++) bytes += this.column(position).byteSize;
    return bytes;
  }

  [Symbol.iterator](): Iterator<Row> {
    return this.rows[Symbol.iterator]();
  }

  row(place: number): Row {
    return this.madeRows?.[place] ?? this.columns.map((_, position) => this.column(position).at(place));
  }

  /** Its rows with only these fields for sure, so that no others are decoded. */
  rowsWith(positions: readonly number[]): readonly Row[] {
    return this.madeRows ?? this.makeRows([...new Set(positions)].filter((position) => position >= 0));
  }

  /** `test` looks only at these fields. */
  filter(positions: readonly number[], test: (row: Row) => boolean): Batch {
    const [rows, places] = [this.rowsWith(positions), [] as number[]];
    for (let place = 0; place < rows.length; place++) if (test(rows[place])) places.push(place);
    return places.length === this.length ? this : this.take(places);
  }

  column(position: number): Column {
    const source = this.columns[position] ?? (() => this.columnOfRows(position));
    return (this.columns[position] = typeof source === "function" ? source() : source);
  }

  /** A column for another batch, which does not make it yet. */
  lend(position: number): ColumnSource {
    const source = this.columns[position];
    return source && typeof source !== "function" ? source : () => this.column(position);
  }

  lendAll(): ColumnSource[] {
    return Array.from({ length: this.width }, (_, position) => this.lend(position));
  }

  /** Some of its fields. A negative position gives nulls. */
  select(positions: readonly number[]): Batch {
    const nulls = (): Column => repeated(null, this.length);
    return Batch.ofColumns(
      this.length,
      positions.map((position) => (position < 0 ? nulls : this.lend(position))),
    );
  }

  take(places: Places): Batch {
    if (!this.hasColumns) return Batch.ofRows(taken(this.rows, places));
    const columns = this.columns.map((_, position) => () => this.column(position).take(places));
    return Batch.ofColumns(places.length, columns);
  }

  slice(start: number, end = this.length): Batch {
    if (start === 0 && end >= this.length) return this;
    const length = Math.max(0, Math.min(end, this.length) - start);
    return this.take(new Int32Array(length).map((_, at) => start + at));
  }

  private columnOfRows(position: number): Column {
    if (this.hasColumns) return repeated(null, this.length);
    const { rows } = this;
    const values = new Array<Value>(rows.length);
    for (let place = 0; place < rows.length; place++) values[place] = rows[place][position] ?? null;
    return new ValueColumn(values);
  }

  private makeRows(positions: readonly number[]): Row[] {
    const lists = positions.map((position) => this.column(position).values);
    const blank = new Array<Value>(this.width).fill(null);
    const rows = new Array<Row>(this.length);
    for (let place = 0; place < rows.length; place++) {
      const row = blank.slice();
      for (let at = 0; at < lists.length; at++) row[positions[at]] = lists[at][place];
      rows[place] = row;
    }
    return rows;
  }
}

export async function* rowsIn(batches: AsyncIterable<Batch>): AsyncGenerator<Row[]> {
  for await (const { rows } of batches) yield rows as Row[];
}
