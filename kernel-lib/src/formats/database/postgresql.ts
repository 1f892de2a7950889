import type { Client, Connection as Wire, FieldDef } from "pg";
import { messageOf } from "../../errors";
import { errorCode } from "../../system/file-errors";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { rowReader } from "./columns";
import {
  BATCH_ROWS,
  type Connection,
  type Dialect,
  NeedsToWrite,
  type OpenOptions,
  type Result,
  type Session,
  started,
} from "./dialect";
import { type Parameter, placeholderWriter } from "./parameters";
import { AS_TEXT, connect } from "./postgresql-client";
import { postgresField, postgresPlaceholder, postgresReader, postgresText } from "./postgresql-types";

const USER_OBJECT = 16384;

export const postgresql: Dialect = {
  label: "PostgreSQL",
  syntax: "postgresql",
  defaultPort: 5432,
  knownOptions:
    /^(user|password|ssl(mode|rootcert|cert|key|password|factory)?|currentSchema|stringtype|options|ApplicationName|(connect|login|socket)Timeout|tcpKeepAlive|defaultRowFetchSize|reWriteBatchedInserts|prepareThreshold|binaryTransfer|assumeMinServerVersion)$/i,
  harmlessSetup: /^set\s(?!\s*(session\s+|local\s+)?"?(transaction|characteristics))/i,
  writingFunctions:
    /^(nextval|setval|lo_(export|import|create?|unlink|put|from_bytea|truncate\w*)|lowrite|dblink(_exec|_send_query|_open)?|pg_file_(write|rename|unlink|sync)|pg_(terminate|cancel)_backend|pg_(reload_conf|rotate_logfile|switch_wal|promote|notify|backup_\w+|wal_replay_(pause|resume)|(create|drop|copy)_\w+|replication_\w+|logical_(emit_message|slot_get_\w+)|stat_(statements_)?reset\w*))$/,
  failureEndsTransaction: true,
  truncate: "TRUNCATE TABLE",
  dependencies: `
    WITH own AS (SELECT oid FROM pg_class WHERE oid >= ${USER_OBJECT} UNION SELECT oid FROM pg_proc WHERE oid >= ${USER_OBJECT}
                 EXCEPT SELECT objid FROM pg_depend WHERE deptype = 'e')
    SELECT relname::text, CASE relkind WHEN 'v' THEN pg_get_viewdef(oid) END FROM pg_class JOIN own USING (oid) WHERE relkind IN ('v', 'f')
    UNION ALL SELECT proname, CASE WHEN prosrc !~* '\\mexecute\\M' THEN pg_get_functiondef(oid) END FROM pg_proc JOIN own USING (oid) WHERE prokind <> 'a'
    UNION ALL SELECT p.prosrc, c.relname FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid JOIN pg_class c ON c.oid = tgrelid WHERE NOT tgisinternal
    UNION ALL SELECT pg_get_ruledef(r.oid), relname FROM pg_rewrite r JOIN pg_class c ON c.oid = ev_class JOIN own ON own.oid = c.oid
    UNION ALL SELECT a.relname, b.relname FROM pg_inherits, pg_class a, pg_class b
      WHERE (a.oid, b.oid) IN ((inhrelid, inhparent), (inhparent, inhrelid))
    UNION ALL SELECT a.relname, b.relname FROM pg_constraint JOIN pg_class a ON a.oid = conrelid JOIN pg_class b ON b.oid = confrelid
      WHERE confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd')`,
  async open(connection, { access }) {
    return started(new PostgresSession(connection, await connect(connection), access));
  },
};

interface Layout {
  readonly fields: Field[];
  read(cells: (string | null)[]): Row;
}

/**
 * A reading session works in read-only transactions that are never committed. Statements go by the
 * extended protocol, which takes only one at a time.
 */
class PostgresSession implements Session {
  private readonly zone: TimeZone;
  private readonly withPlaceholders = placeholderWriter("postgresql");
  private readonly typeNames = new Map<number, string>();
  private readonly layouts = new Map<string, Layout>();
  private backend?: string;
  private isGuarded = false;
  private isWorking = false;

  constructor(
    private readonly connection: Connection,
    private readonly client: Client,
    private readonly access: OpenOptions["access"],
  ) {
    this.zone = timeZoneNamed(connection.environment.timeZone);
  }

  async start(): Promise<void> {
    const { rows } = await this.client.query<{ pid: string }>(
      `SELECT pg_backend_pid() AS pid, set_config('TimeZone', $1, false), set_config('DateStyle', 'ISO', false),
        set_config('extra_float_digits', '3', false), set_config('bytea_output', 'hex', false),
        set_config('standard_conforming_strings', 'on', false),
        set_config('search_path', coalesce($2, current_setting('search_path')), false)`,
      [this.zone.id, this.connection.options.get("currentschema")],
    );
    this.backend = rows[0].pid;
    for (const text of this.connection.setup) {
      const statement = { text, queryMode: "extended" };
      await this.client.query(statement);
    }
  }

  async describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    return (await this.layoutOf(this.spelled(sql, parameters))).fields;
  }

  async *query(sql: string, parameters: readonly Parameter[], limit: number): AsyncGenerator<Result> {
    const { default: Cursor } = await import("pg-cursor");
    const text = this.spelled(sql, parameters);
    const { fields, read } = await this.layoutOf(text);
    await this.guard();
    const cursor = this.client.query(
      new Cursor<(string | null)[]>(text, this.texts(parameters), { rowMode: "array", types: AS_TEXT }),
    );
    let isOpen = true;
    const finish = async (failed: boolean): Promise<void> => {
      isOpen = false;
      if (!failed) await cursor.close();
      if (failed || this.access === "read beside writers") await this.dropGuard();
    };
    try {
      for (let left = limit || Infinity; isOpen; left -= BATCH_ROWS) {
        const wanted = Math.min(left, BATCH_ROWS);
        const cells = await this.working(cursor.read(wanted)).catch(async (error: unknown) => {
          await finish(true).catch(() => undefined);
          throw this.access !== "write" && isReadOnlyFault(error)
            ? new NeedsToWrite(messageOf(error))
            : error;
        });
        if (cells.length < wanted || left === wanted) await finish(false);
        yield { fields, rows: cells.map(read) };
      }
    } finally {
      if (isOpen) await finish(false);
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const result = await this.working(
      this.client.query(this.spelled(sql, parameters), this.texts(parameters)),
    );
    return ([result].flat()[0].rowCount as number | null) ?? 0;
  }

  /** Hop takes the first column of the new row. */
  async insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    const text = `${this.spelled(sql, parameters)} RETURNING *`;
    const { rows } = await this.working(
      this.client.query<(string | null)[]>({ text, values: this.texts(parameters), rowMode: "array" }),
    );
    const key = rows[0]?.[0] ?? null;
    return key === null ? null : BigInt(key);
  }

  async cancel(): Promise<void> {
    if (!this.isWorking) return;
    const other = await connect(this.connection).catch(() => undefined);
    // Without a second connection, all that is left is to hang up.
    if (!other) return void this.client.connection.stream.destroy();
    await other.query("SELECT pg_cancel_backend($1)", [this.backend]).finally(() => other.end());
  }

  close(): Promise<void> {
    return this.client.end();
  }

  /** Once a transaction has run a query, PostgreSQL no longer lets it become read-write. */
  private async guard(): Promise<void> {
    if (this.access === "write" || this.isGuarded) return;
    this.isGuarded = true;
    await this.client.query("BEGIN READ ONLY; SELECT 1");
  }

  private async dropGuard(): Promise<void> {
    if (!this.isGuarded) return;
    this.isGuarded = false;
    await this.client.query("ROLLBACK");
  }

  private async layoutOf(text: string): Promise<Layout> {
    let layout = this.layouts.get(text);
    if (layout) return layout;
    const columns = await this.working(describeStatement(this.client, text)).catch(async (error: unknown) => {
      await this.dropGuard();
      throw error;
    });
    const unknown = columns.map(({ dataTypeID }) => dataTypeID).filter((id) => !this.typeNames.has(id));
    if (unknown.length > 0) {
      const { rows } = await this.client.query<{ oid: string; name: string }>(
        "SELECT oid, CASE typtype WHEN 'e' THEN 'text' ELSE typname END AS name FROM pg_catalog.pg_type WHERE oid = ANY($1)",
        [unknown],
      );
      for (const { oid, name } of rows) this.typeNames.set(Number(oid), name);
    }
    const types = columns.map(({ dataTypeID }) => this.typeNames.get(dataTypeID) ?? "");
    const fields = columns.map((column, index) => postgresField(column, types[index], this.connection));
    const readers = fields.map((field, index) => postgresReader(field, types[index], this.zone));
    layout = { fields, read: rowReader(fields, readers) };
    if (this.layouts.size > 100) this.layouts.clear();
    this.layouts.set(text, layout);
    return layout;
  }

  private spelled(sql: string, parameters: readonly Parameter[]): string {
    return this.withPlaceholders(sql, parameters, (parameter, index) =>
      postgresPlaceholder(parameter, index, this.connection),
    );
  }

  private texts(parameters: readonly Parameter[]): (string | null)[] {
    return parameters.map((parameter) => postgresText(parameter, this.zone));
  }

  private working<T>(work: Promise<T>): Promise<T> {
    this.isWorking = true;
    return work.finally(() => (this.isWorking = false));
  }
}

function isReadOnlyFault(error: unknown): boolean {
  const code = errorCode(error);
  return code === "25006" || code === "25001";
}

/** Asks for a statement's columns without running it, for which pg has no call. */
function describeStatement(client: Client, text: string): Promise<FieldDef[]> {
  return new Promise((succeed, fail) => {
    let columns: FieldDef[] = [];
    const request = {
      submit(wire: Wire): void {
        wire.parse({ name: "", text, types: [] }, true);
        wire.describe({ type: "S", name: "" }, true);
        wire.sync();
      },
      handleRowDescription: ({ fields }: { fields: FieldDef[] }) => void (columns = fields),
      handleReadyForQuery: () => succeed(columns),
      handleError: fail,
    };
    client.query(request);
  });
}
