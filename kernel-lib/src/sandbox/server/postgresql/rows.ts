// Brings the content of tables and sequences from the original into the copy.
import { Refusal } from "../../../errors";
import type { Connection } from "../../../formats/database/dialect";
import { copyIn } from "../../../formats/database/postgresql-client";
import type { CopyContext } from "../../server-copy";
import { copying, tooLarge } from "../messages";
import { described, type Thing } from "./catalog";
import { asAdministrator, type Host, quietly } from "./host";
import type { Original } from "./original";
import { quoted, rowsOf, storedColumns } from "./sql";

const CHUNK_BYTES = 2 * 1024 * 1024;
const NEWLINE = 10;

export class RowCopier {
  constructor(
    private readonly original: Original,
    private readonly host: Host,
    private readonly context: CopyContext,
  ) {}

  /** Refuses before anything is copied. */
  async check(tables: readonly Thing[], connection: Connection): Promise<void> {
    const sql = `SELECT pg_total_relation_size(t), row_security_active(t), current_user,
        NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = t AND attnum > 0 AND NOT attisdropped
          AND NOT has_column_privilege(t, attnum, 'SELECT'))
      FROM unnest($1::oid[]) t`;
    const facts = await this.original.read(
      (client) => rowsOf(client, sql, [tables.map(({ oid }) => oid)]),
      connection,
    );
    const sizes = facts.map(([bytes, isFiltered, user, isReadable], index) => {
      const { identity } = tables[index];
      if (isReadable !== "t")
        throw new Refusal(
          `The rehearsal needs the rows of ${identity}, which the user ${user} may not read.`,
        );
      if (isFiltered === "t") {
        this.context.remark(
          `${identity} has row security. Its copy has only the rows that ${user} sees, and does not check its policies.`,
        );
      }
      return { name: identity, bytes: Number(bytes) };
    });
    const refusal = this.host.isEmbedded && tooLarge(sizes, await this.context.room(), connection);
    if (refusal) throw refusal;
  }

  /** Within a transaction of the copy. */
  async copy(table: Thing, copy: Thing, connection: Connection): Promise<void> {
    const { host, context } = this;
    if (table.isUnpopulated) return;
    const { to } = await import("pg-copy-streams");
    const isView = table.kind === "materialized view";
    if (isView && !host.isSuperuser)
      throw new Refusal(`Copying ${described(table)} needs a superuser in the scratch database.`);
    // A materialized view takes rows only from its query, which may give others by now.
    const setKind = (kind: string): Promise<unknown> =>
      host.client.query(
        asAdministrator(
          host,
          `UPDATE pg_class SET relkind = '${kind}', relispopulated = true WHERE oid = ${copy.oid}`,
        ),
      );
    await this.original.read(async (server) => {
      const [[estimate]] = await rowsOf(server, "SELECT reltuples::int8 FROM pg_class WHERE oid = $1", [
        table.oid,
      ]);
      const columns = await storedColumns(server, table.oid);
      const sql = `COPY ${copy.identity} ${columns && `(${columns})`} FROM STDIN`;
      if (isView) await setKind("r");
      await quietly(host, copy.oid, async () => {
        let count = 0;
        context.progress(copying(table.identity, count, Number(estimate)));
        const stream = server.query(to(`COPY (SELECT ${columns} FROM ONLY ${table.identity}) TO STDOUT`));
        for await (const lines of wholeLines(stream)) {
          context.signal.throwIfAborted();
          await copyIn(host.client, sql, lines);
          for (let at = 0; at < lines.length; at = lines.indexOf(NEWLINE, at) + 1) count++;
          context.progress(copying(table.identity, count, Number(estimate)));
        }
        if (count > 1000) await host.client.query(`ANALYZE ${copy.identity}`);
      });
      if (isView) await setKind("m");
    }, connection);
  }

  /** Those that the user has added to PostGIS's own. */
  async copyReferenceSystems(schema: string): Promise<void> {
    const { host, original } = this;
    const table = `${quoted(schema)}.spatial_ref_sys`;
    const [[known]] = await rowsOf(host.client, `SELECT array_agg(srid) FROM ${table}`);
    const [[added]] = await original.rows(`SELECT array_agg(s) FROM ${table} s WHERE srid <> ALL ($1)`, [
      known,
    ]);
    await host.client.query(asAdministrator(host, `GRANT ALL ON ${table} TO ${host.role}`));
    if (added) await host.client.query(`INSERT INTO ${table} SELECT * FROM unnest($1::${table}[])`, [added]);
  }

  /** A user who may not read the sequence gets the largest value in its column, as a guess that is returned. */
  async position(sequence: Thing, connection: Connection): Promise<string | undefined> {
    const { oid, identity } = sequence;
    const { value, isCalled, isGuess } = await this.original.read(async (server) => {
      const [[maySelect, mayUse, start, extreme]] = await rowsOf<[string, string, string, string | null]>(
        server,
        `SELECT has_sequence_privilege(seqrelid, 'SELECT'), has_sequence_privilege(seqrelid, 'USAGE'), seqstart, (
           SELECT format('SELECT %s(%I)::int8 FROM %s', CASE WHEN seqincrement > 0 THEN 'max' ELSE 'min' END, attname, attrelid::regclass)
           FROM pg_attribute WHERE atttypid = ANY ('{int2,int4,int8,numeric}'::regtype[]) AND (attrelid, attnum) IN (
             SELECT refobjid, refobjsubid FROM pg_depend WHERE (classid, objid) = ('pg_class'::regclass, seqrelid)
             UNION SELECT adrelid, adnum FROM pg_attrdef d JOIN pg_depend ON (classid, objid) = (d.tableoid, d.oid) WHERE refobjid = seqrelid)
           AND has_column_privilege(attrelid, attnum, 'SELECT') LIMIT 1)
         FROM pg_sequence WHERE seqrelid = $1`,
        [oid],
      );
      if (maySelect === "t") {
        const [[last, called]] = await rowsOf(server, `SELECT last_value, is_called FROM ${identity}`);
        return { value: last, isCalled: called === "t", isGuess: false };
      }
      const sql = mayUse === "t" ? `SELECT pg_sequence_last_value(${oid})` : (extreme ?? "SELECT NULL");
      const [[last]] = await rowsOf<[string | null]>(server, sql);
      return { value: last ?? start, isCalled: last !== null, isGuess: mayUse !== "t" };
    }, connection);
    const sql = `SELECT setval(seqrelid, least(greatest($2, seqmin), seqmax), $3 AND $2 >= seqmin), pg_sequence_last_value(seqrelid)
      FROM pg_sequence WHERE seqrelid = $1::regclass`;
    const [[, last]] = await rowsOf<[string, string | null]>(this.host.client, sql, [
      identity,
      value,
      isCalled,
    ]);
    return isGuess ? (last ?? "") : undefined;
  }
}

/** In COPY's text a line is a row, since a value's line breaks are escaped. */
async function* wholeLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    const end = bytes + chunk.length < CHUNK_BYTES ? 0 : chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      [parts, bytes] = [[], 0];
    }
    parts.push(chunk.subarray(end));
    bytes += chunk.length - end;
  }
  if (bytes > 0) yield Buffer.concat(parts);
}
