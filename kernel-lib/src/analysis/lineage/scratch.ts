import type { DuckDBValue } from "@duckdb/node-api";
import { InspectorError } from "../../errors";
import type { RowCodec } from "../../store/columns";
import type { Database } from "../../system/duckdb";
import type { Row } from "../../values/value";

export type Cell = string | number | null;
export type AddRow = (...cells: Cell[]) => void;

/** The working tables of one analysis. They spill to disk, and end with their database. */
export class Scratch {
  private tables = 0;

  constructor(
    readonly database: Database,
    readonly signal: AbortSignal,
  ) {}

  /** Stores what a query gives, and returns the table's name. */
  async table(query: string): Promise<string> {
    const name = `t${this.tables++}`;
    await this.database.all(`CREATE TABLE ${name} AS ${query}`, this.signal);
    return name;
  }

  async drop(...tables: string[]): Promise<void> {
    for (const table of tables) await this.database.all(`DROP TABLE ${table}`);
  }

  /** A table of BIGINT and VARCHAR columns, with the rows that `write` adds. */
  async fill(columns: string, write: (add: AddRow) => Promise<void>): Promise<string> {
    const name = `t${this.tables++}`;
    const connection = await this.database.connect();
    await connection.run(`CREATE TABLE ${name} (${columns})`);
    const appender = await connection.createAppender(name);
    try {
      await write((...cells) => {
        for (const cell of cells) {
          if (cell === null) appender.appendNull();
          else if (typeof cell === "number") appender.appendBigInt(BigInt(cell));
          else appender.appendVarchar(cell.toWellFormed());
        }
        appender.endRow();
      });
      appender.flushSync();
      return name;
    } finally {
      appender.clear();
      appender.closeSync();
      connection.closeSync();
    }
  }

  count(from: string): Promise<number> {
    return this.database.count(`SELECT count(*) FROM ${from}`, this.signal);
  }

  async has(from: string): Promise<boolean> {
    return (await this.all(`SELECT 1 FROM ${from} LIMIT 1`)).length > 0;
  }

  /** For queries with few rows. */
  async all(query: string): Promise<Cell[][]> {
    return (await this.database.all(query, this.signal)).map((row) => row.map(cellOf));
  }

  /** Streams `columns`, each row with the values of a store's row if there is a `codec` for those. */
  async *read(
    from: string,
    { columns = [], codec, order }: { columns?: readonly string[]; codec?: RowCodec; order?: string },
  ): AsyncGenerator<{ row: Row; cells: Cell[] }[]> {
    const list = [...(codec ? [codec.columnList] : []), ...columns].join(", ");
    // A join or a sort that is streamed keeps its memory while other queries run, and a table's scan does not.
    const table = await this.table(`SELECT ${list} FROM ${from} ${order ? `ORDER BY ${order}` : ""}`);
    let missing = await this.count(table);
    for await (const chunk of this.database.chunks(`FROM ${table}`, this.signal)) {
      const rows = codec?.decode(chunk).rows;
      const own = columns.map((_, index) => chunk.getColumnValues((codec?.columns.length ?? 0) + index));
      const batch = Array.from({ length: chunk.rowCount }, (_, index) => ({
        row: rows?.[index] ?? [],
        cells: own.map((column) => cellOf(column[index])),
      }));
      missing -= batch.length;
      chunk.reset();
      yield batch;
    }
    if (missing !== 0) throw new InspectorError("Reading the recorded rows ended early. Is the disk full?");
    await this.drop(table);
  }
}

function cellOf(value: DuckDBValue): Cell {
  return value === null || typeof value === "string" ? value : Number(value);
}

/** `empty` lists the columns of a union of nothing. */
export function union(queries: readonly string[], empty: string): string {
  return `(${queries.join(" UNION ALL ") || `SELECT ${empty} LIMIT 0`})`;
}
