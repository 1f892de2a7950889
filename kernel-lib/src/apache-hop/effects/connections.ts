import { pickBy } from "../../collections";
import { InspectorError, orFault } from "../../errors";
import { DIALECTS, readConnection } from "../../formats/database/connection";
import type { Connection, Dialect } from "../../formats/database/dialect";
import { connect, isPooled } from "../../formats/database/postgresql-client";
import { asLocalChange } from "../../formats/database/postgresql-scope";
import { splitStatements } from "../../formats/database/sql-text";
import { member, text } from "../../pipeline/json-file";
import { environmentOf, type LoadedPipeline } from "../../pipeline/load";
import type { MetadataObject } from "../../pipeline/metadata";
import { locate } from "../../pipeline/source-paths";
import { sqliteUri } from "../../system/sqlite";

const SESSION_GUARDS = {
  postgresql: "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY",
  mysql: "SET SESSION TRANSACTION READ ONLY",
};

export type GuardedConnection =
  | { readonly content: object; readonly dialect: Dialect }
  /** Ends the sentence "… cannot be made read-only: ". */
  | { readonly obstacle: string };

/** A connection's metadata, changed so that its database refuses every write. `pooled` is from `pooledConnections`. */
export function readOnlyConnection(
  { name, content }: Pick<MetadataObject, "name" | "content">,
  pipeline: LoadedPipeline,
  pooled?: ReadonlyMap<string, Connection>,
): GuardedConnection {
  const [[type, settings] = ["NONE", {}]] = Object.entries(member(content, "rdbms") ?? {}) as [
    string,
    object,
  ][];
  const dialect = DIALECTS.get(type.toUpperCase());
  if (!dialect) return { obstacle: `we know no way for the database type ${type}` };
  const { syntax, harmlessSetup } = dialect;
  const attributes = member(settings, "attributes") ?? {};
  const setup = splitStatements(
    pipeline.variables.resolveIfPossible(text(attributes, "SQL_CONNECT") ?? ""),
    syntax,
  );
  if (!setup.every((statement) => harmlessSetup.test(statement)))
    return { obstacle: "the SQL that it runs first may write" };
  const changed = (changes: object): GuardedConnection => ({
    dialect,
    content: { name, rdbms: { [type]: { ...settings, ...changes } } },
  });

  if (syntax === "postgresql" || syntax === "mysql") {
    if (
      /createDatabaseIfNotExist|initSql/i.test(pipeline.variables.resolveIfPossible(JSON.stringify(settings)))
    )
      return { obstacle: "one of its options may write" };
    const behindPooler = pooled?.get(name);
    if (behindPooler) return changed({ attributes: { ...attributes, ...transactionGuard(behindPooler) } });
    const guard = SESSION_GUARDS[syntax];
    return changed({ attributes: { ...attributes, SQL_CONNECT: [guard, ...setup, guard].join(";\n") } });
  }
  const connection = connectionNamed(name, pipeline);
  if (connection instanceof InspectorError) return { obstacle: connection.message.replace(/\.$/, "") };
  // A database in memory ends with the run.
  if (connection.file === undefined) return changed({});
  // Options such as journal_mode write to the file.
  const plain = pickBy(attributes, (_, key) => !key.startsWith("EXTRA_OPTION_"));
  return syntax === "sqlite"
    ? changed({ manualUrl: `jdbc:sqlite:${sqliteUri(connection.file)}?mode=ro`, attributes: plain })
    : changed({ manualUrl: `jdbc:duckdb:${connection.file};access_mode=READ_ONLY`, attributes: plain });
}

/**
 * Behind a pooler, a read-only session would be left to other clients, whose writes would fail. So Hop works in
 * a read-only transaction, and its driver makes any later one read-only too.
 */
function transactionGuard({ options, setup }: Connection): Record<string, string> {
  const schemas = (options.get("currentschema") ?? "").replaceAll("'", "''");
  const statements = [
    "BEGIN READ ONLY",
    schemas ? `SELECT set_config('search_path', '${schemas}', true)` : "SELECT 1",
    ...setup.flatMap((sql) => asLocalChange(sql) ?? []),
  ];
  return { SQL_CONNECT: statements.join(";\n"), "EXTRA_OPTION_POSTGRESQL.readOnly": "true" };
}

/** Those of the named connections that lead to a pooler for PostgreSQL, as far as we can reach them. */
export async function pooledConnections(
  names: Iterable<string>,
  pipeline: LoadedPipeline,
): Promise<Map<string, Connection>> {
  const pooled = new Map<string, Connection>();
  const probe = async (name: string): Promise<void> => {
    const connection = connectionNamed(name, pipeline);
    if (connection instanceof InspectorError || connection.dialect.syntax !== "postgresql") return;
    const client = await connect(connection);
    if (await isPooled(client).finally(() => client.end())) pooled.set(name, connection);
  };
  await Promise.allSettled([...new Set(names)].map(probe));
  return pooled;
}

/** The connection as the built-in engine reads it, or why it cannot. */
export function connectionNamed(name: string, pipeline: LoadedPipeline): Connection | InspectorError {
  const { variables, metadata } = pipeline;
  return orFault(() =>
    readConnection(name, {
      variables,
      metadata: metadata.fork(),
      environment: environmentOf(pipeline),
      resolvePath: (setting) => locate(setting, variables, pipeline, { isSource: true }).path,
    }),
  );
}
