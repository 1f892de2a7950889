import { randomUUID } from "node:crypto";
import { join } from "node:path";
import {
  type DuckDBConnection,
  type DuckDBDataChunk,
  DuckDBInstance,
  type DuckDBType,
  type DuckDBValue,
} from "@duckdb/node-api";
import { InspectorError, messageOf } from "../errors";
import { type LentTable, LentTables } from "./lent-tables";
import { ownPrefix } from "./private-folder";

export interface DatabaseLimits {
  /** A private folder for what does not fit in memory. */
  workFolder: string;
  memoryMiB: number;
  /** The limit once a query has run out of `memoryMiB`: DuckDB spills many rows, but not a few huge values. */
  peakMiB?: number;
  threads?: number;
}

/** For `$1`, `$2` and so on. */
export interface BoundValue {
  readonly value: DuckDBValue;
  readonly type: DuckDBType;
}

/** An in-memory DuckDB that spills to disk, stays offline, and whose queries can be cancelled. */
export class Database {
  private lent?: LentTables;

  private constructor(
    private readonly instance: DuckDBInstance,
    readonly workFolder: string,
    private limitMiB: number,
    private readonly peakMiB?: number,
  ) {}

  static async open({ workFolder, memoryMiB, peakMiB, threads }: DatabaseLimits): Promise<Database> {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      enable_external_file_cache: "false",
      // Otherwise it keeps the memory of its largest query.
      allocator_background_threads: "true",
      memory_limit: `${memoryMiB}MiB`,
      temp_directory: join(workFolder, ownPrefix("spill") + randomUUID()),
      ...(threads && { threads: String(threads) }),
    });
    return new Database(instance, workFolder, memoryMiB, peakMiB);
  }

  async connect(): Promise<DuckDBConnection & Disposable> {
    const connection = await this.instance.connect();
    return Object.assign(connection, { [Symbol.dispose]: () => connection.closeSync() });
  }

  /** Raises the memory limit, unless it is that high already. */
  async allow(memoryMiB: number): Promise<void> {
    if (memoryMiB <= this.limitMiB) return;
    await this.all(`SET memory_limit = '${memoryMiB}MiB'`);
    this.limitMiB = Math.max(this.limitMiB, memoryMiB);
  }

  /** For statements, and for queries with few rows. */
  async all(sql: string, signal?: AbortSignal, bound: readonly BoundValue[] = []): Promise<DuckDBValue[][]> {
    using connection = await this.connect();
    const [values, types] =
      bound.length > 0 ? [bound.map(({ value }) => value), bound.map(({ type }) => type)] : [];
    return (
      await this.start(connection, signal, () => connection.runAndReadAll(sql, values, types))
    ).getRows();
  }

  /** Runs a statement on rows of ours. `sqlOf` gets what stands for them after FROM. */
  async runOn(table: LentTable, sqlOf: (rows: string) => string): Promise<void> {
    using connection = await this.connect();
    using rows = (this.lent ??= new LentTables(connection)).lend(table);
    await this.start(connection, undefined, () => connection.run(sqlOf(rows.sql)));
  }

  async count(sql: string, signal?: AbortSignal): Promise<number> {
    return Number((await this.all(sql, signal))[0][0]);
  }

  /** Streams a query. The driver ends a stream quietly when it fails midway, so count the rows. */
  async *chunks(sql: string, signal?: AbortSignal): AsyncGenerator<DuckDBDataChunk> {
    using connection = await this.connect();
    const result = await this.start(connection, signal, () => connection.stream(sql));
    for (;;) {
      const chunk = await cancellable(connection, signal, () => result.fetchChunk());
      if (!chunk?.rowCount) return;
      yield chunk;
    }
  }

  /** Streams a query of a known number of rows. A chunk is valid during its visit only. */
  async eachChunk(
    sql: string,
    rowCount: number,
    signal: AbortSignal | undefined,
    visit: (chunk: DuckDBDataChunk) => void,
  ): Promise<void> {
    let count = 0;
    for await (const chunk of this.chunks(sql, signal)) {
      count += chunk.rowCount;
      visit(chunk);
      chunk.reset();
    }
    if (count !== rowCount) throw new InspectorError(`A query ended after ${count} of ${rowCount} rows.`);
  }

  readonly [Symbol.dispose] = (): void => this.close();

  close(): void {
    this.instance.closeSync();
  }

  /** A statement that fails has changed nothing, so it can be tried again. */
  private async start<T>(
    connection: DuckDBConnection,
    signal: AbortSignal | undefined,
    statement: () => Promise<T>,
  ): Promise<T> {
    try {
      return await cancellable(connection, signal, statement);
    } catch (error) {
      if (!this.peakMiB || !messageOf(error).includes("Out of Memory Error")) throw error;
      await this.allow(this.peakMiB);
      return cancellable(connection, signal, statement);
    }
  }
}

async function cancellable<T>(
  connection: DuckDBConnection,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  let repeat: NodeJS.Timeout | undefined;
  // An interrupt that comes just as a query starts is lost.
  const interrupt = (): void => void (repeat = setInterval(() => connection.interrupt(), 5));
  signal?.addEventListener("abort", interrupt);
  try {
    return await work();
  } finally {
    clearInterval(repeat);
    signal?.removeEventListener("abort", interrupt);
    signal?.throwIfAborted();
  }
}

/** Any text as an SQL expression. As hex it can never become SQL, and may hold a NUL. */
export function sqlText(text: string): string {
  return `decode(unhex('${Buffer.from(text).toString("hex")}'))`;
}

/** A path as a literal, which COPY needs. */
export function sqlPath(path: string): string {
  return `'${path.replaceAll("'", "''")}'`;
}

export function sqlDouble(value: number): string {
  return `'${Number(value)}'::DOUBLE`;
}

/** An option of COPY to Parquet. By default each text column takes 1 MiB for its dictionary, however many there are. */
export function sqlDictionaryLimit(columns: number): string {
  return `STRING_DICTIONARY_PAGE_SIZE_LIMIT ${Math.floor(2 ** 20 * Math.min(1, 64 / columns))}`;
}

let tableCount = 0;

/** All layers of a process share one database. */
export function newTableName(purpose: string): string {
  return `${purpose}${++tableCount}`;
}
