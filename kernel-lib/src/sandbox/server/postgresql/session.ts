import { InspectorError, messageOf, Refusal } from "../../../errors";
import type { Parser } from "../../../formats/database/statement-columns";
import {
  type Connection,
  NeedsToWrite,
  type OpenOptions,
  type Parameter,
  type Result,
  type SeparatingKey,
  type Session,
} from "../../../formats/database/dialect";
import { placeholderWriter } from "../../../formats/database/parameters";
import { isReadOnlyFault, PostgresSession } from "../../../formats/database/postgresql";
import { variationOfSql } from "../../../formats/database/varying-queries";
import type { Field } from "../../../values/field";
import { Backlog } from "./backlog";
import type { Catalog } from "./catalog";
import type { Differences } from "./differences";
import type { Original } from "./original";
import { Footprint } from "./footprint";
import type { Proof } from "./proof";
import { PreparedStatement } from "./preparation";
import { type Change, changeOf, Settings } from "./settings";
import type { Seat, SharedConnection } from "./shared-connection";
import { literal, quoted } from "./sql";
import { hasNoEffect, parseStatements, type Statement } from "./statement";
import { Transaction } from "./transaction";

const ABORTED = "current transaction is aborted, commands ignored until end of transaction block";
const MOST_PLANS = 200;

export interface Running {
  readonly shared: SharedConnection;
  readonly differences: Differences;
}

/** What the server sets up for a user. */
export interface Profile {
  readonly searchPath: readonly string[];
  /** SET statements. */
  readonly defaults: readonly string[];
}

/** What the sessions of one database share. */
export interface SessionHome {
  readonly original: Original;
  readonly source: Catalog;
  readonly parser: Parser;
  readonly folder: string;
  readonly isCancelled: boolean;
  readonly running?: Running;
  readonly reading: Proof;
  started(): Promise<Running>;
  profileOf(connection: Connection): Promise<Profile>;
}

/** What is known of a statement under the session's present settings. */
interface Plan {
  readonly statement: Statement;
  /** As the session got it, with `?` for its parameters. */
  readonly sql: string;
  onServer?: Footprint;
  route?: { readonly generation: number; readonly isLocal: boolean };
  prepared?: PreparedStatement;
}

/** Sends each statement to the copy, or to the real server if it only reads what is the same in both. */
export class RehearsedSession implements Session {
  readonly seat: Seat = { settings: "", temporaries: new Map() };
  private readonly settings = new Settings();
  private readonly withPlaceholders = placeholderWriter("postgresql");
  private readonly plans = new Map<string, Plan[]>();
  private searchPath: readonly string[] = [];
  private defaults: readonly string[] = [];
  private real?: Session;
  private local?: Running & { session: PostgresSession };
  private isWorkingInCopy = false;

  constructor(
    private readonly copy: SessionHome,
    readonly connection: Connection,
    private readonly options: OpenOptions,
  ) {}

  async start(): Promise<void> {
    await this.adoptSettings();
    for (const sql of this.connection.setup) await this.execute(sql, []);
  }

  async describe(sql: string, parameters: readonly Parameter[]): Promise<Field[]> {
    const plan = this.single(sql, parameters);
    if (!this.isLocal(plan)) return (await this.server()).describe(sql, parameters);
    return this.inTurn(plan, async (prepared, session) => {
      await prepared.prepare(false);
      await this.local?.shared.enter(this.seat);
      return session.describe(sql, parameters);
    });
  }

  async *query(sql: string, parameters: readonly Parameter[], limit: number): AsyncGenerator<Result> {
    const plan = this.single(sql, parameters);
    let hasRows = false;
    if (!this.isLocal(plan)) {
      try {
        for await (const result of (await this.server()).query(sql, parameters, limit, true)) {
          hasRows = true;
          yield result;
        }
        return;
      } catch (error) {
        if (hasRows || !(error instanceof NeedsToWrite) || this.options.access !== "write")
          throw this.failed(error);
      }
    }
    await using backlog = await this.inTurn(plan, async (prepared, session, { shared }) => {
      const { writes, isDynamic } = await prepared.prepare(true);
      return prepared.run(async () => {
        const results = new Backlog(session.query(sql, parameters, limit), shared, this.copy.folder);
        await results.begin(writes || isDynamic);
        return results;
      });
    });
    await this.noteSetting(plan);
    try {
      yield* backlog.results();
    } catch (error) {
      throw this.failed(error);
    }
  }

