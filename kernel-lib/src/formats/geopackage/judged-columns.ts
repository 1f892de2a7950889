import { sqlName } from "../../protocol/view-sql";
import type { Field, ValueType } from "../../values/field";
import { type GeoPackageLayer, withGeoPackage } from "./layer";

/** SQL for whether a value is of its column's type. SQLite lets any column hold any value. */
const FITS: Partial<Record<ValueType, (column: string) => string>> = {
  Integer: (column) => `typeof(${column}) = 'integer'`,
  Number: (column) =>
    `typeof(${column}) = 'real' OR (typeof(${column}) = 'integer' AND ${column} = CAST(${column} AS REAL))`,
  Boolean: (column) => `${column} IN (0, 1)`,
};

/** All columns of a layer. One whose first `rowCount` values are not all of the declared type is text. Dates are not judged. */
export function judgedColumns(
  layer: GeoPackageLayer,
  rowCount: number,
  notes: string[],
): Promise<{ columns: Field[]; hasMoreRows: boolean }> {
  const tests = layer.columns.map(({ name, type }, position) => {
    const column = sqlName(name);
    const fits = FITS[type]?.(column);
    return `${fits ? `max(${column} NOTNULL AND NOT ifnull(${fits}, 0))` : "0"} AS "${position}"`;
  });
  return withGeoPackage(layer.path, async (database) => {
    const table = `main.${sqlName(layer.name)}`;
    const isWhole = rowCount === Infinity;
    const [misfits = {}] = await database.all(
      `WITH judged AS ${isWhole ? `(SELECT * FROM ${table})` : firstRowsOf(table, layer, rowCount)}
       SELECT ${tests.join(", ")} FROM judged LIMIT 1`,
    );
    const nextRow = !isWhole && (await database.get(`SELECT 1 FROM ${table} LIMIT 1 OFFSET ?`, [rowCount]));
    const columns = layer.columns.map((field, position): Field => {
      if (!misfits[position]) return field;
      notes.push(
        `"${field.name}" is text, since not all of its values are of the type ${field.type} that the file declares.`,
      );
      return { name: field.name, type: "String" };
    });
    return { columns, hasMoreRows: Boolean(nextRow) };
  });
}

/** In the order of reading. Asked for only some columns, SQLite might take a view's rows from an index. */
function firstRowsOf(table: string, { rowId }: GeoPackageLayer, count: number): string {
  return rowId
    ? `(SELECT * FROM ${table} ORDER BY ${rowId} LIMIT ${count})`
    : `MATERIALIZED (SELECT * FROM ${table} LIMIT ${count})`;
}
