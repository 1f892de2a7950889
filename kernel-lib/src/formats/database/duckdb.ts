import type { DuckDBConnection, DuckDBPreparedStatement, DuckDBResult } from "@duckdb/node-api";
import { InspectorError, messageOf, Refusal } from "../../errors";
import { chmod, copyFile, existsSync } from "../../system/disk";
import { PRIVATE_FILE } from "../../system/private-folder";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import type { Field } from "../../values/field";
import { rowReader } from "./columns";
import {
  type Connection,
  type Dialect,
  NeedsToWrite,
  type OpenOptions,
  type Parameter,
  type Result,
  type Session,
  started,
} from "./dialect";
import { borrowInstance } from "./duckdb-instances";
import { bindDuckdb, type Driver, duckdbField, duckdbReader, TYPED_NULLS } from "./duckdb-types";
import { placeholderWriter } from "./parameters";
import { firstWord } from "./sql-text";

export const duckdb: Dialect = {
  label: "DuckDB",
  syntax: "duckdb",
  knownOptions: /^(duckdb\.read_only|jdbc_stream_results|threads|memory_limit)$/i,
  harmlessSetup:
    /^(use\s|load\s+'?\w+'?$|set\s+(variable|schema|search_path|time\s?zone|threads|memory_limit)\b)/i,
  writingFunctions:
    /^(nextval|(force_)?checkpoint|(enable|disable)_(logging|profiling)|write_log|truncate_duckdb_logs|\w+_execute|(tpch_)?dbgen|dsdgen|start_ui\w*|query|json_execute_serialized_sql)$/,
  failureEndsTransaction: true,
  truncate: "TRUNCATE TABLE",
  dependencies: `
    SELECT view_name, sql FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal AND macro_definition IS NOT NULL`,
  logSuffix: ".wal",
  async copyFile(from, to, connection) {
    // While it is open for reading, no other program can write to it.
    const reader = await duckdb.open({ ...connection, file: from, setup: [] }, { access: "read" });
    try {
      await copyFile(from, to);
      await chmod(to, PRIVATE_FILE);
      if (!existsSync(`${from}.wal`)) return;
      await copyFile(`${from}.wal`, `${to}.wal`);
      await chmod(`${to}.wal`, PRIVATE_FILE);
    } finally {
      await reader.close();
    }
    const writer = await duckdb.open(
      { ...connection, file: to, setup: [], options: new Map() },
      { access: "write" },
    );
    await writer.execute("CHECKPOINT", []).finally(() => writer.close());
  },
  async open(connection, options) {
    const driver = await import("@duckdb/node-api");
    const { instance, release } = await borrowInstance(connection, options, driver);
    return started(new DuckdbSession(connection, driver, await instance.connect(), options.access, release));
  },
};

