import type { Batch } from "../../columns/batch";
import type { Geometry } from "../../geometry/geometry";
import type { BigDecimal } from "../../values/big-decimal";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Timestamp } from "../../values/timestamp";
import type { Row } from "../../values/value";
import type { Syntax } from "./sql-text";

/** One of Hop's `rdbms` objects, with its variables resolved. */
export interface Connection {
  readonly name: string;
  /** Hop's plugin id, in capitals. */
  readonly type: string;
  readonly dialect: Dialect;
  /** The same for two connections to one database. It holds no credentials. */
  readonly identity: string;
  readonly host: string;
  readonly port: number;
  readonly database: string;
  /** For SQLite and DuckDB, unless the database is in memory. */
  readonly file?: string;
  readonly user: string;
  readonly password: string;
  /** The driver's options, by their names in lower case. */
  readonly options: ReadonlyMap<string, string>;
  /** What to run after connecting. */
  readonly setup: readonly string[];
  readonly hasBooleans: boolean;
  readonly hasTimestamps: boolean;
  /** MySQL's "Use result streaming". */
  readonly streamsResults: boolean;
  readonly preferredSchema?: string;
  readonly naming: Naming;
  readonly environment: ValueEnvironment;
  /** Where relative paths start. */
  readonly workingFolder: string;
}

export interface Naming {
  readonly quotesAll: boolean;
  readonly forcedCase?: "lower" | "upper";
  readonly keepsCaseOfReservedWords: boolean;
}

/** One kind of database. */
export interface Dialect {
  readonly label: string;
  readonly syntax: Syntax;
  /** Absent for a database that is a file. */
  readonly defaultPort?: number;
  /** The driver options that we follow, or that cannot change rows. */
  readonly knownOptions: RegExp;
  /** The statements after connecting that change nothing but the session. */
  readonly harmlessSetup: RegExp;
  /** Functions that write even though the transaction is read-only, or that always write. */
  readonly writingFunctions?: RegExp;
  /** Whether one failed statement spoils the whole transaction. */
  readonly failureEndsTransaction: boolean;
  readonly truncate: string;
  /**
   * A query for what lies behind names: views, routines, triggers, cascades, partitions. What the words
   * of its first column name may change with what those of its second name. Null stands for anything.
   */
  readonly dependencies: string;
  /** The files beside a database's file that hold some of its rows. */
  readonly logSuffix?: string;
  /** For a database that is a file: makes a whole copy, with what its log holds, and changes nothing. */
  copyFile?(from: string, to: string, connection: Connection): Promise<void>;
  open(connection: Connection, options: OpenOptions): Promise<Session>;
}

/** A value for a placeholder. "typed text" is JSON, a UUID or an address; a Date brings its `zone`. */
export type Parameter =
  | { readonly kind: "text" | "typed text"; readonly value: string | null }
  | { readonly kind: "integer"; readonly value: bigint | null }
  | { readonly kind: "double"; readonly value: number | null }
  | { readonly kind: "decimal"; readonly value: BigDecimal | null }
  | { readonly kind: "boolean"; readonly value: boolean | null }
  | { readonly kind: "bytes"; readonly value: Uint8Array | null }
  | { readonly kind: "geometry"; readonly value: Geometry | null }
  | { readonly kind: "date" | "timestamp"; readonly value: Timestamp | null; readonly zone?: string };

export interface SeparatingKey {
  /** As SQL. */
  readonly column: string;
  readonly kind: "integer" | "text";
}

export interface OpenOptions {
  /** "read" can change nothing. "read beside writers" neither, and keeps no lock while its rows wait. */
  readonly access: "read" | "read beside writers" | "write";
  readonly scratchFolder?: string;
  /** A reader of PostgreSQL sees the database as this exported snapshot does. */
  readonly snapshot?: string;
  /** DuckDB then touches no file outside this folder. */
  readonly confinedTo?: string;
}

export interface Result {
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
  /** The same, if it came as columns. Asking for `rows` then decodes them. */
  readonly batch?: Batch;
}

/** An open connection. It takes one statement at a time, with `?` for each parameter. */
export interface Session {
  /** The fields that a query will give. Only the kinds of the parameters count. */
  describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]>;
  /** A query's rows, in batches. A limit of 0 is none. `isPrepared` says whether Hop would prepare it. */
  query(
    sql: string,
    parameters: readonly Parameter[],
    limit: number,
    isPrepared: boolean,
  ): AsyncIterable<Result>;
  /** Gives the number of rows changed. */
  execute(sql: string, parameters: readonly Parameter[]): Promise<number>;
  /** Within a transaction, runs a statement for each list of parameters in one round trip. */
  executeEach?(sql: string, lists: readonly (readonly Parameter[])[]): Promise<void>;
  /** The first row that a query gives for each list of parameters, if any, in one round trip. */
  firstRows?(sql: string, lists: readonly (readonly Parameter[])[]): Promise<Result[]>;
  /**
   * Whether a change to the rows with one key can have no effect on those with another: the table has no triggers,
   * rules or cascades, and each key column has this kind of value and is equal only to itself.
   */
  hasSeparateRows?(table: string, keys: readonly SeparatingKey[]): Promise<boolean>;
  /** Runs an INSERT, and gives the key that the database made for the row. */
  insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null>;
  /** Runs PostgreSQL's COPY FROM STDIN on this text. */
  copyIn?(sql: string, text: string): Promise<void>;
  /** Stops what the database is working on for this session. */
  cancel(): Promise<void>;
  /** Rolls back what is not committed. */
  close(): Promise<void>;
}

/** The session once it is set up. If that fails it is closed. */
export async function started(session: Session & { start(): Promise<void> }): Promise<Session> {
  try {
    await session.start();
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}

/** Thrown when a session that only reads meets a statement that writes. */
export class NeedsToWrite extends Error {}

export const BATCH_ROWS = 1000;
