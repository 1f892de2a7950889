import { inContext, InspectorError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { sqlName } from "../../protocol/view-sql";
import { integerAsText, type SqlValue } from "../../system/sqlite";
import type { Field, ValueType } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { wkbOf } from "./geometry-blob";
import type { GeoPackageLayer } from "./layer";
import { recordBatches } from "./records";

export interface FeatureOptions {
  /** Labels the geometry instead of the layer's own; 0 is unknown. */
  readonly srid?: number;
  /** The columns to read, in order. By default the attributes, then the geometry. */
  readonly columns?: readonly Field[];
  /** Takes a time without a zone as UTC, and a space for the T. */
  readonly lenientDates?: boolean;
  /** Throws for a geometry that is to end the reading. Without it, malformed WKB stays in its row. */
  checkGeometry?(geometry: Geometry): void;
}

/** SQLite lets any column hold any value, so each is cast to what its column declares. */
interface Decoder {
  select(column: string): string;
  decode(stored: NonNullable<SqlValue>): Value;
}

const castTo = (type: string) => (column: string) => `CAST(${column} AS ${type})`;

const TEXT: Decoder = { select: castTo("TEXT"), decode: (text) => text };

const LENIENT_DATE: Decoder = {
  select: (column) => `coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', ${column}), CAST(${column} AS TEXT))`,
  decode: (text) => dateOf(text as string),
};

const DECODERS: Partial<Record<ValueType, Decoder>> = {
  Boolean: { select: (column) => `CAST(${column} AS INTEGER) <> 0`, decode: (flag) => flag === 1 },
  Integer: { select: integerAsText, decode: (digits) => BigInt(digits as string) },
  Number: { select: castTo("REAL"), decode: (number) => number },
  Date: { select: castTo("TEXT"), decode: (text) => dateOf(text as string) },
  Binary: { select: castTo("BLOB"), decode: (bytes) => new Uint8Array(bytes as Uint8Array) },
};

/** A layer's rows. The rows before a bad value come before the error. */
export async function* featureBatches(
  layer: GeoPackageLayer,
  options: FeatureOptions = {},
): AsyncGenerator<Row[], void> {
  const decoders = {
    ...DECODERS,
    Geometry: geometryDecoder(layer, options),
    ...(options.lenientDates && { Date: LENIENT_DATE }),
  };
  const fields = options.columns ?? [...layer.attributes, { name: layer.geometryColumn, type: "Geometry" }];
  const columns = fields.map(({ name, type }) => ({ name, type, ...(decoders[type] ?? TEXT) }));
  const selection = {
    values: columns.map(({ name, select }) => select(`t.${sqlName(name)}`)),
    largeColumns: columns.filter(({ type }) => /String|Binary|Geometry/.test(type)).map(({ name }) => name),
  };

  let rowsBefore = 0;
  for await (const records of recordBatches(layer, selection)) {
    const rows: Row[] = [];
    let index = 0;
    try {
      for (const record of records) {
        const row = new Array<Value>(columns.length);
        for (index = 0; index < columns.length; index++) {
          const stored = record[index];
          row[index] = stored === null ? null : columns[index].decode(stored);
        }
        rows.push(row);
      }
    } catch (error) {
      if (rows.length > 0) yield rows;
      const place = `layer "${layer.name}", row ${rowsBefore + rows.length + 1}, column "${columns[index].name}"`;
      throw inContext(`${layer.path}, ${place}`, error);
    }
    rowsBefore += rows.length;
    yield rows;
  }
}

function geometryDecoder(layer: GeoPackageLayer, { srid, checkGeometry }: FeatureOptions): Decoder {
  const label = srid ?? Math.max(layer.srsId, 0);
  return {
    select: castTo("BLOB"),
    decode(blob) {
      const geometry = new Geometry(wkbOf(blob as Uint8Array, layer.srsId), label);
      checkGeometry?.(geometry);
      return geometry;
    },
  };
}

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d))?$/i;

/** A day alone starts at midnight in UTC. */
function dateOf(text: string): Date {
  const day = ISO_DATE.exec(text)?.[1];
  const date = new Date(text);
  // Date would take 30 February for a day in March.
  if (day && !Number.isNaN(date.getTime()) && new Date(day).getUTCDate() === Number(day.slice(8)))
    return date;
  throw new InspectorError(
    `"${text.slice(0, 50)}" is neither a day such as 2024-03-31, nor a time with its zone such as 2024-03-31T08:30:00Z.`,
  );
}
