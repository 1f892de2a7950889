import type { LayerInfo } from "../../protocol/result";
import { sqlFieldNames, sqlName } from "../../protocol/view-sql";
import { decimalPartsSql, geometryColumns, numberSql, valueColumn } from "../../store/column-sql";
import type { StoreReader } from "../../store/store-reader";
import { type Database, sqlText } from "../../system/duckdb";
import type { SqlTimes } from "./times";

export const DECIMAL_DIGITS = 38;
/** Text is read much faster into a decimal of this width. */
const SHORT_DECIMAL_DIGITS = 18;

const QUARTER_HOUR_MILLIS = 900_000;

/** The SQL types that an Integer always holds. */
export const SMALL_INTEGER = /^(U?(TINYINT|SMALLINT|INTEGER)|BIGINT)$/;

/** How SQL sees a Geometry. It has its text or its bytes. */
export const GEOMETRY_STRUCT = "STRUCT(srid INTEGER, wkt VARCHAR, wkb BLOB)";

/** What the fields' types in SQL depend on, by their positions. */
export interface Survey {
  /** Of a BigNumber: the most digits before and after the point. */
  readonly digits: Map<number, number[]>;
  readonly withNanos: Set<number>;
  /** The Dates that are all midnights in the zone. */
  readonly days: Set<number>;
}

export async function surveyOf(
  database: Database,
  reader: StoreReader,
  times: SqlTimes,
  signal: AbortSignal,
): Promise<Survey> {
  const survey: Survey = { digits: new Map(), withNanos: new Set(), days: new Set() };
  const rows = reader.table();
  const hasAny = async (query: string): Promise<boolean> =>
    (await database.all(`${query} LIMIT 1`, signal)).length > 0;
  for (const [field, { type }] of reader.store.fields.entries()) {
    const column = valueColumn(field);
    if (type === "Timestamp" && (await hasAny(`SELECT 1 FROM ${rows} WHERE ${column}::HUGEINT % 1000 <> 0`)))
      survey.withNanos.add(field);
    if (
      type === "Date" &&
      !(await hasAny(`SELECT 1 FROM ${rows} WHERE ${column} % ${QUARTER_HOUR_MILLIS} <> 0`))
    ) {
      const isDay = `${times.microsOfClock(times.nearestDay("millis"))} = millis * 1000`;
      const distinct = `WITH instants AS MATERIALIZED (SELECT DISTINCT ${column} AS millis FROM ${rows})`;
      if (!(await hasAny(`${distinct} FROM instants WHERE NOT ${isDay}`))) survey.days.add(field);
    }
    if (type !== "BigNumber") continue;
    const { digits, scale } = decimalPartsSql(column);
    const [isPlain, point] = [`NOT contains(${column}, 'E')`, `strpos(${column} || '.', '.')`];
    const [found] = await database.all(
      `SELECT max(CASE WHEN ${isPlain} THEN ${point} - 1 - starts_with(${column}, '-')::INTEGER ELSE strlen(${digits}) - ${scale} END),
         max(CASE WHEN ${isPlain} THEN strlen(${column}) - ${point} ELSE ${scale} END) FROM ${rows}`,
      signal,
    );
    survey.digits.set(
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
    if (type === "Date")
      return survey.days.has(field) ? times.nearestDay(column) : times.fromMicros(`(${column} * 1000)`);
    if (type === "Timestamp") {
      if (!survey.withNanos.has(field)) return times.fromMicros(`(${column}::HUGEINT // 1000)::BIGINT`);
      const fault = `"${name}" has nanoseconds, which SQL holds only from 1678 to 2261, and not in an hour that the clocks repeat.`;
      return times.clockOfNanos(`${column}::HUGEINT`, `error(${sqlText(fault)})`);
    }
    if (type === "BigNumber") {
      const [whole, scale] = survey.digits.get(field) ?? [];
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
