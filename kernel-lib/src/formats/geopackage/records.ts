import { sqlName } from "../../protocol/view-sql";
import { integerAsText, SqliteDatabase, type SqlRow } from "../../system/sqlite";
import { explained, type GeoPackageLayer } from "./layer";

export const BATCH_ROWS = 1024;
/** A batch ends with the row that passes this size. */
export const BATCH_BYTES = 4 * 1024 * 1024;

export interface Selection {
  /** SQL on the layer, which is named `t`. A record has each value under its position in this list. */
  readonly values: readonly string[];
  /** The columns that can hold large values. */
  readonly largeColumns: readonly string[];
}

/** A layer's records in stored order, all from one state of the file. Only what is asked for is read. */
export async function* recordBatches(
  layer: GeoPackageLayer,
  selection: Selection,
): AsyncGenerator<SqlRow[], void> {
  await using database = await SqliteDatabase.openReadOnly(layer.path);
  try {
    await database.exec("BEGIN");
    const batches = layer.rowId ? byRowId(database, layer, selection) : byCursor(database, layer, selection);
    for await (const batch of batches) {
      await database.checkUnchanged();
      yield batch;
    }
    await database.checkUnchanged();
  } catch (error) {
    // A file that changes under the reader can look damaged.
    const change = await database.checkUnchanged().catch((cause: unknown) => cause);
    throw explained(layer.path, change ?? error);
  }
}

/** Measures the next rows without loading their values, then fetches those that fit. */
async function* byRowId(
  database: SqliteDatabase,
  layer: GeoPackageLayer,
  selection: Selection,
): AsyncGenerator<SqlRow[], void> {
  const id = `t.${layer.rowId}`;
  const size = sumOf(selection.largeColumns.map((name) => `ifnull(octet_length(t.${sqlName(name)}), 0)`));
  const fromFirst = `${id} >= CAST(? AS INTEGER)`;
  const measure = `
    SELECT ${integerAsText("max(id)")} AS last FROM (
      SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM (
        SELECT ${id} AS id, ${size} AS size FROM ${sqlName(layer.name)} t
        WHERE ${fromFirst} ORDER BY ${id} LIMIT ${BATCH_ROWS}))
    WHERE before < ${BATCH_BYTES}`;
  const fetch = `${selectFrom(layer, selection)} WHERE ${fromFirst} AND ${id} <= CAST(? AS INTEGER) ORDER BY ${id}`;

  for (let first = -(2n ** 63n); first < 2n ** 63n;) {
    const [{ last }] = await database.all<{ last: string | null }>(measure, [first]);
    if (last === null) return;
    yield await database.allAsDoubles(fetch, [first, last]);
    first = BigInt(last) + 1n;
  }
}

async function* byCursor(
  database: SqliteDatabase,
  layer: GeoPackageLayer,
  selection: Selection,
): AsyncGenerator<SqlRow[], void> {
  let batch: SqlRow[] = [];
  let bytes = 0;
  for await (const record of database.cursor(selectFrom(layer, selection))) {
    batch.push(record);
    for (const value of Object.values(record)) if (value && typeof value !== "number") bytes += value.length;
    if (batch.length < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function selectFrom(layer: GeoPackageLayer, { values }: Selection): string {
  return `SELECT ${values.map((value, index) => `${value} AS "${index}"`).join(", ")} FROM ${sqlName(layer.name)} t`;
}

/** By halves, because SQLite limits an expression's depth to fewer levels than a table can have columns. */
function sumOf(terms: readonly string[]): string {
  if (terms.length <= 1) return terms[0] ?? "0";
  const half = terms.length >> 1;
  return `(${sumOf(terms.slice(0, half))} + ${sumOf(terms.slice(half))})`;
}
