import { BLOB, DuckDBTypeId, VARCHAR } from "@duckdb/node-api";
import { InspectorError } from "../../errors";
import { RowCodec } from "../../store/columns";
import type { RowStore } from "../../store/parts";
import { StoreReader } from "../../store/store-reader";
import type { Database } from "../../system/duckdb";
import type { Row } from "../../values/value";
import type { Side } from "./schema";

/** One side's rows in DuckDB. Its columns start with the side's name, so both sides fit in one table. */
export class SideTables {
  /** SQL for all rows. */
  readonly all: string;
  readonly reader: StoreReader;
  private readonly codec: RowCodec;

  constructor(
    private readonly database: Database,
    readonly side: Side,
    store: RowStore,
    private readonly signal: AbortSignal,
  ) {
    this.reader = new StoreReader(database, store);
    this.codec = new RowCodec(store.fields);
    const columns = ["n", ...this.codec.columns.map(({ name }) => name)];
    this.all = `(SELECT ${columns.map((name) => `${name} AS ${side}_${name}`).join(", ")} FROM ${this.reader.table()})`;
  }

  /** The columns that hold a field. Values that are equal in all of them are the same, unless `isIrregular`. */
  columnsOf(position: number): string[] {
    return new RowCodec(this.reader.store.fields, [position]).valueColumns.map(
      ({ name }) => `${this.side}_${name}`,
    );
  }

  /** SQL for 64 bits that stand for these fields. DuckDB's hash is sound only up to that size, so MD5 takes the rest. */
  printOf(positions: readonly number[]): string {
    const cells: string[] = [];
    const texts = ["''"];
    for (const { name, type } of new RowCodec(this.reader.store.fields, positions).valueColumns) {
      const column = `${this.side}_${name}`;
      if (type === BLOB) cells.push(`md5_number(${column})`);
      else if (type !== VARCHAR && type.typeId !== DuckDBTypeId.DECIMAL) cells.push(column);
      else {
        texts.push(column);
        cells.push(`strlen(${column}::VARCHAR)`);
      }
    }
    return `hash(${[...cells, `md5_number(concat(${texts.join(", ")}))`].join(", ")})`;
  }

  /** SQL for whether a row has a value that its columns cannot hold. */
  get isIrregular(): string {
    return `${this.side}_exact IS NOT NULL`;
  }

  /** This side's rows in a table or subquery, by default in capture order. */
  async *rows(from: string, orderBy = `${this.side}_n`, count?: number): AsyncGenerator<Row[]> {
    const { database, signal, codec, side } = this;
    let left = count ?? (await database.count(`SELECT count(*) FROM ${from}`, signal));
    if (left === 0) return;
    const columns = codec.columns.map(({ name }) => `${side}_${name}`).join(", ");
    for await (const chunk of database.chunks(`SELECT ${columns} FROM ${from} ORDER BY ${orderBy}`, signal)) {
      left -= chunk.rowCount;
      const { rows } = codec.decode(chunk);
      chunk.reset();
      yield [...rows];
    }
    if (left !== 0) throw new InspectorError(`Reading the rows ${side} ended ${left} rows early.`);
  }

  /** Makes a table of one text per row, with the row's `place` among those given, from 0. */
  async tabulate(table: string, batches: AsyncIterable<Row[]>, textOf: (row: Row) => string): Promise<void> {
    await this.database.all(`CREATE TABLE ${table} (place BIGINT, text VARCHAR)`);
    using connection = await this.database.connect();
    const appender = await connection.createAppender(table);
    let place = 0n;
    for await (const rows of batches) {
      for (const row of rows) {
        appender.appendBigInt(place++);
        appender.appendVarchar(textOf(row));
        appender.endRow();
      }
    }
    appender.closeSync();
  }
}
