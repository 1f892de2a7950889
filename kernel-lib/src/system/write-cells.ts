import {
  type DuckDBBlobValue,
  type DuckDBDataChunk,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
} from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { type Allocate, allocateOwn, integersIn } from "../columns/arena";
import { Spans, SpanWriter } from "../columns/spans";
import { INLINE_BYTES, STRING_BYTES, vectorOf } from "./raw-vectors";

/** The rows of one chunk at most. */
export const CHUNK_ROWS = 2048;

/** With texts this long on average, the driver's call for each costs less than another copy of them. */
const LONG_TEXT = 4096;

const ZEROS = new Uint8Array(STRING_BYTES * CHUNK_ROWS);
const pointedWords = new Int32Array(4 * CHUNK_ROWS);

/** Values of one size, laid out as DuckDB has them. */
export interface Items {
  readonly items: ArrayBufferView;
  /** NaN for each null. */
  readonly nulls: Float64Array;
}

/** One column of a chunk. Its values are of its type, or null. A text's spans hold valid UTF-8. */
export type Cells = readonly DuckDBValue[] | Items | Spans;

export type CellWriter = (chunk: DuckDBDataChunk, column: number) => void;

/**
 * Sets a column's values as the driver does, but several times faster. The work is done at once, in memory
 * from `allocate`, so that the writer only copies.
 */
export function cellWriter(type: DuckDBType, cells: Cells, allocate: Allocate = allocateOwn): CellWriter {
  if (cells instanceof Spans) return withNulls(spanFiller(cells, allocate), cells.starts, allocate);
  if ("items" in cells) {
    const { buffer, byteOffset, byteLength } = cells.items;
    const items = allocate(byteLength);
    items.set(new Uint8Array(buffer, byteOffset, byteLength));
    return withNulls((vector) => copyInto(vector, items), cells.nulls, allocate);
  }
  const { typeId } = type;
  if (cells.every((cell) => cell === null))
    return nullWriter(typeId === DuckDBTypeId.VARCHAR || typeId === DuckDBTypeId.BLOB);
  if (typeId === DuckDBTypeId.VARCHAR && areShort(cells as (string | null)[])) {
    const texts = (cells as (string | null)[]).map((text) => text && text.toWellFormed());
    return cellWriter(type, Spans.ofTexts(texts), allocate);
  }
  if (typeId === DuckDBTypeId.BLOB)
    return cellWriter(type, blobSpans(cells as (DuckDBBlobValue | null)[]), allocate);
  if (typeId === DuckDBTypeId.INTEGER) {
    const nulls = new Float64Array(cells.map((cell) => (cell as number | null) ?? NaN));
    return cellWriter(type, { items: new Int32Array(nulls), nulls }, allocate);
  }
  return driverWriter(cells);
}

function driverWriter(cells: readonly DuckDBValue[]): CellWriter {
  return (chunk, column) => chunk.setColumnValues(column, cells);
}

function nullWriter(hasPointers: boolean): CellWriter {
  return (chunk, column) => {
    const vector = vectorOf(chunk, column);
    if (hasPointers) copyInto(vector, ZEROS.subarray(0, STRING_BYTES * chunk.rowCount));
    setValidity(vector, ZEROS.subarray(0, Math.ceil(chunk.rowCount / 8)));
  };
}

function areShort(texts: readonly (string | null)[]): boolean {
  return texts.reduce((length, text) => length + (text?.length ?? 0), 0) <= LONG_TEXT * texts.length;
}

function blobSpans(blobs: readonly (DuckDBBlobValue | null)[]): Spans {
  const size = blobs.reduce((sum, blob) => sum + (blob?.bytes.length ?? 0), 0);
  const writer = new SpanWriter(blobs.length, size);
  for (const blob of blobs) {
    if (!blob) writer.skipRow();
    else {
      writer.append(blob.bytes, 0, blob.bytes.length);
      writer.endRow();
    }
  }
  return writer.spans;
}

type Filler = (vector: duckdb.Vector) => void;

/** A null is NaN among numbers, and negative among the starts of spans. */
function withNulls(fill: Filler, marks: Float64Array | Int32Array, allocate: Allocate): CellWriter {
  const validity = validityOf(marks, allocate);
  return (chunk, column) => {
    const vector = vectorOf(chunk, column);
    fill(vector);
    if (validity) setValidity(vector, validity);
  };
}

function validityOf(marks: Float64Array | Int32Array, allocate: Allocate): Uint8Array | undefined {
  const least = marks instanceof Int32Array ? 0 : -Infinity;
  let validity: Uint8Array | undefined;
  for (let index = 0; index < marks.length; index++)
    if (!(marks[index] >= least))
      (validity ??= allocate(Math.ceil(marks.length / 8)).fill(0xff))[index >> 3] &= ~(1 << (index & 7));
  return validity;
}

function copyInto(vector: duckdb.Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
}

function setValidity(vector: duckdb.Vector, { buffer, byteOffset, length }: Uint8Array): void {
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, buffer as ArrayBuffer, byteOffset, length);
}

function spanFiller(spans: Spans, allocate: Allocate): Filler {
  const { bytes, starts, ends, view } = spans;
  const words = integersIn(allocate, 4 * starts.length);
  let longSize = 0;
  for (let index = 0; index < starts.length; index++)
    if (ends[index] - starts[index] > INLINE_BYTES) longSize += ends[index] - starts[index];
  const long = new SpanWriter(0, longSize, allocate);
  for (let index = 0; index < starts.length; index++) {
    const start = starts[index];
    const length = (words[4 * index] = ends[index] - start);
    if (length > INLINE_BYTES) {
      words[4 * index + 1] = view.getInt32(start, true);
      words[4 * index + 2] = long.size;
      long.appendSpan(spans, index);
      continue;
    }
    for (let word = 1, at = start; word < 4; word++, at += 4) {
      const count = Math.min(start + length - at, 4);
      if (count <= 0) words[4 * index + word] = 0;
      else if (at + 4 > bytes.length) words[4 * index + word] = bytes.readUIntLE(at, count);
      else words[4 * index + word] = view.getInt32(at, true) & (-1 >>> (32 - 8 * count));
    }
  }
  return pointingFiller(words, long.spans.bytes);
}

/** Gives DuckDB all the texts that are not inline as one value, and points into its copy of that. */
function pointingFiller(words: Int32Array, long: Uint8Array): Filler {
  return (vector) => {
    if (long.length === 0) return copyInto(vector, words);
    duckdb.vector_assign_string_element_len(vector, 0, long);
    const whole = duckdb.vector_get_data(vector, STRING_BYTES);
    const [low, high] = new Uint32Array(whole.buffer, whole.byteOffset + 8, 2);
    pointedWords.set(words);
    for (let at = 0; at < words.length; at += 4) {
      if (words[at] <= INLINE_BYTES) continue;
      const address = low + words[at + 2];
      pointedWords[at + 2] = address;
      pointedWords[at + 3] = address >= 2 ** 32 ? high + 1 : high;
    }
    copyInto(vector, pointedWords.subarray(0, words.length));
  };
}
