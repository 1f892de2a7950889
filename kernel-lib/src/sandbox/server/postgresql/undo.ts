// Takes back transactions that had to be committed to let another session have the connection.
import { type Host, quietly } from "./host";
import { OWN_SCHEMA, rowsOf, storedColumns } from "./sql";

const LOG = `${OWN_SCHEMA}.lost_rows`;
const SWITCH = `${OWN_SCHEMA}.logs`;

/** New rows need no log, since they carry the id of their transaction. */
export const UNDO_LOG = `
  CREATE UNLOGGED TABLE ${LOG} (relation oid, born xid, content text);
  CREATE FUNCTION ${OWN_SCHEMA}.log_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO ${LOG} VALUES (TG_RELID, OLD.xmin, OLD::text); RETURN NULL; END $$;
  CREATE FUNCTION ${OWN_SCHEMA}.log_table() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    EXECUTE format('INSERT INTO ${LOG} SELECT tableoid, xmin, (t.*)::text FROM ONLY %s t', TG_RELID::regclass); RETURN NULL; END $$`;

export const START_LOGGING = `SET LOCAL ${SWITCH} = on`;
export const CLEAR_LOG = `TRUNCATE ${LOG}`;

/** Gives the first and the next transaction id, and so all those of its savepoints. */
export async function commitForNow({ client }: Host): Promise<string> {
  const ID = "SELECT pg_current_xact_id()::xid";
  const [[first]] = await rowsOf(client, ID);
  const [[next]] = await rowsOf(client, `COMMIT; ${ID}`);
  return `[${first},${next})`;
}

export async function watch({ client }: Host, table: string): Promise<void> {
  const when = `WHEN (current_setting('${SWITCH}', true) = 'on') EXECUTE FUNCTION ${OWN_SCHEMA}`;
  await client.query(`
    CREATE OR REPLACE TRIGGER ${OWN_SCHEMA}_row AFTER UPDATE OR DELETE ON ${table} FOR EACH ROW ${when}.log_row();
    CREATE OR REPLACE TRIGGER ${OWN_SCHEMA}_table BEFORE TRUNCATE ON ${table} ${when}.log_table()`);
}

/**
 * Within a transaction, reverses what those with these ids did to the tables. It logs what it removes,
 * so that reversing it in turn brings their changes back.
 */
export async function reverse(
  host: Host,
  tableOids: Iterable<string>,
  ids: readonly string[],
): Promise<void> {
  const { client } = host;
  const among = (column: string): string => `${column}::text::int8 <@ '{${ids.join()}}'::int8multirange`;
  const sql = "SELECT oid, oid::regclass FROM pg_class WHERE oid = ANY ($1) AND relkind = 'r'";
  for (const [oid, table] of await rowsOf(client, sql, [[...tableOids]])) {
    const columns = await storedColumns(client, oid);
    await quietly(host, oid, () =>
      client.query(`
        WITH gone AS (DELETE FROM ONLY ${table} t WHERE ${among("xmin")} RETURNING xmin AS born, (t.*)::text)
        INSERT INTO ${LOG} SELECT ${oid}, * FROM gone;
        INSERT INTO ${table} (${columns}) OVERRIDING SYSTEM VALUE SELECT ${columns} FROM (
          SELECT (content::${table}).* FROM ${LOG} WHERE relation = ${oid} AND ${among("xmin")} AND NOT ${among("born")}) lost`),
    );
  }
}
