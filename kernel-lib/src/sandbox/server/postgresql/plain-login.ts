// A statement can always go back to the role that logged in. So in place of a superuser, a role of our own logs in.
import { createHash, randomUUID } from "node:crypto";
import type { Client } from "pg";
import { messageOf, Refusal } from "../../../errors";
import type { Connection } from "../../../formats/database/dialect";
import { connect } from "../../../formats/database/postgresql-client";
import type { Host } from "./host";
import { literal, OWN_SCHEMA, rowsOf } from "./sql";

/** One for each scratch database. While it owns that, its comment names the real owner. */
const ROLE = `
  SELECT own, quote_ident(datname), datdba::regrole, shobj_description(to_regrole(own), 'pg_authid')
  FROM pg_database, concat('${OWN_SCHEMA}_', oid) own WHERE datname = current_database()`;

/** The role owns the database until `endPlainLogin`. Only with a key that no statement knows can it do more. */
export async function plainLogin(
  superuser: Client,
  scratch: Connection,
): Promise<Pick<Host, "client" | "elevated">> {
  const [[user, database, owner]] = await rowsOf(superuser, ROLE);
  const [password, key] = [randomUUID(), randomUUID()];
  await superuser.query(`
    CREATE ROLE ${user} LOGIN PASSWORD '${password}'; COMMENT ON ROLE ${user} IS ${literal(owner)};
    ALTER DATABASE ${database} OWNER TO ${user};
    CREATE OR REPLACE FUNCTION ${OWN_SCHEMA}.administer(key bytea, sql text) RETURNS void SECURITY DEFINER LANGUAGE plpgsql AS $$
      BEGIN IF pg_catalog.byteaeq(pg_catalog.sha256(key), E'\\\\x${createHash("sha256").update(key).digest("hex")}') THEN EXECUTE sql; END IF; END $$`);
  const client = await connect({ ...scratch, user, password }).catch((error: unknown) => {
    throw new Refusal(
      `The user ${scratch.user} of the scratch database "${scratch.name}" is a superuser, whose statements could reach other servers, ` +
        `and a role without those rights cannot log in (${messageOf(error)}). Name a user who only owns that database.`,
    );
  });
  await superuser.query(`ALTER ROLE ${user} NOLOGIN PASSWORD NULL`);
  return { client, elevated: (sql) => `SELECT ${OWN_SCHEMA}.administer('${key}', ${literal(sql)})` };
}

/** Gives the database back and removes the role, also one that a crash has left. */
export async function endPlainLogin(superuser: Client): Promise<void> {
  const [[user, database, , owner]] = await rowsOf<[string, string, string, string | null]>(superuser, ROLE);
  if (owner === null) return;
  await superuser.query(`
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '${user}';
    ALTER DATABASE ${database} OWNER TO ${owner};
    REASSIGN OWNED BY ${user} TO pg_database_owner; DROP OWNED BY ${user}; DROP ROLE ${user}`);
}
