import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from "@duckdb/node-api";
import { InspectorError, messageOf } from "../../errors";
import { access, sourceOf } from "../../system/disk";
import { fileFailure } from "../../system/file-errors";
import { localCopy } from "../vfs/files";

export type TimeUnit = "MILLIS" | "MICROS" | "NANOS";

/** What a column's stored values mean. */
export type Annotation =
  | { readonly kind: "none" | "date" | "json" | "integer" | "uuid" | "other" }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "timestamp" | "time"; readonly unit: TimeUnit; readonly isUtc: boolean };

export interface StoredColumn {
  readonly name: string;
  /** Parquet's physical type, such as INT64 or BYTE_ARRAY. */
  readonly storage: string;
  /** Of a FIXED_LEN_BYTE_ARRAY. */
  readonly byteLength?: number;
  readonly annotation: Annotation;
}

/** A date is a count of days, a time one of nanoseconds, and a decimal its unscaled digits. */
export type StoredValue = null | boolean | bigint | number | string | Uint8Array;

/** Reads flat Parquet files as they are stored, which Hop's conversions go by, through an offline DuckDB. */
export class StoredValueReader {
  private constructor(
    private readonly connection: DuckDBConnection,
    private readonly instance: DuckDBInstance,
  ) {}

  [Symbol.dispose](): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }

  static async open(): Promise<StoredValueReader> {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      enable_external_file_cache: "false",
      temp_directory: "",
      threads: "1",
    });
    const connection = await instance.connect();
    await connection.run("SET enable_geoparquet_conversion = false");
    return new StoredValueReader(connection, instance);
  }

  async columns(path: string): Promise<StoredColumn[]> {
    const file = await localCopy(path);
    await access(file).catch(fileFailure(path));
    const schema = await explained(
      path,
      this.connection.runAndReadAll("FROM parquet_schema($1)", [literalPattern(file)]),
    );
    return schema
      .getRowObjects()
      .slice(1)
      .map((element) => {
        const name = String(element.name);
        if (element.type === null || element.repetition_type === "REPEATED") {
          throw new InspectorError(
            `The column "${name}" of ${path} is nested, and Hop reads no file that has such a column.`,
          );
        }
        const byteLength = Number(element.type_length) || undefined;
        return { name, storage: String(element.type), byteLength, annotation: annotationOf(element) };
      });
  }

  /** The values of the columns at these positions, in the file's order. */
  async *batches(path: string, positions: readonly number[]): AsyncGenerator<StoredValue[][]> {
    const { connection } = this;
    const source = "read_parquet($1, hive_partitioning = false)";
    const parameters = [literalPattern(await localCopy(path))];
    const counted = await explained(
      path,
      connection.runAndReadAll("SELECT num_rows FROM parquet_file_metadata($1)", parameters),
    );
    const list = positions.map((position) => `#${position + 1}`).join(", ") || "NULL";
    const result = await explained(path, connection.stream(`SELECT ${list} FROM ${source}`, parameters));
    let missing = Number(counted.getRows()[0][0]);
    for (let chunk; (chunk = await explained(path, result.fetchChunk()))?.rowCount;) {
      missing -= chunk.rowCount;
      yield chunk.getRows().map((row) => row.map(storedValue));
    }
    // The driver ends a stream quietly when it fails midway.
    if (missing !== 0) throw new InspectorError(`${path} is damaged: ${missing} of its rows cannot be read.`);
  }
}

function explained<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(unreadable(path, error)));
}

function annotationOf(element: Record<string, DuckDBValue>): Annotation {
  const type = `${String(element.logical_type ?? "")} ${String(element.converted_type ?? "")}`
    .trim()
    .toUpperCase();
  if (type === "") return { kind: "none" };
  if (type.startsWith("DECIMAL"))
    return { kind: "decimal", precision: Number(element.precision), scale: Number(element.scale) };
  if (type.startsWith("TIME")) {
    const unit = (/(MILLIS|MICROS|NANOS)(?!=<NULL>)/.exec(type)?.[1] ?? "MICROS") as TimeUnit;
    return {
      kind: type.startsWith("TIMESTAMP") ? "timestamp" : "time",
      unit,
      isUtc: !/UTC=(0|FALSE)/.test(type),
    };
  }
  if (/^U?INT(TYPE|_)/.test(type)) return { kind: "integer" };
  return {
    kind: (["date", "json", "uuid"] as const).find((kind) => type.startsWith(kind.toUpperCase())) ?? "other",
  };
}

function storedValue(value: DuckDBValue): StoredValue {
  if (value === null || typeof value !== "object") return value;
  if ("bytes" in value) return value.bytes;
  if ("nanos" in value) return value.nanos;
  if ("micros" in value) return value.micros * 1000n;
  if ("millis" in value) return value.millis * 1_000_000n;
  if ("days" in value) return BigInt(value.days);
  if ("scale" in value) return value.value;
  return value.toString();
}

/** A path for read_parquet, which would take some characters for wildcards. */
export function literalPattern(path: string): string {
  return sourceOf(path).replace(/[*?[]/g, "[$&]");
}

export function unreadable(path: string, error: unknown): InspectorError {
  const [cause] = messageOf(error).split("\n");
  return new InspectorError(`${path} cannot be read as Parquet: ${cause.replace(/\.$/, "")}.`);
}
