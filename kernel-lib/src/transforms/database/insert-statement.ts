import type { Database } from "../../formats/database/database";
import type { Connection, Parameter } from "../../formats/database/dialect";
import { quoteName, quoteTable } from "../../formats/database/names";
import { rowBinder } from "../../formats/database/parameters";
import { type Field, requireField } from "../../values/field";
import { type Row, rowBytes } from "../../values/value";

export interface ColumnSource {
  readonly column: string;
  readonly field: string;
}

/** Well below what any of the databases takes in one statement. */
const MOST_VALUES = 2000;
const MOST_BYTES = 512 * 1024;

/** Gathers rows for one table, to insert them at once. */
export class InsertStatement {
  private readonly head: string;
  private readonly bind: (row: Row) => Parameter[];
  private readonly rows: Row[] = [];
  private bytes = 0;

  constructor(
    connection: Connection,
    schema: string | undefined,
    readonly table: string,
    private readonly columns: readonly ColumnSource[],
    fields: readonly Field[],
  ) {
    const names = columns.map(({ column }) => quoteName(column, connection));
    this.head = `INSERT INTO ${quoteTable(schema, table, connection)} (${names.join(", ")}) VALUES `;
    this.bind = rowBinder(
      fields,
      columns.map(({ field }) => requireField(fields, field)),
      connection,
    );
  }

  get isFull(): boolean {
    return this.rows.length * this.columns.length >= MOST_VALUES || this.bytes >= MOST_BYTES;
  }

  /** Gives the number of rows gathered. */
  add(row: Row): number {
    this.bytes += rowBytes(row);
    return this.rows.push(row);
  }

  /** The rows gathered, and the work that inserts them. */
  take(wantsKey: boolean): {
    rows: Row[];
    work(database: Database, some?: readonly Row[]): Promise<bigint | null>;
  } {
    const rows = this.rows.splice(0);
    this.bytes = 0;
    const tuple = `(${this.columns.map(() => "?").join()})`;
    return {
      rows,
      work: async (database, some: readonly Row[] = rows) => {
        const sql = this.head + some.map(() => tuple).join();
        const parameters = some.flatMap(this.bind);
        return wantsKey
          ? database.insertForKey(sql, parameters)
          : database.execute(sql, parameters).then(() => null);
      },
    };
  }
}
