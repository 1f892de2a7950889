import { basename } from "node:path";
import { literalPattern, unreadable } from "../../formats/parquet/stored-values";
import type { LayerInfo } from "../../protocol/result";
import { sqlName } from "../../protocol/view-sql";
import { type Database, sqlPath } from "../../system/duckdb";
import type { ValueType } from "../../values/field";
import { DECIMAL_DIGITS, SMALL_INTEGER } from "./input-view";
import { SqlTimes } from "./times";

/** A large Parquet file is queried where it lies, since recording it would take far longer than any query. */
export interface ParquetTable {
  readonly path: string;
  /** As for a layer, the query that gives its rows. */
  readonly view: string;
  readonly info: LayerInfo;
}

/** Null for a file with geometry, or with another type that only our reader converts. */
export async function parquetTable(
  database: Database,
  path: string,
  timeZone: string,
  signal: AbortSignal,
): Promise<ParquetTable | null> {
  const file = sqlPath(literalPattern(path));
  const rows = `read_parquet(${file}, hive_partitioning = false, can_have_nan = true)`;
  const isSpecial = `EXISTS (FROM parquet_schema(${file}) WHERE type = 'INT96') OR EXISTS (FROM parquet_kv_metadata(${file}) WHERE key = 'geo')`;
  try {
    if ((await database.all(`SELECT ${isSpecial}`, signal))[0][0]) return null;
    const described = (await database.all(`DESCRIBE FROM ${rows}`, signal)).map((row) => row.map(String));
    const columns = described.flatMap(([name, sqlType]) => {
      const column = columnOf(sqlName(name), sqlType, new SqlTimes(timeZone));
      return column ? { name, ...column } : [];
    });
    if (columns.length < described.length) return null;
    const rowCount = await database.count(`SELECT count(*) FROM ${rows}`, signal);
    const info: LayerInfo = {
      ...{
        id: path,
        kind: "derived",
        title: basename(path),
        stream: { transform: basename(path), kind: "MAIN" },
      },
      ...{
        rowCount,
        streamRowCount: rowCount,
        streamEnded: true,
        ending: "completed",
        timeZone,
        geometryFields: [],
        notes: [],
      },
      fields: columns.map(({ name, type }) => ({ name, type })),
      capturedAt: new Date().toISOString(),
    };
    return {
      path,
      info,
      view: `SELECT ${columns.map(({ name, sql }) => `${sql} AS ${sqlName(name)}`).join(", ")} FROM ${rows}`,
    };
  } catch (error) {
    signal.throwIfAborted();
    throw unreadable(path, error);
  }
}

function columnOf(
  column: string,
  sqlType: string,
  times: SqlTimes,
): { type: ValueType; sql: string } | undefined {
  if (sqlType === "VARCHAR" || sqlType === "BOOLEAN")
    return { type: sqlType === "VARCHAR" ? "String" : "Boolean", sql: column };
  if (SMALL_INTEGER.test(sqlType)) return { type: "Integer", sql: `${column}::BIGINT` };
  // As `numberSql` does.
  if (sqlType === "DOUBLE") return { type: "Number", sql: `${column} + 0` };
  if (sqlType.startsWith("DECIMAL"))
    return { type: "BigNumber", sql: `${column}::${sqlType.replace(/\d+/, String(DECIMAL_DIGITS))}` };
  if (sqlType === "DATE" || sqlType === "TIMESTAMP")
    return { type: sqlType === "DATE" ? "Date" : "Timestamp", sql: `${column}::TIMESTAMP` };
  return sqlType === "TIMESTAMP WITH TIME ZONE"
    ? { type: "Timestamp", sql: times.fromMicros(`epoch_us(${column})`) }
    : undefined;
}
