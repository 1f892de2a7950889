import { randomInt } from "node:crypto";
import type { Client } from "pg";
import { Refusal } from "../../../errors";
import type { Connection } from "../../../formats/database/dialect";
import { connect, isPooled, requestCancel } from "../../../formats/database/postgresql-client";
import type { CopyContext } from "../../server-copy";
import { claimScratch } from "../scratch-claim";
import type { Host } from "./host";
import type { Original } from "./original";
import { endPlainLogin, plainLogin } from "./plain-login";
import { literal, OWN_SCHEMA, rowsOf } from "./sql";

/** The advisory lock of whoever uses the database. It ends with their connection. */
const IN_USE = 0x686f70;
const OWN_SCHEMAS = "pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'";

/** Extensions that the database came with stay, and count only if they reach other servers. */
const CONTENT = `
  SELECT pg_describe_object(classid, objid, 0) FROM (
    SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND classid <> 'pg_extension'::regclass
      AND refobjid IN (SELECT oid FROM ${OWN_SCHEMAS})
    UNION SELECT tableoid, oid FROM ${OWN_SCHEMAS} AND nspname <> 'public' AND oid NOT IN (SELECT extnamespace FROM pg_extension)
    UNION SELECT tableoid, oid FROM pg_extension WHERE extname ~ '^dblink$|_fdw$'
    EXCEPT SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND objid <> refobjid) o ORDER BY objid`;

export async function openScratch(
  scratch: Connection,
  original: Original,
  context: CopyContext,
): Promise<Host> {
  const client = await connect(scratch);
  try {
    const refusal = (reason: string): Refusal =>
      new Refusal(`The scratch database "${scratch.name}" ${reason}.`);
    if (await isPooled(client)) throw refusal("is behind a pooler. Connect to the server itself");
    if (await isOriginal(client, original)) throw refusal("is the real database. Name an empty one");
    const [[version, superuser, isOwner, mightyRole]] = await rowsOf(
      client,
      `SELECT current_setting('server_version_num'), current_setting('is_superuser'), pg_has_role(datdba, 'USAGE'),
         (SELECT min(rolname) FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')
            AND (rolsuper OR rolname IN ('pg_execute_server_program', 'pg_write_server_files')))
       FROM pg_database WHERE datname = current_database()`,
    );
    if (Number(version) < 15_0000) throw refusal("needs PostgreSQL 15 or later");
    if (isOwner !== "t") throw refusal(`does not belong to the user ${scratch.user}`);
    const isSuperuser = superuser === "on";
    if (mightyRole && !isSuperuser)
      throw refusal(
        `has a user in the role ${mightyRole}, whose statements could reach beyond it. Name a user who only owns it`,
      );
    const release = await claimScratch(scratch, context.folder, {
      async lock() {
        const isOurs = (await rowsOf(client, `SELECT pg_try_advisory_lock(${IN_USE})`))[0][0] === "t";
        if (isOurs && isSuperuser) await endPlainLogin(client);
        return isOurs;
      },
      content: async () => (await rowsOf(client, CONTENT))[0]?.[0],
      async readMark() {
        const sql = `SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = '${OWN_SCHEMA}'`;
        return (await rowsOf<[string | null]>(client, sql))[0]?.[0] ?? undefined;
      },
      async writeMark(mark) {
        const [[database, last]] = await rowsOf(
          client,
          "SELECT quote_ident(current_database()), max(oid) FROM pg_extension",
        );
        await client.query(`GRANT ALL ON DATABASE ${database} TO pg_database_owner;
          CREATE SCHEMA IF NOT EXISTS ${OWN_SCHEMA} AUTHORIZATION pg_database_owner;
          CREATE TABLE IF NOT EXISTS ${OWN_SCHEMA}.given AS SELECT ${last}::oid AS last_extension;
          COMMENT ON SCHEMA ${OWN_SCHEMA} IS ${literal(mark)}`);
      },
      empty: () => empty(client),
    });
    const leave = async (keep: boolean): Promise<void> => {
      await (isSuperuser ? endPlainLogin(client) : client.query("ROLLBACK; RESET ALL; SET ROLE NONE"));
      await release(keep);
    };
    const login = isSuperuser
      ? await plainLogin(client, scratch).catch((error: unknown) =>
          leave(false).then(() => Promise.reject(error)),
        )
      : { client };
    // So that a statement of a process that was killed does not keep the database for long.
    await login.client.query("SET client_connection_check_interval = 1000").catch(() => undefined);
    const cancel = (): Promise<void> => requestCancel(login.client).catch(() => undefined);
    context.signal.addEventListener("abort", cancel);
    return {
      ...{ ...login, role: "pg_database_owner", isSuperuser, isEmbedded: false },
      provide: () => Promise.resolve(false),
      cancel,
      async close(keep) {
        context.signal.removeEventListener("abort", cancel);
        if (isSuperuser) await login.client.end();
        await leave(keep).finally(() => client.end());
      },
    };
  } catch (error) {
    await client.end();
    throw error;
  }
}

/**
 * Names and addresses can differ for one database, so the real one is asked whether it sees a lock taken here.
 * A standby does not, and is told by its cluster and name instead.
 */
async function isOriginal(client: Client, original: Original): Promise<boolean> {
  const keys = [randomInt(2 ** 31), randomInt(2 ** 31)];
  const IDENTITY = `(SELECT system_identifier FROM pg_control_system()) || ' ' || current_database()`;
  const [[identity]] = await rowsOf(client, `SELECT ${IDENTITY}, pg_advisory_lock($1, $2)`, keys);
  const [[isSame]] = await original.rows(
    `SELECT pg_is_in_recovery() AND ${IDENTITY} = $3 OR EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
       WHERE locktype = 'advisory' AND (classid, objid) = ($1, $2) AND datname = current_database())`,
    [...keys, identity],
  );
  return isSame === "t";
}

/** The mark goes last, so that a database that is half emptied is still known as ours. */
async function empty(client: Client): Promise<void> {
  await client.query("SET search_path = pg_catalog");
  const DROPS = `
    SELECT format('DROP %s IF EXISTS %s CASCADE', replace(type, 'composite ', ''), identity) FROM (
      SELECT tableoid, oid FROM pg_extension WHERE oid > (SELECT last_extension FROM ${OWN_SCHEMA}.given)
      UNION ALL (SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND objid >= 16384
          AND classid <> 'pg_extension'::regclass AND refobjid <> '${OWN_SCHEMA}'::regnamespace
        UNION SELECT tableoid, oid FROM pg_collation WHERE oid >= 16384
        EXCEPT SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND objid <> refobjid)
      UNION ALL (SELECT tableoid, oid FROM ${OWN_SCHEMAS} AND nspname NOT IN ('public', '${OWN_SCHEMA}') AND oid NOT IN (
        SELECT extnamespace FROM pg_extension WHERE oid <= (SELECT last_extension FROM ${OWN_SCHEMA}.given)))
    ) o (catalog, oid), pg_identify_object(catalog, oid, 0)`;
  // One at a time, since a transaction can hold only so many locks.
  for (const [drop] of await rowsOf(client, DROPS))
    await client.query(drop.replace(/^DROP statistics object/, "DROP STATISTICS"));
  await client.query(
    `CREATE SCHEMA IF NOT EXISTS public AUTHORIZATION pg_database_owner; DROP SCHEMA ${OWN_SCHEMA} CASCADE`,
  );
}
