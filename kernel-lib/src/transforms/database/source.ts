import { resolve } from "node:path";
import { NeedsSandbox } from "../../engine/rehearsing";
import type {
  ConfigureContext,
  Effects,
  OpenContext,
  Resource,
  RunContext,
  Variation,
} from "../../engine/transform";
import { InspectorError, messageOf, Refusal } from "../../errors";
import { Database, WritingQuery } from "../../formats/database/database";
import type { Connection, Parameter, Result } from "../../formats/database/dialect";
import { splitStatements, tokenize, unquote, wordsIn } from "../../formats/database/sql-text";
import { variationOfSql } from "../../formats/database/varying-queries";
import { whyQueryWrites } from "../../formats/database/writing-queries";
import { allowingWrite, inputFor } from "../../protocol/next-step";
import type { Field } from "../../values/field";

/** What DuckDB reads by itself, beside its own file. */
const DATA_FILE = /\.(csv|tsv|txt|parquet|(nd|geo)?jsonl?|xlsx|gpkg|shp|db|sqlite3?)(\.(gz|zst))?$/i;

/** A query that a transform reads from: what it touches, and the sessions to run it in. */
export class Source {
  readonly sql: string;
  private readonly writes?: string;
  private readonly remedy: string;
  private readonly transformName: string;

  constructor(
    readonly connection: Connection,
    sql: string,
    { transformName }: ConfigureContext,
  ) {
    const { dialect, setup } = connection;
    const statements = splitStatements(sql, dialect.syntax);
    if (statements.length === 0) throw new InspectorError('The setting "SQL" is empty.');
    if (statements.length > 1) {
      throw new Refusal(
        "Several statements in one query are not supported. Put those that write into an Execute SQL script.",
      );
    }
    this.sql = statements[0];
    this.transformName = transformName;
    this.remedy = `Give its rows with ${inputFor(transformName)}. ${allowingWrite(transformName)}`;
    const queryWrites = whyQueryWrites(sql, dialect);
    if (queryWrites && dialect.syntax === "sqlite") {
      throw new Refusal(`On SQLite only a SELECT is supported here, and ${queryWrites}.`);
    }
    const setupWrites = setup.some((statement) => !dialect.harmlessSetup.test(statement));
    this.writes =
      queryWrites ?? (setupWrites ? "the SQL that its connection runs first may write" : undefined);
  }

  /** `isSnapshot` says that the query runs only once. */
  effects(isSnapshot: boolean, files: readonly string[] = []): Effects {
    const { name, identity: database, file, dialect } = this.connection;
    const { paths, hasOthers } = this.dataFiles();
    const ownFiles = file === undefined ? [] : [file, file + dialect.logSuffix];
    const reads: Resource[] = [
      ...[...ownFiles, ...paths, ...files].map((path): Resource => ({ kind: "file", name: path })),
      {
        kind: "table",
        name: `the ${dialect.label} connection "${name}"`,
        database,
        file: hasOthers ? undefined : file,
        isSnapshot,
        mentions: (table) => this.mentions(table),
        dependsOn: (table) => this.dependsOn(table),
      },
    ];
    const varies = (): Promise<Variation | undefined> => this.variation();
    if (!this.writes) return { reads: () => reads, varies, mayWrite: dialect.syntax !== "sqlite" };
    return {
      reads: () => reads,
      varies,
      writes: [{ kind: "table", name: `any table of the connection "${name}"`, database, file }],
      cannotBeHeld: this.writes,
    };
  }

  /** Runs nothing, except on SQLite. MySQL does not even prepare a writing query in a session that only reads. */
  describe(
    { isAllowedToWrite }: OpenContext,
    parameters: readonly Parameter[],
    sql = this.sql,
  ): Promise<Field[]> {
    const { dialect, setup } = this.connection;
    const access = dialect.syntax === "mysql" && (isAllowedToWrite || this.writes) ? "write" : "read";
    const connection = {
      ...this.connection,
      setup: setup.filter((text) => dialect.harmlessSetup.test(text)),
    };
    return Database.use(connection, { access, remedy: this.remedy }, async (database) => {
      const fields = await database.describe(sql, parameters);
      if (fields.length > 0) return fields;
      throw new InspectorError("Its SQL gives no columns, or none that are known before it runs.");
    });
  }

  async use(context: RunContext, work: (database: Database) => Promise<void>): Promise<void> {
    const { signal, held, isAllowedToWrite, runWrites } = context;
    const writes = this.writes ? !held : isAllowedToWrite;
    const access = writes ? "write" : runWrites ? "read beside writers" : "read";
    const scratchFolder = await context.scratchFolder();
    await Database.use(this.connection, { access, signal, scratchFolder, remedy: this.remedy }, work).catch(
      (error: unknown) => {
        throw WritingQuery.isBehind(error) ? new NeedsSandbox(messageOf(error), [this.transformName]) : error;
      },
    );
  }

  private mentions(table: string): boolean {
    const words = new Set(wordsIn(this.sql));
    return wordsIn(table).every((word) => words.has(word));
  }

  /** The reader asks its own database, since a held writer opens no connection. */
  private async dependsOn(table: string): Promise<boolean> {
    if (this.mentions(table)) return true;
    return Database.use(this.connection, { access: "read" }, (database) =>
      database.mayDependOn(this.sql, table),
    );
  }

  /** A server's rows are never fresh, so only the views of a file are worth a look. */
  private async variation(): Promise<Variation | undefined> {
    const { file, dialect, setup } = this.connection;
    const texts = [this.sql, ...setup];
    if (file !== undefined) {
      const behind = await Database.use(this.connection, { access: "read" }, (database) =>
        database.definitionsBehind(this.sql),
      );
      // The files that a view reads are not among the sources.
      if (behind.some((text) => this.dataFiles(text).hasOthers)) return "machine";
      texts.push(...behind);
    }
    return texts.map((text) => variationOfSql(text, dialect.syntax)).find(Boolean);
  }

  /** `hasOthers` says that the query may read files that its text does not name one by one. */
  private dataFiles(sql = this.sql): { paths: string[]; hasOthers: boolean } {
    const { dialect, workingFolder } = this.connection;
    if (dialect.syntax !== "duckdb") return { paths: [], hasOthers: false };
    const named = tokenize(sql, "duckdb")
      .flatMap((token) => (token.kind === "string" || token.kind === "name" ? [unquote(token)] : []))
      .filter((text) => DATA_FILE.test(text));
    return {
      paths: named.filter((text) => !/[*?[]|:\/\//.test(text)).map((path) => resolve(workingFolder, path)),
      hasOthers: named.length > 0 || /\b(read_\w+|\w+_scan|glob|st_read)\s*\(/i.test(sql),
    };
  }
}

/** SQLite takes a column's type from the first row, so it can differ from one query to the next. */
export function checkTypes(result: Result, expected: readonly Field[]): void {
  const { fields } = result;
  if (fields.length !== expected.length && result.rows.length > 0) {
    throw new InspectorError(`The query now gives ${fields.length} columns instead of ${expected.length}.`);
  }
  fields.forEach(({ name, type }, index) => {
    if (type === expected[index].type || result.rows.every((row) => row[index] === null)) return;
    throw new Refusal(
      `The column "${name}" was of the type ${expected[index].type} before the query ran, and is now ${type}. ` +
        "Give it one type with CAST in the SQL.",
    );
  });
}
