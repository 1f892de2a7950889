import type { RunContext } from "../../engine/transform";
import { inContext, InspectorError } from "../../errors";
import type { Parameter, Result } from "../../formats/database/dialect";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { isRejectable, rejectOrThrow } from "../faults";
import { type KeyedOptions, KeyedTable, type TableAccess } from "./keyed-table";
import { applyChanges, type Change, noteRejected, Transaction } from "./writing";

/** Changes the table for one input row, and gives the row that passes on. */
export type Visit = (table: KeyedTable, row: Row) => Promise<Row | undefined>;

/** Visits the input rows. A row whose visit fails goes to the error hop with the `code`. */
export function changeRows(
  options: KeyedOptions,
  fields: readonly Field[],
  code: string,
  context: RunContext,
  visit: Visit,
): Promise<void> {
  const { target, table, commitSize, handlesErrors } = options;
  const { connection } = target;
  return Transaction.use({ connection, table, commitSize }, context, async (transaction) => {
    let keyed: KeyedTable | undefined;
    async function alone(row: Row): Promise<void> {
      keyed ??= new KeyedTable(options, fields, connection, transaction, context.count);
      const passed = await visit(keyed, row).catch(async (error: unknown) => {
        await noteRejected(options.transformName, fields, row, error);
        rejectOrThrow(error, row, code, handlesErrors, context);
      });
      if (passed) context.output.put(passed);
      await transaction.commitIfDue();
    }
    if (handlesErrors || commitSize < 2 || connection.dialect.syntax !== "postgresql")
      return context.input.forEach(alone);

    const together = new Together(options, fields, transaction, context, visit);
    let count = 0;
    for await (const rows of context.input) {
      for (let start = 0; start < rows.length;) {
        const group = together.group(rows, start);
        const isDone = group.length > 1 && (await together.changeAll(group));
        for (const [index, row] of isDone ? [] : group.entries())
          await alone(row).catch((error: unknown) =>
            Promise.reject(inContext(`Input row ${count + index + 1}`, error)),
          );
        start += group.length;
        count += group.length;
      }
    }
  });
}

/**
 * Visits many rows in two round trips: one for their lookups, and one for their changes. Where that fails, or might
 * give other rows than one visit after the other, it leaves all as it was.
 */
class Together implements TableAccess {
  private table?: KeyedTable;
  private isPossible = true;
  private areRowsSeparate?: boolean;
  private lookups: (readonly Parameter[])[] = [];
  private answers?: Promise<Result[]>;
  private changes: Change[] = [];
  private counts: Parameters<RunContext["count"]>[0][] = [];

  constructor(
    private readonly options: KeyedOptions,
    private readonly fields: readonly Field[],
    private readonly transaction: Transaction,
    private readonly context: RunContext,
    private readonly visit: Visit,
  ) {}

  /** The rows from `start` up to the next commit, or to one whose key has come before. */
  group(rows: readonly Row[], start: number): readonly Row[] {
    const group = rows.slice(start, start + (this.isPossible ? this.transaction.room : 1));
    const keys = new Set<string>();
    try {
      const repeated = this.keyed.separatingKeys
        ? group.findIndex((row) => keys.size === keys.add(this.keyed.keyText(row)).size)
        : -1;
      return repeated < 0 ? group : group.slice(0, repeated);
    } catch (error) {
      if (!isRejectable(error)) throw error;
      this.isPossible = false;
      return group;
    }
  }

  async changeAll(rows: readonly Row[]): Promise<boolean> {
    if (!this.isPossible) return false;
    const { transaction, context, options } = this;
    [this.lookups, this.changes, this.counts, this.answers] = [[], [], [], undefined];
    let passed: (Row | undefined)[];
    try {
      passed = await Promise.all(rows.map((row) => this.visit(this.keyed, row)));
      if (!options.isBatched && this.changes.length > 0)
        await transaction.withSavepoint((database) => applyChanges(database, this.changes));
    } catch (error) {
      if (!isRejectable(error)) throw error;
      return (this.isPossible = false);
    }
    if (!options.isBatched) transaction.count(this.changes.length);
    else
      for (const { sql, parameters, batched } of this.changes)
        await transaction.change(sql, parameters, batched);
    for (const name of this.counts) context.count(name);
    for (const row of passed) if (row) context.output.put(row);
    await transaction.commitIfDue();
    return true;
  }

  async firstRow(sql: string, parameters: readonly Parameter[]): Promise<Result> {
    const position = this.lookups.push(parameters) - 1;
    // The other visits ask before this goes on.
    this.answers ??= Promise.resolve().then(() =>
      this.transaction.withSavepoint(async (database) => {
        const { name, separatingKeys } = this.keyed;
        this.areRowsSeparate ??=
          separatingKeys !== undefined && (await database.hasSeparateRows(name, separatingKeys));
        if (!this.areRowsSeparate) throw new InspectorError("A lookup may depend on the change before it.");
        return database.firstRows(sql, this.lookups);
      }),
    );
    return (await this.answers)[position];
  }

  change(sql: string, parameters: readonly Parameter[], batched?: Change["batched"]): Promise<void> {
    this.changes.push({ sql, parameters, batched });
    return Promise.resolve();
  }

  private get keyed(): KeyedTable {
    const { options, fields } = this;
    return (this.table ??= new KeyedTable(
      options,
      fields,
      options.target.connection,
      this,
      (name) => void this.counts.push(name),
    ));
  }
}
