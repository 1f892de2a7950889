import { oneForOne, unchanged } from "../../engine/passage";
import { each } from "../../engine/presentation";
import { type RunContext, type Transform, writer } from "../../engine/transform";
import { FatalError, InspectorError, Refusal } from "../../errors";
import { MemoryGuard } from "../../system/memory-guard";
import { textFormatter } from "../../values/convert";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import type { Row } from "../../values/value";
import { isRejectable } from "../faults";
import { requireText } from "../options/settings";
import { writingStep } from "../steps/row-by-row";
import { keyedExchange } from "./exchanges";
import { type KeyedOptions, KeyedTable, readKeyedOptions } from "./keyed-table";
import { keyPositions } from "./keys";
import { noteRejected, Transaction } from "./writing";

const OPERATIONS = ["insert", "update", "delete"] as const;
type Operation = (typeof OPERATIONS)[number];

interface Options extends KeyedOptions {
  readonly tableField?: string;
  readonly operationField: string;
  /** The value of that field for each of `OPERATIONS`. */
  readonly orders: readonly (string | undefined)[];
  readonly looksUp: boolean;
  /** Changed rows wait for their batch, while the others pass at once. */
  readonly hasBatches: boolean;
  readonly environment: ValueEnvironment;
}

/** The rows that wait for one statement on one table. Without an operation, it only counts skipped rows. */
interface Batch {
  readonly table: KeyedTable;
  readonly operation?: Operation;
  readonly rows: Row[];
  count: number;
}

export const synchronizeAfterMerge: Transform = {
  ids: ["SynchronizeAfterMerge"],
  label: "Synchronize after merge",
  family: "database",
  exchanges: keyedExchange,
  shows: {
    Connection: "connection",
    Table: "lookup/table",
    Keys: each("lookup/key", "{field} {condition}[ {name}][ and {name2}]"),
    Columns: each("lookup/value", "{name} = {rename}"),
  },
  nature: (settings, handlesErrors) =>
    writer(
      settings.flag("use_batch")
        ? "with batch updates, the database decides which rows pass"
        : handlesErrors && settings.flag("perform_lookup") && "its rows depend on which keys it finds",
    ),
  passes: (step) =>
    step.settings.flag("use_batch") || step.handlesErrors
      ? [{ ...unchanged(step), match: "values" }]
      : oneForOne(step),
  configure(settings, context) {
    const { variables, handlesErrors, environment } = context;
    const tableField = settings.flag("tablename_in_field")
      ? requireText(settings, "tablename_field", "Tablename field")
      : undefined;
    const table = tableField
      ? undefined
      : variables.resolve(requireText(settings, "lookup/table", "Target table"));
    const keyed = readKeyedOptions(settings, context, (value) => value.flag("update"), table ?? "");
    const wantsBatches = keyed.isBatched && keyed.commitSize > 0;
    const options: Options = {
      ...keyed,
      isBatched: false,
      comparesAsInput: true,
      tableField,
      operationField: requireText(settings, "operation_order_field", "Operation fieldname"),
      orders: OPERATIONS.map((operation) => variables.resolve(settings.text(`order_${operation}`))),
      looksUp: settings.flag("perform_lookup"),
      hasBatches: wantsBatches && !handlesErrors,
      environment,
    };
    const { target, commitSize } = options;
    const cannotWrite =
      wantsBatches && handlesErrors && target.type === "POSTGRESQL"
        ? 'On PostgreSQL, error handling with "Use batch update" is not supported.'
        : undefined;
    return {
      effects: target.effects({ ...options, table }, cannotWrite),
      open: ({ inputFields }) =>
        writingStep(inputFields, (run) =>
          Transaction.use({ connection: target.connection, table, commitSize }, run, (transaction) =>
            synchronize(options, inputFields, transaction, run),
          ),
        ),
    };
  },
};

