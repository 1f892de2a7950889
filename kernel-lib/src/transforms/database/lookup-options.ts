import type { ConfigureContext } from "../../engine/transform";
import { Refusal } from "../../errors";
import { Database } from "../../formats/database/database";
import type { Result } from "../../formats/database/dialect";
import { quoteName, quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import {
  type Field,
  type TrimType,
  trimTypeNamed,
  type ValueEnvironment,
  type ValueType,
  valueTypeNamed,
} from "../../values/field";
import type { Row } from "../../values/value";
import { requireText } from "../options/settings";
import { type Key, readKeys, whereClause } from "./keys";
import { checkLoadable } from "./loaded-table";
import { Source } from "./source";
import { connectionOf } from "./target";

interface Returned {
  readonly column: string;
  readonly name: string;
  /** By default that of the column. */
  readonly type?: ValueType;
  readonly fallback?: string;
  readonly trim: TrimType;
}

export interface LookupOptions {
  /** One row's lookup, or the whole table if that is loaded. */
  readonly source: Source;
  /** As SQL. */
  readonly table: string;
  readonly origin: { readonly schema?: string; readonly name: string };
  readonly keys: readonly Key[];
  readonly returned: readonly Returned[];
  readonly loadsAll: boolean;
  /** Absent without a cache. */
  readonly cacheSize?: number;
  readonly failsOnSeveral: boolean;
  readonly dropsUnmatched: boolean;
  readonly environment: ValueEnvironment;
}

export function readDatabaseLookup(settings: XmlElement, context: ConfigureContext): LookupOptions {
  const { variables, environment } = context;
  const connection = connectionOf(settings, context);
  const keys = readKeys(settings);
  if (keys.some(({ condition }) => condition === "= ~NULL"))
    throw new Refusal('The comparator "= ~NULL" is not supported.');
  const returned = settings.children("lookup/value").map((element) => ({
    column: element.text("name") ?? "",
    name: element.text("rename") ?? element.text("name") ?? "",
    type: valueTypeNamed(element.text("type")),
    fallback: element.text("default"),
    trim: trimTypeNamed(element.text("trim_type")),
  }));
  const isCached = settings.flag("cache");
  const wantsAll = isCached && settings.flag("cache_load_all");
  const loadsAll = wantsAll && keys.every(({ condition }) => condition !== "LIKE");
  if (loadsAll) checkLoadable(keys);

  const origin = {
    schema: variables.resolve(settings.text("lookup/schema")),
    name: variables.resolve(requireText(settings, "lookup/table", "Lookup table")),
  };
  const table = quoteTable(origin.schema, origin.name, connection);
  const columns = [...(loadsAll ? keys : []), ...returned].map(({ column }) => quoteName(column, connection));
  const order = settings.text("lookup/orderby");
  const sql = `SELECT ${columns.join(", ") || "1"} FROM ${table} ${loadsAll ? "" : whereClause(keys, connection)} ${order ? `ORDER BY ${order}` : ""}`;
  const cachesKeys = isCached && keys.every(({ condition }) => condition === "=" || condition === "IS NULL");
  return {
    source: new Source(connection, sql, context),
    table,
    origin,
    keys,
    returned,
    loadsAll,
    cacheSize: cachesKeys && !wantsAll ? settings.integer("cache_size", 0) : undefined,
    failsOnSeveral: settings.flag("lookup/fail_on_multiple"),
    dropsUnmatched: settings.flag("lookup/eat_row_on_failure"),
    environment,
  };
}

/** The values of the added fields for a row without a partner. */
export function defaultsOf({ returned, environment }: LookupOptions, added: readonly Field[]): Row {
  return added.map((field, index) => {
    const { fallback } = returned[index];
    return fallback ? converter({ name: field.name, type: "String" }, field, environment)(fallback) : null;
  });
}

/** The key columns of the table's first rows, from a session that only reads. */
export function scanKeys(
  { source: { connection }, keys, table }: LookupOptions,
  limit: number,
  signal: AbortSignal,
  visit: (result: Result) => void,
): Promise<void> {
  const sql = `SELECT ${keys.map(({ column }) => quoteName(column, connection)).join(", ")} FROM ${table}`;
  return Database.use(connection, { access: "read", signal }, async (database) => {
    for await (const result of database.query(sql, undefined, limit)) visit(result);
  });
}
