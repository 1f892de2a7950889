import type { TableResource } from "../../../engine/transform";
import { Database } from "../../../formats/database/database";
import type { Connection } from "../../../formats/database/dialect";
import { wordsIn } from "../../../formats/database/sql-text";
import { existsSync } from "../../../system/disk";
import type { ActionRun } from "../../action";

/** Without a table, any. */
export function tableResource({ name, identity, file }: Connection, table?: string): TableResource {
  return {
    kind: "table",
    name: `${table ? `the table ${table}` : "any table"} of the connection "${name}"`,
    database: identity,
    file,
    table: table?.split(".").at(-1),
  };
}

/** What a query reads. */
export function queryResource(connection: Connection, sql: string): TableResource {
  const words = wordsIn(sql);
  return {
    ...tableResource(connection),
    mentions: (table) => wordsIn(table).every((word) => words.includes(word)),
    dependsOn: (table) =>
      Database.use(connection, { access: "read" }, (database) => database.mayDependOn(sql, table)),
  };
}

/** Each statement is committed by itself. Hop makes a database's file by connecting. */
export function useDatabase<T>(
  connection: Connection,
  access: "read" | "write",
  { signal, scratchFolder, mayWrite }: ActionRun,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const creates = mayWrite && connection.file !== undefined && !existsSync(connection.file);
  return Database.use(connection, { access: creates ? "write" : access, signal, scratchFolder }, work);
}
