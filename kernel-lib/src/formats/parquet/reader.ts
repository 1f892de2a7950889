import { tmpdir } from "node:os";
import { InspectorError } from "../../errors";
import { sridOfPrj } from "../../geometry/crs-registry";
import { Database, sqlPath } from "../../system/duckdb";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { checkColumnCount, openPlainFile } from "../features/reading";
import { sridOfReference } from "../geojson/crs";
import { isObject } from "../geojson/document";
import { parseJson } from "../geojson/raw-json";
import { type Decoder, decoderOf, geometryDecoder } from "./decoders";
import { literalPattern, unreadable } from "./duckdb-reading";

const MEMORY_MIB = 1024;
const NATIVE_GEOMETRY = /^Geo(?:metry|graphy)Type\(crs=(.*?)(?:, algorithm=\w*)?\)$/s;

export interface ParquetFile {
  readonly fields: readonly Field[];
  /** For each geometry column: its EPSG code, 0 for a system without one, or undefined for none. */
  readonly srids: readonly (number | undefined)[];
  batches(): AsyncIterable<Row[]>;
}

/** Reads GeoParquet with WKB, Parquet's own geometry type, and Parquet without geometry. */
export async function describeParquet(path: string): Promise<ParquetFile> {
  await (await openPlainFile(path)).file.close();
  const file = sqlPath(literalPattern(path));
  const table = `read_parquet(${file}, hive_partitioning = false)`;
  const database = await openDatabase();
  const connection = await database.connect();
  try {
    const outline = await connection.run(`FROM ${table} LIMIT 0`);
    checkColumnCount(path, outline.columnCount);
    const geometries = await geometrySrids(database, file, outline.columnNames());
    const columns = outline.columnNames().map((name, position): [string, ...Decoder] => {
      const type = outline.columnType(position);
      return [
        name,
        ...(geometries.has(name) ? geometryDecoder(type, geometries.get(name)) : decoderOf(type)),
      ];
    });
    const query = `SELECT ${columns.map(([, , select], position) => select(`#${position + 1}`)).join(", ")} FROM ${table}`;
    const count = await database.count(`SELECT count(*) FROM ${table}`);
    return {
      fields: columns.map(([name, type]) => ({ name, type })),
      srids: [...geometries.values()],
      batches: () =>
        batchesOf(
          path,
          query,
          count,
          columns.map(([, , , decode]) => decode),
        ),
    };
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    connection.closeSync();
    database.close();
  }
}

/** By the names of the geometry columns, which GeoParquet's metadata or Parquet's own type declares. */
async function geometrySrids(
  database: Database,
  file: string,
  names: readonly string[],
): Promise<Map<string, number | undefined>> {
  const [geo] = await database.all(
    `SELECT decode(value) FROM parquet_kv_metadata(${file}) WHERE key = 'geo'`,
  );
  const metadata = geo && parseJson(geo[0] as string);
  const declared = isObject(metadata) && isObject(metadata.columns) ? metadata.columns : {};
  const schema = await database.all(`SELECT name, logical_type FROM parquet_schema(${file})`);
  const logicalTypes = new Map(schema as [string, string | null][]);

  const srids = new Map<string, number | undefined>();
  for (const name of names) {
    const description = Object.hasOwn(declared, name) ? declared[name] : undefined;
    const native = NATIVE_GEOMETRY.exec(logicalTypes.get(name) ?? "")?.[1];
    if (isObject(description)) {
      if (description.encoding !== "WKB") {
        throw new InspectorError(
          `its column "${name}" has the encoding ${String(description.encoding)}, and only WKB is supported`,
        );
      }
      srids.set(name, sridOf(description.crs));
    } else if (native !== undefined) srids.set(name, sridOf(nativeCrs(native)));
  }
  return srids;
}

async function openDatabase(): Promise<Database> {
  const database = await Database.open({ workFolder: tmpdir(), memoryMiB: MEMORY_MIB, threads: 1 });
  // Its own conversion fails on curves and on malformed geometry. A scan has nothing to spill.
  await database.all("SET GLOBAL enable_geoparquet_conversion = false; SET temp_directory = ''");
  return database;
}

function nativeCrs(text: string): unknown {
  if (text === "" || text === "<null>") return undefined;
  if (text.startsWith("{")) return parseJson(text);
  return text === "srid:0" ? null : text.replace(/^srid:/, "EPSG:");
}

function sridOf(crs: unknown): number | undefined {
  if (crs === undefined) return 4326;
  if (crs === null) return undefined;
  if (typeof crs === "string") return sridOfReference(crs) ?? sridOfPrj(crs) ?? 0;
  const id = isObject(crs) && isObject(crs.id) ? crs.id : {};
  return sridOfReference(`${String(id.authority)}:${String(id.code)}`) ?? 0;
}

async function* batchesOf(
  path: string,
  query: string,
  count: number,
  decoders: readonly Decoder[2][],
): AsyncGenerator<Row[]> {
  const database = await openDatabase();
  try {
    let read = 0;
    for await (const chunk of database.chunks(query)) {
      read += chunk.rowCount;
      yield chunk
        .getRows()
        .map((cells) => cells.map((cell, position) => (cell === null ? null : decoders[position](cell))));
    }
    if (read !== count) throw new InspectorError(`it is damaged after ${read} of its ${count} rows`);
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    database.close();
  }
}
