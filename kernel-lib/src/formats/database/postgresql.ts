import { setTimeout } from "node:timers/promises";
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
  type Parameter,
  type Result,
  type Session,
  started,
} from "./dialect";
import { placeholderWriter } from "./parameters";
import { AS_TEXT, connect, copyIn, requestCancel } from "./postgresql-client";
import { SessionScope } from "./postgresql-scope";
import { postgresField, postgresPlaceholder, postgresReader, postgresText } from "./postgresql-types";

const USER_OBJECT = 16384;
const CANCEL_WAITS_MILLIS = [20, 100, 400];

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
  async open(connection, options) {
    return started(new PostgresSession(connection, await connect(connection), options));
  },
};

interface Layout {
  readonly fields: Field[];
  read(cells: (string | null)[]): Row;
}

/** Queries go by the extended protocol, which takes only one statement at a time. */
export class PostgresSession implements Session {
  private readonly zone: TimeZone;
  private readonly withPlaceholders = placeholderWriter("postgresql");
  private readonly typeNames = new Map<number, string>();
  private readonly layouts = new Map<string, Layout>();
  readonly scope: SessionScope;
  private readonly access: OpenOptions["access"];
  private isWorking = false;

  constructor(
    private readonly connection: Connection,
    private readonly client: Client,
    options: OpenOptions,
    /** Whether others see to the client's settings and transactions. It is then neither started nor closed. */
    isBorrowed = false,
  ) {
    this.access = options.access;
    this.zone = timeZoneNamed(connection.environment.timeZone);
    this.scope = new SessionScope(connection, client, options, this.zone.id, isBorrowed);
  }

  start(): Promise<void> {
    return this.scope.start();
  }

  async describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    const text = this.spelled(sql, parameters);
    return (await this.working(this.scope.around(() => this.layoutOf(text)))).fields;
  }

  async *query(sql: string, parameters: readonly Parameter[], limit: number): AsyncGenerator<Result> {
    const { default: Cursor } = await import("pg-cursor");
    const text = this.spelled(sql, parameters);
    const step = <T>(work: Promise<T>): Promise<T> =>
      this.working(work).catch(async (error: unknown) => {
        await this.scope.leave(true).catch(() => undefined);
        throw this.access !== "write" && isReadOnlyFault(error) ? new NeedsToWrite(messageOf(error)) : error;
      });
    const { fields, read } = await step(this.scope.enter().then(() => this.layoutOf(text)));
    const cursor = this.client.query(
      new Cursor<(string | null)[]>(text, this.texts(parameters), { rowMode: "array", types: AS_TEXT }),
    );
    let isOpen = true;
    const finish = async (): Promise<void> => {
      isOpen = false;
      await cursor.close();
      await this.scope.leave(false);
    };
    try {
      for (let left = limit || Infinity; isOpen; left -= BATCH_ROWS) {
        const wanted = Math.min(left, BATCH_ROWS);
        const cells = await step(cursor.read(wanted)).catch((error: unknown) => {
          isOpen = false;
          throw error;
        });
        if (cells.length < wanted || left === wanted) await finish();
        yield { fields, rows: cells.map(read) };
      }
    } finally {
      if (isOpen) await finish();
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const result = await this.working(
      parameters.length === 0
        ? this.scope.execute(sql, (text) => this.client.query(text))
        : this.scope.around(() => this.client.query(this.spelled(sql, parameters), this.texts(parameters))),
    );
    return ([result].flat()[0].rowCount as number | null) ?? 0;
  }

  /** Hop takes the first column of the new row. */
  async insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    const text = `${this.spelled(sql, parameters)} RETURNING *`;
    const { rows } = await this.working(
      this.scope.around(() =>
        this.client.query<(string | null)[]>({ text, values: this.texts(parameters), rowMode: "array" }),
      ),
    );
    const key = rows[0]?.[0] ?? null;
    return key === null ? null : BigInt(key);
  }

  async copyIn(sql: string, text: string): Promise<void> {
    await this.working(this.scope.around(() => copyIn(this.client, sql, Buffer.from(text))));
  }

  /** A request does nothing if it comes before its statement, or while that waits in a pooler's queue. */
  async cancel(): Promise<void> {
    for (const wait of CANCEL_WAITS_MILLIS) {
      if (!this.isWorking) return;
      await requestCancel(this.client).catch(() => undefined);
      await setTimeout(wait);
    }
    if (this.isWorking) this.client.connection.stream.destroy();
  }

  async close(): Promise<void> {
    if (!this.isWorking) await this.scope.end().catch(() => undefined);
    await this.client.end();
  }

  private async layoutOf(text: string): Promise<Layout> {
    let layout = this.layouts.get(text);
    if (layout) return layout;
    const columns = await describeStatement(this.client, text);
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

export function isReadOnlyFault(error: unknown): boolean {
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
