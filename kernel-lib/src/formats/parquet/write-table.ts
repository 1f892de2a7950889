import { dirname, join } from "node:path";
import { DuckDBDataChunk } from "@duckdb/node-api";
import { InspectorError, messageOf } from "../../errors";
import { open } from "../../system/disk";
import { Database, sqlDictionaryLimit, sqlPath } from "../../system/duckdb";
import { temporaryFolder } from "../../system/private-folder";
import { type Row, rowBytes, type Value } from "../../values/value";
import type { ParquetColumn } from "./columns";
import { literalPattern } from "./stored-values";

const CHUNK_ROWS = 2048;
const GROUP_ROWS = 60 * CHUNK_ROWS;
const GROUP_BYTES = 16 * 1024 * 1024;
/** Parquet's dictionaries take -0 and 0 for the same. */
const NO_DICTIONARY = "DICTIONARY_SIZE_LIMIT 0";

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

export function openParquetWriter(workFolder: string): Promise<Database> {
  return Database.open({ workFolder, memoryMiB: 512, threads: 1 });
}

/**
 * `options` are for DuckDB's COPY. The rows go into small files first, which it then joins: from a table it
 * would take thousands of rows at once, however large they are.
 */
export async function writeParquetTable(
  { database, path, signal }: ParquetTarget,
  columns: readonly NamedColumn[],
  options: readonly string[],
  batches: AsyncIterable<readonly Row[]>,
): Promise<void> {
  if (columns.length === 0) throw new InspectorError("A Parquet file needs at least one field.");
  await using folder = await temporaryFolder(dirname(path), "parts");
  const parts: string[] = [];
  let [groupRows, hasNegativeZero] = [GROUP_ROWS, false];
  for await (const { rows, isFull } of groupsOf(batches, columns)) {
    signal?.throwIfAborted();
    if (isFull) groupRows = Math.min(groupRows, rows.length);
    hasNegativeZero ||= rows.some((row) => row.some((value) => Object.is(value, -0)));
    parts.push(join(folder.path, `${parts.length}.parquet`));
    await writePart(database, parts[parts.length - 1], columns, rows).catch(fail);
  }
  const selection = columns.map(
    ({ name, select = String }, i) => `${select(`c${i}`)} AS "${name.replaceAll('"', '""')}"`,
  );
  const files = parts.map((part) => sqlPath(literalPattern(part)));
  const source = `read_parquet([${files.join(", ")}], hive_partitioning = false)`;
  const all = [
    "FORMAT parquet",
    `ROW_GROUP_SIZE ${groupRows}`,
    sqlDictionaryLimit(columns.length),
    ...options,
    ...(hasNegativeZero ? [NO_DICTIONARY] : []),
  ];
  await database
    .all(
      `COPY (SELECT ${selection.join(", ")} FROM ${source}) TO ${sqlPath(path)} (${all.join(", ")})`,
      signal,
    )
    .catch(fail);

  function fail(error: unknown): never {
    signal?.throwIfAborted();
    if (error instanceof InspectorError) throw error;
    throw new InspectorError(`The Parquet file cannot be written: ${messageOf(error).split("\n")[0]}`);
  }
}

/** The columns' values. The last group may be empty. */
async function* groupsOf(
  batches: AsyncIterable<readonly Row[]>,
  columns: readonly NamedColumn[],
): AsyncGenerator<{ rows: Row[]; isFull: boolean }> {
  let [rows, bytes]: [Row[], number] = [[], 0];
  for await (const batch of batches) {
    for (const row of batch) {
      const values = columns.map(({ value }) => value(row));
      bytes += rowBytes(values);
      if (rows.push(values) < GROUP_ROWS && bytes < GROUP_BYTES) continue;
      yield { rows, isFull: true };
      [rows, bytes] = [[], 0];
    }
  }
  yield { rows, isFull: false };
}

async function writePart(
  database: Database,
  path: string,
  columns: readonly NamedColumn[],
  rows: readonly Row[],
): Promise<void> {
  using connection = await database.connect();
  await connection.run(
    `CREATE TEMPORARY TABLE part (${columns.map(({ type }, i) => `c${i} ${type.toString()}`).join(", ")})`,
  );
  const appender = await connection.createAppender("part", "main", "temp");
  try {
    for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
      const some = rows.slice(start, start + CHUNK_ROWS);
      const chunk = DuckDBDataChunk.create(
        columns.map(({ type }) => type),
        some.length,
      );
      chunk.setColumns(
        columns.map(({ write }, i) => some.map((row) => (row[i] === null ? null : write(row[i])))),
      );
      appender.appendDataChunk(chunk);
      // Its memory would otherwise wait for the garbage collector, which does not know its size.
      chunk.reset();
    }
  } finally {
    appender.closeSync();
  }
  await connection.run(`COPY part TO ${sqlPath(path)} (FORMAT parquet, ${NO_DICTIONARY})`);
}

/** In Thrift's compact form: the logical type TIMESTAMP, not adjusted to UTC, in MILLIS. */
const LOCAL_MILLIS = Buffer.from("8c121c1c000000", "hex");
const ADJUSTED_TO_UTC = 0x11;

/** DuckDB writes milliseconds only as local time. This marks the file's `count` such columns as instants. */
export async function markMillisAsUtc(path: string, count: number): Promise<void> {
  await using file = await open(path, "r+");
  const end = (await file.stat()).size - 8;
  const length = (await file.read(Buffer.alloc(4), 0, 4, end)).buffer.readUInt32LE();
  const { buffer: footer } = await file.read(Buffer.alloc(length), 0, length, end - length);
  // The schema comes first in the footer, so no statistics are taken for it.
  for (let column = 0; column < count; column++) {
    const at = footer.indexOf(LOCAL_MILLIS);
    if (at < 0) throw new InspectorError("The Parquet file's times cannot be marked as UTC.");
    footer[at + 1] = ADJUSTED_TO_UTC;
  }
  await file.write(footer, 0, length, end - length);
}
