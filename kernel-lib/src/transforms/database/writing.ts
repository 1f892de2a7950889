import { rehearsing } from "../../engine/rehearsing";
import type { ConfigureContext, RunContext } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { Database } from "../../formats/database/database";
import { BATCH_ROWS, type Connection, type Parameter, type Result } from "../../formats/database/dialect";
import type { XmlElement } from "../../pipeline/xml";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { isRejectable } from "../faults";
import { parseCount } from "../options/settings";
import type { Compute } from "../steps/program";
import type { RowPlan } from "../steps/row-plan";

/** A statement that fails is tried in so many parts, and so is the part that fails. */
const PROBED_PARTS = 30;

export function readCommitSize(settings: XmlElement, { variables, environment }: ConfigureContext): number {
  const text = variables.resolve(settings.text("commit") ?? "0");
  const size = parseCount(text, environment);
  if (size === undefined) throw new InspectorError(`The commit size is "${text}", which is no number.`);
  return size;
}

export interface Change {
  readonly sql: string;
  readonly parameters: readonly Parameter[];
  /** Present if it reaches the database only with the commit. It hears of its own failure in a rehearsal. */
  readonly batched?: (error: unknown) => Promise<void>;
}

/** Within a transaction. Those that follow one another with the same SQL are sent together. */
export async function applyChanges(database: Database, changes: readonly Change[]): Promise<void> {
  for (let start = 0, end = 0; start < changes.length; start = end) {
    const { sql } = changes[start];
    while (changes[end]?.sql === sql && end - start < BATCH_ROWS) end++;
    await database.executeEach(
      sql,
      changes.slice(start, end).map(({ parameters }) => parameters),
    );
  }
}

/**
 * A writer's session and its open transaction. Only one transform runs at a time, so a writer that waited
 * for another's lock would wait for ever: it commits the other's rows first.
 */
export class Transaction {
  private isOpen = false;
  private isSpoilt = false;
  private uncommitted = 0;
  private deferred: Change[] = [];

  private constructor(
    private readonly database: Database,
    private readonly table: string | undefined,
    private readonly commitSize: number,
    private readonly context: RunContext,
    private readonly peers: Set<Transaction>,
  ) {}

  /**
   * Commits after `commitSize` changes and at the end, and rolls back on a failure or a stop. With a size
   * of 0 each statement stands alone. Without a `table` it may write to any.
   */
  static async use(
    { connection, table, commitSize }: { connection: Connection; table?: string; commitSize: number },
    context: RunContext,
    work: (transaction: Transaction) => Promise<void>,
  ): Promise<void> {
    const peers = context.shared(`transactions of ${connection.identity}`, () => new Set<Transaction>());
    const options = {
      access: "write",
      signal: context.signal,
      scratchFolder: await context.scratchFolder(),
    } as const;
    await Database.use(connection, options, async (database) => {
      const transaction = new Transaction(database, table, commitSize, context, peers);
      peers.add(transaction);
      try {
        await work(transaction);
        await transaction.commit();
      } finally {
        peers.delete(transaction);
      }
    });
  }

  /** Whether every change so far is committed. */
  get isClean(): boolean {
    return this.uncommitted === 0;
  }

  /** How many more changes the next commit takes. */
  get room(): number {
    return this.commitSize - this.uncommitted;
  }

  async run<T>(work: (database: Database) => Promise<T>): Promise<T> {
    const { file, dialect } = this.database.connection;
    for (const peer of this.peers) {
      const mayLock = file !== undefined || !peer.table || !this.table || peer.table === this.table;
      if (peer !== this && mayLock) await peer.commit();
    }
    if (!this.isOpen && this.commitSize > 0) {
      await this.database.execute("BEGIN");
      this.isOpen = true;
    }
    return work(this.database).catch((error: unknown) => {
      this.isSpoilt = this.isOpen && dialect.failureEndsTransaction;
      throw error;
    });
  }

  /** Takes back only this work if it fails. */
  async withSavepoint<T>(work: (database: Database) => Promise<T>): Promise<T> {
    return this.run(async (database) => {
      await database.execute("SAVEPOINT hop_row");
      try {
        return await work(database);
      } catch (error) {
        await database.execute("ROLLBACK TO SAVEPOINT hop_row");
        throw error;
      } finally {
        await database.execute("RELEASE SAVEPOINT hop_row");
      }
    }).finally(() => (this.isSpoilt = false));
  }

