import { existsSync } from "node:fs";
import type { Resource, TableResource } from "../../engine/transform";
import type { Connection, Result } from "../../formats/database/dialect";
import { sqlName } from "../../protocol/view-sql";
import { SqliteDatabase, sqliteUri } from "../../system/sqlite";
import { indexOfField } from "../../values/field";
import type { Row } from "../../values/value";
import { rowsFrom, type TableRows, type WrittenTable } from "../server-copy";
import type { TargetRows, WrittenTarget } from "./target";

/** Named as its writer spells it, and with the writer's key if it has none. */
export function tableTarget(
  table: WrittenTable,
  connection: Connection,
  declared: readonly Resource[],
): WrittenTarget {
  const writers = writersOf(table, connection, declared);
  const [{ schema, table: name } = { schema: table.schema, table: table.name }] = writers;
  const isPlain =
    (writers.length === 0 && /^(public|main)$/.test(schema ?? "")) ||
    (writers.length === 0 && schema === connection.database);
  return {
    kind: "table",
    name: [isPlain ? "" : schema, name].filter(Boolean).join("."),
    qualifier: connection.name,
    aliases: [table.name, `${table.schema ?? "main"}.${table.name}`],
    readings: [asItIs, asText].map((reading) => async () => {
      const sideOf = (rows?: TableRows): Promise<TargetRows | undefined> =>
        rowsOf(rows && reading(rows, connection));
      const [before, after] = [await sideOf(table.before), await sideOf(table.after)];
      const isShared = (key: readonly string[] = []): boolean =>
        key.length > 0 &&
        key.every((column) =>
          [before, after].every((side) => !side || indexOfField(side.fields, column) >= 0),
        );
      return { before, after, key: [table.key, ...writers.map(({ key }) => key)].find(isShared) ?? [] };
    }),
  };
}

function asItIs(rows: TableRows): AsyncIterable<Result> {
  return rows();
}

/** For a table with values that Hop could not read, such as lists or a date of zeros. */
async function* asText(rows: TableRows, { dialect: { syntax } }: Connection): AsyncGenerator<Result> {
  if (syntax === "duckdb") return yield* rows((table) => `SELECT COLUMNS(*)::VARCHAR FROM ${table}`);
  let columns: string[] = [];
  for await (const { fields } of rows((table) => `SELECT * FROM ${table} LIMIT 0`)) {
    columns = fields.map(({ name, type }) => {
      const column = syntax === "mysql" ? `\`${name.replaceAll("`", "``")}\`` : sqlName(name);
      const isSafe = type === "Geometry" || type === "Binary" || (type === "Integer" && syntax !== "sqlite");
      return isSafe ? column : `CAST(${column} AS ${syntax === "mysql" ? "CHAR" : "TEXT"}) AS ${column}`;
    });
  }
  yield* rows((table) => `SELECT ${columns.join()} FROM ${table}`);
}