  async execute(sql: string, parameters: readonly Parameter[]): Promise<number> {
    const plans = this.plansOf(sql, parameters);
    if (plans.length === 1) return this.executeOne(plans[0], parameters);
    // Statements that are sent together are one transaction.
    const isImplicit =
      !this.seat.transaction && !plans.some(({ statement }) => "TransactionStmt" in statement.node);
    if (isImplicit) this.seat.transaction = new Transaction();
    const counts: number[] = [];
    try {
      for (const plan of plans) counts.push(await this.execute(plan.sql, parameters));
    } finally {
      if (isImplicit) await this.endTransaction(counts.length === plans.length);
    }
    return counts[0] ?? 0;
  }

  async executeEach(sql: string, lists: readonly (readonly Parameter[])[]): Promise<void> {
    return this.inCopy(this.single(sql, lists[0]), (session) => session.executeEach(sql, lists));
  }

  async firstRows(sql: string, lists: readonly (readonly Parameter[])[]): Promise<Result[]> {
    return this.inCopy(this.single(sql, lists[0]), (session) => session.firstRows(sql, lists));
  }

  /** The copy has a table's triggers once a statement that changes it is prepared. */
  async hasSeparateRows(table: string, keys: readonly SeparatingKey[]): Promise<boolean> {
    return this.inTurn(this.single(`DELETE FROM ${table}`, []), async (prepared, session, { shared }) => {
      await prepared.prepare(false);
      await shared.enter(this.seat);
      return session.hasSeparateRows(table, keys);
    });
  }

  insertForKey(sql: string, parameters: readonly Parameter[]): Promise<bigint | null> {
    return this.inCopy(this.single(sql, parameters), (session) => session.insertForKey(sql, parameters));
  }

  copyIn(sql: string, text: string): Promise<void> {
    return this.inCopy(this.single(sql, []), (session) => session.copyIn(sql, text));
  }

  async cancel(): Promise<void> {
    await (this.isWorkingInCopy ? this.local?.shared.host.cancel() : this.real?.cancel());
  }

  async close(): Promise<void> {
    await this.real?.close();
    const { local, seat } = this;
    if (!local || this.copy.isCancelled) return;
    await local.shared.take(seat, async () => {
      await local.shared.leave(seat);
      await local.session.prepared.forget().catch(() => undefined);
      await local.differences.review();
    });
  }

  private async executeOne(plan: Plan, parameters: readonly Parameter[]): Promise<number> {
    const { sql, statement } = plan;
    const { node } = statement;
    if ("TransactionStmt" in node) return this.control(plan).then(() => 0);
    this.requireUnspoilt();
    if ("VariableSetStmt" in node) return this.noteSetting(plan).then(() => 0);
    if (hasNoEffect(node)) return 0;
    if ("CopyStmt" in node && node.CopyStmt.is_from && !node.CopyStmt.filename)
      throw this.failed(new InspectorError("COPY from stdin failed: No source stream defined"));
    if (!this.isLocal(plan)) {
      try {
        return await (await this.server()).execute(sql, parameters);
      } catch (error) {
        if (!isReadOnlyFault(error)) throw this.failed(error);
      }
    }
    const count = await this.inCopy(plan, (session, { shared }) =>
      needsSuperuser(statement)
        ? shared.executeAsAdministrator(sql)
        : session.execute(withoutOwner(statement) ?? sql, parameters),
    );
    await this.noteSetting(plan);
    return count;
  }

