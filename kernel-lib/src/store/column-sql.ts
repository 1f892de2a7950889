// SQL for the values of a store, so that no other folder knows how its columns are named.
import { isNumeric } from "../protocol/plain-text";
import type { Field, ValueType } from "../values/field";
import { EXPONENT_BIAS } from "../values/sort-key";
import { RowCodec } from "./columns";

/** The column of a field's value. For a Geometry that is its SRID. */
export function valueColumn(position: number): string {
  return `c${position}`;
}

export function geometryColumns(position: number): { srid: string; text: string; bytes: string } {
  return { srid: valueColumn(position), text: `t${position}`, bytes: `b${position}` };
}

/** Whether a value is one that its column cannot hold: any such, -0, or text that lazy conversion could not read. */
export function isIrregularSql(position: number, kind: "any" | "-0" | "unconverted" = "any"): string {
  const start = { any: "", "-0": '"-0"', unconverted: '{"unconverted"' }[kind];
  return `coalesce(contains(exact, '"${position}":${start}'), false)`;
}

/** SQL for the `exact` column of new rows, since a reader would drop a text's leading byte-order mark. */
export function exactSql(stored: readonly { type: ValueType; cells: readonly string[] }[]): string {
  const members = stored.flatMap(({ type, cells: [text] }, field) =>
    type === "String"
      ? `CASE WHEN starts_with(${text}, chr(65279)) THEN '"${field}":' || to_json(${text}) END`
      : [],
  );
  return members.length > 0 ? `'{' || nullif(concat_ws(',', ${members.join(", ")}), '') || '}'` : "NULL";
}

/** SQL for the field's `sortKey`. */
export function keySql(type: ValueType, position: number): string {
  if (type === "Geometry" || type === "Binary") return `CASE WHEN c${position} IS NOT NULL THEN true END`;
  return (type === "BigNumber" ? "k" : "c") + position;
}

/** A Number's column for `max`. Of the bare column DuckDB answers NaN, since the files' statistics allow for one. */
export function numberSql(position: number): string {
  return `(c${position} + 0)`;
}

/** SQL for a decimal's text taken apart: the number is `digits` × 10^-`scale`. `mark` stands before an exponent. */
export function decimalPartsSql(text: string, mark = "E"): { digits: string; scale: string } {
  const mantissa = `split_part(${text}, '${mark}', 1)`;
  const exponent = `CASE WHEN contains(${text}, '${mark}') THEN split_part(${text}, '${mark}', 2)::BIGINT ELSE 0 END`;
  return {
    digits: `replace(${mantissa}, '.', '')`,
    scale: `(strlen(split_part(${mantissa}, '.', 2)) - ${exponent})`,
  };
}

/** SQL for the `decimalKey` of a decimal's text. */
export function decimalKeySql(text: string): string {
  const parts = decimalPartsSql(text);
  const digits = `ltrim(${parts.digits}, '-0')`;
  const key = `lpad((${EXPONENT_BIAS} + strlen(${digits}) - ${parts.scale})::VARCHAR, 10, '0') || rtrim(${digits}, '0')`;
  return `CASE WHEN ${digits} = '' THEN '1' WHEN starts_with(${text}, '-') THEN '0' || translate(${key}, '0123456789', '9876543210') || '~' ELSE '2' || ${key} END`;
}

/** SQL for a digest of the values at these positions. DuckDB's own `hash` collides too easily. */
export function digestSql(fields: readonly Field[], positions: readonly number[], ...more: string[]): string {
  const texts = positions.flatMap((position) => {
    const columns = new RowCodec(fields, [position]).valueColumns;
    const own = columns.map(({ name, type }) =>
      type.toString() === "BLOB" ? `md5(${name})` : `${name}::VARCHAR`,
    );
    // Text that lazy conversion could not read is null in its own column.
    return own.with(0, `coalesce(${own[0]}, exact ->> '$."${position}"')`);
  });
  const parts = [...more, ...texts].map((text) => `strlen(${text}), ':', ${text}, ';'`);
  return `md5_number(concat(${["''", ...parts].join(", ")}))`;
}

/** SQL for a text that is the same for one value in two types, such as 7, 7.0 and "007". */
export function comparableSql(field: Field, position: number, other: Field, table: string): string {
  const column = `${table}.c${position}`;
  if (field.type === "Geometry") return `coalesce(${table}.t${position}, hex(${table}.b${position}))`;
  if (field.type === "Date") return `(${column}::HUGEINT * 1000000)::VARCHAR`;
  const text = `nullif(${column}::VARCHAR, '')`;
  const isNumber =
    field.type === "BigNumber" || (field.type !== other.type && [field, other].some(isNumeric));
  if (!isNumber) return text;
  const plain = `regexp_replace(regexp_replace(trim(${text}), '^(-?)0+(\\d)', '\\1\\2'), '(\\.\\d*?)0+$', '\\1')`;
  return `rtrim(${plain}, '.')`;
}
