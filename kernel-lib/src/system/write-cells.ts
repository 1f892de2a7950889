import { type DuckDBDataChunk, type DuckDBType, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { Spans } from "../columns/spans";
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
export function writeCells(chunk: DuckDBDataChunk, column: number, type: DuckDBType, cells: Cells): void {
  const { typeId } = type;
  const vector = vectorOf(chunk, column);
  const { rowCount } = chunk;
  if (cells instanceof Spans) {
    copyInto(vector, textItems(vector, cells.compacted()));
    markNulls(vector, rowCount, (index) => cells.starts[index] < 0);
  } else if ("items" in cells) {
    copyInto(vector, cells.items);
    markNulls(vector, rowCount, (index) => Number.isNaN(cells.nulls[index]));
  } else if (cells.every((cell) => cell === null)) {
    if (typeId === DuckDBTypeId.VARCHAR) copyInto(vector, new Uint8Array(STRING_BYTES * rowCount));
    markNulls(vector, rowCount, () => true);
  } else if (typeId === DuckDBTypeId.VARCHAR && areShort(cells as (string | null)[])) {
    const texts = (cells as (string | null)[]).map((text) => text && text.toWellFormed());
    writeCells(chunk, column, type, Spans.ofTexts(texts));
  } else chunk.setColumnValues(column, cells);
}

function areShort(texts: readonly (string | null)[]): boolean {
  return texts.reduce((length, text) => length + (text?.length ?? 0), 0) <= LONG_TEXT * texts.length;
}

function copyInto(vector: duckdb.Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  duckdb.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
}

function markNulls(vector: duckdb.Vector, rowCount: number, isNull: (index: number) => boolean): void {
  let validity: Uint8Array | undefined;
  for (let index = 0; index < rowCount; index++)
    if (isNull(index))
      (validity ??= new Uint8Array(Math.ceil(rowCount / 8)).fill(0xff))[index >> 3] &= ~(1 << (index & 7));
  if (!validity) return;
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer as ArrayBuffer, 0, validity.length);
}

/** Gives DuckDB all the texts as one value, and points into its copy of that. */
function textItems(vector: duckdb.Vector, { bytes, starts, ends }: Spans): Uint32Array {
  const words = new Uint32Array(4 * starts.length);
  if (bytes.length === 0) return words;
  duckdb.vector_assign_string_element_len(vector, 0, bytes);
  const whole = duckdb.vector_get_data(vector, STRING_BYTES);
  const [low, high] = new Uint32Array(whole.buffer, whole.byteOffset + 8, 2);

  const structs = new Uint8Array(words.buffer);
  for (let index = 0; index < starts.length; index++) {
    const start = starts[index];
    const length = (words[4 * index] = ends[index] - start);
    const copied = length > INLINE_BYTES ? 4 : length;
    for (let at = 0; at < copied; at++) structs[STRING_BYTES * index + 4 + at] = bytes[start + at];
    if (length <= INLINE_BYTES) continue;
    words[4 * index + 2] = low + start;
    words[4 * index + 3] = high + Math.floor((low + start) / 2 ** 32);
  }
  return words;
}
