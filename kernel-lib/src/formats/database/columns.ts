import { Batch } from "../../columns/batch";
import { type Column as BatchColumn, ValueColumn } from "../../columns/column";
import { PackedColumn } from "../../columns/packed-column";
import type { Spans } from "../../columns/spans";
import { TextColumn } from "../../columns/text-column";
import { inContext, InspectorError, withContext } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { BigDecimal } from "../../values/big-decimal";
import { digitsAt, sqlDateReader, sqlTimestampReader } from "../../values/dates/plain-date";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import { type Field, newField, type ValueType } from "../../values/field";
import { parseAddress } from "../../values/internet-address";
import { parseJson } from "../../values/json";
import { DecimalReader } from "../../values/numbers/plain-number";
import { type PlainReader, quickly } from "../../values/packing";
import { parseUuid } from "../../values/uuid";
import type { Row, Value } from "../../values/value";
import { parseClock } from "./clock-text";
import type { Connection } from "./dialect";

/** What the vendor's JDBC driver says about a column, which is all that Hop's field depends on. */
export interface Column {
  readonly type:
    | keyof typeof INTEGER_LENGTHS
    | "UNSIGNED BIGINT"
    | "DECIMAL"
    | "FLOAT"
    | "VARCHAR"
    | "DATE"
    | "TIMESTAMP"
    | "BOOLEAN"
    | "BINARY"
    | "JSON"
    | "UUID"
    | "OTHER";
  /** For text, its length. */
  readonly precision?: number;
  readonly scale?: number;
}

const INTEGER_LENGTHS = { TINYINT: 2, SMALLINT: 4, INTEGER: 9, BIGINT: 15 };
/** The length that drivers give for text without a limit. */
export const UNLIMITED = 2 ** 31 - 1;

export function sizedField(
  name: string,
  type: ValueType,
  { environment }: Connection,
  length = -1,
  precision = -1,
): Field {
  return {
    ...newField(name, type, environment),
    ...(length >= 0 && { length }),
    ...(precision >= 0 && { precision }),
  };
}

export function fieldOfColumn(name: string, column: Column, connection: Connection): Field {
  const { type, precision = 0, scale = 0 } = column;
  switch (type) {
    case "VARCHAR":
      return sizedField(name, "String", connection, column.precision);
    case "UNSIGNED BIGINT":
      return sizedField(name, "BigNumber", connection, 16, 0);
    case "DECIMAL":
    case "FLOAT": {
      const wholeDigits = precision > scale ? precision - scale : precision;
      const length = wholeDigits < 126 ? wholeDigits : -1;
      const decimals = scale >= 126 || (type === "FLOAT" && scale === 0) ? -1 : scale;
      const isWhole = decimals === 0 && length > 0;
      const isLong = length > (isWhole ? 18 : 15) || decimals > 15;
      return sizedField(
        name,
        isLong ? "BigNumber" : isWhole ? "Integer" : "Number",
        connection,
        length,
        decimals,
      );
    }
    case "TIMESTAMP":
      return connection.hasTimestamps
        ? sizedField(name, "Timestamp", connection, scale)
        : sizedField(name, "Date", connection);
    case "DATE":
      return sizedField(name, "Date", connection);
    case "BOOLEAN":
      return sizedField(name, "Boolean", connection);
    case "BINARY":
      return sizedField(name, "Binary", connection);
    case "JSON":
      return sizedField(name, type, connection, column.precision);
    case "UUID":
      return sizedField(name, type, connection);
    case "OTHER":
      return sizedField(name, "String", connection);
    default:
      return sizedField(name, "Integer", connection, INTEGER_LENGTHS[type], 0);
  }
}

/** Reads a database's own text for a value, which loses no digit. */
export function textReader({ type }: Field, zone: TimeZone): (text: string) => Value {
  const [general, plain] = [generalReader(type, zone), plainReaderOf(type, zone)];
  return plain ? quickly(type, plain, general) : general;
}

