import { InspectorError } from "../../../errors";
import type { Session } from "../../../formats/database/dialect";
import type { CopyContext } from "../../server-copy";
import { copying } from "../messages";
import type { Thing } from "./catalog";
import { quoted, rowsOf, textOf } from "./sql";

const STATEMENT_LENGTH = 512 * 1024;
const COLUMNS = `SELECT column_name, data_type, character_set_name FROM information_schema.columns
  WHERE table_schema = ? AND table_name = ? AND coalesce(generation_expression, '') = '' ORDER BY ordinal_position`;

/** The server spells each value as SQL, so that none passes through a type of ours or of the driver. */
function spelling([name, type, charset]: string[]): string {
  const column = quoted(name);
  const hex = (prefix: string): string => `CONCAT('${prefix} x''', HEX(${column}), '''')`;
  let text = `CONCAT('''', ${column}, '''')`;
  if (/int$|^(decimal|bit)$/.test(type) && !type.endsWith("point")) text = `${column} + 0`;
  else if (type === "float" || type === "double") text = `${column} + 0e0`;
  else if (type === "timestamp")
    text = `IF(${column} + 0 = 0, 0, CONCAT('FROM_UNIXTIME(', UNIX_TIMESTAMP(${column}), ')'))`;
  else if (charset || type === "json") text = hex(`_${charset || "utf8mb4"}`);
  else if (!/^(date|time|datetime|year|inet\d|uuid)$/.test(type)) text = hex("");
  return `IF(${column} IS NULL, 'NULL', ${text})`;
}

function rowSpelling(columns: string[][]): string {
  return `CONCAT('(', ${columns.map(spelling).join(", ',', ")}, ')')`;
}

/** Of a table's definition and rows. */
export async function checksumOf({ schema, name }: Thing, session: Session): Promise<string> {
  const table = quoted(schema, name);
  const row = rowSpelling(await rowsOf(session, COLUMNS, schema, name));
  const sum = `SELECT count(*), sum(CAST(CONV(LEFT(SHA2(${row}, 256), 16), 16, 10) AS unsigned)) FROM ${table}`;
  return JSON.stringify([await rowsOf(session, `SHOW CREATE TABLE ${table}`), await rowsOf(session, sum)]);
}

export async function copyRows(
  table: Thing,
  from: Session,
  to: Session,
  place: string,
  context: CopyContext,
): Promise<void> {
  const { schema, name, estimate } = table;
  const columns = await rowsOf(from, COLUMNS, schema, name);
  const head = `INSERT INTO ${quoted(place, name)} (${columns.map(([column]) => quoted(column)).join()}) VALUES `;
  const query = `SELECT ${rowSpelling(columns)} FROM ${quoted(schema, name)}`;
  let [count, values] = [0, ""];
  const send = async (): Promise<void> => {
    context.signal.throwIfAborted();
    if (values) await to.execute(head + values.slice(1), []);
    values = "";
    context.progress(copying(`${schema}.${name}`, count, estimate));
  };
  await send();
  for await (const { rows } of from.query(query, [], 0, true)) {
    for (const [row] of rows) {
      if (row === null) throw new InspectorError("a row is larger than half of max_allowed_packet");
      values += `,${textOf(row)}`;
      count++;
      if (values.length > STATEMENT_LENGTH) await send();
    }
  }
  await send();
}
