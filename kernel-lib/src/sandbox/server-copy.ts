// What a sandbox needs of the copy of a database that is on a server.
import type { Connection, OpenOptions, Result, Session } from "../formats/database/dialect";

/** What the copy of one database is given. */
export interface CopyContext {
  /** Private and its own. It is empty, or as `close` left it if the sandbox is used again. */
  readonly folder: string;
  /** Where sandboxes are kept, within the cache's budget. */
  readonly shelf: string;
  /** The empty database that the option `sandbox` names for this connection. */
  readonly scratch?: Connection;
  /** Whether `writtenTables` will be asked for. Without it, a table that is emptied first needs no rows. */
  readonly reportsChanges: boolean;
  readonly signal: AbortSignal;
  /** How many more bytes the sandbox may hold. */
  room(): Promise<number>;
  progress(text: string): void;
  /** A sentence on what cannot be the same as on the server. */
  remark(text: string): void;
}

export interface WrittenTable {
  /** Absent for the one that a name without a schema leads to, if the database has no schemas. */
  readonly schema?: string;
  readonly name: string;
  /** The columns of its primary key, or of a unique one without nulls. Empty if it has none. */
  readonly key: readonly string[];
  /** Its rows, with at least one result for the fields. Absent if the table is not there at that time. */
  readonly before?: TableRows;
  readonly after?: TableRows;
}

/** `select` makes the query from the table's name in SQL. */
export type TableRows = (select?: (table: string) => string) => AsyncIterable<Result>;

export function rowsFrom(table: string, query: (sql: string) => AsyncIterable<Result>): TableRows {
  return (select) => query(select?.(table) ?? `SELECT * FROM ${table}`);
}

/** One per `Connection.identity`. */
export interface ServerCopy {
  /** Behaves as the server would after all earlier writes. Several are open at once. */
  open(connection: Connection, options: OpenOptions): Promise<Session>;
  /** Also those that triggers and cascades reached. Asked once all sessions are closed. */
  writtenTables(): Promise<WrittenTable[]>;
  /**
   * A text without secrets that is the same later only if all that was read from the server, and all that the
   * copy holds, is still the same. Undefined where that cannot be proven.
   */
  proof(): Promise<string | undefined>;
  /** With `keep`, a copy made on the same folder goes on from here. Otherwise it empties a scratch database. */
  close(keep: boolean): Promise<void>;
}

/** Beyond this, reading the tables for a `proof` would take too long. */
export const MOST_CHECKED_BYTES = 512 * 1024 ** 2;