function plainReaderOf(type: ValueType, zone: TimeZone): PlainReader | undefined {
  if (type === "Integer" || type === "Number" || type === "BigNumber") return new DecimalReader(type, ".");
  if (type !== "Timestamp" && type !== "Date") return undefined;
  return withOffsets(sqlTimestampReader(zone, sqlDateReader(zone)));
}

/** Also reads a time that ends in whole hours from UTC, such as +01. */
function withOffsets(local: PlainReader): PlainReader {
  const utc = sqlTimestampReader(timeZoneNamed("UTC"));
  return {
    extra: 0,
    read(bytes, start, end) {
      const sign = end - start < 22 ? 0 : bytes[end - 3] === 0x2b ? 1 : bytes[end - 3] === 0x2d ? -1 : 0;
      const hours = sign && digitsAt(bytes, end - 2, end);
      const reader = sign ? utc : local;
      const millis = reader.read(bytes, start, sign ? end - 3 : end);
      this.extra = reader.extra;
      return hours < 0 ? NaN : millis - sign * hours * 3_600_000;
    },
  };
}

function generalReader(type: ValueType, zone: TimeZone): (text: string) => Value {
  switch (type) {
    case "Integer":
      return (text) => (/^-?\d+$/.test(text) ? BigInt(text) : decimal(text).toLong());
    case "Number":
      return Number;
    case "BigNumber":
      return decimal;
    case "Date":
      return (text) => new Date(parseClock(text, zone).epochMillis);
    case "Timestamp":
      return (text) => parseClock(text, zone);
    case "JSON":
      return parseJson;
    case "UUID":
      return parseUuid;
    case "Internet Address":
      return parseAddress;
    case "Geometry":
      return (text) => new Geometry(text);
    default:
      return (text) => text;
  }
}

function decimal(text: string): BigDecimal {
  if (/^-?(nan|inf)/i.test(text)) throw new InspectorError(`${text} is no decimal number.`);
  return BigDecimal.parse(text);
}

/** Turns a driver's row into ours, and names the column where that fails. */
export function rowReader<Cell>(
  fields: readonly Field[],
  readers: readonly ((cell: Cell) => Value)[],
): (cells: readonly (Cell | null)[]) => Row {
  return (cells) => {
    const row = new Array<Value>(readers.length);
    let index = 0;
    try {
      for (; index < row.length; index++)
        row[index] = cells[index] === null ? null : readers[index](cells[index] as Cell);
    } catch (error) {
      throw inContext(`Column "${fields[index].name}"`, error);
    }
    return row;
  };
}

/** As `rowReader`, for the UTF-8 of many rows. Texts, numbers and times stay packed until something reads them. */
export function batchReader(
  fields: readonly Field[],
  readers: readonly ((text: string) => Value)[],
  zone: TimeZone,
): (length: number, cells: readonly Spans[]) => Batch {
  const plainReaders = fields.map(({ type }) => plainReaderOf(type, zone));
  function columnOf(spans: Spans, position: number): BatchColumn {
    const [{ type }, plain] = [fields[position], plainReaders[position]];
    const { bytes, starts, ends } = spans;
    const valueOf = (text: string | null): Value => (text === null ? null : readers[position](text));
    if (type === "String" && spans.areUtf8) return new TextColumn(spans);
    if (!plain) return new ValueColumn(spans.texts("utf8").map(valueOf));
    const packed = new PackedColumn(type, new Float64Array(spans.length));
    for (let place = 0; place < starts.length; place++) {
      packed.numbers[place] =
        starts[place] < ends[place] ? plain.read(bytes, starts[place], ends[place]) : NaN;
      if (packed.extras) packed.extras[place] = plain.extra;
    }
    return packed.completed((place) => valueOf(spans.text(place, "utf8")));
  }
  return (length, cells) =>
    Batch.ofColumns(
      length,
      cells.map((spans, at) => withContext(`Column "${fields[at].name}"`, () => columnOf(spans, at))),
    );
}
