import { sqlName } from "../../protocol/view-sql";
import { SqliteDatabase, type SqlParameter, type SqlRow } from "../../system/sqlite";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import type { Field } from "../../values/field";
import { rowReader } from "./columns";
import {
  BATCH_ROWS,
  type Connection,
  type Dialect,
  type OpenOptions,
  type Parameter,
  type Result,
  type Session,
} from "./dialect";
import { placeholderWriter } from "./parameters";
import { splitAtPlaceholders, splitStatements } from "./sql-text";
import {
  sqliteField,
  sqlitePlaceholder,
  sqliteReader,
  sqliteValue,
  type Stored,
  tagged,
  untagged,
} from "./sqlite-types";

/** A view calls these BLOB. */
const UNTYPED_COLUMNS = `SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c
  WHERE t.type = 'table' AND t.rootpage > 0 GROUP BY c.name HAVING max(c.type) = ''`;

export const sqlite: Dialect = {
  label: "SQLite",
  syntax: "sqlite",
  knownOptions: /^(busy_timeout|foreign_keys|synchronous|cache_size|journal_mode)$/i,
  harmlessSetup:
    /^pragma\s+(foreign_keys|case_sensitive_like|cache_size|busy_timeout|synchronous|temp_store|mmap_size)\b/i,
  failureEndsTransaction: false,
  truncate: "DELETE FROM",
  dependencies: `
    SELECT name, sql FROM sqlite_master WHERE type = 'view' OR sql LIKE 'CREATE VIRTUAL%' OR sql LIKE '%REFERENCES%ON%CASCADE%' OR sql LIKE '%REFERENCES%ON%SET %'
    UNION ALL SELECT sql, tbl_name FROM sqlite_master WHERE type = 'trigger'`,
  logSuffix: "-wal",
  copyFile: SqliteDatabase.copy,
  async open(connection, { access }) {
    const { file, options, setup } = connection;
    const settings = {
      busyTimeoutMillis: Number(options.get("busy_timeout") ?? 10_000),
      expectsWriters: access !== "read",
    };
    const database = await (file === undefined
      ? SqliteDatabase.openInMemory()
      : access === "write"
        ? SqliteDatabase.openReadWrite(file, settings)
        : SqliteDatabase.openReadOnly(file, settings));
    try {
      if (access === "write") {
        // A transaction that spills locks out the readers of the same run.
        await database.exec("PRAGMA cache_spill = 50000");
        for (const pragma of ["foreign_keys", "journal_mode"]) {
          const value = options.get(pragma);
          if (value) await database.exec(`PRAGMA ${pragma} = ${sqlName(value)}`);
        }
      }
      for (const sql of setup) await database.run(sql);
    } catch (error) {
      await database.close();
      throw error;
    }
    return new SqliteSession(connection, database, access);
  },
};

interface Declared {
  readonly name: string;
  readonly type: string;
}

