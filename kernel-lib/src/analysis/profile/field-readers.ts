import { totalOf } from "../../collections";
import { RowCodec } from "../../store/columns";
import type { RowStore } from "../../store/parts";
import { StoreReader } from "../../store/store-reader";
import { type Database, newTableName } from "../../system/duckdb";

const MAX_LOADED_FIELDS = 50;
const MAX_LOADED_CELLS = 4_000_000;
/** As they are compressed. */
const MAX_LOADED_BYTES = 16 * 1024 * 1024;

/** Reads a table or a subquery that has a part of a store: some of its fields, or some of its rows. */
export class PartReader extends StoreReader {
  constructor(
    database: Database,
    store: RowStore,
    private readonly name: string,
  ) {
    super(database, store);
  }

  override table(): string {
    return this.name;
  }
}

/**
 * Each field of a store, with a reader for it. Every query of a Parquet file first reads the description of all
 * its columns. In a wide store that is most of the work, so its fields are copied into memory, some at a time.
 */
export async function* fieldReaders(
  database: Database,
  reader: StoreReader,
  signal: AbortSignal,
): AsyncGenerator<{ field: number; reader: StoreReader }> {
  const { store } = reader;
  const fields = [...store.fields.keys()];
  const bytesPerField = totalOf(store.parts, "bytes") / fields.length;
  const size = Math.floor(
    Math.min(MAX_LOADED_FIELDS, MAX_LOADED_CELLS / reader.rowCount, MAX_LOADED_BYTES / bytesPerField),
  );
  if (fields.length <= MAX_LOADED_FIELDS || size < 2)
    return yield* fields.map((field) => ({ field, reader }));
  for (let start = 0; start < fields.length; start += size) {
    const some = fields.slice(start, start + size);
    const table = newTableName("fields");
    const { columnList } = new RowCodec(store.fields, some);
    await database.all(`CREATE TABLE ${table} AS SELECT n, ${columnList} FROM ${reader.table()}`, signal);
    try {
      const loaded = new PartReader(database, store, table);
      yield* some.map((field) => ({ field, reader: loaded }));
    } finally {
      await database.all(`DROP TABLE ${table}`);
    }
  }
}
