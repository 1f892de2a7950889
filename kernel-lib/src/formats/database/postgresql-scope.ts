import type { Client } from "pg";
import { InspectorError, messageOf } from "../../errors";
import { errorCode } from "../../system/file-errors";
import type { Connection, OpenOptions } from "./dialect";
import { isPooled } from "./postgresql-client";
import { splitStatements } from "./sql-text";

const BEGINNING = /^(begin|start)\b|^(commit|end|rollback|abort)\b.*\band\s+chain$/is;
const TRANSACTION_CONTROL = /^(begin|start|commit|end|rollback|abort|set|reset)\b/i;
/** The start of a statement that changes a setting for the rest of the session. */
const SESSION_CHANGE =
  /^set\s+(?!\s*(local|transaction|constraints|session\s+characteristics)\b)(session\s+(?!\s*authorization\b))?/i;
const RESET = /^reset\s+(?!all$)([\w.]+)$/i;
/** A statement such as VACUUM, or a procedure that commits. */
const NEEDS_NO_TRANSACTION = ["25001", "2D000"];

/**
 * Puts a connection's settings around its statements. A pooler such as PgBouncer gives each transaction
 * another server process, so a setting of the session would be lost to us and left to other clients.
 * Settings are therefore made inside each transaction, except by a writer with a process of its own.
 */
export class SessionScope {
  private readonly settings: [name: string, value: string][];
  /** The user's SET statements, as SET LOCAL. */
  private readonly changes: string[] = [];
  private readonly access: OpenOptions["access"];
  private readonly opening: string;
  private isOpen = false;

  constructor(
    private readonly connection: Connection,
    private readonly client: Client,
    { access, snapshot }: OpenOptions,
    private readonly timeZone: string,
    public ownsProcess = false,
  ) {
    this.access = access;
    this.opening = access === "write" ? "BEGIN;" : beginReading(snapshot);
    const schema = connection.options.get("currentschema");
    this.settings = Object.entries({
      TimeZone: timeZone,
      DateStyle: "ISO",
      extra_float_digits: "3",
      bytea_output: "hex",
      standard_conforming_strings: "on",
      ...(schema && { search_path: schema }),
    });
  }

  async start(): Promise<void> {
    const { client, connection } = this;
    if (this.access !== "write") {
      this.changes.push(...connection.setup.flatMap((sql) => asLocalChange(sql) ?? []));
      return;
    }
    this.ownsProcess = !(await isPooled(client));
    if (this.ownsProcess) await client.query(this.settingsSql(false));
    for (const sql of connection.setup) await this.execute(sql, (text) => this.runAlone(text));
  }

  /** Makes sure that the settings hold. A reader's transaction is read-only, and is never committed. */
  async enter(): Promise<void> {
    if (this.ownsProcess || this.client.getTransactionStatus() !== "I") return;
    this.isOpen = true;
    // Once a transaction has run a query, PostgreSQL no longer lets it become read-write.
    await this.applySettings(this.opening);
  }

  /** Ends the transaction that `enter` began. Only a reader with no writer beside it keeps its own. */
  async leave(hasFailed: boolean): Promise<void> {
    if (this.isOpen && (hasFailed || this.access !== "read")) {
      this.isOpen = false;
      await this.control(this.access === "write" && !hasFailed ? "COMMIT" : "ROLLBACK");
    } else if (hasFailed && !this.ownsProcess) {
      await this.awaitStatus();
    }
  }

  async around<T>(work: () => Promise<T>): Promise<T> {
    let result: T;
    try {
      await this.enter();
      result = await work();
    } catch (error) {
      await this.leave(true).catch(() => undefined);
      throw error;
    }
    await this.leave(false);
    return result;
  }

  /** For SQL without parameters, which may begin a transaction or change the session. Gives the first result. */
  async execute<T>(sql: string, run: (sql: string) => Promise<T>): Promise<T> {
    if (this.ownsProcess) return run(sql);
    const [first = "", ...others] = splitStatements(sql, "postgresql");
    if (others.length > 0 && [first, ...others].some((text) => TRANSACTION_CONTROL.test(text))) {
      const result = await this.execute(first, run);
      for (const text of others) await this.execute(text, run);
      return result;
    }
    if (this.access === "write" && BEGINNING.test(first)) {
      const result = await run(sql);
      await this.applySettings("");
      return result;
    }
    const change = asLocalChange(first);
    const isAlone = this.client.getTransactionStatus() === "I" && this.access === "write";
    try {
      const result = await this.around(() => run(change ?? sql));
      if (change) this.changes.push(change);
      return result;
    } catch (error) {
      if (!isAlone || !NEEDS_NO_TRANSACTION.includes(errorCode(error) ?? "")) throw error;
      return this.withoutTransaction(() => run(sql), error);
    }
  }

  /** A pooler can hand the server process on only if no transaction is left open. */
  async end(): Promise<void> {
    if (this.client.getTransactionStatus() !== "I") await this.client.query("ROLLBACK");
  }

  private async withoutTransaction<T>(work: () => Promise<T>, fault: unknown): Promise<T> {
    if (this.changes.length > 0 || this.connection.options.get("currentschema")) {
      throw new InspectorError(
        `${messageOf(fault)}, and behind a pooler, currentSchema and SET hold only inside a transaction. ` +
          "Connect to the server itself, or use a connection without them",
      );
    }
    // This is one of the few settings that a pooler keeps for each client.
    await this.client.query(`SET TimeZone = ${this.client.escapeLiteral(this.timeZone)}`);
    return work();
  }

  private async applySettings(opening: string): Promise<void> {
    await this.client.query(opening + this.settingsSql(true));
    for (const text of this.changes) await this.runAlone(text);
  }

  settingsSql(isLocal: boolean): string {
    const calls = this.settings.map(
      ([name, value]) => `pg_catalog.set_config('${name}', ${this.client.escapeLiteral(value)}, ${isLocal})`,
    );
    return `SELECT ${calls.join(", ")}`;
  }

  /** The extended protocol takes only one statement at a time. */
  private runAlone(text: string): Promise<unknown> {
    const statement = { text, queryMode: "extended" };
    return this.client.query(statement);
  }

  private async control(sql: string): Promise<void> {
    await this.client.query(sql).catch(async (error: unknown) => {
      await this.awaitStatus().catch(() => undefined);
      throw error;
    });
  }

  /** pg reports a failure before the server has said whether the transaction goes on. */
  private async awaitStatus(): Promise<void> {
    await this.client.query("");
  }
}

export function beginReading(snapshot?: string): string {
  if (!snapshot) return "BEGIN READ ONLY;";
  return `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT '${snapshot}';`;
}

/** A SET or RESET as a statement that holds only until the end of its transaction. */
export function asLocalChange(sql: string): string | undefined {
  if (SESSION_CHANGE.test(sql)) return sql.replace(SESSION_CHANGE, "SET LOCAL ");
  return RESET.test(sql) ? sql.replace(RESET, "SET LOCAL $1 TO DEFAULT") : undefined;
}
