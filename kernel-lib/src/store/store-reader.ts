import { totalOf } from "../collections";
import { type Batch, rowsIn } from "../columns/batch";
import { InspectorError } from "../errors";
import { type Database, sqlPath } from "../system/duckdb";
import type { Row } from "../values/value";
import { RowCodec } from "./columns";
import { type PlacedPart, placedParts, type RowStore } from "./parts";

export interface Selection {
  /** An SQL condition. */
  where?: string;
  /** SQL sort keys, before capture order. */
  orderBy?: string[];
  offset?: number;
}

/** DuckDB sets memory aside per column, and a few reads of 1,000 columns at once would use it up. */
const FETCHED_FIELDS = 100;
/** Up to this many rows for each wanted one, reading them all is faster than picking and ordering. */
const DENSE_SPREAD = 4;

export function partsSql(parts: readonly PlacedPart[]): string {
  // DuckDB reads a path as a pattern, and folders named a=b as columns.
  const paths = parts.map(({ path }) => sqlPath(path.replace(/[[*?]/g, "[$&]")));
  return `read_parquet([${paths.join(", ")}], hive_partitioning = false, can_have_nan = true)`;
}

/** For a store whose parts are verified only as they are needed. */
export type PartCheck = (part: PlacedPart) => Promise<void>;

/** Reads a store whose parts have been verified. */
export class StoreReader {
  readonly parts: PlacedPart[];
  readonly rowCount: number;

  constructor(
    private readonly database: Database,
    readonly store: RowStore,
  ) {
    this.parts = placedParts(store);
    this.rowCount = totalOf(store.parts, "rows");
  }

  /** SQL for the rows of some parts, with their numbers in the column `n`. */
  table(parts: readonly PlacedPart[] = this.parts): string {
    if (parts.length === 0) {
      const columns = new RowCodec(this.store.fields).columns.map(
        ({ name, type }) => `NULL::${type.toString()} AS ${name}`,
      );
      return `(SELECT 0::BIGINT AS n, ${columns.join(", ")} LIMIT 0)`;
    }
    return partsSql(parts);
  }

  /** All rows in capture order, with the fields at `positions` or all of them. */
  scan(positions?: readonly number[], signal?: AbortSignal): AsyncGenerator<Row[]> {
    return rowsIn(this.scanWith(new RowCodec(this.store.fields, positions), signal));
  }

  /** All rows as the engine had them, with the texts that lazily read values had in their files. Fields outside `positions` are null. */
  scanForEngine(positions?: readonly number[], verify?: PartCheck): AsyncGenerator<Batch> {
    return this.scanWith(new RowCodec(this.store.fields, positions, true), undefined, verify);
  }

  private async *scanWith(codec: RowCodec, signal?: AbortSignal, verify?: PartCheck): AsyncGenerator<Batch> {
    for (const part of this.parts) {
      await verify?.(part);
      yield* this.stream(codec, `SELECT ${codec.columnList} FROM ${this.table([part])}`, part.rows, signal);
    }
  }

  /** The first `count` rows of a selection, which must have as many. */
  select(
    { where = "true", orderBy = [], offset = 0 }: Selection,
    count: number,
    signal?: AbortSignal,
  ): AsyncGenerator<Row[]> {
    const codec = new RowCodec(this.store.fields);
    // Without keys DuckDB keeps the order of the files, unless a subquery makes it join.
    const order =
      orderBy.length > 0 || where.includes("(SELECT ") ? `ORDER BY ${[...orderBy, "n"].join(", ")}` : "";
    const sql = `SELECT ${codec.columnList} FROM ${this.table()} WHERE ${where} ${order} LIMIT ${count} OFFSET ${offset}`;
    return rowsIn(this.stream(codec, sql, count, signal));
  }

  /** Rows by their numbers, in the order asked. */
  async fetch(
    numbers: readonly number[],
    positions?: readonly number[],
    signal?: AbortSignal,
  ): Promise<Row[]> {
    const stranger = numbers.find(
      (number) => !Number.isInteger(number) || number < 0 || number >= this.rowCount,
    );
    if (stranger !== undefined) throw new InspectorError(`The layer has no row number ${stranger}.`);
    const sorted = [...new Set(numbers)].sort((a, b) => a - b);
    if (sorted.length === 0) return [];
    const [first, last] = [sorted[0], sorted[sorted.length - 1]];
    const span = last - first + 1;
    const isDense = span <= DENSE_SPREAD * sorted.length;
    const read = isDense ? Array.from({ length: span }, (_, at) => first + at) : sorted;
    const parts = this.parts.filter(({ firstRow, rows }) =>
      read.some((n) => n >= firstRow && n < firstRow + rows),
    );
    const scattered = isDense ? "" : `AND n IN (${sorted.join(",")}) ORDER BY n`;
    const wanted = positions ?? [...this.store.fields.keys()];
    const found = new Map<number, Row>();
    for (let start = 0; start < wanted.length; start += FETCHED_FIELDS) {
      const codec = new RowCodec(this.store.fields, wanted.slice(start, start + FETCHED_FIELDS));
      const sql = `SELECT ${codec.columnList} FROM ${this.table(parts)} WHERE n BETWEEN ${first} AND ${last} ${scattered}`;
      let index = 0;
      for await (const rows of this.stream(codec, sql, read.length, signal)) {
        for (const row of rows) {
          const number = read[index++];
          found.set(number, found.get(number)?.concat(row) ?? row);
        }
      }
    }
    return numbers.map((number) => found.get(number) ?? []);
  }

  private async *stream(
    codec: RowCodec,
    sql: string,
    expected: number,
    signal?: AbortSignal,
  ): AsyncGenerator<Batch> {
    let count = 0;
    for await (const chunk of this.database.chunks(sql, signal)) {
      count += chunk.rowCount;
      const batch = codec.decode(chunk);
      chunk.reset();
      yield batch;
    }
    if (count !== expected) {
      throw new InspectorError(`Reading ${this.store.folder} ended after ${count} of ${expected} rows.`);
    }
  }
}