  /** If that fails in a rehearsal, it tries them on the database as it was, and blames the first that fails. */
  async sendTogether<Item, T>(
    items: readonly Item[],
    send: (database: Database, some: readonly Item[]) => Promise<T>,
    blame: (item: Item, error: unknown) => Promise<void> | undefined,
  ): Promise<T> {
    return this.run(async (database) => {
      const { failureEndsTransaction, syntax } = database.connection.dialect;
      const hasSavepoints = failureEndsTransaction && syntax !== "duckdb";
      async function attempt(some: readonly Item[]): Promise<T> {
        if (hasSavepoints) await database.execute("SAVEPOINT hop_rows");
        try {
          const result = await send(database, some);
          if (hasSavepoints) await database.execute("RELEASE SAVEPOINT hop_rows");
          return result;
        } catch (error) {
          if (!isRejectable(error)) throw error;
          // The failure ends the writer, and its transaction is rolled back.
          if (failureEndsTransaction)
            await database.execute(hasSavepoints ? "ROLLBACK TO SAVEPOINT hop_rows" : "ROLLBACK; BEGIN");
          const size = hasSavepoints ? Math.ceil(some.length / PROBED_PARTS) : 1;
          for (let start = 0; start < some.length; start += size) await part(some.slice(start, start + size));
          throw error;
        }
      }
      const part = (some: readonly Item[]): Promise<T> =>
        some.length > 1
          ? attempt(some)
          : send(database, some).catch(async (error: unknown) => {
              await blame(some[0], error);
              throw error;
            });
      if (!rehearsing.value?.probes) return send(database, items);
      return part(items).catch((error: unknown) => {
        if (items.length > 1 && syntax !== "sqlite") rehearsing.value?.noteProbe();
        throw error;
      });
    });
  }

  firstRow(sql: string, parameters: readonly Parameter[]): Promise<Result> {
    return this.run((database) => database.all(sql, parameters, 1));
  }

  /** A batched change reaches the database only with the commit, so lookups before that do not see it. */
  async change(sql: string, parameters: readonly Parameter[], batched?: Change["batched"]): Promise<void> {
    if (batched && this.commitSize > 0) this.deferred.push({ sql, parameters, batched });
    else await this.run((database) => database.execute(sql, parameters));
    this.count();
  }

  count(changes = 1): void {
    this.uncommitted += changes;
  }

  async commitIfDue(): Promise<void> {
    if (this.uncommitted >= this.commitSize) await this.commit();
  }

  async commit(): Promise<void> {
    const deferred = this.deferred.splice(0);
    if (deferred.length > 0)
      await this.sendTogether(deferred, applyChanges, ({ batched }, error) => batched?.(error));
    this.uncommitted = 0;
    if (!this.isOpen) return;
    this.isOpen = false;
    await this.database.execute("COMMIT");
    if (this.isSpoilt) {
      this.context.note(
        "A failed statement spoilt its transaction, so the rows since the commit before it were not saved, as in Hop.",
      );
    }
    this.isSpoilt = false;
  }
}

/** A rehearsal shows the rows that a database rejects, whatever the pipeline then does with them. */
export async function noteRejected(
  transform: string,
  fields: readonly Field[],
  row: Row,
  error: unknown,
): Promise<void> {
  if (isRejectable(error))
    await rehearsing.value?.noteRejected({ transform, fields, row, cause: error.message });
}

/** The same for a writer with a `RowPlan`: the slots and the computation to declare in place of these. */
export function notingRejected<T>(
  transform: string,
  { input }: RowPlan,
  reads: readonly number[],
  compute: Compute<T>,
): [readonly number[], Compute<T>] {
  if (!rehearsing.value?.probes) return [reads, compute];
  const { length } = reads;
  return [
    [...reads, ...input.keys()],
    async (values, cells, run) => {
      const row = cells.slice(length);
      try {
        return await compute(values.slice(0, length), cells.slice(0, length), run);
      } catch (error) {
        await noteRejected(transform, input, row, error);
        throw error;
      }
    },
  ];
}