/** A reading session takes only SELECT statements, in read-only transactions. */
class DuckdbSession implements Session {
  private readonly zone: TimeZone;
  private readonly withPlaceholders = placeholderWriter("duckdb");
  private isInTransaction = false;
  private lastSelect?: string;
  private interrupts?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly driver: Driver,
    private readonly client: DuckDBConnection,
    private readonly access: OpenOptions["access"],
    private readonly release: () => void,
  ) {
    this.zone = timeZoneNamed(connection.environment.timeZone);
  }

  async start(): Promise<void> {
    const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
    await this.client.run(`SET TimeZone = ${literal(this.zone.id)}`);
    await this.client.run(`SET file_search_path = ${literal(this.connection.workingFolder)}`);
    for (const sql of this.connection.setup) await this.execute(sql, []);
  }

  async describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    const typed = this.withPlaceholders(sql, parameters, ({ kind }) => TYPED_NULLS[kind] ?? "NULL");
    if (!/^(insert|update|delete|merge|with)$/.test(firstWord(sql, "duckdb"))) await this.requireSelect(sql);
    const statement = await this.client.prepare(typed);
    try {
      return Array.from({ length: statement.columnCount }, (_, index) =>
        duckdbField(statement.columnName(index), statement.columnType(index), this.driver, this.connection),
      );
    } finally {
      statement.destroySync();
    }
  }

  async *query(sql: string, parameters: readonly Parameter[], limit: number): AsyncGenerator<Result> {
    const isGuarded = this.access !== "write";
    await this.requireSelect(sql);
    const statement = await this.prepared(sql, parameters);
    try {
      if (
        !isGuarded &&
        (this.isInTransaction || statement.statementType !== this.driver.StatementType.SELECT)
      ) {
        return yield* this.results(await statement.run(), limit);
      }
      if (statement.statementType !== this.driver.StatementType.SELECT)
        throw new NeedsToWrite("it is no SELECT");
      await this.client.run(isGuarded ? "BEGIN TRANSACTION READ ONLY" : "BEGIN");
      try {
        const isComplete = yield* this.results(await statement.stream(), limit);
        if (isComplete) await this.checkStream(statement);
        if (!isGuarded) await this.client.run("COMMIT");
      } finally {
        await this.client.run("ROLLBACK").catch(() => undefined);
      }
    } catch (error) {
      throw isGuarded && /read-only/.test(messageOf(error)) ? new NeedsToWrite(messageOf(error)) : error;
    } finally {
      statement.destroySync();
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const verb = firstWord(sql, "duckdb");
    if (/^(begin|start|commit|end|rollback|abort)$/.test(verb))
      this.isInTransaction = /^(begin|start)$/.test(verb);
    if (parameters.length === 0) return (await this.client.run(sql)).rowsChanged;
    const statement = await this.prepared(sql, parameters);
    return (await statement.run().finally(() => statement.destroySync())).rowsChanged;
  }

  insertForKey(): Promise<bigint | null> {
    throw new Refusal("DuckDB returns no generated keys to Hop.");
  }

  cancel(): Promise<void> {
    // An interrupt that comes just as a query starts is lost.
    this.interrupts ??= setInterval(() => this.client.interrupt(), 5);
    return Promise.resolve();
  }

  close(): Promise<void> {
    clearInterval(this.interrupts);
    this.client.closeSync();
    this.release();
    return Promise.resolve();
  }

  /** Only parses, because merely preparing an EXPORT creates its folder. */
  private async requireSelect(sql: string): Promise<void> {
    if (this.access === "write" || sql === this.lastSelect) return;
    const parsed = await this.client.runAndReadAll("SELECT json_serialize_sql(?::VARCHAR)", [sql]);
    const verdict = JSON.parse(String(parsed.value(0, 0))) as { error_type?: string; error_message?: string };
    if (verdict.error_type === "parser") throw new InspectorError(verdict.error_message);
    if (verdict.error_type) throw new NeedsToWrite("it is no SELECT");
    this.lastSelect = sql;
  }

  /** Returns whether it read to the end. */
  private async *results(result: DuckDBResult, limit: number): AsyncGenerator<Result, boolean> {
    const fields = result
      .columnNames()
      .map((name, index) => duckdbField(name, result.columnType(index), this.driver, this.connection));
    const read = rowReader(
      fields,
      fields.map((field) => duckdbReader(field, this.driver, this.zone, this.connection.environment)),
    );
    for (let left = limit || Infinity; left > 0;) {
      const chunk = await result.fetchChunk();
      if (!chunk?.rowCount) return true;
      yield { fields, rows: chunk.getRows().slice(0, left).map(read) };
      left -= chunk.rowCount;
    }
    return false;
  }

  /** The driver ends a stream quietly when it fails midway. Then the transaction is spoilt, and a second run says why. */
  private async checkStream(statement: DuckDBPreparedStatement): Promise<void> {
    if (await this.client.run("SELECT 1").catch(() => undefined)) return;
    await this.client.run("ROLLBACK; BEGIN TRANSACTION READ ONLY");
    await statement.run();
    throw new InspectorError("The query failed before its last row.");
  }

  private async prepared(sql: string, parameters: readonly Parameter[]): Promise<DuckDBPreparedStatement> {
    const statement = await this.client.prepare(this.withPlaceholders(sql, parameters, () => "?"));
    parameters.forEach((parameter, index) =>
      bindDuckdb(statement, index + 1, parameter, this.driver, this.zone),
    );
    return statement;
  }
}
