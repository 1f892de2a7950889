import {
  type DuckDBBlobValue,
  type DuckDBDecimalValue,
  DuckDBTypeId,
  type DuckDBType,
  type DuckDBValue,
} from "@duckdb/node-api";
import { tmpdir } from "node:os";
import { InspectorError, messageOf } from "../../errors";
import { sridOfPrj } from "../../geometry/crs-registry";
import { Geometry } from "../../geometry/geometry";
import { Database } from "../../system/duckdb";
import { BigDecimal } from "../../values/big-decimal";
import type { Field, ValueType } from "../../values/field";
import { Timestamp } from "../../values/timestamp";
import type { Row, Value } from "../../values/value";
import { checkColumnCount, openPlainFile } from "../features/reading";
import { sridOfReference } from "../geojson/crs";
import { isObject } from "../geojson/document";
import { parseJson } from "../geojson/raw-json";
import { sqlPattern } from "./write-table";

const MEMORY_MIB = 1024;

type Decoder = [type: ValueType, select: (column: string) => string, decode: (cell: DuckDBValue) => Value];

const cast = (type: string) => (column: string) => `${column}::${type}`;
const same = (cell: DuckDBValue): Value => cell as Value;
const bytesOf = (cell: DuckDBValue): Uint8Array => new Uint8Array((cell as DuckDBBlobValue).bytes);

function decoderOf(type: DuckDBType): Decoder {
  const name = DuckDBTypeId[type.typeId];
  if (/^(UBIGINT|U?HUGEINT)$/.test(name))
    return ["BigNumber", String, (cell) => BigDecimal.fromBigInt(cell as bigint)];
  if (/INT(EGER)?$/.test(name)) return ["Integer", cast("BIGINT"), same];
  if (/^(FLOAT|DOUBLE)$/.test(name)) return ["Number", cast("DOUBLE"), same];
  if (/^(DATE|TIMESTAMP_S|TIMESTAMP_MS)$/.test(name))
    return ["Date", (column) => `epoch_ms(${column})`, (cell) => dateOf(Number(cell))];
  if (name === "TIMESTAMP_NS")
    return ["Timestamp", (column) => `epoch_ns(${column})`, (cell) => new Timestamp(cell as bigint)];
  if (/^TIMESTAMP/.test(name))
    return ["Timestamp", (column) => `epoch_us(${column})`, (cell) => timestampOf(cell as bigint)];
  if (/^(LIST|STRUCT|MAP|ARRAY)$/.test(name))
    return ["JSON", (column) => `to_json(${column})::VARCHAR`, same];
  if (name === "BOOLEAN") return ["Boolean", String, same];
  if (name === "BLOB") return ["Binary", String, bytesOf];
  if (name !== "DECIMAL") return ["String", cast("VARCHAR"), same];
  return [
    "BigNumber",
    String,
    (cell) => new BigDecimal((cell as DuckDBDecimalValue).value, (cell as DuckDBDecimalValue).scale),
  ];
}

function dateOf(millis: number): Date {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) throw new InspectorError("it has a date beyond the year 275760");
  return date;
}

function timestampOf(micros: bigint): Timestamp {
  dateOf(Number(micros / 1000n));
  return new Timestamp(micros * 1000n);
}

export interface ParquetFile {
  readonly fields: readonly Field[];
  /** For each geometry column: its EPSG code, 0 for a system without one, or undefined for none. */
  readonly srids: readonly (number | undefined)[];
  batches(): AsyncIterable<Row[]>;
}

/** Reads GeoParquet with WKB, Parquet's own geometry type, and Parquet without geometry. */
export async function describeParquet(path: string): Promise<ParquetFile> {
  await (await openPlainFile(path)).file.close();
  const file = sqlPattern(path);
  const table = `read_parquet(${file}, hive_partitioning = false)`;
  const database = await openDatabase();
  const connection = await database.connect();
  try {
    const outline = await connection.run(`FROM ${table} LIMIT 0`);
    checkColumnCount(path, outline.columnCount);
    const [geo] = await database.all(
      `SELECT decode(value) FROM parquet_kv_metadata(${file}) WHERE key = 'geo'`,
    );
    const metadata = geo && parseJson(geo[0] as string);
    const declared = isObject(metadata) && isObject(metadata.columns) ? metadata.columns : {};
    const logicalTypes = new Map(
      (await database.all(`SELECT name, logical_type FROM parquet_schema(${file})`)) as [
        string,
        string | null,
      ][],
    );

    const srids: (number | undefined)[] = [];
    const columns = outline.columnNames().map((name, position): [string, ...Decoder] => {
      const description = Object.hasOwn(declared, name) ? declared[name] : undefined;
      const native = /^Geo(?:metry|graphy)Type\(crs=(.*?)(?:, algorithm=\w*)?\)$/s.exec(
        logicalTypes.get(name) ?? "",
      )?.[1];
      if (!isObject(description) && native === undefined)
        return [name, ...decoderOf(outline.columnType(position))];
      if (isObject(description) && description.encoding !== "WKB") {
        throw new InspectorError(
          `its column "${name}" has the encoding ${String(description.encoding)}, and only WKB is supported`,
        );
      }
      const srid = sridOf(isObject(description) ? description.crs : nativeCrs(native!));
      srids.push(srid);
      const isBlob = outline.columnTypeId(position) === DuckDBTypeId.BLOB;
      return [
        name,
        "Geometry",
        (column) => (isBlob ? column : `ST_AsWKB(${column})`),
        (cell) => new Geometry(bytesOf(cell), srid),
      ];
    });
    const query = `SELECT ${columns.map(([, , select], position) => select(`#${position + 1}`)).join(", ")} FROM ${table}`;
    const count = await database.count(`SELECT count(*) FROM ${table}`);
    return {
      fields: columns.map(([name, type]) => ({ name, type })),
      srids,
      batches: () =>
        batchesOf(
          path,
          query,
          count,
          columns.map(([, , , decode]) => decode),
        ),
    };
  } catch (error) {
    throw explained(path, error);
  } finally {
    connection.closeSync();
    database.close();
  }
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
    throw explained(path, error);
  } finally {
    database.close();
  }
}

function explained(path: string, error: unknown): InspectorError {
  return new InspectorError(
    `${path} cannot be read as Parquet: ${messageOf(error).split("\n")[0].replace(/\.?$/, ".")}`,
  );
}