async function synchronize(
  options: Options,
  fields: readonly Field[],
  transaction: Transaction,
  { input, output, count }: RunContext,
): Promise<void> {
  const { tableField, commitSize, hasBatches, handlesErrors, environment } = options;
  const requiredText = (name: string): ((row: Row) => string) => {
    const position = requireField(fields, name);
    const format = textFormatter(fields[position], environment);
    return (row) => {
      const text = format(row[position]);
      if (text === null) throw new InspectorError(`The field "${name}" is empty.`);
      return text;
    };
  };
  const orderOf = requiredText(options.operationField);
  const tableOf = tableField ? requiredText(tableField) : () => options.table;
  const keyNames = options.keys.flatMap((key) => key.fields);

  const tables = new Map<string, Map<Operation | undefined, Batch>>();
  function batchesOf(name: string): Map<Operation | undefined, Batch> {
    const table = new KeyedTable(
      { ...options, table: name },
      fields,
      options.target.connection,
      transaction,
      count,
    );
    const batches = new Map(
      [...OPERATIONS, undefined].map((operation) => [operation, { table, operation, rows: [], count: 0 }]),
    );
    tables.set(name, batches);
    return batches;
  }
  /** The row of a batch that has failed. */
  let culprit: Row | undefined;
  function reject(row: Row | undefined, error: unknown): Promise<void> | undefined {
    const blamed = culprit ?? row;
    culprit = undefined;
    return blamed && noteRejected(options.transformName, fields, blamed, error);
  }
  async function send({ table, operation, rows }: Batch): Promise<void> {
    if (!operation) return;
    for (const row of rows.splice(0))
      await table[operation](row).catch((error: unknown) => {
        culprit = row;
        throw error;
      });
  }

  const waiting: Row[] = [];
  const guard = new MemoryGuard("the rows of one commit");
  let changes = 0;
  /** Hop commits by the number of all changes, and again by the number of each kind. */
  async function add(batch: Batch, row: Row): Promise<void> {
    if (batch.operation) {
      if (hasBatches) guard.hold(row);
      if (hasBatches) [batch.rows, waiting].forEach((rows) => rows.push(row));
      else await batch.table[batch.operation](row);
      if (++changes % commitSize === 0) await send(batch).then(() => transaction.commit());
    } else if (waiting.length === 0) return;
    if (batch.count++ < Math.max(commitSize, 1)) return;
    if (commitSize === 0)
      throw new FatalError("With a commit size of 0, Hop fails after the second change of a kind.");
    batch.count = 0;
    if (batch.operation) await send(batch).then(() => transaction.commit());
    waiting.splice(0).forEach((passed) => output.put(passed));
  }

  await input.forEach(async (row) => {
    const ordered = OPERATIONS[options.orders.indexOf(orderOf(row))] as Operation | undefined;
    const name = tableOf(row);
    const batches = tables.get(name) ?? batchesOf(name);
    const batchOf = (operation?: Operation): Batch => batches.get(operation) as Batch;
    if (ordered !== "insert" && keyNames.length > options.keys.length)
      throw new InspectorError("Hop fails on a key with BETWEEN here.");
    let operation = ordered;
    let blamed: string | null = null;
    try {
      if (options.looksUp && ordered !== "insert") {
        const found = await batchOf().table.find(row);
        if (!found) {
          blamed = keyNames.join(", ");
          throw new InspectorError(`The table ${name} has no row with this row's key.`);
        }
        if (ordered === "update" && !found.differs()) operation = undefined;
      }
      if (operation === "update" && keyNames.length < options.keys.length)
        throw new FatalError("Hop cannot update by a key with IS NULL or IS NOT NULL here.");
      await add(batchOf(operation), row);
    } catch (error) {
      await reject(row, error);
      if (!handlesErrors || !isRejectable(error)) throw error;
      output.reject(row, { description: error.message, field: blamed, code: "SUYNC001" });
    }
    // Hop passes a rejected row on as well.
    if (!hasBatches || !operation) output.put(row);
  });

  const keyOf = rowGroupingKey(fields, keyPositions(options.keys, fields), environment);
  for (const batches of tables.values()) {
    const keys = [...batches.values()].flatMap(({ rows }) => [...new Set(rows.map(keyOf))]);
    if (new Set(keys).size < keys.length)
      throw new Refusal(
        'Several operations on one key are not supported with "Use batch update": Hop reorders them.',
      );
    // Deleting first frees the values that must be unique.
    for (const batch of [...batches.values()].reverse())
      await send(batch).catch(async (error: unknown) => {
        await reject(undefined, error);
        throw error;
      });
  }
  await transaction.commit();
  waiting.forEach((row) => output.put(row));
}
