import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DECIMAL,
  DOUBLE,
  DuckDBBlobValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBTimestampNanosecondsValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  HUGEINT,
  LIST,
  SQLNULL,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  VARCHAR,
} from "@duckdb/node-api";
import { Refusal, UsageError } from "../../errors";
import { splitStatements } from "../../formats/database/sql-text";
import { timestampOf } from "../../formats/features/instant-column";
import { type BoundValue, type Database, sqlText } from "../../system/duckdb";
import { BigDecimal } from "../../values/big-decimal";
import { HISTORY_START, timeZoneNamed } from "../../values/dates/time-zone";
import type { ValueType } from "../../values/field";
import { decodeValue, type WireValue } from "../../values/wire";
import { DECIMAL_DIGITS } from "./input-view";

/** They make rows of their arguments alone. Others read files, change settings or run further SQL. */
const TABLE_FUNCTIONS = [
  "range",
  "generate_series",
  "unnest",
  "repeat",
  "repeat_row",
  "json_each",
  "json_tree",
];

/** A value of the template, or a list of them, on its way to another process. */
export type WireOperand = { type: ValueType; value: WireValue } | { list: WireOperand[] };

/** Gives the one query that `text` has. DuckDB's own parser judges it. */
export async function checkedQuery(
  database: Database,
  text: string,
  valueCount: number,
  signal: AbortSignal,
): Promise<string> {
  const statements = splitStatements(text, "duckdb");
  if (statements.length !== 1) throw new UsageError(`Give one query. This has ${statements.length}.`);
  const [[json]] = await database.all(`SELECT json_serialize_sql(${sqlText(statements[0])})`, signal);
  const functions: string[] = [];
  const tree = JSON.parse(String(json), (_key, node) => {
    if (node?.type === "TABLE_FUNCTION") functions.push(String(node.function?.function_name));
    return node;
  }) as { error_type?: string; error_message?: string; statements?: { named_param_map: unknown[] }[] };
  if (tree.error_type === "parser") throw new UsageError(`The SQL cannot be read: ${tree.error_message}.`);
  if (tree.statements?.length !== 1) {
    const remedy = /\bpivot\b/i.test(text) ? " A PIVOT needs its values, as in ON year IN (2024, 2025)." : "";
    throw new Refusal(`SQL here only selects, and writes nothing.${remedy}`);
  }
  const foreign = functions.find((name) => !TABLE_FUNCTIONS.includes(name.toLowerCase()));
  if (foreign) throw readsOthers(`${foreign}()`);
  if (tree.statements[0].named_param_map.length !== valueCount)
    throw new UsageError(
      "Each value must be a ${…} of the template, outside quotes and comments: where name = ${name}.",
    );
  return statements[0];
}

export function readsOthers(what: string): Refusal {
  return new Refusal(
    `SQL here reads only the tables that it is given, and not ${what}. Give it a layer, a cache or a data file as a table.`,
  );
}

export function boundValue(operand: WireOperand, timeZone: string): BoundValue {
  if ("list" in operand) return boundList(operand.list.map((item) => boundValue(item, timeZone)));
  const value = decodeValue(operand.value, operand.type);
  if (value === null) return { value, type: SQLNULL };
  if (typeof value === "string") return { value, type: VARCHAR };
  if (typeof value === "boolean") return { value, type: BOOLEAN };
  if (typeof value === "bigint")
    return { value, type: BigInt.asIntN(64, value) === value ? BIGINT : HUGEINT };
  // As a double, a whole number would round the Integers that it meets.
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? { value: BigInt(value), type: BIGINT } : { value, type: DOUBLE };
  if (value instanceof BigDecimal) return boundDecimal(value, value.scale);
  if (value instanceof Uint8Array) return { value: new DuckDBBlobValue(value), type: BLOB };
  const instant = timestampOf(value);
  if (!instant)
    throw new UsageError(
      "SQL cannot compare with a Geometry. Give its text, and compare that with the field's wkt.",
    );
  const { epochNanos, epochMillis } = instant;
  const clock = epochNanos + BigInt(timeZoneNamed(timeZone).offsetAt(epochMillis)) * 1_000_000n;
  // As `SqlTimes` gives the fields.
  if (epochNanos % 1000n !== 0n)
    return { value: new DuckDBTimestampNanosecondsValue(clock), type: TIMESTAMP_NS };
  if (epochMillis < HISTORY_START) return { value: new DuckDBTimestampValue(clock / 1000n), type: TIMESTAMP };
  return { value: new DuckDBTimestampTZValue(epochNanos / 1000n), type: TIMESTAMPTZ };
}

function boundDecimal(value: BigDecimal, places: number): BoundValue {
  const { unscaled, scale, precision } = value.setScale(Math.max(0, places));
  if (Math.max(precision, scale) > DECIMAL_DIGITS)
    throw new UsageError(`SQL has no number of more than ${DECIMAL_DIGITS} digits.`);
  return {
    value: new DuckDBDecimalValue(unscaled, DECIMAL_DIGITS, scale),
    type: DECIMAL(DECIMAL_DIGITS, scale),
  };
}

/** Numbers take the widest type among them. */
function boundList(items: BoundValue[]): BoundValue {
  const scale = items.reduce(
    (most, { value }) => (value instanceof DuckDBDecimalValue ? Math.max(most, value.scale) : most),
    0,
  );
  const hasDouble = items.some(({ type }) => type === DOUBLE);
  const alike = items.map((item) => {
    const { value } = item;
    if (value instanceof DuckDBDecimalValue)
      return boundDecimal(new BigDecimal(value.value, value.scale), scale);
    return hasDouble && typeof value === "bigint" ? { value: Number(value), type: DOUBLE } : item;
  });
  const [first, other] = new Map(
    alike.flatMap(({ type }) => (type === SQLNULL ? [] : [[String(type), type] as const])),
  ).values();
  if (other)
    throw new UsageError(`The values of a list must be of one type, and these are ${first} and ${other}.`);
  return { value: new DuckDBListValue(alike.map(({ value }) => value)), type: LIST(first ?? VARCHAR) };
}
