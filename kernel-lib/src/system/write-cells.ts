import { type DuckDBDataChunk, type DuckDBType, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { type Allocate, allocateOwn, integersIn } from "../columns/arena";
import { Spans, SpanWriter } from "../columns/spans";
import { INLINE_BYTES, STRING_BYTES, vectorOf } from "./raw-vectors";

/** With texts this long on average, the driver's call for each costs less than another copy of them. */
const LONG_TEXT = 4096;

/** Values of one size, laid out as DuckDB has them. */
export interface Items {
  readonly items: ArrayBufferView;
  /** NaN for each null. */
  readonly nulls: Float64Array;
}

/** One column of a chunk. Spans hold valid UTF-8. */
export type Cells = readonly DuckDBValue[] | Items | Spans;

/** Sets a column's values as the driver does, but several times faster. They must be of its type, or null. */
export function writeCells(
  chunk: DuckDBDataChunk,
  column: number,
  type: DuckDBType,
  cells: Cells,
  allocate: Allocate = allocateOwn,
): void {
  const { typeId } = type;
  const vector = vectorOf(chunk, column);
  const { rowCount } = chunk;
  if (cells instanceof Spans) {
    copyInto(vector, textItems(vector, cells, allocate));
    markNulls(vector, cells.starts, allocate);
  } else if ("items" in cells) {
    copyInto(vector, cells.items);
    markNulls(vector, cells.nulls, allocate);
  } else if (cells.every((cell) => cell === null)) {
    if (typeId === DuckDBTypeId.VARCHAR) copyInto(vector, allocate(STRING_BYTES * rowCount).fill(0));
    setValidity(vector, allocate(Math.ceil(rowCount / 8)).fill(0));
  } else if (typeId === DuckDBTypeId.VARCHAR && areShort(cells as (string | null)[])) {
    const texts = (cells as (string | null)[]).map((text) => text && text.toWellFormed());
    writeCells(chunk, column, type, Spans.ofTexts(texts), allocate);
  } else chunk.setColumnValues(column, cells);
}

function areShort(texts: readonly (string | null)[]): boolean {
  return texts.reduce((length, text) => length + (text?.length ?? 0), 0) <= LONG_TEXT * texts.length;
}

function copyInto(vector: duckdb.Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
}

/** A null is NaN among numbers, and negative among the starts of spans. */
function markNulls(vector: duckdb.Vector, marks: Float64Array | Int32Array, allocate: Allocate): void {
  const least = marks instanceof Int32Array ? 0 : -Infinity;
  let validity: Uint8Array | undefined;
  for (let index = 0; index < marks.length; index++)
    if (!(marks[index] >= least))
      (validity ??= allocate(Math.ceil(marks.length / 8)).fill(0xff))[index >> 3] &= ~(1 << (index & 7));
  if (validity) setValidity(vector, validity);
}

function setValidity(vector: duckdb.Vector, { buffer, byteOffset, length }: Uint8Array): void {
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, buffer as ArrayBuffer, byteOffset, length);
}

/** Gives DuckDB all the texts that are not inline as one value, and points into its copy of that. */
function textItems(vector: duckdb.Vector, spans: Spans, allocate: Allocate): Int32Array {
  const { bytes, starts, ends, view } = spans;
  const words = integersIn(allocate, 4 * starts.length);
  const long = new SpanWriter(0, spans.contentSize, allocate);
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
  if (long.size === 0) return words;

  duckdb.vector_assign_string_element_len(vector, 0, long.spans.bytes);
  const whole = duckdb.vector_get_data(vector, STRING_BYTES);
  const [low, high] = new Uint32Array(whole.buffer, whole.byteOffset + 8, 2);
  for (let index = 0; index < starts.length; index++) {
    if (words[4 * index] <= INLINE_BYTES) continue;
    const address = low + words[4 * index + 2];
    words[4 * index + 2] = address;
    words[4 * index + 3] = address >= 2 ** 32 ? high + 1 : high;
  }
  return words;
}
