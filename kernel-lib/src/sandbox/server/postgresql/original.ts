import type { Client } from "pg";
import type { Connection, OpenOptions, Session } from "../../../formats/database/dialect";
import { connect, requestCancel } from "../../../formats/database/postgresql-client";
import { beginReading } from "../../../formats/database/postgresql-scope";
import { Turns } from "../../../system/turns";
import { unlessAborted } from "../../../system/unless-aborted";
import { PORTABLE_TEXT, rowsOf } from "./sql";

export interface ServerFacts {
  readonly user: string;
  readonly database: string;
  readonly version: number;
  /** Its row of pg_database, whose columns differ between versions. */
  readonly locale: Partial<Record<string, string | null>>;
  readonly extensions: { name: string; schema: string; version: string }[];
  /** The names of those that a change of definitions can fire. */
  readonly eventTriggers: string[];
}

/** As pg_dump does: the snapshot lasts as long as the rehearsal, and a table's copy as long as it takes. */
const WITHOUT_TIMEOUTS = ["idle_in_transaction_session_timeout = 0", "statement_timeout = 0"];
const SETTINGS = [...PORTABLE_TEXT, ...WITHOUT_TIMEOUTS].map((setting) => `SET LOCAL ${setting};`).join("");

const FACTS = `SELECT pg_export_snapshot(), json_build_object(
  'user', current_user, 'database', current_database(), 'version', current_setting('server_version_num')::int,
  'locale', (SELECT to_json(d) FROM pg_database d WHERE datname = current_database()),
  'eventTriggers', ARRAY(SELECT evtname FROM pg_event_trigger WHERE evtenabled IN ('O', 'A') AND evtevent <> 'login' ORDER BY 1),
  'extensions', (SELECT json_agg(json_build_object('name', extname, 'schema', nspname, 'version', extversion) ORDER BY e.oid)
    FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace))`;

/** The real database, as one snapshot shows it. Every transaction on it is read-only. */
export class Original {
  /** By user, since one may read what another may not. */
  private readonly readers = new Map<string, Client>();
  private readonly turns = new Turns();

  private constructor(
    readonly connection: Connection,
    private readonly holder: Client,
    private readonly snapshot: string,
    readonly facts: ServerFacts,
    private readonly signal: AbortSignal,
  ) {}

  static async open(connection: Connection, signal: AbortSignal): Promise<Original> {
    const holder = await connect(connection);
    try {
      const opening = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${SETTINGS}`;
      const [[snapshot, facts]] = await rowsOf(holder, opening + FACTS);
      return new Original(connection, holder, snapshot, JSON.parse(facts) as ServerFacts, signal);
    } catch (error) {
      await holder.end();
      throw error;
    }
  }

  /** The transaction ends with the work, and lets go of its locks. */
  read<T>(work: (client: Client) => Promise<T>, connection = this.connection): Promise<T> {
    return this.turns.take(async () => {
      const client = this.readers.get(connection.user) ?? (await connect(connection));
      this.readers.set(connection.user, client);
      try {
        await client.query(beginReading(this.snapshot) + SETTINGS);
        const result = await unlessAborted(work(client), this.signal);
        await client.query("ROLLBACK");
        return result;
      } catch (error) {
        // It may be in the middle of a COPY.
        this.readers.delete(connection.user);
        await requestCancel(client).catch(() => undefined);
        client.connection.stream.destroy();
        throw error;
      }
    });
  }

  rows<Row extends (string | null)[] = string[]>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.read((client) => rowsOf<Row>(client, sql, values));
  }

  session(connection: Connection, options?: OpenOptions): Promise<Session> {
    return connection.dialect.open(connection, { ...options, access: "read", snapshot: this.snapshot });
  }

  /** It does not wait for work that is under way, which fails. */
  async close(): Promise<void> {
    await this.holder.query("ROLLBACK").catch(() => undefined);
    await Promise.all([this.holder, ...this.readers.values()].map((client) => client.end()));
  }
}
