import type { LayerInfo } from "../../protocol/result";
import { sqlFieldNames } from "../../protocol/view-sql";
import { decimalPartsSql, geometryColumns, numberSql, valueColumn } from "../../store/column-sql";
import type { StoreReader } from "../../store/store-reader";
import { type Database, sqlName, sqlText } from "../../system/duckdb";
import type { SqlTimes } from "./times";

export const DECIMAL_DIGITS = 38;
/** Text is read much faster into a decimal of this width. */
const SHORT_DECIMAL_DIGITS = 18;

/** How SQL sees a Geometry. It has its text or its bytes. */
export const GEOMETRY_STRUCT = "STRUCT(srid INTEGER, wkt VARCHAR, wkb BLOB)";

/** By field, what its type in SQL depends on: a BigNumber's most digits before and after the point, or whether a Timestamp has nanoseconds. */
export type Survey = ReadonlyMap<number, readonly number[]>;

export async function surveyOf(
  database: Database,
  reader: StoreReader,
  signal: AbortSignal,
): Promise<Survey> {
  const survey = new Map<number, number[]>();
  for (const [field, { type }] of reader.store.fields.entries()) {
    const column = valueColumn(field);
    const { digits, scale } = decimalPartsSql(column);
    const isPlain = `NOT contains(${column}, 'E')`;
    const point = `strpos(${column} || '.', '.')`;
    const figures =
      type === "BigNumber"
        ? `max(CASE WHEN ${isPlain} THEN ${point} - 1 - starts_with(${column}, '-')::INTEGER ELSE strlen(${digits}) - ${scale} END),
           max(CASE WHEN ${isPlain} THEN strlen(${column}) - ${point} ELSE ${scale} END)`
        : type === "Timestamp" && `bool_or(${column}::HUGEINT % 1000 <> 0)`;
    if (!figures) continue;
    const [found] = await database.all(`SELECT ${figures} FROM ${reader.table()}`, signal);
    survey.set(
      field,
      found.map((figure) => Math.max(0, Number(figure))),
    );
  }
  return survey;
}

/** The query that gives a store's rows by their fields' names, with types that hold every value. It adds to `notes`. */
export function inputView(
  { fields, assumedSrid }: LayerInfo,
  rows: string,
  survey: Survey,
  times: SqlTimes,
  notes: Set<string>,
): string {
  const columns = fields.map(({ name, type }, field) => {
    const column = valueColumn(field);
    if (type === "Number") return numberSql(field);
    if (type === "Date") return times.fromMicros(`(${column} * 1000)`);
    if (type === "Timestamp") {
      const [hasNanos] = survey.get(field) ?? [];
      if (!hasNanos) return times.fromMicros(`(${column}::HUGEINT // 1000)::BIGINT`);
      const fault = `"${name}" has nanoseconds, which SQL holds only from 1678 to 2261, and not in an hour that the clocks repeat.`;
      return times.clockOfNanos(`${column}::HUGEINT`, `error(${sqlText(fault)})`);
    }
    if (type === "BigNumber") {
      const [whole, scale] = survey.get(field) ?? [];
      const short =
        whole + scale <= SHORT_DECIMAL_DIGITS ? `::DECIMAL(${SHORT_DECIMAL_DIGITS}, ${scale})` : "";
      if (whole + scale <= DECIMAL_DIGITS) return `${column}${short}::DECIMAL(${DECIMAL_DIGITS}, ${scale})`;
      notes.add(
        `"${name}" needs more than ${DECIMAL_DIGITS} digits, so SQL sees it as text. Cast it to compare, sort or add it.`,
      );
    }
    if (type !== "Geometry") return column;
    const { srid, text, bytes } = geometryColumns(field);
    const system = assumedSrid ? `coalesce(nullif(${srid}, 0), ${assumedSrid})` : srid;
    return `CASE WHEN ${srid} IS NOT NULL THEN {srid: ${system}, wkt: ${text}, wkb: ${bytes}} END`;
  });
  const named = sqlFieldNames(fields).map((name, field) => `${columns[field]} AS ${sqlName(name)}`);
  return `SELECT ${named.join(", ") || "NULL AS column0"} FROM ${rows}`;
}
