import { type DuckDBDataChunk, type DuckDBType, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { INLINE_BYTES, STRING_BYTES, vectorOf } from "./raw-vectors";

/** With texts this long on average, the driver's call for each costs less than another copy of them. */
const LONG_TEXT = 4096;

/** Sets a column's values as the driver does, but several times faster. They must be of its type, or null. */
export function writeCells(
  chunk: DuckDBDataChunk,
  column: number,
  { typeId }: DuckDBType,
  cells: readonly DuckDBValue[],
): void {
  const vector = vectorOf(chunk, column);
  let items: BigInt64Array | Float64Array | Uint32Array | undefined;
  if (typeId === DuckDBTypeId.BIGINT) items = integerItems(cells as (bigint | null)[]);
  else if (typeId === DuckDBTypeId.DOUBLE) items = numberItems(cells as (number | null)[]);
  else if (typeId === DuckDBTypeId.VARCHAR) items = textItems(vector, cells as (string | null)[]);
  else if (cells.every((cell) => cell === null)) return markNulls(vector, cells);
  if (!items) return chunk.setColumnValues(column, cells);
  duckdb.copy_data_to_vector(vector, 0, items.buffer as ArrayBuffer, 0, items.byteLength);
  if (cells.includes(null)) markNulls(vector, cells);
}

function markNulls(vector: duckdb.Vector, cells: readonly DuckDBValue[]): void {
  const validity = new Uint8Array(Math.ceil(cells.length / 8));
  for (let index = 0; index < cells.length; index++)
    if (cells[index] !== null) validity[index >> 3] |= 1 << (index & 7);
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, validity.buffer, 0, validity.length);
}

/** Undefined if one is too large, which the driver then refuses. */
function integerItems(cells: readonly (bigint | null)[]): BigInt64Array | undefined {
  const items = new BigInt64Array(cells.length);
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (cell === null) continue;
    if (BigInt.asIntN(64, cell) !== cell) return undefined;
    items[index] = cell;
  }
  return items;
}

function numberItems(cells: readonly (number | null)[]): Float64Array {
  const items = new Float64Array(cells.length);
  for (let index = 0; index < cells.length; index++) items[index] = cells[index] ?? 0;
  return items;
}

/** Gives DuckDB all the texts as one value, and points into its copy of that. */
function textItems(vector: duckdb.Vector, cells: readonly (string | null)[]): Uint32Array | undefined {
  const words = new Uint32Array(4 * cells.length);
  let characters = 0;
  for (let index = 0; index < cells.length; index++)
    characters += words[4 * index] = cells[index]?.length ?? 0;
  if (characters === 0) return words;
  if (characters > LONG_TEXT * cells.length) return undefined;

  const bytes = Buffer.allocUnsafe(3 * characters);
  let size = bytes.write(cells.join(""));
  if (size !== characters) {
    size = 0;
    for (let index = 0; index < cells.length; index++)
      size += words[4 * index] = bytes.write(cells[index] ?? "", size);
  }
  duckdb.vector_assign_string_element_len(vector, 0, bytes.subarray(0, size));
  const whole = duckdb.vector_get_data(vector, STRING_BYTES);
  const [low, high] = new Uint32Array(whole.buffer, whole.byteOffset + 8, 2);

  const structs = new Uint8Array(words.buffer);
  for (let index = 0, start = 0; index < cells.length; start += words[4 * index++]) {
    const length = words[4 * index];
    const copied = length > INLINE_BYTES ? 4 : length;
    for (let at = 0; at < copied; at++) structs[STRING_BYTES * index + 4 + at] = bytes[start + at];
    if (length <= INLINE_BYTES) continue;
    words[4 * index + 2] = low + start;
    words[4 * index + 3] = high + Math.floor((low + start) / 2 ** 32);
  }
  return words;
}
