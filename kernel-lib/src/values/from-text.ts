import { InspectorError, Refusal } from "../errors";
import { compileDateMask } from "./dates/date-mask";
import { instantParser } from "./dates/date-text";
import { plainDateReader } from "./dates/plain-date";
import { plainTimestampReader, timestampParser } from "./dates/timestamp-text";
import { encodingNamed } from "./encoding";
import { defaultMask, type Field, isNumericType, type ValueEnvironment } from "./field";
import { geometryOfText } from "./geometry-value";
import { parseAddress } from "./internet-address";
import { parseJson } from "./json";
import { compileNumberMask, type NumberMask } from "./numbers/number-mask";
import { parseBigDecimal, parseDouble, parseInteger } from "./numbers/parse-number";
import { type NumericType, plainNumberReader } from "./numbers/plain-number";
import { type PlainReader, quickly } from "./packing";
import { fitToLength, isTrueText, trimText } from "./text";
import { parseUuid } from "./uuid";
import type { Value } from "./value";

type Reader = (text: string) => Value;

/** The text of the String field `from` becomes a value of `to`. */
export interface Conversion {
  readonly from: Field;
  readonly to: Field;
}

/** Hop notices a broken mask only at a value that needs it, and error handling can catch that. */
export function failingLate<T, R>(compile: () => (value: T) => R): (value: T) => R {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Refusal || !(error instanceof InspectorError)) throw error;
    return () => {
      throw error;
    };
  }
}

/** The mask that reads a String field's text as another type. Only a Timestamp brings its own. */
export function inputMask(from: Field, to: Field, env: ValueEnvironment): string | undefined {
  if (to.type === "Timestamp") return to.mask || defaultMask("Timestamp", env);
  if (to.type === "Date") return from.mask || defaultMask("Date", env);
  return isNumericType(to.type) ? from.mask : undefined;
}

/** A String field's text as Hop hands it out: trimmed, then padded. */
export function textShaper(field: Field): (text: string) => string {
  const { trim, padded, length = -1 } = field;
  if (padded && length > 0) return (text) => fitToLength(trimText(text, trim), length);
  return (text) => trimText(text, trim);
}

/** Converts the text of the String field `from` to the type of `to`. */
export function textReader(from: Field, to: Field, env: ValueEnvironment): Reader {
  const [general, plain] = [generalReader(from, to, env), plainReader(from, to, env)];
  return plain ? quickly(to.type, plain, general) : general;
}

/** The quick way through `textReader`, where the type and mask have one. */
export function plainReader(from: Field, to: Field, env: ValueEnvironment): PlainReader | undefined {
  const mask = inputMask(from, to, env) ?? "";
  try {
    if (isNumericType(to.type))
      return plainNumberReader(to.type as NumericType, compileNumberMask(mask, from, env));
    if (to.type === "Date") return plainDateReader(compileDateMask(mask, from, env));
    if (to.type === "Timestamp" && !from.padded) return plainTimestampReader(mask, to, env);
    return to.type === "Boolean" ? plainBooleanReader() : undefined;
  } catch (error) {
    // The general reader reports a broken mask when Hop would.
    if (error instanceof InspectorError) return undefined;
    throw error;
  }
}

/** For a word of printable ASCII, which no trimming changes. */
function plainBooleanReader(): PlainReader {
  const known = new Map<number, number>();
  return {
    extra: 0,
    read(bytes, start, end) {
      let word = 0;
      for (let at = start; at < end; at++) {
        if (bytes[at] <= 0x20 || bytes[at] >= 0x7f) return NaN;
        word = (word << 7) | bytes[at];
      }
      if (end === start || end - start > 4) return end === start ? NaN : 0;
      if (!known.has(word) && known.size < 100)
        known.set(word, Number(isTrueText(String.fromCharCode(...bytes.subarray(start, end)))));
      return known.get(word) ?? NaN;
    },
  };
}

export function generalReader(from: Field, to: Field, env: ValueEnvironment): Reader {
  const mask = inputMask(from, to, env) ?? "";
  const shape = textShaper(from);
  const trimmed =
    ({ trim }: Field, read: Reader): Reader =>
    (text) => {
      const content = trimText(text, trim);
      return content === "" ? null : read(content);
    };
  const shaped =
    (read: Reader): Reader =>
    (text) =>
      read(shape(text));
  switch (to.type) {
    case "String":
      return shape;
    case "Integer":
    case "Number":
    case "BigNumber":
      return trimmed(from, numberReader(to.type, mask, from, env));
    case "Date": {
      const parse = failingLate(() => instantParser(mask, from, env));
      return trimmed(from, (text) => new Date(parse(text)));
    }
    case "Timestamp":
      return shaped(trimmed(to, timestampParser(mask, to, env)));
    case "Boolean":
      return trimmed(from, isTrueText);
    case "Binary":
      return encodingNamed(from.encoding).encode;
    case "JSON":
      return parseJson;
    case "UUID":
      return parseUuid;
    case "Internet Address":
      return shaped(trimmed(to, parseAddress));
    case "Geometry":
      return shaped(geometryOfText);
  }
}

function numberReader(type: NumericType, pattern: string, from: Field, env: ValueEnvironment): Reader {
  const lenient = from.lenientNumbers ?? env.lenientNumbers ?? false;
  let mask: NumberMask;
  try {
    mask = compileNumberMask(pattern, from, env);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return (text) => {
      if (type === "BigNumber") return parseBigDecimal(text, null, lenient);
      throw error;
    };
  }
  const parse = { Integer: parseInteger, Number: parseDouble, BigNumber: parseBigDecimal }[type];
  return (text) => parse(text, mask, lenient);
}