  private async control({ sql, statement: { node } }: Plan): Promise<void> {
    const { kind, savepoint_name: name = "", chain } = "TransactionStmt" in node ? node.TransactionStmt : {};
    const { seat } = this;
    const { transaction } = seat;
    if (kind === "TRANS_STMT_BEGIN" || kind === "TRANS_STMT_START") {
      this.requireUnspoilt();
      seat.transaction ??= new Transaction();
    } else if (kind === "TRANS_STMT_COMMIT" || kind === "TRANS_STMT_ROLLBACK") {
      await this.endTransaction(kind === "TRANS_STMT_COMMIT");
      if (chain) seat.transaction = new Transaction();
    } else if (!name) {
      throw new Refusal("A prepared transaction cannot be rehearsed.");
    } else if (!transaction) {
      throw new InspectorError("A savepoint can only be used in transaction blocks");
    } else if (kind === "TRANS_STMT_SAVEPOINT") {
      this.requireUnspoilt();
      transaction.savepoints.push(name);
      transaction.waiting.push(sql);
    } else {
      const returns = kind === "TRANS_STMT_ROLLBACK_TO";
      if (!returns) this.requireUnspoilt();
      const { shared, session } = await this.joined();
      await shared
        .take(seat, async () => {
          if (!transaction.isOnConnection || transaction.waiting.length > 0) await shared.enter(seat);
          await session.execute(sql, []);
          transaction.savepoints.length = transaction.savepoints.lastIndexOf(name) + Number(returns);
          transaction.hasFailed = false;
          if (returns) await shared.recover(transaction);
        })
        .catch((error: unknown) => Promise.reject(this.failed(error)));
    }
  }

  private async endTransaction(commits: boolean): Promise<void> {
    const { local, seat } = this;
    try {
      await local?.shared.take(seat, () => local.shared.end(seat, commits && !seat.transaction?.hasFailed));
    } finally {
      seat.transaction = undefined;
      if (this.settings.endTransaction()) await this.adoptSettings();
    }
  }

  private async noteSetting({ statement }: Plan): Promise<void> {
    const change: Change | undefined = changeOf(statement.node, statement.sql);
    if (!change || (change.isLocal && !this.seat.transaction)) return;
    this.settings.apply(change);
    await this.adoptSettings().catch(async (error: unknown) => {
      this.settings.apply({ ...change, sql: undefined });
      await this.adoptSettings();
      throw this.failed(error);
    });
  }

  private async adoptSettings(): Promise<void> {
    await this.real?.close();
    this.real = undefined;
    this.plans.clear();
    ({ searchPath: this.searchPath, defaults: this.defaults } = await this.copy.profileOf(this.onServer));
    this.spellSettings();
  }

  private spellSettings(): void {
    this.seat.settings = [
      ...this.defaults,
      this.local?.session.scope.settingsSql(false) ?? "",
      `SET search_path = ${this.searchPath.map(literal).join() || "''"}`,
      ...this.settings.forCopy,
      ...(this.options.access === "write" ? [] : ["SET default_transaction_read_only = on"]),
    ].join("\n;");
  }

  private get onServer(): Connection {
    return { ...this.connection, setup: this.settings.forServer };
  }

  private async server(): Promise<Session> {
    return (this.real ??= await this.copy.original.session(this.onServer, this.options));
  }

  private async joined(): Promise<Running & { session: PostgresSession }> {
    if (this.local) return this.local;
    const running = await this.copy.started();
    const session = new PostgresSession(
      this.connection,
      running.shared.host.client,
      { access: "write" },
      true,
    );
    this.local = { ...running, session };
    this.spellSettings();
    return this.local;
  }

  private isLocal(plan: Plan): boolean {
    const { copy } = this;
    const mirror = copy.running?.shared.mirror;
    const generation = mirror?.generation ?? -1;
    if (plan.route?.generation === generation) return plan.route.isLocal;
    const footprint = (plan.onServer ??= new Footprint(
      copy.source,
      copy.parser,
      plan.statement.mentions,
      this.searchPath,
    ));
    // A read-only transaction does not keep dblink from writing.
    const mayLeave =
      [...footprint.things].some(({ kind, name }) => kind === "extension" && name === "dblink") ||
      (footprint.isDynamic && copy.original.facts.extensions.some(({ name }) => name === "dblink"));
    const isLocal =
      footprint.writes || footprint.obstacle !== undefined || mayLeave || !!mirror?.affects(footprint);
    const isElsewhere = [...footprint.read].some(({ kind }) => kind === "foreign table");
    if (!isLocal && (isElsewhere || footprint.isDynamic || variationOfSql(plan.sql, "postgresql")))
      copy.reading.isPossible = false;
    if (!isLocal) for (const { key } of footprint.read) copy.reading.seen.add(key);
    plan.route = { generation, isLocal };
    return isLocal;
  }

