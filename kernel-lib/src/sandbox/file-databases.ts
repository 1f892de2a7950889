import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { messageOf, Refusal } from "../errors";
import {
  type Connection,
  NeedsToWrite,
  type OpenOptions,
  type Parameter,
  type Result,
  type Session,
} from "../formats/database/dialect";
import { whyQueryWrites } from "../formats/database/writing-queries";
import { sandboxDisk } from "../system/disk";
import type { Field } from "../values/field";
import type { Overlay } from "./overlay";
import { type FileUse, withPrivatePaths } from "./sql-paths";

/** SQLite and DuckDB in a sandbox. A file is copied at the first write, and all sessions go on with the copy. */
export class FileDatabases {
  /** By the real path of each that has a copy. */
  readonly written = new Map<string, Connection>();
  /** It grows with each copy that is made. */
  copies = 0;

  constructor(
    private readonly overlay: Overlay,
    /** All that DuckDB may touch once it can write. */
    readonly folder: string,
  ) {}

  async open(connection: Connection, options: OpenOptions): Promise<Session> {
    const { dialect, setup, file } = connection;
    const writesAtOnce =
      options.access === "write" &&
      (file === undefined ||
        !existsSync(this.overlay.source(file)) ||
        setup.some((sql) => !dialect.harmlessSetup.test(sql)));
    const session = new FollowingSession(this, connection, options);
    await session.current(writesAtOnce);
    return session;
  }

  /** The private copy, or else the real file. */
  sourceOf({ file, dialect }: Connection): string | undefined {
    if (file !== undefined) this.overlay.source(file + dialect.logSuffix);
    return file && this.overlay.source(file);
  }

  async copyOf(connection: Connection, file: string): Promise<string> {
    const { dialect } = connection;
    this.overlay.source(file + dialect.logSuffix);
    const copy = await this.overlay.database(file, (from, to) =>
      sandboxDisk.without(() => dialect.copyFile?.(from, to, connection) ?? Promise.resolve()),
    );
    const place = this.overlay.withRealPaths(copy);
    if (!this.written.has(place)) this.copies++;
    this.written.set(place, { ...connection, file: place });
    return copy;
  }

  /** Where a statement is to find a file that it names. A confined session reaches only private ones. */
  async pathFor(connection: Connection, given: string, use: FileUse, isConfined: boolean): Promise<string> {
    const path = resolve(connection.workingFolder, given);
    if (use === "attached") return this.copyOf(connection, path);
    if (use === "written") return this.overlay.copyOf(path, "to be written");
    const isPattern = /[*?[]/.test(basename(path));
    if (isPattern && !isConfined && this.overlay.gathered(dirname(path), []) === dirname(path)) {
      this.overlay.namesIn(dirname(path));
      return given;
    }
    if (isPattern) return resolve(this.overlay.copyOf(dirname(path)), basename(path));
    if (isConfined) return this.overlay.copyOf(path);
    return this.overlay.source(path) === path ? given : this.overlay.source(path);
  }
}

/** It only ever reads the real file. It moves to the copy as soon as there is one, or as it has to write. */
class FollowingSession implements Session {
  private opened?: { session: Session; isPrivate: boolean };
  private knownCopies = -1;
  /** Those that name no file. */
  private readonly plain = new Set<string>();

  constructor(
    private readonly databases: FileDatabases,
    private readonly connection: Connection,
    private readonly options: OpenOptions,
  ) {}

  async current(writes: boolean): Promise<Session> {
    const { databases, connection, options, opened } = this;
    const mustCopy = writes && options.access === "write";
    if (opened && (opened.isPrivate || (!mustCopy && this.knownCopies === databases.copies)))
      return opened.session;
    const file =
      mustCopy && connection.file !== undefined
        ? await databases.copyOf(connection, connection.file)
        : databases.sourceOf(connection);
    this.knownCopies = databases.copies;
    const isPrivate = file === undefined ? mustCopy : file !== connection.file && existsSync(file);
    if (opened && !isPrivate && !mustCopy) return opened.session;
    if (file !== undefined && isPrivate && options.access === "write" && !mustCopy) return this.current(true);

    await this.close();
    const mayWrite = isPrivate || mustCopy;
    const setup: string[] = [];
    for (const sql of connection.setup) setup.push(await this.redirected(sql, mayWrite));
    const session = await connection.dialect.open(
      { ...connection, file, setup },
      mayWrite ? { ...options, confinedTo: databases.folder } : { ...options, access: "read" },
    );
    this.opened = { session, isPrivate: mayWrite };
    return session;
  }

  describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    return this.with(sql, this.writes(sql), (session, text) => session.describe(text, parameters));
  }

  async *query(
    sql: string,
    parameters: readonly Parameter[],
    limit: number,
    isPrepared: boolean,
  ): AsyncGenerator<Result> {
    const start = (writes: boolean): Promise<AsyncIterable<Result>> =>
      this.with(sql, writes, async (session, text) => session.query(text, parameters, limit, isPrepared));
    let hasRows = false;
    try {
      for await (const result of await start(this.writes(sql))) {
        hasRows = true;
        yield result;
      }
    } catch (error) {
      const mayWrite = this.options.access === "write" && !this.opened?.isPrivate;
      if (hasRows || !mayWrite || !(error instanceof NeedsToWrite)) throw confinement(error);
      yield* await start(true);
    }
  }

  execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    return this.with(sql, true, (session, text) => session.execute(text, parameters));
  }

  insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    return this.with(sql, true, (session, text) => session.insertForKey(text, parameters));
  }

  async cancel(): Promise<void> {
    await this.opened?.session.cancel();
  }

  async close(): Promise<void> {
    const { opened } = this;
    this.opened = undefined;
    await opened?.session.close();
  }

  private writes(sql: string): boolean {
    const isOpen = this.options.access === "write" && !this.opened?.isPrivate;
    return isOpen && whyQueryWrites(sql, this.connection.dialect) !== undefined;
  }

  private async with<T>(
    sql: string,
    writes: boolean,
    work: (session: Session, sql: string) => Promise<T>,
  ): Promise<T> {
    const session = await this.current(writes);
    const text = await this.redirected(sql, this.opened?.isPrivate === true);
    return work(session, text).catch((error: unknown) => Promise.reject(confinement(error)));
  }

  private async redirected(sql: string, isConfined: boolean): Promise<string> {
    const { databases, connection, plain, options } = this;
    if (plain.has(sql)) return sql;
    let namesFiles = false;
    const text = await withPrivatePaths(sql, connection.dialect.syntax, (path, use) => {
      namesFiles = true;
      if (use !== "read" && options.access !== "write") throw new NeedsToWrite("it is no SELECT");
      return databases.pathFor(connection, path, use, isConfined);
    });
    if (plain.size > 100) plain.clear();
    if (!namesFiles) plain.add(sql);
    return text;
  }
}

/** What only the sandbox forbids must not pass for a failure that Hop would have too. */
function confinement(error: unknown): unknown {
  const reason = /^Permission Error: (.*(?:disabled (?:by|through) configuration))/s.exec(
    messageOf(error),
  )?.[1];
  if (reason === undefined) return error;
  return new Refusal(
    `A rehearsal on DuckDB reaches only the local files that a statement names in plain quotes (${reason})`,
  );
}
