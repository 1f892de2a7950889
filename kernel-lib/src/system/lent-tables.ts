import { type DuckDBConnection, DuckDBTableFunction, type DuckDBType, INTEGER } from "@duckdb/node-api";
import { messageOf } from "../errors";
import type { CellWriter } from "./write-cells";

export interface LentChunk {
  /** From 1 to `CHUNK_ROWS`. */
  readonly rowCount: number;
  readonly writers: readonly CellWriter[];
}

export interface LentTable {
  readonly columns: readonly { name: string; type: DuckDBType }[];
  readonly chunks: readonly LentChunk[];
  /** Gets the place of each chunk that is fetched, and at the end their number. */
  onFetch?(place: number): void;
}

/**
 * Rows in our memory that a query reads in their order, which saves appending them to a table. DuckDB asks for
 * each chunk through the event loop, so the query only gets on while that turns.
 */
export class LentTables {
  private readonly tables = new Map<number, LentTable>();
  private count = 0;

  constructor(connection: DuckDBConnection) {
    const tableOf = (data?: object): LentTable => this.tables.get((data as { id: number }).id) as LentTable;
    const lent = DuckDBTableFunction.create({
      name: "lent_table",
      parameterTypes: [INTEGER],
      bindFunction(bind) {
        // DuckDB holds this until some garbage collection, so it must not hold the rows.
        const data = { id: bind.getParameter(0) };
        bind.setBindData(data);
        for (const { name, type } of tableOf(data).columns) bind.addResultColumn(name, type);
      },
      initFunction: (init) => init.setInitData({ next: 0 }),
      mainFunction(call, output) {
        const [table, place] = [tableOf(call.bindData), (call.initData as { next: number }).next++];
        const chunk = table.chunks.at(place);
        table.onFetch?.(place);
        output.rowCount = chunk?.rowCount ?? 0;
        try {
          chunk?.writers.forEach((write, column) => write(output, column));
        } catch (error) {
          call.setError(messageOf(error));
        }
      },
    });
    connection.registerTableFunction(lent);
    lent.destroySync();
  }

  lend(table: LentTable): { sql: string } & Disposable {
    const id = ++this.count;
    this.tables.set(id, table);
    return { sql: `lent_table(${id})`, [Symbol.dispose]: () => void this.tables.delete(id) };
  }
}
