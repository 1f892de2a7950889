// The quick way between a batch's columns and a chunk's, without a JavaScript value for each cell. It declines
// whatever needs `exact`, and a test holds it to the codecs.
import type { DuckDBDataChunk } from "@duckdb/node-api";
import { type Allocate, allocateOwn, integersIn } from "../columns/arena";
import type { Column } from "../columns/column";
import { PackedColumn } from "../columns/packed-column";
import { type Spans, SpanWriter } from "../columns/spans";
import { TextColumn } from "../columns/text-column";
import { isPresent, validityOf, vectorBytes } from "../system/raw-vectors";
import { readSpans } from "../system/read-cells";
import type { Cells } from "../system/write-cells";
import type { ValueType } from "../values/field";
import { DecimalReader } from "../values/numbers/plain-number";
import { EXPONENT_BIAS } from "../values/sort-key";

const TEXT_TYPES: readonly ValueType[] = ["String", "JSON", "UUID", "Internet Address"];
const WORD = 2 ** 32;
const [ZERO, NINE, POINT, MINUS] = [..."09.-"].map((character) => character.charCodeAt(0));

/** The cells for each column of the type's codec. */
export function packedCells(
  column: Column,
  type: ValueType,
  allocate: Allocate = allocateOwn,
): Cells[] | undefined {
  if (TEXT_TYPES.includes(type)) {
    const spans = TextColumn.of(column)?.spans;
    return spans && !hasByteOrderMark(spans) ? [spans] : undefined;
  }
  const packed = PackedColumn.of(column, type);
  if (!packed) return undefined;
  const { numbers: nulls, extras = new Int32Array() } = packed;
  if (type === "Number") return hasNegativeZero(nulls) ? undefined : [{ items: nulls, nulls }];
  if (type === "Boolean") return [{ items: new Uint8Array(nulls), nulls }];
  if (type === "BigNumber") return decimalCells(nulls, extras, allocate);
  return [
    { items: type === "Timestamp" ? nanosItems(nulls, extras, allocate) : longItems(nulls, allocate), nulls },
  ];
}

/** A field's values, from its first column in a chunk. */
export function readPacked(chunk: DuckDBDataChunk, column: number, type: ValueType): Column | undefined {
  if (TEXT_TYPES.includes(type)) return new TextColumn(readSpans(chunk, column));
  if (type === "Binary" || type === "Geometry") return undefined;
  const packed = new PackedColumn(type, new Float64Array(chunk.rowCount));
  const read = numberReader(chunk, column, packed);
  const validity = validityOf(chunk, column);
  for (let index = 0; index < packed.length; index++) {
    if (!isPresent(validity, index)) packed.numbers[index] = NaN;
    else if (Number.isNaN((packed.numbers[index] = read(index)))) return undefined;
  }
  return packed;
}

/** It gives NaN for a value that does not fit, and sets the extras. */
function numberReader(
  chunk: DuckDBDataChunk,
  column: number,
  { type, extras = new Int32Array() }: PackedColumn,
): (index: number) => number {
  if (type === "BigNumber") {
    const [{ bytes, starts, ends }, reader] = [readSpans(chunk, column), new DecimalReader(type, ".")];
    return (index) => {
      const number = reader.read(bytes, starts[index], ends[index]);
      extras[index] = reader.extra;
      return number;
    };
  }
  const bytes = vectorBytes(chunk, column, type === "Boolean" ? 1 : type === "Timestamp" ? 16 : 8);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (type === "Boolean") return (index) => Number(bytes[index] !== 0);
  if (type === "Number") return (index) => view.getFloat64(8 * index, true);
  if (type !== "Timestamp")
    return (index) => safe(view.getInt32(8 * index + 4, true) * WORD + view.getUint32(8 * index, true));
  return (index) => {
    // Long division by a million, of the bits above the lowest 32 and then of those.
    const [middle, top] = [view.getUint32(16 * index + 4, true), view.getInt32(16 * index + 8, true)];
    if (view.getInt32(16 * index + 12, true) !== top >> 31) return NaN;
    const high = safe(top * WORD + middle);
    const highMillis = Math.floor(high / 1e6);
    const low = (high - highMillis * 1e6) * WORD + view.getUint32(16 * index, true);
    extras[index] = low % 1e6;
    return safe(highMillis * WORD + (low - extras[index]) / 1e6);
  };
}

