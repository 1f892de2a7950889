// Most values of these types fit a double and a small integer, which cost no allocation.
import { BigDecimal } from "./big-decimal";
import type { ValueType } from "./field";
import { wholeToLong } from "./java-numbers";
import { Timestamp } from "./timestamp";
import type { Value } from "./value";

export interface Packing {
  /** `extra` is a BigNumber's scale, or a Timestamp's nanoseconds beyond its milliseconds. */
  unpack(number: number, extra: number): Value;
  /** NaN for a value that does not fit, or is of another type. */
  numberOf(value: Value): number;
  /** For a value that fits. */
  extraOf?(value: Value): number;
}

/** Reads the usual spellings of a field's values straight from ASCII bytes, and leaves the rest to the general parser. */
export interface PlainReader {
  /** The packed number, or NaN. */
  read(bytes: Uint8Array, start: number, end: number): number;
  /** That of the last value. */
  extra: number;
}

function safeNumber(value: bigint): number {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : NaN;
}

export const PACKINGS: Partial<Record<ValueType, Packing>> = {
  Integer: {
    unpack: wholeToLong,
    numberOf: (value) => (typeof value === "bigint" ? safeNumber(value) : NaN),
  },
  Number: {
    unpack: (number) => number,
    numberOf: (value) => (typeof value === "number" ? value : NaN),
  },
  Boolean: {
    unpack: (number) => number === 1,
    numberOf: (value) => (typeof value === "boolean" ? Number(value) : NaN),
  },
  Date: {
    unpack: (number) => new Date(number),
    numberOf: (value) => (value as Partial<Date>).getTime?.() ?? NaN,
  },
  BigNumber: {
    unpack: (number, scale) => new BigDecimal(wholeToLong(number), scale),
    numberOf: (value) => (value instanceof BigDecimal ? safeNumber(value.unscaled) : NaN),
    extraOf: (value) => (value as BigDecimal).scale,
  },
  Timestamp: {
    unpack: (millis, nanos) => new Timestamp(wholeToLong(millis) * 1_000_000n + wholeToLong(nanos)),
    numberOf: (value) => (value instanceof Timestamp ? safeMillis(value.epochMillis) : NaN),
    extraOf: (value) => (value as Timestamp).nanoOfSecond % 1_000_000,
  },
};

function safeMillis(millis: number): number {
  return Number.isSafeInteger(millis) ? millis : NaN;
}

const scratch = new Uint8Array(40);

/** The same for a text. */
export function readPlainText(reader: PlainReader, text: string): number {
  if (text.length > scratch.length) return NaN;
  let seen = 0;
  for (let at = 0; at < text.length; at++) seen |= scratch[at] = text.charCodeAt(at);
  return seen < 0x80 ? reader.read(scratch, 0, text.length) : NaN;
}

/** Reads a text of this type by the plain reader where it can. */
export function quickly(
  type: ValueType,
  plain: PlainReader,
  general: (text: string) => Value,
): (text: string) => Value {
  const { unpack } = PACKINGS[type] as Packing;
  return (text) => {
    const number = readPlainText(plain, text);
    return Number.isNaN(number) ? general(text) : unpack(number, plain.extra);
  };
}