  private inCopy<T>(
    plan: Plan,
    work: (session: PostgresSession, running: Running) => Promise<T>,
  ): Promise<T> {
    return this.inTurn(plan, (prepared, session, running) => prepared.run(() => work(session, running)));
  }

  private async inTurn<T>(
    plan: Plan,
    work: (prepared: PreparedStatement, session: PostgresSession, running: Running) => Promise<T>,
  ): Promise<T> {
    const local = await this.joined();
    const prepared = (plan.prepared ??= new PreparedStatement(
      plan.statement,
      this.searchPath,
      this,
      local,
      this.copy.parser,
    ));
    return local.shared.take(this.seat, async () => {
      this.isWorkingInCopy = true;
      try {
        return await work(prepared, local.session, local);
      } catch (error) {
        throw this.failed(error);
      } finally {
        this.isWorkingInCopy = false;
      }
    });
  }

  private single(sql: string, parameters: readonly Parameter[]): Plan {
    this.requireUnspoilt();
    const plans = this.plansOf(sql, parameters);
    if (plans.length === 1) return plans[0];
    throw this.failed(
      new InspectorError(
        plans[0] ? "cannot insert multiple commands into a prepared statement" : "The SQL is empty",
      ),
    );
  }

  private plansOf(sql: string, parameters: readonly Parameter[]): Plan[] {
    let plans = this.plans.get(sql);
    if (plans) return plans;
    try {
      const text = this.withPlaceholders(sql, parameters, (_, index) => ` $${index + 1} `);
      const statements = parseStatements(text, this.copy.parser);
      if (statements.length > 1 && parameters.length > 0)
        throw new InspectorError("cannot insert multiple commands into a prepared statement");
      plans = statements.map((statement) => ({
        statement,
        sql: statements.length > 1 ? statement.sql : sql,
      }));
    } catch (error) {
      throw this.failed(new InspectorError(messageOf(error)));
    }
    if (this.plans.size > MOST_PLANS) this.plans.clear();
    this.plans.set(sql, plans);
    return plans;
  }

  private requireUnspoilt(): void {
    if (this.seat.transaction?.hasFailed) throw new InspectorError(ABORTED);
  }

  private failed(error: unknown): unknown {
    if (this.seat.transaction) this.seat.transaction.hasFailed = true;
    return this.options.access !== "write" && isReadOnlyFault(error)
      ? new NeedsToWrite(messageOf(error))
      : error;
  }
}

function needsSuperuser({ node }: Statement): boolean {
  const commands = "AlterTableStmt" in node ? (node.AlterTableStmt.cmds ?? []) : [];
  const isAboutTriggers = commands.map(
    (item) => "AlterTableCmd" in item && /TrigAll$/.test(item.AlterTableCmd.subtype ?? ""),
  );
  const isAboutCast =
    "CreateCastStmt" in node || ("DropStmt" in node && node.DropStmt.removeType === "OBJECT_CAST");
  return (
    "CreateExtensionStmt" in node || isAboutCast || (commands.length > 0 && !isAboutTriggers.includes(false))
  );
}

/** For a CREATE SCHEMA that names one. The copy has none of the server's roles. */
function withoutOwner({ node }: Statement): string | undefined {
  const {
    authrole,
    schemaname = authrole?.rolename,
    schemaElts,
    if_not_exists: mayExist,
  } = "CreateSchemaStmt" in node ? node.CreateSchemaStmt : {};
  if (!authrole || !schemaname || schemaElts) return undefined;
  return `CREATE SCHEMA ${mayExist ? "IF NOT EXISTS " : ""}${quoted(schemaname)}`;
}
