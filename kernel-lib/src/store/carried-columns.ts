import type { Field } from "../values/field";
import { RowCodec } from "./columns";
import type { PlacedPart } from "./parts";
import { partsSql } from "./store-reader";

/**
 * SQL for rows that extend some of those in `part`: its columns as they are, beside the new ones of a query.
 */
export function extendedRowsSql(
  fields: readonly Field[],
  baseFields: readonly Field[],
  part: PlacedPart,
  added: { sql: string; firstRow: number; rows: number },
): string {
  const { sql, firstRow, rows } = added;
  const carried = new Set(new RowCodec(baseFields, undefined, true).columns.map(({ name }) => name));
  const exact = "coalesce(old.exact[:-2] || ',' || new.exact[2:], old.exact, new.exact) AS exact";
  const columns = new RowCodec(fields, undefined, true).columns.map(({ name }) =>
    name === "exact" ? exact : `${carried.has(name) ? "old" : "new"}.${name}`,
  );
  return `SELECT CASE WHEN old.n = new.n THEN old.n ELSE error('A cache gave its rows out of order.') END AS n, ${columns.join(", ")}
    FROM (FROM ${partsSql([part])} WHERE n >= ${firstRow} AND n < ${firstRow + rows}) AS old
    POSITIONAL JOIN (${sql}) AS new`;
}
