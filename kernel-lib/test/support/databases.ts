import { Database } from "../../src/formats/database/database";
import { readConnection } from "../../src/formats/database/connection";
import { Metadata } from "../../src/pipeline/metadata";
import { Variables } from "../../src/pipeline/variables";
import { ENVIRONMENT, folderWith } from "./pipelines";

const NATIVE_TYPES = { SUPPORTS_BOOLEAN_DATA_TYPE: "Y", SUPPORTS_TIMESTAMP_DATA_TYPE: "Y" };

/** A database as Hop's `rdbms` metadata describes it. */
export interface Rdbms {
  pluginId: string;
  attributes?: Record<string, string>;
  [setting: string]: unknown;
}

/** The project files for a connection named "db". */
export function connectionFiles({ attributes, ...settings }: Rdbms) {
  const rdbms = { accessType: 0, ...settings, attributes: { ...NATIVE_TYPES, ...attributes } };
  return { "metadata/rdbms/db.json": JSON.stringify({ name: "db", rdbms: { [settings.pluginId]: rdbms } }) };
}

export function connectionTo(rdbms: Rdbms, variables: Record<string, string> = {}) {
  return readConnection("db", {
    metadata: new Metadata([`${folderWith(connectionFiles(rdbms))}/metadata`]),
    variables: new Variables(new Map(Object.entries(variables))),
    environment: ENVIRONMENT,
    resolvePath: (path) => path,
  });
}

export function execute(rdbms: Rdbms, ...statements: string[]) {
  return Database.use(connectionTo(rdbms), { access: "write" }, async (database) => {
    for (const sql of statements) await database.execute(sql);
  });
}

export function select(rdbms: Rdbms, sql: string) {
  return Database.use(
    connectionTo(rdbms),
    { access: "read" },
    async (database) => (await database.all(sql)).rows,
  );
}

export function tableInput(sql: string, settings: object = {}) {
  return { type: "TableInput", connection: "db", sql, limit: 0, ...settings };
}

export function tableOutput(table: string, settings: object = {}) {
  return { type: "TableOutput", connection: "db", table, commit: 1000, ...settings };
}

/** A key is "column condition field field", such as "id = id" or "id BETWEEN low high". */
export function keysOf(...keys: string[]) {
  return keys.map((key) => {
    const [, field, condition, name, name2] = /^(\w+) (IS (?:NOT )?NULL|= ~NULL|\S+) ?(\w+)? ?(\w+)?$/.exec(
      key,
    )!;
    return { field, condition, name, name2 };
  });
}
