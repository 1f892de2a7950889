import type { DuckDBDataChunk } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";

/** A text or blob is a length, then its bytes if they fit, or else four of them and a pointer. */
const STRING_BYTES = 16;
const INLINE_BYTES = 12;
/** So short a gap between two values lies in a page of one of them, and is safe to read. */
const MAX_GAP = 16;

function vectorBytes({ chunk, rowCount }: DuckDBDataChunk, column: number, itemBytes: number): Uint8Array {
  return duckdb.vector_get_data(duckdb.data_chunk_get_vector(chunk, column), rowCount * itemBytes);
}

/** A UINTEGER column without nulls, valid until the chunk is reset. */
export function rawIntegers(chunk: DuckDBDataChunk, column: number): Uint32Array {
  const { buffer, byteOffset } = vectorBytes(chunk, column, 4);
  return new Uint32Array(buffer, byteOffset, chunk.rowCount);
}

/**
 * Visits a VARCHAR or BLOB column without nulls. The driver makes an object for each value, which takes longer
 * than reading a geometry; this takes neighbours in memory together. `bytes` is valid until the chunk is reset.
 */
export function visitRawBytes(
  chunk: DuckDBDataChunk,
  column: number,
  visit: (index: number, bytes: Uint8Array, start: number, end: number) => void,
): void {
  const structs = vectorBytes(chunk, column, STRING_BYTES);
  const { rowCount } = chunk;
  const words = new Uint32Array(structs.buffer, structs.byteOffset, 4 * rowCount);
  for (let index = 0; index < rowCount;) {
    const length = words[4 * index];
    if (length <= INLINE_BYTES) {
      const start = STRING_BYTES * index + 4;
      visit(index++, structs, start, start + length);
      continue;
    }
    const [low, high] = [words[4 * index + 2], words[4 * index + 3]];
    let span = length;
    let next = index + 1;
    for (; next < rowCount && words[4 * next] > INLINE_BYTES && words[4 * next + 3] === high; next++) {
      const gap = words[4 * next + 2] - low - span;
      if (gap < 0 || gap > MAX_GAP) break;
      span += gap + words[4 * next];
    }
    const pointer = structs.byteOffset + STRING_BYTES * index + 8;
    const bytes = duckdb.get_data_from_pointer(structs.buffer as ArrayBuffer, pointer, span);
    for (; index < next; index++) {
      const start = words[4 * index + 2] - low;
      visit(index, bytes, start, start + words[4 * index]);
    }
  }
}
