import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SqliteDatabase } from "../../../src/system/sqlite";
import { folderWith } from "../../support/pipelines";

/** Written by GDAL: see make.sh beside it. */
export const SAMPLE = join(__dirname, "fixtures/layers.gpkg");

/** A copy of the sample in a folder of its own, after some SQL. */
export async function changedSample(sql: string) {
  const path = join(folderWith({ "copy.gpkg": readFileSync(SAMPLE) }), "copy.gpkg");
  const database = await SqliteDatabase.openReadWrite(path);
  await database.exec(sql);
  await database.close();
  return path;
}

/** SQL that adds rows to the layer "values". `name` is SQL on the row's number, n. */
export function moreValues(count: number, name = "n") {
  return `WITH RECURSIVE c(n) AS (SELECT 4 UNION ALL SELECT n + 1 FROM c LIMIT ${count})
    INSERT INTO "values" (name) SELECT ${name} FROM c;`;
}
