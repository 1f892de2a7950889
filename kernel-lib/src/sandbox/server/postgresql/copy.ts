import { type Connection, type OpenOptions, type Session, started } from "../../../formats/database/dialect";
import { loadParser, type Parser } from "../../../formats/database/statement-columns";
import {
  type CopyContext,
  rowsFrom,
  type ServerCopy,
  type TableRows,
  type WrittenTable,
} from "../../server-copy";
import { keptMark } from "../scratch-claim";
import { wholeQuery } from "../whole-query";
import { Catalog, holdsRows, type Thing } from "./catalog";
import { Differences } from "./differences";
import { hasEmbeddedCopy, openEmbedded } from "./embedded";
import { Mirror } from "./mirror";
import { Original } from "./original";
import { Proof } from "./proof";
import { openScratch } from "./scratch";
import { type Profile, RehearsedSession, type Running, type SessionHome } from "./session";
import { SharedConnection } from "./shared-connection";
import { literal, rowsOf } from "./sql";
import { namesIn } from "./statement";

/** Of the settings that a server, a database or a role may have of its own, those that change values. */
const PROFILE = `
  SELECT name, current_setting(name) FROM (
    SELECT unnest('{search_path,IntervalStyle,transform_null_equals,array_nulls,xmloption,xmlbinary}'::text[])
    UNION SELECT split_part(s, '=', 1) FROM pg_db_role_setting, unnest(setconfig) s WHERE s ~ '^\\w+\\.'
    EXCEPT SELECT name FROM pg_settings WHERE name ~ '\\.') n (name) WHERE current_setting(name, true) IS NOT NULL
  UNION ALL SELECT 'DateStyle', reset_val FROM pg_settings WHERE name = 'DateStyle'
  UNION ALL SELECT 'user', current_user`;

const KEY = `
  SELECT attname FROM pg_attribute, LATERAL (
    SELECT indkey[0:indnkeyatts - 1] AS columns FROM pg_index i WHERE indrelid = $1 AND indisunique AND indpred IS NULL AND indexprs IS NULL
      AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = $1 AND attnum = ANY (indkey[0:indnkeyatts - 1]) AND NOT attnotnull)
    ORDER BY indisprimary DESC, indexrelid LIMIT 1) k
  WHERE attrelid = $1 AND attnum = ANY (columns) ORDER BY array_position(columns, attnum)`;

/** The copy of one PostgreSQL database. Its own server starts with the first statement that needs it. */
export class PostgresCopy implements ServerCopy, SessionHome {
  running?: Running;
  private starting?: Promise<Running>;
  private readonly profiles = new Map<string, Profile>();

  private constructor(
    readonly original: Original,
    readonly source: Catalog,
    readonly parser: Parser,
    readonly reading: Proof,
    private readonly context: CopyContext,
  ) {}

  static async open(connection: Connection, context: CopyContext): Promise<PostgresCopy> {
    const original = await Original.open(connection, context.signal);
    try {
      const source = await original.read((client) => Catalog.read(client, false));
      return new PostgresCopy(original, source, await loadParser(), await Proof.in(context.folder), context);
    } catch (error) {
      await original.close();
      throw error;
    }
  }

  get folder(): string {
    return this.context.folder;
  }

  get isCancelled(): boolean {
    return this.context.signal.aborted;
  }

  started(): Promise<Running> {
    return (this.starting ??= this.start());
  }

  async open(connection: Connection, options: OpenOptions): Promise<Session> {
    await this.resume();
    return started(new RehearsedSession(this, connection, options));
  }

