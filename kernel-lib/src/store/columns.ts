import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DECIMAL,
  DOUBLE,
  DuckDBBlobValue,
  DuckDBDataChunk,
  DuckDBDecimalValue,
  type DuckDBType,
  type DuckDBValue,
  INTEGER,
  VARCHAR,
} from "@duckdb/node-api";
import { InspectorError } from "../errors";
import { Geometry } from "../geometry/geometry";
import { readCells } from "../system/read-cells";
import { writeCells } from "../system/write-cells";
import { BigDecimal } from "../values/big-decimal";
import type { Field, ValueType } from "../values/field";
import { wholeToLong } from "../values/java-numbers";
import { decimalKey } from "../values/sort-key";
import { Timestamp } from "../values/timestamp";
import { type Row, Unconverted, type Value } from "../values/value";
import { decodeValue, encodeValue, type WireValue } from "../values/wire";
import { restoreSourceTexts, type SourceCell, sourceColumns } from "./source-columns";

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
const bytesOf = (cell: DuckDBValue): Uint8Array => new Uint8Array((cell as DuckDBBlobValue).bytes);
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
    read: bytesOf,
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
    read: (srid, source, bytes) => new Geometry((source as string | null) ?? bytesOf(bytes), srid as number),
    survives: ({ source }) => typeof source !== "string" || textSurvives(source),
  } satisfies Codec<Geometry>,
};

/** The rows of one chunk at most. */
export const CHUNK_ROWS = 2048;

/** Turns rows into DuckDB's chunks and back. */
export class RowCodec {
  /** Those of each field, then `exact`: JSON of the values that their columns cannot hold, by position. */
  readonly columns: { name: string; type: DuckDBType }[];
  /** The lazy fields, whose source texts have the last columns. */
  private readonly lazyPositions: number[];

  /** Where each of `positions` is in a row. */
  private readonly slots: readonly number[];

  /**
   * `positions` picks fields. Rows have only those, unless they are `forEngine`: such rows have a place for
   * every field, and their source texts. Only they can be encoded.
   */
  constructor(
    private readonly fields: readonly Field[],
    private readonly positions: readonly number[] = [...fields.keys()],
    private readonly forEngine = false,
  ) {
    this.slots = forEngine ? positions : [...positions.keys()];
    this.lazyPositions = forEngine ? positions.filter((position) => fields[position].lazy) : [];
    const sources = this.lazyPositions.map((position) => ({ name: `s${position}`, type: VARCHAR }));
    const own = positions.flatMap((position) =>
      codecOf(fields[position]).columns.map(({ letter, type }) => ({ name: letter + position, type })),
    );
    this.columns = [...own, { name: "exact", type: VARCHAR }, ...sources];
  }

  get columnList(): string {
    return this.columns.map(({ name }) => name).join(", ");
  }

  /** `firstRow` is the first row's number, for messages. */
  encode(rows: readonly Row[], firstRow: number): DuckDBDataChunk {
    const odd = rows.findIndex((row) => row.length !== this.fields.length);
    if (odd >= 0)
      throw schemaChange(
        firstRow + odd,
        `it has ${rows[odd].length} values for ${this.fields.length} fields`,
      );
    const exact: ExactValues = new Map();
    const columns = this.positions.flatMap((position) => {
      const field = this.fields[position];
      const values = heldValues(rows, position, field, exact, firstRow);
      return codecOf(field).columns.map(({ write }) =>
        write ? values.map((value) => (value === null ? null : write(value))) : (values as DuckDBValue[]),
      );
    });
    const exactCells = new Array<string | null>(rows.length).fill(null);
    for (const [index, values] of exact) exactCells[index] = JSON.stringify(values);
    columns.push(exactCells, ...sourceColumns(rows, this.lazyPositions));

    const types = this.columns.map(({ type }) => type);
    const chunk = DuckDBDataChunk.create(types, rows.length);
    for (const [column, cells] of columns.entries()) writeCells(chunk, column, types[column], cells);
    return chunk;
  }

  /** The chunk starts with `columns`. */
  decode(chunk: DuckDBDataChunk): Value[][] {
    let column = 0;
    const columns = this.positions.map((position) => {
      const { columns, read } = codecOf(this.fields[position]);
      const [first, second, third] = columns.map(() => readCells(chunk, column++));
      if (!read) return first as Value[];
      return first.map((cell, index) => (cell === null ? null : read(cell, second?.[index], third?.[index])));
    });
    const rows = this.rowsOf(columns, chunk.rowCount);
    readCells(chunk, column).forEach((json, index) => {
      if (json === null) return;
      const exact = JSON.parse(json as string) as Record<number, WireValue>;
      for (const [at, position] of this.positions.entries()) {
        if (position in exact)
          rows[index][this.slots[at]] = decodeValue(exact[position], this.fields[position].type);
      }
    });
    const sources = this.lazyPositions.map(() => readCells(chunk, ++column) as SourceCell[]);
    restoreSourceTexts(rows, this.lazyPositions, sources);
    return rows;
  }

  private rowsOf(columns: readonly Value[][], rowCount: number): Value[][] {
    const { slots } = this;
    const rows: Value[][] = [];
    const blank = (this.forEngine ? this.fields : slots).map((): Value => null);
    for (let index = 0; index < rowCount; index++) {
      const row = blank.slice();
      for (let at = 0; at < slots.length; at++) row[slots[at]] = columns[at][index];
      rows.push(row);
    }
    return rows;
  }
}

/** By row, then by position: the values that their columns cannot hold. */
type ExactValues = Map<number, Record<number, WireValue>>;

/** A field's values for its columns. The others go into `exact`. */
function heldValues(
  rows: readonly Row[],
  position: number,
  field: Field,
  exact: ExactValues,
  firstRow: number,
): Value[] {
  const { holds, survives } = codecOf(field);
  const values = new Array<Value>(rows.length).fill(null);
  for (let index = 0; index < rows.length; index++) {
    const value = rows[index][position];
    if (value === null) continue;
    if (value !== undefined && holds(value)) {
      values[index] = value;
      if (!survives || survives(value)) continue;
    } else if (!((value as Value) instanceof Unconverted)) {
      throw schemaChange(firstRow + index, `the value of "${field.name}" is no ${field.type}`);
    }
    if (!exact.has(index)) exact.set(index, {});
    (exact.get(index) as Record<number, WireValue>)[position] = encodeValue(value);
  }
  return values;
}

/** SQL for the field's `sortKey`. */
export function keySql(type: ValueType, position: number): string {
  if (type === "Geometry" || type === "Binary") return `CASE WHEN c${position} IS NOT NULL THEN true END`;
  return (type === "BigNumber" ? "k" : "c") + position;
}

function codecOf({ name, type }: Field): Codec<Value> {
  if (Object.hasOwn(CODECS, type)) return CODECS[type];
  throw new InspectorError(`The field "${name}" has the type ${type}, which cannot be stored.`);
}

function schemaChange(row: number, how: string): InspectorError {
  return new InspectorError(`The stream's layout changed at row ${row + 1}: ${how}.`);
}
