import type { ConfigureContext, Effects, TableResource } from "../../engine/transform";
import { InspectorError, orFault, Refusal } from "../../errors";
import { readConnection, UnknownDatabaseType } from "../../formats/database/connection";
import type { Connection } from "../../formats/database/dialect";
import type { XmlElement } from "../../pipeline/xml";
import { requireText } from "../options/settings";

type WrittenTable = Pick<TableResource, "table" | "schema" | "key">;

/** Where a writer writes. It can be held even if we cannot use its connection. */
export class Target {
  private readonly name: string;
  private readonly found: Connection | InspectorError;

  constructor(settings: XmlElement, context: ConfigureContext, databaseName?: string) {
    this.name = context.variables.resolve(settings.text("connection") ?? "");
    this.found = orFault(() => connectionOf(settings, context, databaseName));
  }

  /** Only for a writer that really writes. */
  get connection(): Connection {
    if (this.found instanceof InspectorError) throw this.found;
    return this.found;
  }

  /** Hop's plugin id, if it is one that we support. */
  get type(): string | undefined {
    return this.found instanceof InspectorError ? undefined : this.found.type;
  }

  /** With its password unset, say, it may still be a database that another connection reads. */
  private get isForeign(): boolean {
    return this.found instanceof InspectorError && this.found.cause instanceof UnknownDatabaseType;
  }

  /** Without a table, it may change any. */
  resource({ table, schema, key }: WrittenTable): TableResource {
    const connection = this.found instanceof InspectorError ? undefined : this.found;
    return {
      kind: "table",
      name: `${table ? `the table ${table}` : "any table"} of the connection "${this.name}"`,
      database: this.isForeign ? this.name : connection?.identity,
      file: connection?.file,
      table: table?.split(".").at(-1) || undefined,
      schema: schema || table?.split(".").slice(0, -1).join(".") || undefined,
      key,
    };
  }

  effects(table: WrittenTable, cannotWrite?: string): Effects {
    return {
      writes: [this.resource(table)],
      cannotWrite: this.found instanceof InspectorError ? this.found.message : cannotWrite,
      hasNoCopy: this.isForeign,
      failsToWrite: this.found instanceof InspectorError && !(this.found instanceof Refusal),
    };
  }
}

export function connectionOf(
  settings: XmlElement,
  context: ConfigureContext,
  databaseName?: string,
): Connection {
  return readConnection(requireText(settings, "connection", "Connection"), context, databaseName);
}