const safe = (number: number): number => (Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : NaN);

function hasByteOrderMark({ bytes, starts, ends }: Spans): boolean {
  for (let index = 0; index < starts.length; index++) {
    const start = starts[index];
    if (
      ends[index] > start &&
      bytes[start] === 0xef &&
      bytes[start + 1] === 0xbb &&
      bytes[start + 2] === 0xbf
    )
      return true;
  }
  return false;
}

function hasNegativeZero(numbers: Float64Array): boolean {
  for (let index = 0; index < numbers.length; index++) if (Object.is(numbers[index], -0)) return true;
  return false;
}

function longItems(numbers: Float64Array, allocate: Allocate): Int32Array {
  const words = integersIn(allocate, 2 * numbers.length);
  for (let index = 0; index < numbers.length; index++) {
    words[2 * index] = numbers[index];
    words[2 * index + 1] = Math.floor(numbers[index] / WORD);
  }
  return words;
}

/** Nanoseconds in 128 bits. Each product stays exact in a double. */
function nanosItems(millis: Float64Array, nanos: Int32Array, allocate: Allocate): Int32Array {
  const words = integersIn(allocate, 4 * millis.length);
  for (let index = 0; index < millis.length; index++) {
    const upper = Math.floor(millis[index] / WORD);
    const low = (millis[index] - upper * WORD) * 1e6 + nanos[index];
    const high = upper * 1e6 + Math.floor(low / WORD);
    words[4 * index] = low;
    words[4 * index + 1] = high;
    words[4 * index + 2] = Math.floor(high / WORD);
    words[4 * index + 3] = high < 0 ? -1 : 0;
  }
  return words;
}

/** Beyond it, a BigNumber's text may have an exponent. */
const MOST_DECIMALS = 100;
/** All of a key's exponent but its last three digits, for exponents below zero and for the others. */
const EXPONENT_HEADS = [EXPONENT_BIAS - 1, EXPONENT_BIAS].map((exponent) =>
  Buffer.from(String(exponent).slice(0, -3)),
);

/** What `BigDecimal.toString` and `decimalKey` give. */
function decimalCells(numbers: Float64Array, scales: Int32Array, allocate: Allocate): Spans[] | undefined {
  const [texts, keys] = [12, 24].map(
    (size) => new SpanWriter(numbers.length, size * numbers.length, allocate),
  );
  const digits = new Uint8Array(MOST_DECIMALS + 20);
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index];
    const scale = scales[index];
    if (Number.isNaN(number)) {
      texts.skipRow();
      keys.skipRow();
      continue;
    }
    if (scale < 0 || scale > MOST_DECIMALS) return undefined;
    const first = writeDigits(Math.abs(number), digits);
    const point = digits.length - scale;
    const padded = Math.min(first, point - 1);
    for (let at = padded; at < first; at++) digits[at] = ZERO;
    if (number < 0) texts.push(MINUS);
    texts.append(digits, padded, point);
    if (scale > 0) texts.push(POINT);
    texts.append(digits, point, digits.length);
    texts.endRow();

    keys.push(ZERO + 1 + Math.sign(number));
    if (number !== 0) {
      const [start, exponent] = [keys.size, point - first];
      const tail = (exponent + 1000) % 1000;
      let end = digits.length;
      while (digits[end - 1] === ZERO) end--;
      keys.append(EXPONENT_HEADS[exponent < 0 ? 0 : 1], 0, 7);
      keys.push(ZERO + ((tail / 100) | 0));
      keys.push(ZERO + (((tail / 10) | 0) % 10));
      keys.push(ZERO + (tail % 10));
      keys.append(digits, first, end);
      for (let at = start; number < 0 && at < keys.size; at++) keys.bytes[at] = ZERO + NINE - keys.bytes[at];
      if (number < 0) keys.push(0x7e);
    }
    keys.endRow();
  }
  return [texts.spans, keys.spans];
}

/** Puts a whole number's digits at the end of `digits`, and gives the place of the first. */
function writeDigits(whole: number, digits: Uint8Array): number {
  let at = digits.length;
  for (; whole > 0x7fffffff; whole = (whole - (whole % 10)) / 10) digits[--at] = ZERO + (whole % 10);
  for (let rest = whole | 0; rest > 0 || at === digits.length; rest = (rest / 10) | 0)
    digits[--at] = ZERO + (rest % 10);
  return at;
}
