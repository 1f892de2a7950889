import { InspectorError, messageOf, Refusal } from "../../errors";
import { reach } from "../../pipeline/graph";
import { secretMask } from "../../pipeline/secret-text";
import { Ambient } from "../../system/ambient";
import { sandboxDisk } from "../../system/disk";
import { appendFields, type Field } from "../../values/field";
import type { Row } from "../../values/value";
import {
  type Connection,
  NeedsToWrite,
  type OpenOptions,
  type Parameter,
  type Result,
  type SeparatingKey,
  type Session,
} from "./dialect";
import { wordsIn } from "./sql-text";

export interface DatabaseOptions extends OpenOptions {
  /** Cancels the statement on the server. */
  readonly signal?: AbortSignal;
  /** The sentence that says how to allow a write. */
  readonly remedy?: string;
}

export class WritingQuery extends Refusal {
  static isBehind(error: unknown): boolean {
    return error instanceof WritingQuery || (error instanceof Refusal && WritingQuery.isBehind(error.cause));
  }
}

/** A session whose errors name the connection and never its password. */
export class Database {
  private cancelling?: Promise<void>;
  private readonly cancel = (): void => {
    this.cancelling = this.session.cancel().catch(() => undefined);
  };

  private constructor(
    readonly connection: Connection,
    private readonly session: Session,
    private readonly options: DatabaseOptions,
  ) {
    options.signal?.addEventListener("abort", this.cancel);
  }

  static async open(connection: Connection, options: DatabaseOptions): Promise<Database> {
    const { dialect, setup } = connection;
    const allowed =
      options.access === "write" ? setup : setup.filter((sql) => dialect.harmlessSetup.test(sql));
    try {
      const session = await (privateCopies.value ?? dialect).open({ ...connection, setup: allowed }, options);
      return new Database(connection, session, options);
    } catch (error) {
      throw explained(error, connection, options);
    }
  }

  static async use<T>(
    connection: Connection,
    options: DatabaseOptions,
    work: (database: Database) => Promise<T>,
  ): Promise<T> {
    const database = await Database.open(connection, options);
    try {
      return await work(database);
    } finally {
      await database.close();
    }
  }

  /** A blank or repeated column name is replaced as in Hop. */
  async describe(sql: string, parameters: readonly Parameter[] = []): Promise<Field[]> {
    const fields = await this.guarded(() => this.session.describe(sql, parameters));
    return appendFields(
      [],
      fields.map((field, index) => (field.name.trim() ? field : { ...field, name: `Field${index + 2}` })),
    );
  }

  /** With a list of parameters, even an empty one, it stands for a statement that Hop prepares. */
  async *query(sql: string, parameters?: readonly Parameter[], limit = 0): AsyncGenerator<Result> {
    try {
      this.options.signal?.throwIfAborted();
      for await (const result of this.session.query(sql, parameters ?? [], limit, parameters !== undefined)) {
        // Some servers end a cancelled query as if it were complete.
        this.options.signal?.throwIfAborted();
        yield result;
      }
      this.options.signal?.throwIfAborted();
    } catch (error) {
      throw explained(error, this.connection, this.options);
    }
  }

  /** For queries with few rows. Without rows there may be no fields. */
  async all(sql: string, parameters?: readonly Parameter[], limit = 0): Promise<Result> {
    const all = { fields: [] as readonly Field[], rows: [] as Row[] };
    for await (const { fields, rows } of this.query(sql, parameters, limit)) {
      all.fields = fields;
      all.rows.push(...rows);
    }
    return all;
  }

  execute(sql: string, parameters: readonly Parameter[] = []): Promise<number> {
    return this.guarded(() => this.session.execute(sql, parameters));
  }

  /** Within a transaction. */
  async executeEach(sql: string, lists: readonly (readonly Parameter[])[]): Promise<void> {
    const { session } = this;
    if (session.executeEach) await this.guarded(async () => session.executeEach?.(sql, lists));
    else for (const parameters of lists) await this.execute(sql, parameters);
  }

  /** Only where `hasSeparateRows` has said yes. */
  async firstRows(sql: string, lists: readonly (readonly Parameter[])[]): Promise<Result[]> {
    return (await this.guarded(async () => this.session.firstRows?.(sql, lists))) ?? [];
  }

  async hasSeparateRows(table: string, keys: readonly SeparatingKey[]): Promise<boolean> {
    return (await this.guarded(async () => this.session.hasSeparateRows?.(table, keys))) ?? false;
  }

  insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    return this.guarded(() => this.session.insertForKey(sql, parameters));
  }

  copyIn(sql: string, text: string): Promise<void> {
    return this.guarded(
      () => this.session.copyIn?.(sql, text) ?? Promise.reject(new Refusal("It has no COPY.")),
    );
  }

  /** Whether what `sql` names may change with the table, through views, routines, triggers or cascades. */
  async mayDependOn(sql: string, table: string): Promise<boolean> {
    const sourcesOf = new Map<string, string[][]>();
    for (const [dependent, sources] of (await this.all(this.connection.dialect.dependencies)).rows) {
      const words = sources ? wordsIn(String(sources)) : wordsIn(table);
      for (const word of new Set(dependent ? wordsIn(String(dependent)) : wordsIn(sql))) {
        if (!sourcesOf.get(word)?.push(words)) sourcesOf.set(word, [words]);
      }
    }
    const reached = reach(wordsIn(sql), (word) => sourcesOf.get(word)?.flat() ?? []);
    return wordsIn(table).every((word) => reached.has(word));
  }

  /** The SQL of the views and macros that `sql` names, at any depth. Only a database in a file lists it. */
  async definitionsBehind(sql: string): Promise<string[]> {
    const { rows } = await this.all(this.connection.dialect.dependencies);
    const definitions = rows.map(([name, text]) => ({ words: wordsIn(String(name)), text: String(text) }));
    const namedIn = (text: string): string[] => {
      const words = new Set(wordsIn(text));
      return definitions.flatMap((named) => (named.words.every((word) => words.has(word)) ? named.text : []));
    };
    return [...reach(namedIn(sql), namedIn)];
  }

  async close(): Promise<void> {
    this.options.signal?.removeEventListener("abort", this.cancel);
    await this.cancelling;
    await this.session.close();
  }

  private async guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      this.options.signal?.throwIfAborted();
      return await work();
    } catch (error) {
      throw explained(error, this.connection, this.options);
    }
  }
}

/** The driver's error is no cause of ours, because it may carry the settings. */
function explained(error: unknown, { name, password }: Connection, options: DatabaseOptions): unknown {
  if (options.signal?.aborted) return options.signal.reason;
  // A refused connection to a name with several addresses has no message of its own.
  const cause = (error as Partial<AggregateError> | null)?.errors?.[0] ?? error;
  const message = sandboxDisk.value?.withRealPaths(messageOf(cause)) ?? messageOf(cause);
  const reason = secretMask([password])(message).trim().replace(/\.$/, "");
  if (error instanceof NeedsToWrite) {
    return new WritingQuery(
      `Its query needs to write, and looking never writes (${reason}). ${options.remedy ?? ""}`.trim(),
    );
  }
  return new (error instanceof Refusal ? Refusal : InspectorError)(`Connection "${name}": ${reason}.`);
}

/** What stands in for the user's databases. */
export interface PrivateCopies {
  open(connection: Connection, options: OpenOptions): Promise<Session>;
}

/** Set while a job runs in a sandbox. `Database.open` asks it, and a dialect's own `open` does not. */
export const privateCopies = new Ambient<PrivateCopies>();
