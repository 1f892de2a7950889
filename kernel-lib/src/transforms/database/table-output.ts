import { adding, namedBy } from "../../engine/passage";
import { each } from "../../engine/presentation";
import {
  type ConfigureContext,
  type OpenContext,
  type RunContext,
  type Step,
  type Transform,
  writer,
} from "../../engine/transform";
import { InspectorError } from "../../errors";
import { clockAt } from "../../formats/database/clock-text";
import { quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { MemoryGuard } from "../../system/memory-guard";
import { textFormatter } from "../../values/convert";
import { timeZoneNamed } from "../../values/dates/time-zone";
import { appendFields, type Field, newField, requireField, type ValueEnvironment } from "../../values/field";
import { Timestamp } from "../../values/timestamp";
import { concatRows, converted, type Row } from "../../values/value";
import { isRejectable, rejectOrThrow } from "../faults";
import { columnFields } from "../options/settings";
import { writingStep } from "../steps/row-by-row";
import { tableOf } from "./exchanges";
import { type ColumnSource, InsertStatement } from "./insert-statement";
import { readStructureOptions, type StructureOptions, updateStructure } from "./table-structure";
import { Target } from "./target";
import { noteRejected, readCommitSize, Transaction } from "./writing";

interface Options {
  readonly transformName: string;
  readonly target: Target;
  readonly schema?: string;
  readonly table: string;
  /** The field that names each row's table. */
  readonly tableField?: string;
  readonly storesTableField: boolean;
  /** The date whose first digits end each row's table name. */
  readonly partition?: { readonly field: string; readonly digits: number };
  /** By default every field goes to the column of its name. */
  readonly columns?: readonly ColumnSource[];
  readonly truncates: "never" | "with rows" | "always";
  readonly structure?: StructureOptions;
  readonly commitSize: number;
  /** Rows pass on only once they are committed. */
  readonly isBatched: boolean;
  readonly ignoresErrors: boolean;
  readonly keyField?: string;
  readonly environment: ValueEnvironment;
}

export const tableOutput: Transform = {
  ids: ["TableOutput"],
  label: "Table output",
  family: "database",
  exchanges(settings, context) {
    const columns = settings.flag("specify_fields")
      ? columnFields(settings, "fields/field", "column_name", "stream_name")
      : undefined;
    return { writes: { to: tableOf(settings, context), columns } };
  },
  shows: {
    Connection: "connection",
    Schema: "schema",
    Table: "table",
    Columns: each("fields/field", "{column_name} = {stream_name}"),
  },
  nature: (settings) =>
    writer(settings.flag("return_keys") && "its rows get the keys that the database generates"),
  // The database may make a key of any value that it is given.
  passes: (step) => [
    adding(
      step,
      step.settings.flag("specify_fields")
        ? namedBy(step, "fields/field/stream_name")
        : [...step.inputFields.keys()],
    ),
  ],
  storesRows: true,
  configure(settings, context) {
    const options = readOptions(settings, context);
    return {
      effects: options.target.effects(
        { ...options, table: fixedTable(options) },
        unsupportedOption(options, context),
      ),
      open: (opening) => open(options, opening),
    };
  },
};

function readOptions(settings: XmlElement, context: ConfigureContext): Options {
  const { variables, environment } = context;
  const resolved = (path: string): string | undefined => variables.resolve(settings.text(path));
  const tableField = settings.flag("tablename_in_field") ? (resolved("tablename_field") ?? "") : undefined;
  const digits = settings.flag("partitioning_daily") ? 8 : settings.flag("partitioning_monthly") ? 6 : 0;
  const isPartitioned = settings.flag("partitioning_enabled");
  const truncates = settings.flag("truncate") && !isPartitioned && tableField === undefined;
  const commitSize = readCommitSize(settings, context);
  return {
    transformName: context.transformName,
    target: new Target(settings, context),
    schema: resolved("schema"),
    table: resolved("table") ?? "",
    tableField,
    storesTableField: settings.flag("tablename_in_table"),
    partition: isPartitioned && digits ? { field: resolved("partitioning_field") ?? "", digits } : undefined,
    columns: settings.flag("specify_fields")
      ? settings.children("fields/field").map((element) => ({
          column: element.text("column_name") ?? "",
          field: element.text("stream_name") ?? "",
        }))
      : undefined,
    truncates: !truncates ? "never" : settings.flag("only_when_have_rows") ? "with rows" : "always",
    structure: isPartitioned || tableField !== undefined ? undefined : readStructureOptions(settings),
    commitSize: commitSize > 0 ? commitSize : Infinity,
    isBatched: settings.flag("use_batch", true) && commitSize > 0 && !settings.flag("return_keys"),
    ignoresErrors: settings.flag("ignore_errors"),
    keyField: settings.flag("return_keys") ? resolved("return_field") : undefined,
    environment,
  };
}

/** Undefined if each row chooses its table. */
function fixedTable({ table, tableField, partition }: Options): string | undefined {
  return tableField || partition ? undefined : table;
}

function unsupportedOption(options: Options, { handlesErrors }: ConfigureContext): string | undefined {
  const { type } = options.target;
  if (options.keyField && type === "DUCKDB") return "DuckDB returns no generated keys to Hop.";
  if (options.isBatched && handlesErrors && type !== "POSTGRESQL" && type !== "MYSQL") {
    return 'Error handling with "Use batch update for inserts" is supported only on PostgreSQL and MySQL.';
  }
  return undefined;
}

function open(options: Options, opening: OpenContext): Step {
  const { inputFields } = opening;
  const { keyField, environment } = options;
  const added = keyField ? [newField(keyField, "Integer", environment)] : [];
  return writingStep(appendFields(inputFields, added), (context) => {
    const { target, commitSize } = options;
    const table = fixedTable(options);
    return Transaction.use({ connection: target.connection, table, commitSize }, context, (transaction) =>
      write(options, opening, context, transaction),
    );
  });
}

async function write(
  options: Options,
  opening: OpenContext,
  context: RunContext,
  transaction: Transaction,
): Promise<void> {
  const { inputFields, handlesErrors } = opening;
  const { connection } = options.target;
  const { input, output } = context;
  const usesSavepoints = handlesErrors && connection.type === "POSTGRESQL";
  const isBatched = options.isBatched && !usesSavepoints;
  // Copies share it, so that none empties the table after another has begun.
  const state = context.shared(`truncation by ${options.transformName}`, () => ({ isDone: false }));
  const truncate = async (): Promise<void> => {
    if (options.truncates === "never" || state.isDone) return;
    state.isDone = true;
    const table = quoteTable(options.schema, options.table, connection);
    await transaction.run((database) => database.execute(`${connection.dialect.truncate} ${table}`));
  };

  // Rows whose fate is all the same go into one statement.
  const goesAlone = handlesErrors || options.ignoresErrors || options.keyField !== undefined;
  let statement: InsertStatement | undefined;
  // Hop commits all tables when one of them has had its share of rows.
  const counts = new Map<string, number>();
  const countOf = (table: string): number => counts.get(table) ?? 0;
  const waiting: Row[] = [];
  const guard = new MemoryGuard("the rows of one commit");
  const passOn = (): void => {
    context.count("Output", waiting.length);
    waiting.splice(0).forEach((row) => output.put(row));
  };

  async function send(): Promise<void> {
    if (!statement) return;
    const { rows, work } = statement.take(options.keyField !== undefined);
    if (rows.length === 0) return;
    const withKey = (key: bigint | null): Row[] =>
      rows.map((row) => (options.keyField ? concatRows(row, [key]) : row));
    const reject = (row: Row, error: unknown): Promise<void> =>
      noteRejected(options.transformName, inputFields, row, error);
    try {
      const key = usesSavepoints
        ? transaction.withSavepoint(work)
        : rows.length > 1
          ? transaction.sendTogether(rows, work, reject)
          : transaction.run(work);
      waiting.push(...withKey(await key));
      transaction.count(rows.length);
      counts.set(statement.table, countOf(statement.table) + rows.length);
    } catch (error) {
      if (rows.length === 1) await reject(rows[0], error);
      if (options.ignoresErrors && !isBatched && !handlesErrors && isRejectable(error))
        waiting.push(...withKey(null));
      else rejectOrThrow(error, rows[0], isBatched ? "TOP0002" : "TOP001", handlesErrors, context);
    }
    if (countOf(statement.table) >= options.commitSize && counts.delete(statement.table))
      await transaction.commit();
    if (!isBatched || transaction.isClean) passOn();
  }

  let tableOf: ReturnType<typeof tableNamer> | undefined;
  let structure = context.copy === 0 ? options.structure : undefined;
  for await (const rows of input) {
    await truncate();
    if (structure)
      await updateStructure(
        transaction,
        quoteTable(options.schema, options.table, connection),
        inputFields,
        structure,
      );
    structure = undefined;
    for (const row of rows) {
      tableOf ??= tableNamer(options, inputFields);
      const table = tableOf(row);
      if (!table) throw new InspectorError("The name of the table is empty.");
      if (table !== statement?.table) {
        await send();
        statement = new InsertStatement(
          connection,
          options.schema,
          table,
          columnsOf(options, inputFields),
          inputFields,
        );
      }
      guard.hold(row);
      const count = statement.add(row);
      if (goesAlone || statement.isFull || count + countOf(table) >= options.commitSize) await send();
    }
    await send();
  }
  if (options.truncates === "always") await truncate();
  await transaction.commit();
  passOn();
}

function columnsOf(
  { columns, tableField, storesTableField }: Options,
  fields: readonly Field[],
): readonly ColumnSource[] {
  if (columns) return columns;
  const skipped = tableField === undefined || storesTableField ? -1 : requireField(fields, tableField);
  return fields.flatMap(({ name }, index) => (index === skipped ? [] : [{ column: name, field: name }]));
}

function tableNamer(
  { table, tableField, partition, environment }: Options,
  fields: readonly Field[],
): (row: Row) => string | null {
  if (tableField !== undefined) {
    const position = requireField(fields, tableField);
    const format = textFormatter(fields[position], environment);
    return (row) => format(row[position]);
  }
  if (!partition) return () => table;
  const position = requireField(fields, partition.field);
  const zone = timeZoneNamed(environment.timeZone);
  return (row) => {
    const value = converted(row[position]);
    const instant = value instanceof Date ? Timestamp.fromMillis(value.getTime()) : value;
    if (!(instant instanceof Timestamp))
      throw new InspectorError(`The partitioning field "${partition.field}" holds no date.`);
    return `${table}_${clockAt(instant, zone).date.replaceAll("-", "").slice(0, partition.digits)}`;
  };
}
