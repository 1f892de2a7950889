import type { Client } from "pg";
import { atomically, quoted, rowsOf } from "./sql";

/** The PostgreSQL that holds a copy, through one connection. */
export interface Host {
  readonly client: Client;
  /** As SQL. It owns the copy and runs the user's statements, and has no rights beyond this database. */
  readonly role: string;
  readonly isSuperuser: boolean;
  readonly isEmbedded: boolean;
  /** The same SQL with a superuser's rights, where the connection itself lacks them. */
  elevated?(sql: string): string;
  /** Makes extensions available. Says whether that ended all that lasts only for a session. */
  provide(extensions: readonly string[]): Promise<boolean>;
  /** Stops the statement that runs, if that can be done without harm. */
  cancel(): Promise<void>;
  close(keep: boolean): Promise<void>;
}

/** SQL that runs with all the rights that we have there. */
export function asAdministrator({ role, elevated }: Host, sql: string): string {
  return `SET ROLE NONE; ${elevated?.(sql) ?? sql}\n; SET ROLE ${role}`;
}

/** What would act on rows that are only moved: the statement that puts it aside, and the one that restores it. */
const IN_THE_WAY = `
  SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s %s', conrelid::regclass, conname, pg_get_constraintdef(oid), CASE WHEN convalidated THEN 'NOT VALID' END)
  FROM pg_constraint WHERE $1 IN (conrelid, confrelid) AND coninhcount = 0
    AND CASE contype WHEN 'c' THEN NOT convalidated WHEN 'f' THEN NOT $2 END
  UNION ALL SELECT format('ALTER TABLE %s DISABLE %s', $1::regclass, name),
    format('ALTER TABLE %s ENABLE %s %s', $1::regclass, CASE state WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, name)
  FROM (SELECT format('TRIGGER %I', tgname), tgenabled FROM pg_trigger WHERE tgrelid = $1 AND NOT tgisinternal
    UNION ALL SELECT format('RULE %I', rulename), ev_enabled FROM pg_rewrite WHERE ev_class = $1 AND ev_type <> '1') a (name, state)
  WHERE state IN ('A', CASE WHEN $2 THEN 'R' ELSE 'O' END::"char")`;

/** Within a transaction, changes a table's rows without its triggers, rules and foreign keys. */
export async function quietly(host: Host, oid: string, work: () => Promise<unknown>): Promise<void> {
  const { client, isSuperuser } = host;
  const steps = await rowsOf(client, IN_THE_WAY, [oid, isSuperuser]);
  if (isSuperuser)
    steps.push(
      ["replica", "origin"].map((role) =>
        asAdministrator(host, `SET LOCAL session_replication_role = ${role}`),
      ),
    );
  await atomically(client, true, async () => {
    await client.query(steps.map(([aside]) => aside).join(";"));
    await work();
    await client.query(steps.map(([, back]) => back).join(";"));
  });
}

export function createExtension({ name, schema }: { name: string; schema: string }): string {
  const place = quoted(schema);
  return `${schema === "pg_catalog" ? "" : `CREATE SCHEMA IF NOT EXISTS ${place} AUTHORIZATION pg_database_owner;`}
    CREATE EXTENSION IF NOT EXISTS ${quoted(name)} SCHEMA ${place}`;
}
