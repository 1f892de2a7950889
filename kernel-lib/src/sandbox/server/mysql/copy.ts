import { createHash } from "node:crypto";
import { Refusal } from "../../../errors";
import { type Connection, type OpenOptions, type Session, started } from "../../../formats/database/dialect";
import { Turns } from "../../../system/turns";
import {
  type CopyContext,
  MOST_CHECKED_BYTES,
  rowsFrom,
  type ServerCopy,
  type WrittenTable,
} from "../../server-copy";
import { wayToScratch } from "../messages";
import { keptMark } from "../scratch-claim";
import { wholeQuery } from "../whole-query";
import { checksumOf } from "./rows";
import { Catalog, holdsRows, type Thing } from "./catalog";
import { Mirror, readRecords, writeRecords } from "./mirror";
import { Scratch } from "./scratch";
import { RehearsedSession, type SessionHome } from "./session";
import { quoted, rowsOf } from "./sql";

const KEYS = `SELECT index_name, column_name, nullable FROM information_schema.statistics
  WHERE table_schema = ? AND table_name = ? AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`;

/** The copy of what is used of one MySQL or MariaDB server. */
export class MysqlCopy implements ServerCopy, SessionHome {
  isProvable = true;
  private readonly turns = new Turns();
  private readonly connections: Connection[] = [];
  private opening?: Promise<Scratch>;
  private readonly cancel = (): void => void this.original.cancel().catch(() => undefined);

  private constructor(
    private readonly connection: Connection,
    /** One read-only transaction, and so one snapshot. */
    private readonly original: Session,
    readonly mirror: Mirror,
    private readonly context: CopyContext,
  ) {
    context.signal.addEventListener("abort", this.cancel);
  }

  static async open(connection: Connection, context: CopyContext): Promise<MysqlCopy> {
    const setup = [
      "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
      "SET sql_mode = '', sql_quote_show_create = 1, net_write_timeout = 3600",
    ];
    // Without a current database, the server prints each name with its schema.
    const original = await connection.dialect.open(
      { ...connection, database: "", setup },
      { access: "read" },
    );
    try {
      await original.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", []);
      const mirror = new Mirror(
        original,
        await Catalog.read(original),
        await readRecords(context.folder),
        context,
      );
      return new MysqlCopy(connection, original, mirror, context);
    } catch (error) {
      await original.close();
      throw error;
    }
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.turns.take(work);
  }

  remark(text: string): void {
    this.context.remark(text);
  }

  scratch(): Promise<Scratch> {
    return (this.opening ??= this.openScratch());
  }

  async open(connection: Connection, options: OpenOptions): Promise<Session> {
    await this.resume();
    this.connections.push(connection);
    this.mirror.scratch?.requireApartFrom(connection);
    return started(new RehearsedSession(this, connection, options));
  }

  async writtenTables(): Promise<WrittenTable[]> {
    await this.resume();
    const { mirror, original, connection } = this;
    const { scratch } = mirror;
    if (!scratch) return [];
    await mirror.readCatalog(scratch);
    const tables: WrittenTable[] = [];
    for (const key of mirror.records.written) {
      const [before, after] = [mirror.source, mirror.catalog]
        .map(({ things }) => things.get(key))
        .map((thing) => (thing?.kind === "table" ? thing : undefined));
      const table = after ?? before;
      if (!table) continue;
      const { schema, name } = table;
      const columns = await (after
        ? rowsOf(scratch.session, KEYS, await scratch.placeOf(schema), name)
        : rowsOf(original, KEYS, schema, name));
      const [index] =
        columns.find(([own]) =>
          columns.every(([other, column, nullable]) => other !== own || (column && !nullable)),
        ) ?? [];
      const openCopy = (): Promise<Session> => this.open({ ...connection, setup: [] }, { access: "read" });
      tables.push({
        ...{ schema, name, key: columns.flatMap(([own, column]) => (own === index ? column : [])) },
        before: before && rowsFrom(quoted(schema, name), (sql) => original.query(sql, [], 0, false)),
        after: after && rowsFrom(quoted(schema, name), (sql) => wholeQuery(openCopy, sql)),
      });
    }
    return tables;
  }

  /** The definitions, and a checksum of each table that was read. */
  async proof(): Promise<string | undefined> {
    const { source, records } = this.mirror;
    const tables = [...new Set([...records.seen, ...records.written])]
      .sort()
      .flatMap((key): Thing | [] => source.things.get(key) ?? []);
    const isThere = await this.resume().then(
      () => true,
      () => false,
    );
    if (
      !this.isProvable ||
      !isThere ||
      tables.reduce((sum, { bytes }) => sum + bytes, 0) > MOST_CHECKED_BYTES
    )
      return undefined;
    const hash = createHash("sha256").update(
      JSON.stringify(
        [...source.things.values()]
          .filter(({ text }) => text)
          .map(({ key, text }) => key + text)
          .sort(),
      ),
    );
    for (const table of tables.filter(holdsRows))
      hash.update(await this.inTurn(() => checksumOf(table, this.original)));
    return hash.digest("hex");
  }

  async close(keep: boolean): Promise<void> {
    const { context } = this;
    const keeps = keep && !context.signal.aborted;
    try {
      if (!keeps) await this.resume().catch(() => undefined);
      await this.turns.idle;
      await (await this.opening?.catch(() => undefined))?.close(keeps);
      if (keeps) await writeRecords(context.folder, this.mirror.records);
    } finally {
      context.signal.removeEventListener("abort", this.cancel);
      await this.original.close();
    }
  }

  /** Goes on with what an earlier job has written. */
  private async resume(): Promise<void> {
    if (this.opening || (await keptMark(this.context.folder))) await this.inTurn(() => this.scratch());
  }

  private async openScratch(): Promise<Scratch> {
    const { connection, context, mirror } = this;
    if (!context.scratch)
      throw new Refusal(
        `A rehearsal that writes to MySQL or MariaDB needs a place for its copy. ${wayToScratch(connection)}`,
      );
    const scratch = await Scratch.open(
      context.scratch,
      [connection, ...this.connections],
      this.original,
      context.folder,
    );
    mirror.scratch = scratch;
    await mirror.readCatalog(scratch);
    return scratch;
  }
}
