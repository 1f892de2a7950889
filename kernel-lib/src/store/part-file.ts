import { chmod, stat } from "node:fs/promises";
import { sqlDictionaryLimit, sqlPath } from "../system/duckdb";
import { PRIVATE_FILE } from "../system/private-folder";
import { type Part, sha256OfFile } from "./parts";

/** Small groups make a page of scattered rows cheap to fetch. */
export const ROW_GROUP_ROWS = 8192;
export const PART_ROWS = 30 * ROW_GROUP_ROWS;
export const PART_BYTES = 64 * 1024 * 1024;

/** The statement that writes a query's rows as a part. */
export function copySql(rows: string, path: string, fieldCount: number): string {
  return (
    `COPY (${rows}) TO ${sqlPath(path)} (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ` +
    `ROW_GROUP_SIZE ${ROW_GROUP_ROWS}, WRITE_BLOOM_FILTER false, ${sqlDictionaryLimit(fieldCount)})`
  );
}

/** Makes a written part private, and describes it. */
export async function sealedPart(path: string, rows: number): Promise<Part> {
  await chmod(path, PRIVATE_FILE);
  return { rows, bytes: (await stat(path)).size, sha256: await sha256OfFile(path) };
}
