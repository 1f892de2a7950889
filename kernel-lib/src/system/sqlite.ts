import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { access, constants, realpath, stat } from "node:fs/promises";
import nativePaths, { type PlatformPath } from "node:path";
import type { Database, RunResult, Statement } from "sqlite3";
import { InspectorError } from "../errors";
import { sandboxDisk, sourceOf } from "./disk";
import { describeFileError } from "./file-errors";
import { Turns } from "./turns";

export type SqlValue = null | string | number | Uint8Array;
export type SqlRow = Record<string, SqlValue>;

/** A bigint is bound as text. An INTEGER column converts it; elsewhere write `CAST(? AS INTEGER)`. */
export type SqlParameter = SqlValue | bigint | boolean;

export interface SqliteOptions {
  /** How long to wait for another connection's lock. Ten seconds by default. */
  busyTimeoutMillis?: number;
  /** For a reader: always takes locks, even if SQLite must create -wal and -shm files for that. */
  expectsWriters?: boolean;
}

export class SqliteError extends InspectorError {
  constructor(
    path: string,
    /** Such as SQLITE_BUSY, SQLITE_CORRUPT or SQLITE_NOTADB. */
    readonly code: string,
    reason: string,
  ) {
    super(`${path}: ${reason}.`);
  }
}

/** SQL that selects a 64-bit integer as text for `BigInt`, because the driver rounds above 2^53. */
export function integerAsText(expression: string): string {
  return `CAST(CAST(${expression} AS INTEGER) AS TEXT)`;
}

