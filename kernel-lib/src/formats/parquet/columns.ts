import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DECIMAL,
  DOUBLE,
  DuckDBBlobValue,
  DuckDBDecimalValue,
  DuckDBTimestampNanosecondsValue,
  DuckDBTimestampTZValue,
  type DuckDBType,
  type DuckDBValue,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  VARCHAR,
} from "@duckdb/node-api";
import { BigDecimal } from "../../values/big-decimal";
import type { Field } from "../../values/field";
import { portableText } from "../../values/json-row";
import { Timestamp } from "../../values/timestamp";
import { Unconverted, type Value } from "../../values/value";

export interface ParquetColumn {
  readonly type: DuckDBType;
  write(value: NonNullable<Value>): DuckDBValue;
}

const DECIMAL_DIGITS = 38;
/** DuckDB takes the largest 64-bit numbers for infinity. */
const LAST_TICK = 2n ** 63n - 2n;

const TEXT: ParquetColumn = { type: VARCHAR, write: (value) => portableText(value).toWellFormed() };
export const BYTES: ParquetColumn = {
  type: BLOB,
  write: (value) => new DuckDBBlobValue(value as Uint8Array),
};
const plain = (type: DuckDBType): ParquetColumn => ({ type, write: (value) => value as DuckDBValue });

/** Chooses the Parquet type that holds every value of a field. */
export class ColumnSurvey {
  private hasUnconverted = false;
  private hasBrokenText = false;
  private wholeDigits = 1;
  private scale = 0;
  private hasNanos = false;
  private largestNanos = 0n;

  constructor(private readonly field: Field) {}

  add(value: Value): void {
    if (typeof value === "string") this.hasBrokenText ||= !value.isWellFormed();
    else if (value instanceof Unconverted) this.hasUnconverted = true;
    else if (value instanceof BigDecimal) {
      this.wholeDigits = Math.max(this.wholeDigits, value.precision - value.scale);
      this.scale = Math.max(this.scale, value.scale);
    } else if (value instanceof Timestamp) {
      this.hasNanos ||= value.epochNanos % 1000n !== 0n;
      const size = value.epochNanos < 0n ? -value.epochNanos : value.epochNanos;
      if (size > this.largestNanos) this.largestNanos = size;
    }
  }

  column(notes: string[]): ParquetColumn {
    const { name, type } = this.field;
    const asText = (cause: string): ParquetColumn => {
      notes.push(`"${name}" is written as text, since ${cause}.`);
      return TEXT;
    };
    if (this.hasBrokenText) notes.push(`"${name}" has halves of characters, which UTF-8 writes as U+FFFD.`);
    if (this.hasUnconverted) return asText(`some of its values are no ${type}`);
    switch (type) {
      case "Integer":
        return plain(BIGINT);
      case "Number":
        return plain(DOUBLE);
      case "Boolean":
        return plain(BOOLEAN);
      case "Binary":
        return BYTES;
      case "Date":
        return instants((value) => BigInt((value as Date).getTime()) * 1000n);
      case "BigNumber": {
        const { scale } = this;
        const width = this.wholeDigits + scale;
        if (width > DECIMAL_DIGITS)
          return asText(`it needs ${width} digits and a decimal has ${DECIMAL_DIGITS}`);
        return {
          type: DECIMAL(width, scale),
          write: (value) =>
            new DuckDBDecimalValue((value as BigDecimal).setScale(scale).unscaled, width, scale),
        };
      }
      case "Timestamp":
        if (!this.hasNanos) return instants((value) => (value as Timestamp).epochNanos / 1000n);
        if (this.largestNanos > LAST_TICK)
          return asText("Parquet's nanoseconds reach only from 1677 to 2262");
        notes.push(`"${name}" has nanoseconds, so its times are in UTC without being marked so.`);
        return {
          type: TIMESTAMP_NS,
          write: (value) => new DuckDBTimestampNanosecondsValue((value as Timestamp).epochNanos),
        };
      default:
        return TEXT;
    }
  }
}

function instants(microsOf: (value: Value) => bigint): ParquetColumn {
  return { type: TIMESTAMPTZ, write: (value) => new DuckDBTimestampTZValue(microsOf(value)) };
}
