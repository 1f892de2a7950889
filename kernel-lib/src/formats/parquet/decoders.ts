import { type DuckDBDecimalValue, type DuckDBType, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import { InspectorError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { blobBytes } from "../../system/read-cells";
import { BigDecimal } from "../../values/big-decimal";
import { timeZoneNamed } from "../../values/dates/time-zone";
import type { ValueType } from "../../values/field";
import { Timestamp } from "../../values/timestamp";
import type { Value } from "../../values/value";

export type Decoder = [
  type: ValueType,
  select: (column: string) => string,
  decode: (cell: DuckDBValue) => Value,
];

const cast = (type: string) => (column: string) => `${column}::${type}`;
const same = (cell: DuckDBValue): Value => cell as Value;

/** `timeZone` is for days, and for times that the file does not mark as UTC. */
export function decoderOf(type: DuckDBType, timeZone: string): Decoder {
  const name = DuckDBTypeId[type.typeId];
  const zone = timeZoneNamed(name === "TIMESTAMP_TZ" ? "UTC" : timeZone);
  const dateAt = (clock: number): Date => dateOf(clock - zone.offsetAtWall(dateOf(clock).getTime()));
  const timestampAt = (clockNanos: bigint): Timestamp => {
    const clock = new Timestamp(clockNanos).epochMillis;
    return new Timestamp(clockNanos + BigInt(dateAt(clock).getTime() - clock) * 1_000_000n);
  };
  if (/^(UBIGINT|U?HUGEINT)$/.test(name))
    return ["BigNumber", String, (cell) => BigDecimal.fromBigInt(cell as bigint)];
  if (/INT(EGER)?$/.test(name)) return ["Integer", cast("BIGINT"), same];
  if (/^(FLOAT|DOUBLE)$/.test(name)) return ["Number", cast("DOUBLE"), same];
  if (/^(DATE|TIMESTAMP_S|TIMESTAMP_MS)$/.test(name))
    return ["Date", (column) => `epoch_ms(${column})`, (cell) => dateAt(Number(cell))];
  if (name === "TIMESTAMP_NS")
    return ["Timestamp", (column) => `epoch_ns(${column})`, (cell) => timestampAt(cell as bigint)];
  if (/^TIMESTAMP/.test(name))
    return ["Timestamp", (column) => `epoch_us(${column})`, (cell) => timestampAt((cell as bigint) * 1000n)];
  if (/^(LIST|STRUCT|MAP|ARRAY)$/.test(name))
    return ["JSON", (column) => `to_json(${column})::VARCHAR`, same];
  if (name === "BOOLEAN") return ["Boolean", String, same];
  if (name === "BLOB") return ["Binary", String, blobBytes];
  if (name !== "DECIMAL") return ["String", cast("VARCHAR"), same];
  return [
    "BigNumber",
    String,
    (cell) => new BigDecimal((cell as DuckDBDecimalValue).value, (cell as DuckDBDecimalValue).scale),
  ];
}

export function geometryDecoder({ typeId }: DuckDBType, srid: number | undefined): Decoder {
  return [
    "Geometry",
    (column) => (typeId === DuckDBTypeId.BLOB ? column : `ST_AsWKB(${column})`),
    (cell) => new Geometry(blobBytes(cell), srid),
  ];
}

function dateOf(millis: number): Date {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) throw new InspectorError("it has a date beyond the year 275760");
  return date;
}
