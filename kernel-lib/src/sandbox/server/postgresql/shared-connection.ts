// Several sessions on the one connection that PGlite has, each with its settings and its transaction.
import { setTimeout } from "node:timers/promises";
import { messageOf, Refusal } from "../../../errors";
import { Turns } from "../../../system/turns";
import type { Thing } from "./catalog";
import type { Footprint } from "./footprint";
import { asAdministrator, type Host } from "./host";
import type { Copying, Mirror } from "./mirror";
import { atomically, OWN_SCHEMA, PORTABLE_TEXT, quoted } from "./sql";
import type { Access, Transaction } from "./transaction";
import { CLEAR_LOG, commitForNow, reverse, START_LOGGING, watch } from "./undo";

/** What the connection knows of a session. */
export interface Seat {
  /** As SQL. */
  settings: string;
  transaction?: Transaction;
  /** Its temporary tables and views by key, with their names. */
  readonly temporaries: Map<string, string>;
}

/** How long a session that has a savepoint may idle before it loses the connection. */
const PATIENCE_MILLIS = 3000;
const COPYING = [...PORTABLE_TEXT, "check_function_bodies = off"]
  .map((setting) => `SET ${setting};`)
  .join("");

export class SharedConnection {
  /** Finishes reading the query that has the connection. */
  interruptReading?: () => Promise<void>;
  private readonly turns = new Turns();
  private readonly seats = new Set<Seat>();
  private current?: Seat;
  private lastUse = 0;
  private settings?: string;
  private readonly watched = new Set<string>();
  private hasLog = false;

  constructor(
    readonly host: Host,
    readonly mirror: Mirror,
  ) {}

  async take<T>(seat: Seat, work: () => Promise<T>): Promise<T> {
    this.seats.add(seat);
    for (;;) {
      const done = await this.turns.take(async () => {
        const other = this.current === seat ? undefined : this.current?.transaction;
        if (other?.isPinned && other.savepoints.length > 0 && Date.now() - this.lastUse < PATIENCE_MILLIS)
          return;
        await this.interruptReading?.();
        if (other) await this.setAside(other);
        this.current = seat;
        try {
          return { result: await work() };
        } finally {
          this.lastUse = Date.now();
        }
      });
      if (done) return done.result;
      await setTimeout(2);
    }
  }

  /** A turn that leaves the connection as it is. */
  peek<T>(work: () => Promise<T>): Promise<T> {
    return this.turns.take(work);
  }

  /** Runs work of our own outside the session's transaction, or inside where that cannot be left. */
  async copy(work: Copying): Promise<void> {
    const transaction = this.current?.transaction;
    if (transaction && !transaction.isPinned) await this.setAside(transaction);
    const isNested = transaction?.isOnConnection ?? false;
    if (transaction && isNested) transaction.hasDefined = true;
    await this.apply(COPYING);
    try {
      await atomically(this.host.client, isNested, work);
    } catch (error) {
      await this.mirror.reload().catch(() => undefined);
      throw error;
    }
  }

  async provide(extensions: readonly string[]): Promise<void> {
    const transaction = this.current?.transaction;
    if (transaction && this.host.isEmbedded) await this.setAside(transaction);
    if (!(await this.host.provide(extensions))) return;
    this.settings = undefined;
    await this.copy(this.mirror.readCatalog);
  }

  /** After a definition, in the transaction that made it. */
  async noteDefinitions(seat: Seat): Promise<void> {
    await this.apply(COPYING);
    await this.mirror.readCatalog();
    const isOwned = ({ key }: Thing): boolean =>
      [...this.seats].some(({ temporaries }) => temporaries.has(key));
    for (const thing of this.mirror.catalog.things) {
      const isTemporary =
        thing.schema === "pg_temp" && /^(table|view|sequence)$/.test(thing.kind) && !thing.owner;
      if (isTemporary && !isOwned(thing)) seat.temporaries.set(thing.key, thing.name);
    }
  }

  /** Renames the temporary tables of others that are in this statement's way, and gives the session's own back. */
  missingPrivacy(seat: Seat, { things, isDynamic }: Footprint): Copying | undefined {
    const { catalog } = this.mirror;
    const renames: [Thing, string][] = [];
    const ownNames = [...seat.temporaries].flatMap(([key, name]) => (catalog.get(key) ? name : []));
    for (const owner of this.seats) {
      for (const [key, name] of owner.temporaries) {
        const thing = catalog.get(key);
        if (!thing) continue;
        const isHidden = thing.name === `_${OWN_SCHEMA}_${thing.oid}`;
        if (owner === seat && isHidden) renames.push([thing, name]);
        if (owner !== seat && !isHidden && (isDynamic || things.has(thing) || ownNames.includes(name)))
          renames.unshift([thing, `_${OWN_SCHEMA}_${thing.oid}`]);
      }
    }
    if (renames.length === 0) return undefined;
    return async () => {
      for (const [thing, name] of renames)
        await this.run(`ALTER TABLE ${thing.identity} RENAME TO ${quoted(name)}`);
      await this.mirror.readCatalog();
    };
  }

