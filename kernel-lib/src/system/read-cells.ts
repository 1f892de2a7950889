import { type DuckDBDataChunk, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import {
  INLINE_BYTES,
  isPresent,
  STRING_BYTES,
  typeOf,
  validityOf,
  vectorBytes,
  visitRawBytes,
} from "./raw-vectors";

/** A column's values as the driver gives them, but several times faster, and with a text's byte-order mark. */
export function readCells(chunk: DuckDBDataChunk, column: number): DuckDBValue[] {
  const { rowCount } = chunk;
  const validity = validityOf(chunk, column);
  const cells = new Array<DuckDBValue>(rowCount).fill(null);
  switch (typeOf(chunk, column)) {
    case DuckDBTypeId.BIGINT: {
      const { buffer, byteOffset } = vectorBytes(chunk, column, 8);
      const integers = new BigInt64Array(buffer, byteOffset, rowCount);
      for (let index = 0; index < rowCount; index++)
        if (isPresent(validity, index)) cells[index] = integers[index];
      return cells;
    }
    case DuckDBTypeId.DOUBLE: {
      const { buffer, byteOffset } = vectorBytes(chunk, column, 8);
      const numbers = new Float64Array(buffer, byteOffset, rowCount);
      for (let index = 0; index < rowCount; index++)
        if (isPresent(validity, index)) cells[index] = numbers[index];
      return cells;
    }
    case DuckDBTypeId.VARCHAR:
      if (!validity?.every((bits) => bits === 0)) readTexts(chunk, column, cells);
      return cells;
    default:
      return chunk.getColumnValues(column);
  }
}

function readTexts(chunk: DuckDBDataChunk, column: number, cells: DuckDBValue[]): void {
  let inlined: string | undefined;
  visitRawBytes(chunk, column, (index, bytes, start, end) => {
    if (end - start <= INLINE_BYTES && isAscii(bytes, start, end)) {
      // V8 copies so short a slice, which is quicker than decoding it.
      inlined ??= bytes.toString("latin1", 0, STRING_BYTES * cells.length);
      cells[index] = inlined.slice(start, end);
    } else cells[index] = bytes.toString(undefined, start, end);
  });
}

function isAscii(bytes: Buffer, start: number, end: number): boolean {
  let seen = 0;
  for (let at = start; at < end; at++) seen |= bytes[at];
  return seen < 0x80;
}
