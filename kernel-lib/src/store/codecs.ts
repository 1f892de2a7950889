import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DECIMAL,
  DOUBLE,
  DuckDBBlobValue,
  DuckDBDecimalValue,
  type DuckDBType,
  type DuckDBValue,
  INTEGER,
  VARCHAR,
} from "@duckdb/node-api";
import { InspectorError } from "../errors";
import { Geometry } from "../geometry/geometry";
import { blobBytes } from "../system/read-cells";
import { BigDecimal } from "../values/big-decimal";
import type { Field, ValueType } from "../values/field";
import { wholeToLong } from "../values/java-numbers";
import { decimalKey } from "../values/sort-key";
import { Timestamp } from "../values/timestamp";
import type { Value } from "../values/value";

/**
 * How a field lies in Parquet: one or more columns, named by a letter and the field's position, since
 * DuckDB's names ignore case. docs/formats.md describes this, and released caches depend on it.
 */
interface Codec<T extends Value> {
  holds(value: NonNullable<Value>): value is NonNullable<T>;
  /** Without `write`, the value is the cell. */
  columns: { letter: string; type: DuckDBType; write?(value: T): DuckDBValue }[];
  /** From the cells of `columns`, of which the first is not null. Without it, that cell is the value. */
  read?(first: DuckDBValue, second: DuckDBValue, third: DuckDBValue): T;
  /** False for a value that the columns would change. The `exact` column then has it. */
  survives?(value: T): boolean;
}

function plain<T extends string | bigint | number | boolean>(type: DuckDBType, jsType: string): Codec<T> {
  return {
    holds: (value): value is T => typeof value === jsType,
    columns: [{ letter: "c", type }],
  };
}

/** UTF-8 has no lone surrogates, and many readers drop a leading byte-order mark. */
const textSurvives = (text: string): boolean => text.isWellFormed() && text.charCodeAt(0) !== 0xfeff;
const text: Codec<string> = { ...plain<string>(VARCHAR, "string"), survives: textSurvives };

const CODECS: Record<ValueType, Codec<Value>> = {
  String: text,
  JSON: text,
  UUID: text,
  "Internet Address": text,
  Integer: plain<bigint>(BIGINT, "bigint"),
  Boolean: plain<boolean>(BOOLEAN, "boolean"),
  // Parquet's dictionaries take -0 and 0 for the same.
  Number: {
    ...plain<number>(DOUBLE, "number"),
    columns: [{ letter: "c", type: DOUBLE, write: (value) => value + 0 }],
    survives: (value) => !Object.is(value, -0),
  } satisfies Codec<number>,
  BigNumber: {
    holds: (value) => value instanceof BigDecimal,
    columns: [
      { letter: "c", type: VARCHAR, write: String },
      { letter: "k", type: VARCHAR, write: decimalKey },
    ],
    read: (cell) => BigDecimal.parse(cell as string),
  } satisfies Codec<BigDecimal>,
  Date: {
    holds: (value): value is Date => Number.isFinite((value as Partial<Date>).getTime?.()),
    columns: [{ letter: "c", type: BIGINT, write: (value) => wholeToLong(value.getTime()) }],
    read: (cell) => new Date(Number(cell)),
  } satisfies Codec<Date>,
  Timestamp: {
    holds: (value) => value instanceof Timestamp,
    columns: [
      {
        letter: "c",
        type: DECIMAL(38, 0),
        write: (value) => new DuckDBDecimalValue(value.epochNanos, 38, 0),
      },
    ],
    read: (cell) => new Timestamp((cell as DuckDBDecimalValue).value),
  } satisfies Codec<Timestamp>,
  Binary: {
    holds: (value) => ArrayBuffer.isView(value),
    columns: [{ letter: "c", type: BLOB, write: (value) => new DuckDBBlobValue(value) }],
    read: blobBytes,
  } satisfies Codec<Uint8Array>,
  Geometry: {
    holds: (value) => value instanceof Geometry,
    columns: [
      { letter: "c", type: INTEGER, write: ({ srid }) => srid },
      { letter: "t", type: VARCHAR, write: ({ source }) => (typeof source === "string" ? source : null) },
      {
        letter: "b",
        type: BLOB,
        write: ({ source }) => (typeof source === "string" ? null : new DuckDBBlobValue(source)),
      },
    ],
    read: (srid, source, bytes) =>
      new Geometry((source as string | null) ?? blobBytes(bytes), srid as number),
    survives: ({ source }) => typeof source !== "string" || textSurvives(source),
  } satisfies Codec<Geometry>,
};

export function codecOf({ name, type }: Field): Codec<Value> {
  if (Object.hasOwn(CODECS, type)) return CODECS[type];
  throw new InspectorError(`The field "${name}" has the type ${type}, which cannot be stored.`);
}