  /** Makes the connection the session's own, for a statement with this footprint. */
  async enter(seat: Seat, footprint?: Access): Promise<void> {
    const { transaction } = seat;
    if (footprint && !transaction?.isPinned) {
      for (const { transaction: other } of this.seats)
        if (other !== transaction && other?.isSeenBy(footprint)) await this.flip(other);
    }
    if (transaction?.isHidden) await this.flip(transaction);
    if (transaction && footprint) await this.track(transaction, footprint);
    await this.apply(seat.settings);
    if (!transaction) return;
    const opening = transaction.isOnConnection ? [] : ["BEGIN", START_LOGGING];
    const statements = [...opening, ...transaction.waiting.splice(0)];
    transaction.isOnConnection = true;
    if (statements.length > 0) await this.run(statements.join("\n;"));
  }

  async end(seat: Seat, commits: boolean): Promise<void> {
    const { transaction } = seat;
    if (!transaction) return;
    let isKept = false;
    try {
      if (commits && transaction.isHidden) await this.flip(transaction);
      if (transaction.isOnConnection) await this.run(commits ? "COMMIT" : "ROLLBACK");
      isKept = commits;
    } finally {
      seat.transaction = undefined;
      if (!isKept) await this.takeBack(transaction);
    }
  }

  /** After a ROLLBACK TO, which may have taken back settings and definitions. */
  async recover(transaction: Transaction): Promise<void> {
    if (!transaction.hasDefined && transaction.unfilled.length === 0) return;
    this.settings = undefined;
    this.watched.clear();
    await this.apply(COPYING);
    await this.mirror.reload();
  }

  async leave(seat: Seat): Promise<void> {
    await this.end(seat, false);
    this.seats.delete(seat);
    if (this.hasLog && [...this.seats].every((other) => !other.transaction)) {
      this.hasLog = false;
      await this.copy(() => this.run(CLEAR_LOG).then());
    }
    const temporaries = [...seat.temporaries.keys()].flatMap((key) => this.mirror.catalog.get(key) ?? []);
    if (temporaries.length === 0) return;
    await this.copy(async () => {
      for (const { kind, identity } of temporaries)
        await this.run(`DROP ${kind} IF EXISTS ${identity} CASCADE`);
      await this.mirror.readCatalog();
    });
  }

  async executeAsAdministrator(sql: string): Promise<number> {
    await this.run(asAdministrator(this.host, sql));
    return 0;
  }

  /** Whether the rows that these tables lose are logged. */
  watches(tables: Iterable<Thing>): boolean {
    return [...tables].every(
      ({ kind, isPartitioned, oid }) => kind !== "table" || isPartitioned || this.watched.has(oid),
    );
  }

  private async track(transaction: Transaction, { written, losing, emptied }: Access): Promise<void> {
    for (const { oid } of written) transaction.tables.add(oid);
    this.hasLog ||= losing.size > 0;
    transaction.locksTables ||= emptied.size > 0;
    const unwatched = [...losing].filter((table) => !this.watches([table]));
    if (unwatched.length === 0) return;
    await this.copy(async () => {
      for (const { identity } of unwatched) await watch(this.host, identity);
    });
    unwatched.forEach(({ oid }) => this.watched.add(oid));
  }

  private async setAside(transaction: Transaction): Promise<void> {
    if (!transaction.isOnConnection) return;
    transaction.isOnConnection = false;
    if (transaction.hasFailed) {
      await this.run("ROLLBACK");
      this.settings = undefined;
      return this.recover(transaction);
    }
    transaction.isIrreversible ||= transaction.hasDefined;
    const ids = await commitForNow(this.host).catch((error: unknown) => {
      throw new Refusal(
        `A transaction with a deferred constraint cannot be rehearsed while other work goes on in its database (${messageOf(error)}).`,
      );
    });
    transaction.ids.push(ids);
  }

  /** Hides a transaction's changes, or shows them again. */
  private async flip(transaction: Transaction): Promise<void> {
    this.hasLog = true;
    await this.copy(async () => {
      await reverse(this.host, transaction.tables, transaction.ids);
      transaction.ids = [await commitForNow(this.host)];
      await this.run("BEGIN");
    });
    transaction.isHidden = !transaction.isHidden;
  }

  private async takeBack(transaction: Transaction): Promise<void> {
    this.settings = undefined;
    await this.recover(transaction);
    if (transaction.isIrreversible) {
      throw new Refusal(
        "A transaction that changed definitions cannot be rolled back in a rehearsal once other work went on in its database.",
      );
    }
    if (transaction.ids.length === 0) return;
    if (!transaction.isHidden) await this.flip(transaction);
    if (transaction.unfilled.length > 0) await this.mirror.records.unfill(transaction.unfilled);
  }

  private async apply(settings: string): Promise<void> {
    if (settings === this.settings) return;
    this.settings = undefined;
    const logging = this.current?.transaction?.isOnConnection ? START_LOGGING : "";
    await this.run(`RESET ALL; ${asAdministrator(this.host, settings)}; ${logging}`);
    this.settings = settings;
  }

  private run(sql: string): Promise<unknown> {
    return this.host.client.query(sql);
  }
}
