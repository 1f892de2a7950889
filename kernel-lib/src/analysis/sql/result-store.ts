import { join } from "node:path";
import { InspectorError } from "../../errors";
import { isTextType } from "../../protocol/row-filter";
import { decimalKeySql, exactSql } from "../../store/column-sql";
import { RowCodec } from "../../store/columns";
import { asSpaceError } from "../../store/out-of-space";
import { copySql, PART_BYTES, PART_ROWS, sealedPart } from "../../store/part-file";
import { type Part, partName, type RowStore } from "../../store/parts";
import type { Database } from "../../system/duckdb";
import type { Field, ValueType } from "../../values/field";
import { GEOMETRY_STRUCT, SMALL_INTEGER } from "./input-view";
import type { SqlTimes } from "./times";

/** How many parts are compressed at once. */
const WRITERS = 2;

/** A column of a query's answer as a field, with SQL for the store's columns in the order of its codec. */
interface Stored {
  readonly type: ValueType;
  readonly cells: readonly string[];
}

/** Writes a table as a store, without bringing its rows into JavaScript. `known` are the inputs' fields. */
export async function storeTable(
  database: Database,
  table: string,
  { known, times, folder }: { known: readonly Field[]; times: SqlTimes; folder: string },
  signal: AbortSignal,
): Promise<RowStore> {
  const described = (
    await database.all(`SELECT column_name, column_type FROM (DESCRIBE ${table})`, signal)
  ).map((row) => row.map(String));
  // A column of this name would hide the rows' numbers.
  const rowid = described.findIndex(([name]) => name.toLowerCase() === "rowid");
  if (rowid >= 0) await database.all(`ALTER TABLE ${table} RENAME rowid TO "hop-inspector rowid"`);
  const rows = `(SELECT rowid AS n, * FROM ${table}) AS answer(n, ${described.map((_, index) => `v${index}`).join(", ")})`;
  const holds = async (test: string): Promise<boolean> =>
    (await database.all(`SELECT 1 FROM ${rows} WHERE NOT (${test}) LIMIT 1`, signal)).length === 0;
  const stored: Stored[] = [];
  for (const [index, [name, type]] of described.entries())
    stored.push(
      await storedAs(`v${index}`, type, known.find((field) => field.name === name)?.type, times, holds, name),
    );

  const fields = stored.map(({ type }, index) => ({ name: described[index][0], type }));
  const cells = [...stored.flatMap((each) => each.cells), exactSql(stored)];
  const { columns } = new RowCodec(fields);
  const list = columns
    .map(({ name, type }, index) => `(${cells[index]})::${type.toString()} AS ${name}`)
    .join(", ");
  const lengths = stored.flatMap(({ type, cells: [own, text, bytes] }) =>
    type === "Geometry"
      ? [`strlen(${text})`, `octet_length(${bytes})`]
      : type === "Binary"
        ? `octet_length(${own})`
        : isTextType(type)
          ? `strlen(${own})`
          : [],
  );
  const [[count, ...sizes]] = await database.all(
    `SELECT ${["count(*)", ...lengths.map((length) => `avg(${length})`)].join(", ")} FROM ${rows}`,
    signal,
  );
  const rowBytes = sizes.reduce<number>((sum, size) => sum + Number(size), 8 * columns.length);
  const partRows = Math.max(1, Math.min(PART_ROWS, Math.floor(PART_BYTES / rowBytes)));

  const parts = new Array<Part>(Math.ceil(Number(count) / partRows));
  const waiting = parts.keys();
  const write = async (): Promise<void> => {
    for (const index of waiting) {
      const [first, end] = [index * partRows, Math.min(Number(count), (index + 1) * partRows)];
      const path = join(folder, partName(index));
      await database.all(
        copySql(`SELECT n, ${list} FROM ${rows} WHERE n >= ${first} AND n < ${end}`, path, fields.length),
        signal,
      );
      parts[index] = await sealedPart(path, end - first);
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: WRITERS }, write));
  for (const outcome of outcomes)
    if (outcome.status === "rejected") throw asSpaceError(outcome.reason, folder);
  return { folder, fields, parts };
}

/** `before` is the type of an input's field of the same name, which a column keeps if its values fit. */
async function storedAs(
  value: string,
  sqlType: string,
  before: ValueType | undefined,
  times: SqlTimes,
  holds: (test: string) => Promise<boolean>,
  name: string,
): Promise<Stored> {
  const as = (type: ValueType, ...cells: string[]): Stored => ({ type, cells });
  const text = `${value}::VARCHAR`;
  const decimal = as("BigNumber", text, decimalKeySql(text));
  if (sqlType === GEOMETRY_STRUCT) {
    const hasSource = `${value}.wkt IS NOT NULL OR ${value}.wkb IS NOT NULL`;
    return as(
      "Geometry",
      `CASE WHEN ${hasSource} THEN coalesce(${value}.srid, 0) END`,
      `${value}.wkt`,
      `${value}.wkb`,
    );
  }
  if (/\]$|^(STRUCT|MAP|UNION|VARIANT|JSON)/.test(sqlType)) return as("JSON", `to_json(${value})`);
  if (sqlType.startsWith("GEOMETRY"))
    return as("Geometry", `CASE WHEN ${value} IS NOT NULL THEN 0 END`, "NULL", `ST_AsWKB(${value})`);
  if (SMALL_INTEGER.test(sqlType)) return as("Integer", value);
  if (/^(UBIGINT|U?HUGEINT|BIGNUM)$/.test(sqlType))
    return (await holds(`${value} IS NULL OR TRY_CAST(${text} AS BIGINT) IS NOT NULL`))
      ? as("Integer", text)
      : decimal;
  if (sqlType.startsWith("DECIMAL")) return decimal;
  if (sqlType === "DOUBLE" || sqlType === "FLOAT")
    return as("Number", `${sqlType === "FLOAT" ? text : value}::DOUBLE + 0`);
  if (sqlType === "DATE" || sqlType.startsWith("TIMESTAMP")) {
    if (!(await holds(`isfinite(${value})`)))
      throw new InspectorError(`"${name}" has an infinite time, which Hop's types lack.`);
    if (sqlType === "TIMESTAMP_NS") return as("Timestamp", times.nanosOfClock(value));
    const micros = `(${sqlType.endsWith("ZONE") ? times.toMicros(value) : times.microsOfClock(`${value}::TIMESTAMP`)})`;
    const isDate =
      sqlType === "DATE" || (before === "Date" && (await holds(`epoch_us(${value}) % 1000 = 0`)));
    return isDate ? as("Date", `${micros} // 1000`) : as("Timestamp", `${micros}::HUGEINT * 1000`);
  }
  if (sqlType === "BOOLEAN" || sqlType === "BLOB")
    return as(sqlType === "BLOB" ? "Binary" : "Boolean", value);
  if (sqlType === "UUID") return as("UUID", text);
  if (
    before === "BigNumber" &&
    (await holds(`regexp_full_match(${text}, '-?\\d+(\\.\\d+)?(E[+-]?\\d{1,9})?')`))
  )
    return decimal;
  return as(before && isTextType(before) && sqlType === "VARCHAR" ? before : "String", text);
}
