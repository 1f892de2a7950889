import type { ConfigureContext, RunContext } from "../../engine/transform";
import type { Connection, Parameter, SeparatingKey } from "../../formats/database/dialect";
import { quoteName, quoteTable } from "../../formats/database/names";
import { rowBinder } from "../../formats/database/parameters";
import type { XmlElement } from "../../pipeline/xml";
import { valueComparator } from "../../values/compare";
import { type Field, requireField } from "../../values/field";
import { pickValues, type Row } from "../../values/value";
import { requireText } from "../options/settings";
import { type Key, keyBinder, keyPositions, readKeys, whereClause } from "./keys";
import { Target } from "./target";
import { type Change, noteRejected, readCommitSize, type Transaction } from "./writing";

interface Assignment {
  readonly column: string;
  readonly field: string;
  readonly isUpdated: boolean;
}

/** What Insert / update, Update, Delete and Synchronize after merge have in common. */
export interface KeyedOptions {
  readonly transformName: string;
  readonly target: Target;
  readonly schema?: string;
  readonly table: string;
  readonly keys: readonly Key[];
  /** The columns that its keys compare for equality. */
  readonly key: readonly string[];
  readonly assignments: readonly Assignment[];
  readonly commitSize: number;
  readonly isBatched: boolean;
  readonly handlesErrors: boolean;
  readonly inserts?: boolean;
  /** A stored value is compared in the type of its field, instead of the other way round. */
  readonly comparesAsInput?: boolean;
}

export function readKeyedOptions(
  settings: XmlElement,
  context: ConfigureContext,
  isUpdated: (value: XmlElement) => boolean = () => true,
  table = context.variables.resolve(requireText(settings, "lookup/table", "Target table")),
): KeyedOptions {
  const { variables, handlesErrors } = context;
  const keys = readKeys(settings);
  return {
    transformName: context.transformName,
    target: new Target(settings, context),
    schema: variables.resolve(settings.text("lookup/schema")),
    table,
    keys,
    key: keys.flatMap(({ column, condition }) => (condition.startsWith("=") ? column : [])),
    assignments: settings.children("lookup/value").map((element) => ({
      column: element.text("name") ?? "",
      field: element.text("rename") ?? element.text("name") ?? "",
      isUpdated: isUpdated(element),
    })),
    commitSize: readCommitSize(settings, context),
    isBatched: settings.flag("use_batch"),
    handlesErrors,
  };
}

/** How the statements reach the database. */
export type TableAccess = Pick<Transaction, "firstRow" | "change">;

/** The rows of a table that an input row's keys select. */
export class KeyedTable {
  /** As SQL. */
  readonly name: string;
  /** Present if each row that is changed or inserted has its input row's key afterwards. */
  readonly separatingKeys?: SeparatingKey[];
  private readonly sql: Record<"select" | "insert" | "update" | "delete", string>;
  private readonly positions: number[];
  private readonly bindKeys: (row: Row) => Parameter[];
  private readonly bindAll: (row: Row) => Parameter[];
  private readonly bindUpdated: (row: Row) => Parameter[];

  constructor(
    private readonly options: KeyedOptions,
    private readonly fields: readonly Field[],
    private readonly connection: Connection,
    private readonly transaction: TableAccess,
    private readonly count: RunContext["count"],
  ) {
    const { keys, assignments } = options;
    const table = quoteTable(options.schema, options.table, connection);
    const where = whereClause(keys, connection);
    const columns = assignments.map(({ column }) => quoteName(column, connection));
    const updated = <T>(items: T[]): T[] => items.filter((_, index) => assignments[index].isUpdated);
    this.sql = {
      select: `SELECT ${columns.join(", ")} FROM ${table} ${where}`,
      insert: `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`,
      update: `UPDATE ${table} SET ${updated(columns).join(" = ?, ")} = ? ${where}`,
      delete: `DELETE FROM ${table} ${where}`,
    };
    const ofKeys = keyPositions(keys, fields);
    const bindValues = keyBinder(
      keys,
      ofKeys.map((position) => fields[position]),
      connection,
    );
    this.bindKeys = (row) => bindValues(pickValues(row, ofKeys));
    this.positions = assignments.map(({ field }) => requireField(fields, field));
    this.bindAll = rowBinder(fields, this.positions, connection);
    this.bindUpdated = rowBinder(fields, updated(this.positions), connection);
    this.name = table;
    const separating = keys.flatMap(({ column, condition, fields: [field] }): SeparatingKey | [] => {
      const name = quoteName(column, connection);
      const sources = assignments.filter((_, index) => columns[index] === name);
      const isKept =
        sources.length > 0 ? sources.every((source) => source.field === field) : !options.inserts;
      const type = condition.startsWith("=") && isKept && fields[requireField(fields, field)].type;
      return type === "Integer" || type === "String"
        ? { column: name, kind: type === "String" ? "text" : "integer" }
        : [];
    });
    if (separating.length === keys.length) this.separatingKeys = separating;
  }

  /** The same for rows whose `separatingKeys` the database may take for equal. */
  keyText(row: Row): string {
    return JSON.stringify(this.bindKeys(row).map(({ value }) => String(value).trimEnd().toWellFormed()));
  }

  /** Undefined if no row has the keys. Only the first of several is compared. */
  async find(row: Row): Promise<{ differs(): boolean } | undefined> {
    const keys = this.bindKeys(row);
    const { fields, rows } = await this.transaction.firstRow(this.sql.select, keys);
    this.count("Input");
    if (rows.length === 0) return undefined;
    const { environment } = this.connection;
    const differsAt = (position: number, index: number): boolean =>
      this.options.assignments[index].isUpdated &&
      (this.options.comparesAsInput
        ? valueComparator(this.fields[position], environment, fields[index])(row[position], rows[0][index])
        : valueComparator(
            fields[index],
            environment,
            this.fields[position],
          )(rows[0][index], row[position])) !== 0;
    return { differs: () => this.positions.filter(differsAt).length > 0 };
  }

  async insert(row: Row): Promise<void> {
    await this.transaction.change(this.sql.insert, this.bindAll(row));
    this.count("Output");
  }

  async update(row: Row): Promise<void> {
    await this.transaction.change(
      this.sql.update,
      [...this.bindUpdated(row), ...this.bindKeys(row)],
      this.batched(row),
    );
    this.count("Updated");
  }

  async delete(row: Row): Promise<void> {
    await this.transaction.change(this.sql.delete, this.bindKeys(row), this.batched(row));
    this.count("Updated");
  }

  private batched(row: Row): Change["batched"] {
    const { isBatched, transformName } = this.options;
    return isBatched ? (error) => noteRejected(transformName, this.fields, row, error) : undefined;
  }
}
