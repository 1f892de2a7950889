import { tmpdir } from "node:os";
import { InspectorError } from "../../errors";
import { sridOfPrj } from "../../geometry/crs-registry";
import { Database, sqlPath } from "../../system/duckdb";
import { readCells } from "../../system/read-cells";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { checkColumnCount, openPlainFile } from "../features/reading";
import { sridOfReference } from "../geojson/crs";
import { isObject } from "../geojson/document";
import { parseJson } from "../geojson/raw-json";
import { type Decoder, decoderOf, geometryDecoder, nativeDecoder } from "./decoders";
import { literalPattern, unreadable } from "./stored-values";

const MEMORY_MIB = 1024;
const NATIVE_GEOMETRY = /^Geo(?:metry|graphy)Type\(crs=(.*?)(?:, algorithm=\w*)?\)$/s;

export interface ParquetFile {
  readonly fields: readonly Field[];
  /** For each geometry column: its EPSG code, 0 for a system without one, or undefined for none. */
  readonly srids: readonly (number | undefined)[];
  batches(): AsyncIterable<Row[]>;
}

/** Reads GeoParquet, Parquet's own geometry type, and Parquet without geometry. */
export async function describeParquet(path: string, timeZone: string): Promise<ParquetFile> {
  await (await openPlainFile(path)).file.close();
  const file = sqlPath(literalPattern(path));
  const table = `read_parquet(${file}, hive_partitioning = false)`;
  using database = await openDatabase();
  using connection = await database.connect();
  try {
    const outline = await connection.run(`FROM ${table} LIMIT 0`);
    checkColumnCount(path, outline.columnCount);
    const geometries = await geometryColumns(database, file, outline.columnNames());
    // Spark's and Hive's old timestamps are in UTC, and have no way to say so.
    const inUtc = (
      await database.all(`SELECT name FROM parquet_schema(${file}) WHERE type = 'INT96'`)
    ).flat();
    const columns = outline.columnNames().map((name, position): [string, ...Decoder] => {
      const type = outline.columnType(position);
      const geometry = geometries.get(name);
      if (!geometry) return [name, ...decoderOf(type, inUtc.includes(name) ? "UTC" : timeZone)];
      const { encoding, srid } = geometry;
      const decoder = encoding === "wkb" ? geometryDecoder(type, srid) : nativeDecoder(encoding, type, srid);
      if (!decoder) throw new InspectorError(`its column "${name}" has the unknown encoding ${encoding}`);
      return [name, ...decoder];
    });
    const query = `SELECT ${columns.map(([, , select], position) => select(`#${position + 1}`)).join(", ")} FROM ${table}`;
    const count = await database.count(`SELECT count(*) FROM ${table}`);
    return {
      fields: columns.map(([name, type]) => ({ name, type })),
      srids: [...geometries.values()].map(({ srid }) => srid),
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
  }
}

interface GeometryColumn {
  readonly encoding: string;
  readonly srid: number | undefined;
}

/** By the names of the geometry columns, which GeoParquet's metadata or Parquet's own type declares. */
async function geometryColumns(
  database: Database,
  file: string,
  names: readonly string[],
): Promise<Map<string, GeometryColumn>> {
  const [geo] = await database.all(
    `SELECT decode(value) FROM parquet_kv_metadata(${file}) WHERE key = 'geo'`,
  );
  const metadata = geo && parseJson(geo[0] as string);
  const declared = isObject(metadata) && isObject(metadata.columns) ? metadata.columns : {};
  const schema = await database.all(`SELECT name, logical_type FROM parquet_schema(${file})`);
  const logicalTypes = new Map(schema as [string, string | null][]);

  const columns = new Map<string, GeometryColumn>();
  for (const name of names) {
    const description = Object.hasOwn(declared, name) ? declared[name] : undefined;
    const native = NATIVE_GEOMETRY.exec(logicalTypes.get(name) ?? "")?.[1];
    if (isObject(description)) {
      columns.set(name, {
        encoding: String(description.encoding).toLowerCase(),
        srid: sridOf(description.crs),
      });
    } else if (native !== undefined) columns.set(name, { encoding: "wkb", srid: sridOf(nativeCrs(native)) });
  }
  return columns;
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
  if (!isObject(crs)) return 0;
  // A compound system has its horizontal part first, and a bound one adds a datum shift to its source.
  const horizontal: unknown = Array.isArray(crs.components) ? crs.components[0] : crs.source_crs;
  const codes = [crs.id, crs.ids]
    .flat()
    .filter(isObject)
    .map(({ authority, code }) => sridOfReference(`${String(authority)}:${String(code)}`));
  return (isObject(horizontal) && sridOf(horizontal)) || (codes.find(Boolean) ?? 0);
}

async function* batchesOf(
  path: string,
  query: string,
  count: number,
  decoders: readonly Decoder[2][],
): AsyncGenerator<Row[]> {
  using database = await openDatabase();
  try {
    let read = 0;
    for await (const chunk of database.chunks(query)) {
      read += chunk.rowCount;
      const columns = decoders.map((decode, position) =>
        readCells(chunk, position).map((cell) => (cell === null ? null : decode(cell))),
      );
      yield Array.from({ length: chunk.rowCount }, (_, row) => columns.map((cells) => cells[row]));
    }
    if (read !== count) throw new InspectorError(`it is damaged after ${read} of its ${count} rows`);
  } catch (error) {
    throw unreadable(path, error);
  }
}
