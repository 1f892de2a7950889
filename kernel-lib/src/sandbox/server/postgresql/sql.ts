import type { Client } from "pg";

/** The schema of the copy's own records. It also marks a scratch database as ours. */
export const OWN_SCHEMA = "hop_inspector";

/** Every value is the server's text, or null. */
export async function rowsOf<Row extends (string | null)[] = string[]>(
  client: Client,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const results = await client.query<Row>({ text, values, rowMode: "array" });
  return [results].flat().findLast(({ fields }) => fields.length > 0)?.rows ?? [];
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(text: string): string {
  return `E'${text.replace(/['\\]/g, "$&$&")}'`;
}

/** The columns of a table that take a value, as a list for SQL. */
export async function storedColumns(client: Client, oid: string): Promise<string> {
  const [[list]] = await rowsOf<[string | null]>(
    client,
    `SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
     WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`,
    [oid],
  );
  return list ?? "";
}

/** So that each value's text reads back as that value, and each name is printed with its schema. */
export const PORTABLE_TEXT = [
  ...["search_path = pg_catalog", "DateStyle = ISO", "IntervalStyle = postgres", "TimeZone = UTC"],
  ...[
    "extra_float_digits = 3",
    "bytea_output = hex",
    "standard_conforming_strings = on",
    "xmloption = content",
  ],
];

/** Takes all of the work back if it fails. */
export async function atomically<T>(client: Client, isNested: boolean, work: () => Promise<T>): Promise<T> {
  await client.query(isNested ? `SAVEPOINT ${OWN_SCHEMA}` : "BEGIN");
  try {
    const result = await work();
    await client.query(isNested ? `RELEASE ${OWN_SCHEMA}` : "COMMIT");
    return result;
  } catch (error) {
    const undo = isNested ? `ROLLBACK TO ${OWN_SCHEMA}; RELEASE ${OWN_SCHEMA}` : "ROLLBACK";
    await client.query(undo).catch(() => undefined);
    throw error;
  }
}