/** SQLite takes no host in a URI, so the URI of a Windows share has four slashes. */
export function sqliteUri(path: string, paths: PlatformPath = nativePaths): string {
  const parts = paths
    .resolve(path)
    .replace(/^\\\\\?\\(UNC(?=\\))?/, (_, unc) => (unc ? "\\" : ""))
    .split(paths.sep);
  const escaped = parts.map((part) => part.replace(/[%?#\s]/g, encodeURIComponent)).join("/");
  return `file://${escaped.startsWith("/") ? "" : "/"}${escaped}`;
}

const LOCKLESS_VFS = process.platform === "win32" ? "win32-none" : "unix-none";

type Callback<T> = (error: Error | null, result?: T) => void;

/** The package declares no types for these. */
interface Backup {
  step(pages: number, done: Callback<void>): void;
  finish(done: (value: unknown) => void): void;
}
type WithBackup = Database & { backup(to: string, done: Callback<void>): Backup };

/** One connection. This is the only module that knows the sqlite3 package. */
export class SqliteDatabase {
  /** Settles when the work started so far is done. */
  private readonly turns = new Turns();
  private readonly currentTransaction = new AsyncLocalStorage<{ active: boolean }>();
  private readonly cursors = new Set<Statement>();
  private closing: Promise<void> | undefined;
  /** The file's state when it was opened, if no lock protects the reading. */
  private unlockedState: string | undefined;

  private constructor(
    readonly path: string,
    private readonly driver: Database,
  ) {}

  /** Creates the file if it is missing. */
  static async openReadWrite(path: string, options: SqliteOptions = {}): Promise<SqliteDatabase> {
    const copy = await sandboxDisk.value?.database(path, SqliteDatabase.copy);
    return SqliteDatabase.connect(copy ?? path, "mode=rwc", options);
  }

  /** Page by page, so that row ids stay. It takes only a reader's lock. */
  static async copy(this: void, from: string, to: string): Promise<void> {
    await using source = await sandboxDisk.without(() => SqliteDatabase.openReadOnly(from));
    // The lock is taken first, since only a statement waits for it.
    await source.exec("BEGIN; SELECT count(*) FROM sqlite_master");
    const backup = await call<Backup>(from, (done) => {
      const started = (source.driver as WithBackup).backup(to, (error) => done(error, started));
    });
    await call(from, (done) => backup.step(-1, done)).finally(
      () => new Promise((done) => backup.finish(done)),
    );
    await source.checkUnchanged();
  }

  static openInMemory(): Promise<SqliteDatabase> {
    return SqliteDatabase.connect(":memory:", "mode=memory", {});
  }

  /** Creates no file beside the database, so it also works in a read-only folder. */
  static async openReadOnly(given: string, options: SqliteOptions = {}): Promise<SqliteDatabase> {
    // A sandbox learns from this that the log is read too.
    sourceOf(`${given}-wal`);
    const path = sourceOf(given);
    const { target, state } = await readableFile(path);
    // WAL's locks are in shared memory, which a program on another computer does not share with us.
    const isOnShare = target.startsWith("\\\\");
    const isInUse =
      options.expectsWriters || (!isOnShare && existsSync(`${target}-wal`) && existsSync(`${target}-shm`));
    if (isInUse || !(await SqliteDatabase.isInWalMode(path)))
      return SqliteDatabase.connect(path, "mode=ro", options);

    // In WAL mode even a reader creates -wal and -shm files, unless it does without locks.
    const hasLog = Boolean((await stat(`${target}-wal`).catch(() => undefined))?.size);
    const query = hasLog ? `mode=ro&vfs=${LOCKLESS_VFS}` : "mode=ro&immutable=1";
    const database = await SqliteDatabase.connect(path, query, options);
    database.unlockedState = state;
    // This keeps the log's index in memory.
    if (hasLog) await database.exec("PRAGMA locking_mode = EXCLUSIVE");
    return database;
  }

  /** Asks SQLite, because closing a file that we opened ourselves would drop this process's locks on it. */
  private static async isInWalMode(path: string): Promise<boolean> {
    await using probe = await SqliteDatabase.connect(path, "mode=ro&nolock=1", {});
    try {
      await probe.exec("PRAGMA schema_version");
      return false;
    } catch (error) {
      return (error as SqliteError).code === "SQLITE_CANTOPEN";
    }
  }

  private static async connect(path: string, query: string, options: SqliteOptions): Promise<SqliteDatabase> {
    const { default: sqlite3 } = await import("sqlite3");
    const flags = sqlite3.OPEN_URI | sqlite3.OPEN_FULLMUTEX | sqlite3.OPEN_READWRITE | sqlite3.OPEN_CREATE;
    const driver = await call<Database>(path, (done) => {
      const uri = `${sqliteUri(path)}?${query}`;
      const opened: Database = new sqlite3.Database(uri, flags, (error) => done(error, opened));
    });
    driver.configure("busyTimeout", options.busyTimeoutMillis ?? 10_000);
    return new SqliteDatabase(path, driver);
  }

  /** Runs any number of statements, without parameters. */
  exec(sql: string): Promise<void> {
    return this.inTurn(() => call(this.path, (done) => this.driver.exec(sql, done)));
  }

  run(sql: string, parameters: readonly SqlParameter[] = []): Promise<{ changes: number }> {
    return this.inTurn(() =>
      call(this.path, (done) =>
        this.driver.run(sql, parameters.map(bindable), function (this: RunResult, error) {
          // A statement that does not compile has no `this`.
          done(error, error ? undefined : { changes: this.changes });
        }),
      ),
    );
  }

  /** Fails on a number that may have been rounded: select such a column with `integerAsText`. */
  async all<Row = SqlRow>(sql: string, parameters: readonly SqlParameter[] = []): Promise<Row[]> {
    const rows = await this.allAsDoubles(sql, parameters);
    for (const row of rows) {
      const rounded = Object.keys(row).find((column) => mayBeRounded(row[column]));
      if (rounded) throw new Error(`The column ${rounded} is above 2^53; select it with integerAsText.`);
    }
    return rows as Row[];
  }

  /** The first row of a query that gives few. */
  async get<Row = SqlRow>(sql: string, parameters: readonly SqlParameter[] = []): Promise<Row | undefined> {
    return (await this.all<Row>(sql, parameters))[0];
  }

  /** Like `all`, for queries whose numbers are all meant as doubles. */
  allAsDoubles(sql: string, parameters: readonly SqlParameter[] = []): Promise<SqlRow[]> {
    return this.inTurn(() => call(this.path, (done) => this.driver.all(sql, parameters.map(bindable), done)));
  }

  /** Steps through a query of any size, with numbers as doubles. Slower per row than `all`. */
  async *cursor(sql: string, parameters: readonly SqlParameter[] = []): AsyncGenerator<SqlRow, void> {
    const statement = await this.inTurn(() =>
      call<Statement>(this.path, (done) => {
        const prepared: Statement = this.driver.prepare(sql, parameters.map(bindable), (error) =>
          done(error, prepared),
        );
      }),
    );
    this.cursors.add(statement);
    try {
      for (;;) {
        const row = await call<SqlRow | undefined>(this.path, (done) => statement.get<SqlRow>(done));
        if (!row) return;
        yield row;
      }
    } finally {
      await this.finalize(statement);
    }
  }

  /**
   * Takes the write lock at once, commits when `work` succeeds and rolls back when it fails. Calls from
   * outside `work` wait until it ends. A transaction within a transaction is part of it.
   */
  transaction<T>(work: (database: SqliteDatabase) => Promise<T>): Promise<T> {
    if (this.currentTransaction.getStore()?.active) return work(this);
    const transaction = { active: true };
    return this.inTurn(() =>
      this.currentTransaction.run(transaction, async () => {
        await this.exec("BEGIN IMMEDIATE");
        try {
          const result = await work(this);
          await this.exec("COMMIT");
          return result;
        } catch (error) {
          // After some faults, such as a full disk, SQLite has rolled back already.
          await this.exec("ROLLBACK").catch(() => undefined);
          throw error;
        } finally {
          transaction.active = false;
        }
      }),
    );
  }

  /** Makes the statements that are running fail. */
  interrupt(): void {
    if (!this.closing) this.driver.interrupt();
  }

  /** Fails if a writer has changed a file that is read without a lock. Call it before trusting rows. */
  async checkUnchanged(): Promise<void> {
    if (this.unlockedState === undefined) return;
    if (this.unlockedState !== (await stateOf(this.path).catch(() => undefined))) {
      throw new SqliteError(this.path, "SQLITE_BUSY", "the file changed while it was being read");
    }
  }

  readonly [Symbol.asyncDispose] = (): Promise<void> => this.close();

  /** Waits for the work started so far. Closing twice is harmless. */
  close(): Promise<void> {
    return (this.closing ??= this.inTurn(async () => {
      for (const statement of this.cursors) await this.finalize(statement);
      await call(this.path, (done) => this.driver.close(done));
      this.currentTransaction.disable();
    }));
  }

  private async finalize(statement: Statement): Promise<void> {
    if (this.cursors.delete(statement)) await new Promise((done) => statement.finalize(done));
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.currentTransaction.getStore()?.active ? work() : this.turns.take(work);
  }
}

async function readableFile(path: string): Promise<{ target: string; state: string }> {
  try {
    await access(path, constants.R_OK);
    if ((await stat(path)).isFile()) return { target: await realpath(path), state: await stateOf(path) };
  } catch (error) {
    throw new InspectorError(describeFileError(error, path));
  }
  throw new InspectorError(`${path} is not a file.`);
}

async function stateOf(path: string): Promise<string> {
  const { size, mtimeNs } = await stat(path, { bigint: true });
  const log = await stat(`${await realpath(path)}-wal`, { bigint: true }).catch(() => undefined);
  return `${size} ${mtimeNs} ${log?.size ? `${log.size} ${log.mtimeNs}` : ""}`;
}

function call<T = void>(path: string, start: (done: Callback<T>) => void): Promise<T> {
  return new Promise((succeed, fail) =>
    start((error, result) => {
      if (!error) return succeed(result as T);
      const { code = "SQLITE_ERROR" } = error as NodeJS.ErrnoException;
      fail(new SqliteError(path, code, error.message.replace(`${code}: `, "")));
    }),
  );
}

function bindable(value: SqlParameter): Exclude<SqlParameter, bigint> {
  if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) !== value) throw new RangeError(`${value} does not fit into 64 bits.`);
    return String(value);
  }
  return ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : value;
}

function mayBeRounded(value: SqlValue): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 63;
}