export function writersOf(
  { schema, name }: Pick<WrittenTable, "schema" | "name">,
  { identity, file, name: connection }: Connection,
  declared: readonly Resource[],
): TableResource[] {
  const bare = (text = ""): string => text.replace(/^["`[]|["`\]]$/g, "").toLowerCase();
  return declared.flatMap((target) =>
    target.kind === "table" &&
    (target.database === identity || (file !== undefined && target.name.endsWith(`"${connection}"`))) &&
    bare(target.table) === bare(name) &&
    (!schema || !target.schema || bare(target.schema.split(".").at(-1)) === bare(schema))
      ? target
      : [],
  );
}

async function rowsOf(results: AsyncIterable<Result> | undefined): Promise<TargetRows | undefined> {
  const iterator = results?.[Symbol.asyncIterator]();
  const first = await iterator?.next();
  if (!iterator || !first || first.done) return undefined;
  async function* batches(
    start: readonly Row[],
    rest: AsyncIterator<Result>,
  ): AsyncGenerator<readonly Row[]> {
    yield start;
    for await (const { rows } of { [Symbol.asyncIterator]: () => rest }) yield rows;
  }
  return { fields: first.value.fields, batches: batches(first.value.rows, iterator) };
}

/** A database in a file, as it was and as it is. Either may not be there. */
export interface FileVersions {
  readonly before?: string;
  readonly after?: string;
}

interface ListedTable {
  readonly schema?: string;
  readonly name: string;
  readonly key: string[];
}

/** The tables that differ, and those that are `wanted` anyway. */
export async function tablesOfFile(
  connection: Connection,
  versions: FileVersions,
  isWanted: (table: ListedTable) => boolean,
): Promise<WrittenTable[]> {
  const [before, after] = [
    await listTables(connection, versions.before),
    await listTables(connection, versions.after),
  ];
  const tables: WrittenTable[] = [];
  for (const [sql, table] of new Map([...before, ...after])) {
    const isInBoth = before.has(sql) && after.has(sql);
    if (isInBoth && !isWanted(table) && (await isSame(connection, versions, sql))) continue;
    tables.push({
      ...table,
      ...(before.has(sql) && { before: rowsFrom(sql, (query) => read(connection, versions.before, query)) }),
      ...(after.has(sql) && { after: rowsFrom(sql, (query) => read(connection, versions.after, query)) }),
    });
  }
  return tables;
}

const KEY_COLUMNS: Record<string, string> = {
  sqlite: `
    SELECT '', t.name, coalesce(c.name, '') FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c ON c.pk > 0
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite!_%' ESCAPE '!' AND t.sql NOT LIKE 'CREATE VIRTUAL%'
    ORDER BY t.name, c.pk`,
  duckdb: `
    SELECT t.schema_name, t.table_name, unnest(coalesce(c.constraint_column_names, ['']))
    FROM duckdb_tables() t LEFT JOIN duckdb_constraints() c
      ON c.table_oid = t.table_oid AND c.database_oid = t.database_oid AND c.constraint_type = 'PRIMARY KEY'
    WHERE t.database_name = current_database() ORDER BY 1, 2`,
};

/** By their names in SQL. */
async function listTables(
  connection: Connection,
  file: string | undefined,
): Promise<Map<string, ListedTable>> {
  const tables = new Map<string, ListedTable>();
  if (file === undefined || !existsSync(file)) return tables;
  for await (const { rows } of read(connection, file, KEY_COLUMNS[connection.dialect.syntax])) {
    for (const [schema, name, column] of rows.map((row) => row.map((cell) => String(cell ?? "")))) {
      const sql = [schema, name].filter(Boolean).map(sqlName).join(".");
      const table = tables.get(sql) ?? { schema: schema || undefined, name, key: [] };
      if (column) table.key.push(column);
      tables.set(sql, table);
    }
  }
  return tables;
}

async function* read(connection: Connection, file: string | undefined, sql: string): AsyncGenerator<Result> {
  // That is SQLite's quicker way, but it may leave a log beside the file.
  const access =
    connection.dialect.syntax === "sqlite" && file !== connection.file ? "read beside writers" : "read";
  const session = await connection.dialect.open({ ...connection, file, setup: [] }, { access });
  try {
    let isEmpty = true;
    for await (const result of session.query(sql, [], 0, false)) {
      isEmpty = false;
      yield result;
    }
    if (isEmpty) yield { fields: await session.describe(sql, []), rows: [] };
  } finally {
    await session.close();
  }
}

/** A quick look. It may take a table for changed that is not. */
async function isSame(
  connection: Connection,
  { before, after }: FileVersions,
  table: string,
): Promise<boolean> {
  if (connection.dialect.syntax === "sqlite") return isSameInSqlite(before ?? "", after ?? "", table);
  const digests: string[] = [];
  for (const file of [before, after]) {
    const sql = `SELECT count(*) || ' ' || coalesce(sum(md5_number(to_json(t)::VARCHAR) >> 64), 0) FROM ${table} t`;
    for await (const { rows } of read(connection, file, sql)) digests.push(String(rows[0][0]));
  }
  return digests[0] === digests[1];
}

export async function isSameInSqlite(before: string, after: string, table: string): Promise<boolean> {
  await using database = await SqliteDatabase.openReadOnly(after);
  await database.run("ATTACH ? AS earlier", [`${sqliteUri(before)}?mode=ro&immutable=1`]);
  const columnsIn = (schema: string): Promise<{ name: string; pk: number }[]> =>
    database.all(`PRAGMA ${schema}.table_info(${table})`);
  const [columns, earlier] = [await columnsIn("main"), await columnsIn("earlier")];
  if (JSON.stringify(columns) !== JSON.stringify(earlier)) return false;
  const names = columns.map(({ name }) => sqlName(name));
  const equal = names.map((name) => `a.${name} IS b.${name} COLLATE BINARY`);
  const differs = (join: string): Promise<unknown> =>
    database.get(`
      SELECT 1 WHERE (SELECT count(*) FROM main.${table}) <> (SELECT count(*) FROM earlier.${table})
      OR EXISTS (SELECT 1 FROM main.${table} a
        WHERE NOT EXISTS (SELECT 1 FROM earlier.${table} b WHERE (${join}) AND (${equal.join(" AND ")})))`);
  const key = names.filter((_, at) => columns[at].pk > 0).map((name) => `a.${name} = b.${name}`);
  return !(await differs(key.join(" AND ") || "a._rowid_ = b._rowid_").catch(() => true));
}
