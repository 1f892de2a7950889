// DuckDB's vectors as its C API lays them out. The driver makes a native call for each value; this makes a few per chunk.
import { type DuckDBDataChunk, DuckDBTypeId } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { InspectorError } from "../errors";

/** A text or blob is a length, then its bytes if they fit, or else four of them and a pointer. */
export const STRING_BYTES = 16;
export const INLINE_BYTES = 12;
/** No system has smaller pages, and all of a page can be read if one of its bytes can. */
const PAGE_BYTES = 4096;
const PAGES_PER_WORD = 2 ** 32 / PAGE_BYTES;

export function vectorOf({ chunk }: DuckDBDataChunk, column: number): duckdb.Vector {
  return duckdb.data_chunk_get_vector(chunk, column);
}

export function typeOf(chunk: DuckDBDataChunk, column: number): DuckDBTypeId {
  const id: number = duckdb.get_type_id(duckdb.vector_get_column_type(vectorOf(chunk, column)));
  return id;
}

/** Valid until the chunk is reset. */
export function vectorBytes(chunk: DuckDBDataChunk, column: number, itemBytes: number): Uint8Array {
  return duckdb.vector_get_data(vectorOf(chunk, column), chunk.rowCount * itemBytes);
}

/** A bit for each row, which is set unless it is null. Undefined if none is null. */
export function validityOf(chunk: DuckDBDataChunk, column: number): Uint8Array | undefined {
  return duckdb.vector_get_validity(vectorOf(chunk, column), Math.ceil(chunk.rowCount / 8)) ?? undefined;
}

export function isPresent(validity: Uint8Array | undefined, index: number): boolean {
  return validity === undefined || (validity[index >> 3] & (1 << (index & 7))) !== 0;
}

/** A UINTEGER column without nulls, valid until the chunk is reset. */
export function rawIntegers(chunk: DuckDBDataChunk, column: number): Uint32Array {
  const { buffer, byteOffset } = vectorBytes(chunk, column, 4);
  return new Uint32Array(buffer, byteOffset, chunk.rowCount);
}

/** Visits the values of a VARCHAR or BLOB column that are not null. `bytes` is valid until the chunk is reset. */
export function visitRawBytes(
  chunk: DuckDBDataChunk,
  column: number,
  visit: (index: number, bytes: Buffer, start: number, end: number) => void,
): void {
  // Another type's bytes would be taken for pointers.
  const type = typeOf(chunk, column);
  if (type !== DuckDBTypeId.VARCHAR && type !== DuckDBTypeId.BLOB)
    throw new InspectorError(`A column holds ${DuckDBTypeId[type]} in place of text or bytes.`);
  const structs = asBuffer(vectorBytes(chunk, column, STRING_BYTES));
  const { rowCount } = chunk;
  const words = new Uint32Array(structs.buffer, structs.byteOffset, 4 * rowCount);
  const validity = validityOf(chunk, column);
  const spans = spansOf(words, validity);
  let span = spans[0];
  for (let index = 0; index < rowCount; index++) {
    if (!isPresent(validity, index)) continue;
    const length = words[4 * index];
    if (length <= INLINE_BYTES) {
      const start = STRING_BYTES * index + 4;
      visit(index, structs, start, start + length);
      continue;
    }
    const page = pageOf(words, index);
    if (page < span.first || page > span.last) span = spanAt(spans, page);
    const start = (page - span.first) * PAGE_BYTES + (words[4 * index + 2] % PAGE_BYTES);
    visit(index, span.bytes, start, start + length);
  }
}

/** Pages of memory in a row, each of which holds some of a value. */
interface Span {
  readonly first: number;
  readonly last: number;
  readonly bytes: Buffer;
}

function pageOf(words: Uint32Array, index: number): number {
  return words[4 * index + 3] * PAGES_PER_WORD + Math.floor(words[4 * index + 2] / PAGE_BYTES);
}

/** The memory of the values that are not inline, in ascending order. */
function spansOf(words: Uint32Array, validity: Uint8Array | undefined): Span[] {
  const lastPages = new Map<number, number>();
  for (let index = 0, previous = -1; 4 * index < words.length; index++) {
    const length = words[4 * index];
    if (length <= INLINE_BYTES || !isPresent(validity, index)) continue;
    const first = pageOf(words, index);
    const last = first + Math.floor(((words[4 * index + 2] % PAGE_BYTES) + length - 1) / PAGE_BYTES);
    if (first === previous && last === previous) continue;
    lastPages.set(first, Math.max(last, lastPages.get(first) ?? last));
    previous = first;
  }
  const ranges: { first: number; last: number }[] = [];
  for (const [first, last] of [...lastPages].sort(([a], [b]) => a - b)) {
    const open = ranges.at(-1);
    if (open && first <= open.last + 1) open.last = Math.max(open.last, last);
    else ranges.push({ first, last });
  }
  return ranges.map(({ first, last }) => {
    const pointer = BigUint64Array.of(BigInt(first) * BigInt(PAGE_BYTES));
    const bytes = duckdb.get_data_from_pointer(pointer.buffer, 0, (last - first + 1) * PAGE_BYTES);
    return { first, last, bytes: asBuffer(bytes) };
  });
}

function spanAt(spans: readonly Span[], page: number): Span {
  let [low, high] = [0, spans.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (spans[middle].last < page) low = middle + 1;
    else high = middle;
  }
  return spans[low];
}

function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
