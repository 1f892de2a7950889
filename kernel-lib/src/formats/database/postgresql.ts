import { setTimeout } from "node:timers/promises";
import type { Client, Connection as Wire, FieldDef } from "pg";
import type { Batch } from "../../columns/batch";
import type { Spans } from "../../columns/spans";
import { messageOf } from "../../errors";
import { errorCode } from "../../system/file-errors";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { batchReader, rowReader } from "./columns";
import {
  BATCH_ROWS,
  type Connection,
  type Dialect,
  NeedsToWrite,
  type OpenOptions,
  type Parameter,
  type Result,
  type SeparatingKey,
  type Session,
  started,
} from "./dialect";
import { placeholderWriter } from "./parameters";
import { connect, copyIn, requestCancel } from "./postgresql-client";
import { type Answer, PreparedStatements } from "./postgresql-prepared";
import { type Cells, openCursor } from "./postgresql-rows";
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

/** The triggers with which a rehearsal logs rows change no other row. */
const SEPARATE_ROWS = `
  SELECT FROM pg_class c WHERE oid = to_regclass($1) AND relkind = 'r' AND NOT (relhasrules OR relhassubclass OR relrowsecurity)
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgname !~ '^hop_inspector_')
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid AND confupdtype IN ('c', 'n', 'd'))
    AND cardinality($2::text[]) = (
      SELECT count(*) FROM unnest($2::text[], $3::text[]) k (name, kind)
        JOIN pg_attribute a ON attrelid = c.oid AND attname = (parse_ident(name))[1] LEFT JOIN pg_collation o ON o.oid = attcollation
      WHERE concat(to_jsonb(a) ->> 'attgenerated', to_jsonb(o) ->> 'collisdeterministic') IN ('', 'true')
        AND atttypid = ANY (CASE kind WHEN 'text' THEN '{text,varchar,bpchar}' ELSE '{int2,int4,int8}' END::regtype[]))`;

interface Layout {
  readonly fields: Field[];
  read(cells: (string | null)[]): Row;
  readAll(length: number, columns: readonly Spans[]): Batch;
}

/** After so many batches, which a sample does not reach, the server makes the next while we work on one. */
const BATCHES_ON_DEMAND = 20;

/** Queries go by the extended protocol, which takes only one statement at a time. */
export class PostgresSession implements Session {
  private readonly zone: TimeZone;
  private readonly withPlaceholders = placeholderWriter("postgresql");
  private readonly typeNames = new Map<number, string>();
  private readonly layouts = new Map<string, Layout>();
  readonly scope: SessionScope;
  readonly prepared: PreparedStatements;
  private readonly access: OpenOptions["access"];
  private lastSpelled?: { sql: string; parameters: readonly Parameter[]; text: string };
  private isWorking = false;

  constructor(
    private readonly connection: Connection,
    private readonly client: Client,
    options: OpenOptions,
    /** Whether others see to the client's settings and transactions. It is then neither started nor closed. */
    isBorrowed = false,
  ) {
    this.access = options.access;
    this.prepared = new PreparedStatements(client);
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
    const text = this.spelled(sql, parameters);
    const step = <T>(work: Promise<T>): Promise<T> =>
      this.working(work).catch(async (error: unknown) => {
        await this.scope.leave(true).catch(() => undefined);
        throw this.access !== "write" && isReadOnlyFault(error) ? new NeedsToWrite(messageOf(error)) : error;
      });
    const { fields, read, readAll } = await step(this.scope.enter().then(() => this.layoutOf(text)));
    if (parameters.length > 0 && limit > 0 && limit < BATCH_ROWS) {
      const [{ rows }] = await step(this.runEach(sql, [parameters], limit));
      await this.scope.leave(false);
      yield { fields, rows: rows.map(read) };
      return;
    }
    const cursor = await openCursor(this.client, text, this.texts(parameters));
    let isOpen = true;
    const finish = async (): Promise<void> => {
      isOpen = false;
      await cursor.close();
      await this.scope.leave(false);
    };
    const fetch = (count: number): Promise<Cells> =>
      step(cursor.read(count, fields.length)).catch((error: unknown) => {
        isOpen = false;
        throw error;
      });
    let ahead: ReturnType<typeof fetch> | undefined;
    try {
      for (let left = limit || Infinity, batches = 1; isOpen || ahead; left -= BATCH_ROWS, batches++) {
        const wanted = Math.min(left, BATCH_ROWS);
        const cells = await (ahead ?? fetch(wanted));
        ahead = undefined;
        if (cells.length < wanted || left === wanted) await finish();
        else if (batches >= BATCHES_ON_DEMAND)
          (ahead = fetch(Math.min(left - wanted, BATCH_ROWS))).catch(() => {});
        const batch = readAll(cells.length, cells.columns);
        yield {
          fields,
          batch,
          get rows() {
            return batch.rows;
          },
        };
      }
    } finally {
      await ahead?.catch(() => {});
      if (isOpen) await finish();
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    if (parameters.length > 0)
      return (await this.working(this.scope.around(() => this.runEach(sql, [parameters], 0))))[0].count;
    const result = await this.working(this.scope.execute(sql, (text) => this.client.query(text)));
    return ([result].flat()[0].rowCount as number | null) ?? 0;
  }

  async executeEach(sql: string, lists: readonly (readonly Parameter[])[]): Promise<void> {
    await this.working(this.runEach(sql, lists, 0));
  }

  async firstRows(sql: string, lists: readonly (readonly Parameter[])[]): Promise<Result[]> {
    const { fields, read } = await this.working(this.layoutOf(this.spelled(sql, lists[0])));
    const answers = await this.working(this.runEach(sql, lists, 1));
    return answers.map(({ rows }) => ({ fields, rows: rows.map(read) }));
  }

  async hasSeparateRows(table: string, keys: readonly SeparatingKey[]): Promise<boolean> {
    const values = [table, keys.map(({ column }) => column), keys.map(({ kind }) => kind)];
    const { rowCount } = await this.working(this.client.query(SEPARATE_ROWS, values));
    return rowCount === 1;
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
    layout = { fields, read: rowReader(fields, readers), readAll: batchReader(fields, readers, this.zone) };
    if (this.layouts.size > 100) this.layouts.clear();
    this.layouts.set(text, layout);
    return layout;
  }

  private runEach(sql: string, lists: readonly (readonly Parameter[])[], limit: number): Promise<Answer[]> {
    const runs = lists.map((parameters) => this.texts(parameters));
    return this.prepared.run(this.spelled(sql, lists[0]), runs, limit, this.scope.ownsProcess);
  }

  private spelled(sql: string, parameters: readonly Parameter[]): string {
    const last = this.lastSpelled;
    // A loader sends one long statement again and again.
    if (
      last?.sql === sql &&
      last.parameters.length === parameters.length &&
      parameters.every(({ kind }, index) => kind === last.parameters[index].kind)
    )
      return last.text;
    const text = this.withPlaceholders(sql, parameters, (parameter, index) =>
      postgresPlaceholder(parameter, index, this.connection),
    );
    this.lastSpelled = { sql, parameters, text };
    return text;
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