/** A query only ever runs as a subquery, where nothing but a SELECT can stand. */
class SqliteSession implements Session {
  private readonly zone: TimeZone;
  private readonly withPlaceholders = placeholderWriter("sqlite");
  private readonly declarations = new Map<string, { body: string; columns: Declared[] }>();
  private interrupts?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly database: SqliteDatabase,
    private readonly access: OpenOptions["access"],
  ) {
    this.zone = timeZoneNamed(connection.environment.timeZone);
  }

  /** Types depend on the first row, so this runs the query that far. */
  async describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    const { columns } = await this.declared(sql);
    const selection = await this.selection(sql, parameters, 1);
    const rows = this.database.allAsDoubles(selection, this.values(parameters));
    // A null in the place of a parameter may be what fails, as in LIMIT.
    const [first] = await (parameters.length > 0 ? rows.catch(() => []) : rows);
    return this.fieldsOf(columns, first && storedValues(first));
  }

  async *query(sql: string, parameters: readonly Parameter[], limit: number): AsyncGenerator<Result> {
    const { columns } = await this.declared(sql);
    let toResult: ((cells: (Stored | null)[][]) => Result) | undefined;
    for await (const batch of this.batches(
      await this.selection(sql, parameters, limit),
      this.values(parameters),
      limit,
    )) {
      const cells = batch.map(storedValues);
      if (!toResult) {
        const fields = this.fieldsOf(columns, cells[0]);
        const read = rowReader(
          fields,
          fields.map((field) => sqliteReader(field, this.zone, this.connection.environment)),
        );
        toResult = (rows) => ({ fields, rows: rows.map(read) });
      }
      await this.database.checkUnchanged();
      yield toResult(cells);
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const text = this.withPlaceholders(sql, parameters, sqlitePlaceholder);
    return (await this.database.run(text, this.values(parameters))).changes;
  }

  async insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    await this.execute(sql, parameters);
    const [{ key }] = await this.database.all<{ key: string }>("SELECT '' || last_insert_rowid() AS key");
    return BigInt(key);
  }

  cancel(): Promise<void> {
    // An interrupt that comes just before a statement starts is lost.
    this.interrupts ??= setInterval(() => this.database.interrupt(), 5);
    return Promise.resolve();
  }

  close(): Promise<void> {
    clearInterval(this.interrupts);
    return this.database.close();
  }

  private async *batches(selection: string, values: SqlParameter[], limit: number): AsyncGenerator<SqlRow[]> {
    if (limit > 0 && limit <= BATCH_ROWS) return yield await this.database.allAsDoubles(selection, values);
    if (this.access === "read") return yield* inBatches(this.database.cursor(selection, values));
    // An open query would keep the run's writers from committing.
    await this.database.run(`CREATE TEMP TABLE hop_inspector_rows AS ${selection}`, values);
    try {
      const page = "SELECT * FROM temp.hop_inspector_rows WHERE rowid > ? LIMIT ?";
      for (let start = 0; ; start += BATCH_ROWS) {
        const rows = await this.database.allAsDoubles(page, [start, BATCH_ROWS]);
        if (rows.length > 0) yield rows;
        if (rows.length < BATCH_ROWS) return;
      }
    } finally {
      await this.database.run("DROP TABLE temp.hop_inspector_rows");
    }
  }

  /** OFFSET keeps SQLite from working out a column's expression once for each mention of it. */
  private async selection(sql: string, parameters: readonly Parameter[], limit: number): Promise<string> {
    const { body, columns } = await this.declared(sql);
    const names = columns.map((_, index) => `c${index}`);
    return `WITH hop_inspector_query(${names.join()}) AS (${this.withPlaceholders(body, parameters, sqlitePlaceholder)})
      SELECT ${names.map((name) => `${tagged(name)} AS ${name}`).join()}
      FROM (SELECT * FROM hop_inspector_query LIMIT ${limit || -1} OFFSET 0)`;
  }

  /** The driver tells nothing about a statement's columns, but SQLite does about a view's. */
  private async declared(sql: string): Promise<{ body: string; columns: Declared[] }> {
    let known = this.declarations.get(sql);
    if (known) return known;
    const [body = ""] = splitStatements(sql, "sqlite");
    await this.database.run(
      `CREATE TEMP VIEW hop_inspector_view AS ${splitAtPlaceholders(body, "sqlite").join(" NULL ")}`,
    );
    try {
      const columns = await this.database.all<Declared>("PRAGMA temp.table_info(hop_inspector_view)");
      const names = new Set(columns.map(({ name }) => name.toLowerCase()));
      const untyped = (await this.database.all<{ name: string }>(UNTYPED_COLUMNS)).map(({ name }) => name);
      // A view numbers repeated names, and has its own word for the type of a cast.
      const original = (name: string): string => {
        const stem = name.replace(/:\d+$/, "");
        return names.has(stem.toLowerCase()) ? stem : name;
      };
      known = {
        body,
        columns: columns.map(({ name, type }) => ({
          name: original(name),
          type: type === "NUM" ? "" : type === "BLOB" && untyped.includes(name) ? "ANY" : type,
        })),
      };
    } finally {
      await this.database.run("DROP VIEW temp.hop_inspector_view");
    }
    if (this.declarations.size > 100) this.declarations.clear();
    this.declarations.set(sql, known);
    return known;
  }

  private fieldsOf(columns: Declared[], first: (Stored | null)[] = []): Field[] {
    return columns.map(({ name, type }, index) =>
      sqliteField(name, type, first[index] ?? null, this.connection),
    );
  }

  private values(parameters: readonly Parameter[]): SqlParameter[] {
    return parameters.map((parameter) => sqliteValue(parameter, this.zone, this.connection.environment));
  }
}

async function* inBatches(rows: AsyncIterable<SqlRow>): AsyncGenerator<SqlRow[]> {
  const batch: SqlRow[] = [];
  for await (const row of rows) if (batch.push(row) === BATCH_ROWS) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

function storedValues(row: SqlRow): (Stored | null)[] {
  return Object.values(row).map(untagged);
}
