import { geometryOf } from "../../../formats/features/reshape";
import { Geometry } from "../../../geometry/geometry";
import { fromHex, startsAsHex, toHex } from "../../../geometry/hex";
import { readGeometry } from "../../../geometry/read";
import type { Dimensions, Shape } from "../../../geometry/shape";
import { toCodecText, toWkb } from "../../../geometry/write";
import type { XmlElement } from "../../../pipeline/xml";
import type { ValueType } from "../../../values/field";
import { isBlank } from "../../../values/text";
import type { Value } from "../../../values/value";
import { readGeoJson, writeGeoJson } from "./converter-geojson";
import { DataError } from "./data-errors";
import { choiceOf } from "./options";

export interface Decoder {
  readonly type: ValueType;
  read(value: NonNullable<Value>): Shape | null;
}

export interface Encoder {
  readonly type: ValueType;
  write(shape: Shape): Value;
}

function parsed(source: Geometry | string | Uint8Array, code: string): Shape {
  const reading = readGeometry(source);
  if ("shape" in reading) return reading.shape;
  throw new DataError(/the limit of/.test(reading.error) ? "GC_LIMIT_EXCEEDED" : code, reading.error);
}

function fromText(read: (text: string) => Shape | null): Decoder {
  return { type: "String", read: (value) => (isBlank(value as string) ? null : read(value as string)) };
}

function readWkt(text: string): Shape {
  if (startsAsHex(text)) throw new DataError("GC_INVALID_WKT", "It is hex, not WKT.");
  const hasBadSrid = /^\s*SRID=(?!\s*\d{1,10}\s*;)/i.test(text);
  if (hasBadSrid) throw new DataError("GC_INVALID_SRID", "Its SRID is no whole number of 0 or more.");
  return parsed(text, "GC_INVALID_WKT");
}

function readHex(text: string): Shape {
  const digits = text.trim().replace(/^[0\\]x/i, "");
  if (digits === "" || digits.length % 2 === 1 || /[^\da-f]/i.test(digits))
    throw new DataError("GC_INVALID_HEX", "It is no even number of hex digits.");
  return parsed(fromHex(`0x${digits}`), "GC_INVALID_WKB");
}

export const DECODERS = {
  GEOMETRY: (): Decoder => ({
    type: "Geometry",
    read: (value) => parsed(value as Geometry, "GC_UNSUPPORTED_GEOMETRY"),
  }),
  WKT_EWKT: (): Decoder => fromText(readWkt),
  WKB_HEX: (): Decoder => fromText(readHex),
  WKB_BYTES: (): Decoder => ({
    type: "Binary",
    read: (value) =>
      (value as Uint8Array).length === 0 ? null : parsed(value as Uint8Array, "GC_INVALID_WKB"),
  }),
  GEOJSON(settings: XmlElement): Decoder {
    const profile = choiceOf(settings, "geojson_input_profile", ["AUTO", "RFC7946", "LEGACY2008"]);
    return { type: "String", read: (value) => readGeoJson(value as string, profile) };
  },
};

const binary =
  (withSrid: boolean, type: "Binary" | "String") =>
  (settings: XmlElement): Encoder => {
    const bigEndian = choiceOf(settings, "byte_order", ["BIG_ENDIAN", "LITTLE_ENDIAN"]) === "BIG_ENDIAN";
    const bytesOf = (shape: Shape): Uint8Array => toWkb(shape, { withSrid, bigEndian });
    return { type, write: type === "Binary" ? bytesOf : (shape) => toHex(bytesOf(shape)) };
  };

export const ENCODERS = {
  GEOMETRY: (): Encoder => ({ type: "Geometry", write: geometryOf }),
  WKT: (): Encoder => ({ type: "String", write: (shape) => toCodecText({ ...shape, srid: 0 }) }),
  EWKT: (): Encoder => ({ type: "String", write: toCodecText }),
  WKB_BYTES: binary(false, "Binary"),
  EWKB_BYTES: binary(true, "Binary"),
  WKB_HEX: binary(false, "String"),
  EWKB_HEX: binary(true, "String"),
  GEOJSON(settings: XmlElement): Encoder {
    const options = {
      profile: choiceOf(settings, "geojson_output_profile", ["RFC7946", "LEGACY2008"]),
      dropsZ: settings.flag("geojson_drop_z"),
      dropsM: settings.flag("geojson_drop_m"),
      emptyIsNull: settings.flag("geojson_empty_to_null"),
    };
    return { type: "String", write: (shape) => writeGeoJson(shape, options) };
  },
};

export function pointOf(ordinates: readonly (number | null)[], dimensions: Dimensions): Shape | null {
  const [x, y, ...rest] = ordinates;
  if (x === null && y === null && rest.every((value) => Number.isNaN(value ?? NaN))) return null;
  if (x === null || y === null)
    throw new DataError("GC_PARTIAL_COORDINATE_NULL", "X or Y is null, but not the whole point.");
  if (!Number.isFinite(x) || !Number.isFinite(y) || rest.some((value) => Math.abs(value ?? 0) === Infinity))
    throw new DataError("GC_NONFINITE_COORDINATE", "An ordinate is not finite.");
  return {
    srid: 0,
    dimensions,
    root: { type: "Point", coordinates: ordinates.map((value) => value ?? NaN) },
  };
}

export function ordinatesOf({ root, dimensions }: Shape, letters: readonly string[]): Value[] {
  if (root.type !== "Point") throw new DataError("GC_NOT_A_POINT", `It is a ${root.type}, not a Point.`);
  return letters
    .map((letter) => root.coordinates[dimensions.indexOf(letter)] ?? NaN)
    .map((value) => (Number.isNaN(value) ? null : value));
}
