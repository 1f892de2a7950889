import type { Session } from "../../../formats/database/dialect";

export const SYSTEM_SCHEMAS = ["information_schema", "mysql", "performance_schema", "sys"];

export function quoted(...names: string[]): string {
  return names.map((name) => `\`${name.replaceAll("`", "``")}\``).join(".");
}

/** Every value as text, and null as an empty one. */
export async function rowsOf(session: Session, sql: string, ...values: string[]): Promise<string[][]> {
  const parameters = values.map((value) => ({ kind: "text" as const, value }));
  const all: string[][] = [];
  for await (const { rows } of session.query(sql, parameters, 0, true))
    all.push(...rows.map((row) => row.map(textOf)));
  return all;
}

export function textOf(value: unknown): string {
  return value instanceof Uint8Array ? Buffer.from(value).toString() : String(value ?? "");
}

export function errorNumber(error: unknown): number | undefined {
  return (error as { errno?: number } | null)?.errno;
}
