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
export const PORTABLE_TEXT = `SET search_path = pg_catalog; SET DateStyle = ISO; SET IntervalStyle = postgres;
  SET extra_float_digits = 3; SET bytea_output = hex; SET standard_conforming_strings = on; SET TimeZone = UTC;
  SET xmloption = content`;
