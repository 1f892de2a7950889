// What the database transforms declare of their tables, without a connection that works.
import type { ColumnField, Exchange, NamedDatabase, NamedTable } from "../../engine/exchange";
import type { ConfigureContext } from "../../engine/transform";
import { unlessFaulty } from "../../errors";
import type { Connection } from "../../formats/database/dialect";
import type { XmlElement } from "../../pipeline/xml";
import { columnFields } from "../options/settings";
import { connectionOf } from "./target";

export function namedDatabase(name: string, connect: () => Connection): NamedDatabase {
  const { identity, dialect, preferredSchema, database } = unlessFaulty(connect) ?? {};
  const defaultSchema = preferredSchema ?? (dialect?.syntax === "mysql" ? database : undefined);
  return { connection: name, identity, syntax: dialect?.syntax, defaultSchema };
}

export function databaseOf(settings: XmlElement, context: ConfigureContext): NamedDatabase {
  const name = context.variables.resolveIfPossible(settings.text("connection") ?? "");
  return namedDatabase(name, () => connectionOf(settings, context));
}

/** `within` is the path to its settings "schema" and "table". */
export function tableOf(settings: XmlElement, context: ConfigureContext, within = ""): NamedTable {
  const [schema, table] = ["schema", "table"].map(
    (tag) => context.variables.resolveIfPossible(settings.text(within + tag) ?? "") || undefined,
  );
  return {
    database: databaseOf(settings, context),
    schema,
    table: settings.flag("tablename_in_field") ? undefined : table,
  };
}

export function lookupKeys(settings: XmlElement): ColumnField[] {
  return settings.children("lookup/key").flatMap((key) => {
    const fields = [
      key.text("name") ?? "",
      ...(key.text("condition") === "BETWEEN" ? [key.text("name2") ?? ""] : []),
    ];
    return fields.map((field) => ({ column: key.text("field") ?? "", field }));
  });
}

/** For Insert / update, Update, Delete and Synchronize after merge. */
export function keyedExchange(settings: XmlElement, context: ConfigureContext): Exchange {
  const columns = columnFields(settings, "lookup/value", "name", "rename");
  return { writes: { to: tableOf(settings, context, "lookup/"), columns }, keys: lookupKeys(settings) };
}
