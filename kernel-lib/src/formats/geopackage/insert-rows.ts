import { quoteName, type SqliteDatabase, type SqlParameter } from "../../system/sqlite";

const MOST_PARAMETERS = 30_000;

export async function insertRows(
  database: SqliteDatabase,
  table: string,
  columns: readonly string[],
  rows: readonly SqlParameter[][],
): Promise<void> {
  const marks = `(${columns.map(() => "?").join()})`;
  const step = Math.floor(MOST_PARAMETERS / columns.length);
  for (let start = 0; start < rows.length; start += step) {
    const some = rows.slice(start, start + step);
    await database.run(
      `INSERT INTO ${quoteName(table)} (${columns.map(quoteName).join()}) VALUES ${some.map(() => marks).join()}`,
      some.flat(),
    );
  }
}
