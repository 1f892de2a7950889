import {
  type DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBStructValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
} from "@duckdb/node-api";
import { InspectorError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { isVertexType, MEMBERS, PART_TYPES, type PartType } from "../../geometry/grammar";
import type { Part } from "../../geometry/shape";
import { blobBytes } from "../../system/read-cells";
import { BigDecimal } from "../../values/big-decimal";
import { timeZoneNamed } from "../../values/dates/time-zone";
import type { ValueType } from "../../values/field";
import { Timestamp } from "../../values/timestamp";
import type { Value } from "../../values/value";
import { dimensionsWith, geometryOf } from "../features/reshape";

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

/** For GeoParquet's native encodings: lists within lists of a struct of x, y and perhaps z and m. */
export function nativeDecoder(encoding: string, column: DuckDBType, srid = 0): Decoder | undefined {
  const type = PART_TYPES.find((known) => known.toLowerCase() === encoding);
  if (!type || !/^(multi)?(point|linestring|polygon)$/.test(encoding)) return undefined;
  const [hasZ, hasM] = ["z", "m"].map((name) => column.toString().includes(`"${name}"`));
  const dimensions = dimensionsWith(hasZ, hasM);
  const ordinates = [...dimensions.toLowerCase()];

  function misfit(): never {
    throw new InspectorError(`its geometry is not laid out as the encoding ${encoding} says`);
  }
  function positionOf(cell: DuckDBValue): number[] {
    const { entries } = cell instanceof DuckDBStructValue && "y" in cell.entries ? cell : misfit();
    return ordinates.map((name) => Number(entries[name] ?? NaN));
  }
  function partOf(type: PartType, cell: DuckDBValue): Part {
    if (type === "Point") {
      const position = positionOf(cell);
      return { type, coordinates: position.every(Number.isNaN) ? [] : position };
    }
    const { items } = cell instanceof DuckDBListValue ? cell : misfit();
    if (isVertexType(type)) return { type, coordinates: items.flatMap(positionOf) };
    return { type, parts: items.map((item) => partOf(MEMBERS[type].allowed[0], item)) };
  }
  return ["Geometry", String, (cell) => geometryOf({ srid, dimensions, root: partOf(type, cell) })];
}
