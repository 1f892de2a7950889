import { Geometry } from "../geometry/geometry";
import type { Row } from "./value";

/** Roughly what a row takes in memory, for capping batches and buffers. */
export function rowBytes(row: Row): number {
  let bytes = 32 + 24 * row.length;
  for (const value of row) {
    if (typeof value === "string") bytes += value.length;
    else if (typeof value === "object" && value !== null) {
      if (value instanceof Geometry) bytes += 100 + value.source.length;
      else bytes += 100 + (ArrayBuffer.isView(value) ? value.byteLength : 0);
    }
  }
  return bytes;
}

export function batchBytes(rows: readonly Row[]): number {
  let bytes = 0;
  for (const row of rows) bytes += rowBytes(row);
  return bytes;
}