  async profileOf(connection: Connection): Promise<Profile> {
    const key = JSON.stringify([connection.user, [...connection.options], connection.setup]);
    const known = this.profiles.get(key);
    if (known) return known;
    const settings = new Map<string, string>();
    for await (const { rows } of wholeQuery(() => this.original.session(connection), PROFILE))
      for (const [name, value] of rows) settings.set(String(name), String(value ?? ""));
    const { search_path: path, user, ...others } = Object.fromEntries(settings);
    const profile = {
      searchPath: namesIn(path.replace(/(?<!")\$user/, '"$user"')).map((name) =>
        name === "$user" ? user : name,
      ),
      defaults: Object.entries(others).map(
        ([name, value]) => `SELECT set_config(${literal(name)}, ${literal(value)}, false)`,
      ),
    };
    this.profiles.set(key, profile);
    return profile;
  }

  async writtenTables(): Promise<WrittenTable[]> {
    await this.resume();
    if (!this.running) return [];
    const { original, source } = this;
    const { shared } = this.running;
    const { mirror, host } = shared;
    // Filling a materialized view changes the catalog.
    await shared.copy(mirror.readCatalog);
    const { records, catalog } = mirror;
    const isTable = (thing: Thing): boolean => holdsRows(thing) && thing.schema !== "pg_temp";
    const written = source.things.filter((thing) => isTable(thing) && records.has("written", thing.key));
    const made = catalog.things.filter((thing) => isTable(thing) && !mirror.originalOf(thing));
    const all = [...written, ...written.flatMap((table) => mirror.copyOf(table) ?? []), ...made];
    const named = new Map(all.map((table) => [table.identity, table]));
    const tables: WrittenTable[] = [];
    for (const { identity, schema, name, parents } of named.values()) {
      if (parents.some((parent) => parent.isPartitioned && named.has(parent.identity))) continue;
      const [before, after] = [source, catalog].map((side) =>
        side.find({ space: "relation", schema, name }, []).find(isTable),
      );
      const key = after
        ? await rowsOf(host.client, KEY, [after.oid])
        : await original.rows(KEY, [before?.oid]);
      const rows = (table: Thing | undefined, open: () => Promise<Session>): TableRows | undefined =>
        table && !table.isUnpopulated
          ? rowsFrom(`${table.isPartitioned ? "" : "ONLY "}${identity}`, (sql) => wholeQuery(open, sql))
          : undefined;
      const connection = { ...original.connection, setup: [] };
      tables.push({
        ...{ schema, name, key: key.flat() },
        before: rows(before, () => original.session(connection)),
        after: rows(after, () => this.open(connection, { access: "read" })),
      });
    }
    return tables;
  }

  async proof(): Promise<string | undefined> {
    if (this.isCancelled) return undefined;
    // A scratch database that another rehearsal has used since holds this one's tables no more.
    if (
      this.context.scratch &&
      !(await this.resume().then(
        () => true,
        () => false,
      ))
    )
      return undefined;
    const records = this.running?.shared.mirror.records;
    const sequences = [...(records?.all("defined").keys() ?? [])].filter(
      (key) => this.source.get(key)?.kind === "sequence",
    );
    for (const key of [...(records?.all("filled").keys() ?? []), ...sequences]) this.reading.seen.add(key);
    return this.reading.text(this.original, this.source);
  }

  async close(keep: boolean): Promise<void> {
    try {
      if (this.context.scratch && !keep) await this.resume().catch(() => undefined);
      const running = await this.starting?.catch(() => undefined);
      await running?.shared.host.close(keep && !this.isCancelled);
    } finally {
      await this.original.close();
    }
  }

  /** Goes on with what an earlier job has written. */
  private async resume(): Promise<void> {
    if (this.starting || hasEmbeddedCopy(this.folder) || (await keptMark(this.folder))) await this.started();
  }

  private async start(): Promise<Running> {
    const { original, context } = this;
    const host = await (context.scratch
      ? openScratch(context.scratch, original, context)
      : openEmbedded(original.facts, context));
    try {
      const shared = new SharedConnection(host, new Mirror(original, this.source, host, context));
      await shared.copy(shared.mirror.start);
      return (this.running = { shared, differences: new Differences(original, shared, context) });
    } catch (error) {
      await host.close(false);
      throw error;
    }
  }
}
