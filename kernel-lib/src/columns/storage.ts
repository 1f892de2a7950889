import type { Field } from "../values/field";
import { storedAs } from "../values/lazy";
import { converted } from "../values/value";
import { Batch } from "./batch";
import { type Column, ValueColumn } from "./column";
import { LazyColumn } from "./text-column";

/** Marks the misplaced cells of a batch, as `storedAs` does in a row. */
export function storedBatchAs(fields: readonly Field[], transform: string): (batch: Batch) => Batch {
  const fitRow = storedAs(fields, transform);
  const fitters = fields.map((field) => {
    const fit = storedAs([field], transform);
    return (column: Column): Column => {
      if (!(column instanceof ValueColumn) && column instanceof LazyColumn === Boolean(field.lazy))
        return column;
      return new ValueColumn(column.values.map((value) => fit([value])[0]));
    };
  });
  return (batch) => {
    if (!batch.hasColumns) return Batch.ofRows(batch.rows.map(fitRow));
    return Batch.ofColumns(
      batch.length,
      fitters.map((fit, position) => () => fit(batch.column(position))),
    );
  };
}

/** The values alone, without the bytes of those that were read lazily. */
export function convertedColumn(column: Column): Column {
  if (column instanceof LazyColumn) return column.converted;
  return column instanceof ValueColumn ? new ValueColumn(column.values.map(converted)) : column;
}

/** The same for some columns of a batch. */
export function withoutBytes(batch: Batch, positions: readonly number[]): Batch {
  if (positions.length === 0) return batch;
  const columns = Array.from({ length: batch.width }, (_, position) =>
    positions.includes(position) ? () => convertedColumn(batch.column(position)) : batch.lend(position),
  );
  return Batch.ofColumns(batch.length, columns);
}

export function lazyPositions(fields: readonly Field[]): number[] {
  return fields.flatMap(({ lazy }, position) => (lazy ? [position] : []));
}
