// Table output's "Automatically update table structure".
import { columnType } from "../../formats/database/column-types";
import type { Database } from "../../formats/database/database";
import { quoteName } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, indexOfField } from "../../values/field";
import { isRejectable } from "../faults";
import type { Transaction } from "./writing";

export interface StructureOptions {
  readonly recreates: boolean;
  readonly addsColumns: boolean;
  readonly dropsColumns: boolean;
  readonly changesTypes: boolean;
}

export function readStructureOptions(settings: XmlElement): StructureOptions | undefined {
  if (!settings.flag("auto_update_table_structure")) return undefined;
  return {
    recreates: settings.flag("always_drop_and_recreate"),
    addsColumns: settings.flag("add_columns"),
    dropsColumns: settings.flag("drop_columns"),
    changesTypes: settings.flag("change_column_types"),
  };
}

/** Fits the table to all fields of the input, whatever the transform maps. Its name is quoted. */
export async function updateStructure(
  transaction: Transaction,
  table: string,
  fields: readonly Field[],
  { recreates, addsColumns, dropsColumns, changesTypes }: StructureOptions,
): Promise<void> {
  const definition = (field: Field, { connection }: Database): string =>
    `${quoteName(field.name, connection)} ${columnType(field, connection)}`;
  const change = async (statement: (database: Database) => string): Promise<void> => {
    await transaction.run((database) => database.execute(statement(database)));
    await transaction.commit();
  };
  const add = (field: Field): Promise<void> =>
    change((database) => `ALTER TABLE ${table} ADD COLUMN ${definition(field, database)}`);
  const drop = ({ name }: Field): Promise<void> =>
    change(({ connection }) => `ALTER TABLE ${table} DROP COLUMN ${quoteName(name, connection)}`);

  if (recreates) {
    // Hop goes on with a table that it cannot drop.
    await transaction
      .withSavepoint((database) => database.execute(`DROP TABLE IF EXISTS ${table}`))
      .catch((error: unknown) => (isRejectable(error) ? undefined : Promise.reject(error)));
  }
  await change(
    (database) =>
      `CREATE TABLE IF NOT EXISTS ${table} (${fields.map((field) => definition(field, database)).join(", ")})`,
  );
  const columns = await transaction.run((database) => database.describe(`SELECT * FROM ${table}`));
  const columnOf = ({ name }: Field): Field | undefined => columns[indexOfField(columns, name)];
  for (const field of addsColumns ? fields : []) if (!columnOf(field)) await add(field);
  for (const column of dropsColumns ? columns : [])
    if (indexOfField(fields, column.name) < 0) await drop(column);
  for (const field of changesTypes ? fields : []) {
    const column = columnOf(field);
    if (!column || fits(field, column)) continue;
    // As in Hop, the column's values are lost.
    await drop(column);
    await add(field);
  }
}

function fits({ type, length = -1, precision = -1 }: Field, column: Field): boolean {
  const [room, scale] = [column.length ?? -1, column.precision ?? -1];
  if (type !== column.type) return false;
  if (type === "String") return length <= room && (length >= 0 || room <= 0);
  return (type !== "Number" && type !== "BigNumber") || (length === room && precision === scale);
}
