import { DuckDBDataChunk } from "@duckdb/node-api";
import { randomUUID } from "node:crypto";
import { InspectorError, messageOf } from "../../errors";
import { type Database, sqlPath } from "../../system/duckdb";
import type { Row, Value } from "../../values/value";
import type { ParquetColumn } from "./columns";

const CHUNK_ROWS = 2048;
const ROW_GROUP_BYTES = 16 * 1024 * 1024;
const ROW_GROUP_ROWS = 60 * CHUNK_ROWS;

export interface NamedColumn extends ParquetColumn {
  readonly name: string;
  value(row: Row): Value;
  /** SQL around the stored column. */
  select?(column: string): string;
}

export interface ParquetTarget {
  readonly database: Database;
  readonly path: string;
  readonly signal?: AbortSignal;
}

export interface ParquetLayout {
  readonly columns: readonly NamedColumn[];
  readonly averageRowBytes: number;
  /** Parquet's dictionaries take -0 and 0 for the same. */
  readonly hasNegativeZero: boolean;
  /** Further options of DuckDB's COPY. */
  readonly options: readonly string[];
}

/** The rows wait in a table that DuckDB spills to disk. */
export async function writeParquetTable(
  { database, path, signal }: ParquetTarget,
  { columns, averageRowBytes, hasNegativeZero, options }: ParquetLayout,
  batches: AsyncIterable<readonly Row[]>,
): Promise<void> {
  if (columns.length === 0) throw new InspectorError("A Parquet file needs at least one field.");
  const table = `rows_${randomUUID().replaceAll("-", "")}`;
  await database.all(
    `CREATE TABLE ${table} (${columns.map(({ type }, i) => `c${i} ${type.toString()}`).join(", ")})`,
  );
  try {
    await fill(database, table, columns, batches);
    const selection = columns.map(
      ({ name, select = String }, i) => `${select(`c${i}`)} AS "${name.replaceAll('"', '""')}"`,
    );
    const groupRows = Math.max(
      CHUNK_ROWS,
      Math.min(ROW_GROUP_ROWS, Math.floor(ROW_GROUP_BYTES / averageRowBytes)),
    );
    const all = ["FORMAT parquet", `ROW_GROUP_SIZE ${groupRows}`, ...options];
    if (hasNegativeZero) all.push("DICTIONARY_SIZE_LIMIT 0");
    await database
      .all(
        `COPY (SELECT ${selection.join(", ")} FROM ${table}) TO ${sqlPath(path)} (${all.join(", ")})`,
        signal,
      )
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        throw new InspectorError(`The Parquet file cannot be written: ${messageOf(error).split("\n")[0]}`);
      });
  } finally {
    await database.all(`DROP TABLE ${table}`);
  }
}

async function fill(
  database: Database,
  table: string,
  columns: readonly NamedColumn[],
  batches: AsyncIterable<readonly Row[]>,
): Promise<void> {
  const connection = await database.connect();
  const appender = await connection.createAppender(table);
  try {
    for await (const batch of batches) {
      for (let start = 0; start < batch.length; start += CHUNK_ROWS) {
        const rows = batch.slice(start, start + CHUNK_ROWS);
        const chunk = DuckDBDataChunk.create(
          columns.map(({ type }) => type),
          rows.length,
        );
        chunk.setColumns(
          columns.map((column) =>
            rows.map(column.value).map((value) => (value === null ? null : column.write(value))),
          ),
        );
        appender.appendDataChunk(chunk);
        chunk.reset();
      }
      appender.flushSync();
    }
  } finally {
    appender.clear();
    appender.closeSync();
    connection.closeSync();
  }
}
