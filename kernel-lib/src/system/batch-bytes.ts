// Batches as bytes, for spills. Nothing keeps this form for long.
import { Batch } from "../columns/batch";
import { type Column, ValueColumn } from "../columns/column";
import { PackedColumn } from "../columns/packed-column";
import { Spans } from "../columns/spans";
import { LazyColumn, TextColumn } from "../columns/text-column";
import type { ValueType } from "../values/field";
import { PACKINGS } from "../values/packing";
import type { Row } from "../values/value";
import { readRows, RowWriter } from "./row-bytes";

const PACKED_TYPES = Object.keys(PACKINGS) as ValueType[];
/** A packed column's kind is the place of its type among those. */
const KIND = { rows: -1, values: -2, text: -3, lazy: -4 } as const;
const ALIGNMENT = 8;

/** Each piece is its kind and size, then its bytes, padded so that typed arrays can be laid over them. */
export function batchToBytes(batch: Batch): Buffer {
  const pieces: Uint8Array[] = [];
  function add(kind: number, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    pieces.push(
      new Uint8Array(Int32Array.of(kind, byteLength).buffer),
      new Uint8Array(buffer, byteOffset, byteLength),
      new Uint8Array(padding(byteLength)),
    );
  }
  function addRows(kind: number, rows: readonly Row[]): void {
    const writer = new RowWriter();
    for (const row of rows) writer.write(row);
    add(kind, writer.bytes);
  }
  function addSpans(kind: number, spans: Spans): void {
    const { bytes, starts, ends } = spans.compacted();
    for (const part of [bytes, starts, ends]) add(kind, part);
  }
  function addColumn(column: Column): void {
    if (column instanceof TextColumn) addSpans(KIND.text, column.spans);
    else if (column instanceof LazyColumn) {
      addSpans(KIND.lazy, column.source);
      addColumn(column.converted);
    } else if (column instanceof PackedColumn) {
      for (const part of [column.numbers, column.extras])
        if (part) add(PACKED_TYPES.indexOf(column.type), part);
    } else addRows(KIND.values, [column.values]);
  }
  if (!batch.hasColumns || batch.width === 0) addRows(KIND.rows, batch.rows);
  else for (let position = 0; position < batch.width; position++) addColumn(batch.column(position));
  return Buffer.concat(pieces);
}

/** The batch keeps `bytes`, which must start at an aligned place. */
export function batchOfBytes(bytes: Buffer): Batch {
  let offset = 0;
  const nextKind = (): number => bytes.readInt32LE(offset);
  function next(): Buffer {
    const [start, size] = [offset + ALIGNMENT, bytes.readInt32LE(offset + 4)];
    offset = start + size + padding(size);
    return bytes.subarray(start, start + size);
  }
  const integers = ({ buffer, byteOffset, length }: Buffer): Int32Array =>
    new Int32Array(buffer, byteOffset, length / 4);
  const nextSpans = (): Spans => new Spans(next(), integers(next()), integers(next()));
  function nextColumn(): Column {
    const kind = nextKind();
    if (kind === KIND.text) return new TextColumn(nextSpans());
    if (kind === KIND.lazy) return new LazyColumn(nextSpans(), nextColumn());
    if (kind === KIND.values) return new ValueColumn(readRows(next())[0]);
    const [type, { buffer, byteOffset, length }] = [PACKED_TYPES[kind], next()];
    const extras = PACKINGS[type]?.extraOf && integers(next());
    return new PackedColumn(type, new Float64Array(buffer, byteOffset, length / 8), extras);
  }
  if (nextKind() === KIND.rows) return Batch.ofRows(readRows(next()));
  const columns: Column[] = [];
  while (offset < bytes.length) columns.push(nextColumn());
  return Batch.ofColumns(columns[0].length, columns);
}

function padding(size: number): number {
  return -size & (ALIGNMENT - 1);
}
