import { type DuckDBBlobValue, type DuckDBDataChunk, DuckDBTypeId, type DuckDBValue } from "@duckdb/node-api";
import { type Spans, SpanWriter } from "../columns/spans";
import { isPresent, STRING_BYTES, typeOf, validityOf, vectorBytes, visitRawBytes } from "./raw-vectors";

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
      return validity?.every((bits) => bits === 0) ? cells : readSpans(chunk, column).texts("utf8");
    default:
      return chunk.getColumnValues(column);
  }
}

/** The bytes of a column of texts, in memory of their own. */
export function readSpans(chunk: DuckDBDataChunk, column: number): Spans {
  const { rowCount } = chunk;
  const writer = new SpanWriter(rowCount, STRING_BYTES * rowCount);
  let next = 0;
  visitRawBytes(chunk, column, (index, bytes, start, end) => {
    for (; next < index; next++) writer.skipRow();
    writer.append(bytes, start, end);
    writer.endRow();
    next++;
  });
  for (; next < rowCount; next++) writer.skipRow();
  return writer.spans;
}

export const blobBytes = (cell: DuckDBValue): Uint8Array => new Uint8Array((cell as DuckDBBlobValue).bytes);
