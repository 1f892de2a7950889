import { Refusal } from "../../errors";
import type { Connection } from "../../formats/database/dialect";
import { option } from "../../protocol/next-step";

/** `estimate` is the server's, and is not positive if it has none. */
export function copying(table: string, rows: number, estimate: number): string {
  const total = estimate > rows ? ` of about ${estimate.toLocaleString("en")}` : "";
  return `Copying ${table}: ${rows.toLocaleString("en")}${total} rows`;
}

export function wayToScratch({ name }: Connection): string {
  return `To name an empty scratch database, by its connection or URL, pass ${option("sandbox", { [name]: "SCRATCH" })}.`;
}

export function tooLarge(
  tables: readonly { name: string; bytes: number }[],
  room: number,
  connection: Connection,
): Refusal | undefined {
  const total = tables.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= room) return undefined;
  const [largest, ...others] = tables.toSorted((a, b) => b.bytes - a.bytes);
  const size = (bytes: number): string =>
    `${(Math.max(0, bytes) / 1024 ** 2).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
  return new Refusal(
    `The rehearsal needs a copy of ${largest.name}${others.length > 0 ? ` and ${others.length} more` : ""}, of ${size(total)}, ` +
      `and the cache has room for ${size(room)}. ${wayToScratch(connection)} Or raise HOP_INSPECTOR_CACHE_BYTES.`,
  );
}
