import type { Field } from "../values/field";
import type { Value } from "../values/value";
import { Batch } from "./batch";
import { type Column, type Places, ValueColumn } from "./column";
import { PackedColumn } from "./packed-column";
import { type Spans, SpanWriter } from "./spans";
import { LazyColumn, TextColumn } from "./text-column";

/** Rows from several batches: for each, the number of its batch and its place there. A negative place is a row of nulls. */
export interface Picks {
  readonly batches: Places;
  readonly places: Places;
}

/** The picked rows. Each column is copied once something asks for it, so the arguments must not change. */
export function gather(batches: readonly Batch[], picks: Picks, width = batches[0].width): Batch {
  const columnAt = (position: number): Column =>
    gatherColumn(
      batches.map((batch) => batch.column(position)),
      picks,
    );
  return Batch.ofColumns(
    picks.places.length,
    Array.from({ length: width }, (_, position) => () => columnAt(position)),
  );
}

/**
 * For a batch that has to wait: a few rows must not keep all of a file's chunk in memory. With its `fields`, the
 * values that are objects go into bytes too where they can, which the garbage collector need not move.
 */
export function compacted(batch: Batch, fields?: readonly Field[]): Batch {
  if (!fields && !batch.hasColumns) return batch;
  const length = fields?.length ?? batch.width;
  return Batch.ofColumns(
    batch.length,
    Array.from({ length }, (_, at) => compactColumn(batch.column(at), fields?.[at])),
  );
}

function compactColumn(column: Column, field?: Field): Column {
  if (column instanceof TextColumn) return new TextColumn(column.spans.compacted());
  if (column instanceof LazyColumn)
    return new LazyColumn(column.source.compacted(), compactColumn(column.converted, field));
  if (column instanceof PackedColumn)
    return new PackedColumn(column.type, column.numbers.slice(), column.extras?.slice());
  return (field && (PackedColumn.of(column, field.type) ?? TextColumn.of(column))) ?? column;
}

function gatherColumn(columns: readonly Column[], picks: Picks): Column {
  const [first] = columns;
  if (first && columns.every((column) => column instanceof TextColumn))
    return new TextColumn(
      gatherSpans(
        columns.map(({ spans }) => spans),
        picks,
      ),
    );
  if (first && columns.every((column) => column instanceof LazyColumn)) {
    const sources = gatherSpans(
      columns.map(({ source }) => source),
      picks,
    );
    return new LazyColumn(
      sources,
      gatherColumn(
        columns.map(({ converted }) => converted),
        picks,
      ),
    );
  }
  const isAlike = (column: Column): column is PackedColumn =>
    column instanceof PackedColumn && column.type === (first as PackedColumn).type;
  if (first && columns.every(isAlike)) return gatherPacked(columns, picks);

  const { batches, places } = picks;
  const lists = columns.map((column): readonly Value[] | undefined =>
    column instanceof ValueColumn ? column.values : undefined,
  );
  const values = new Array<Value>(places.length);
  for (let at = 0; at < places.length; at++) {
    const list = lists[batches[at]];
    values[at] = places[at] < 0 ? null : list ? list[places[at]] : columns[batches[at]].at(places[at]);
  }
  return new ValueColumn(values);
}

function gatherSpans(sources: readonly Spans[], { batches, places }: Picks): Spans {
  let size = 0;
  for (let at = 0; at < places.length; at++) {
    const place = places[at];
    if (place >= 0) size += sources[batches[at]].ends[place] - sources[batches[at]].starts[place];
  }
  const writer = new SpanWriter(places.length, size);
  for (let at = 0; at < places.length; at++)
    if (places[at] < 0) writer.skipRow();
    else writer.copy(sources[batches[at]], places[at]);
  return writer.spans;
}

function gatherPacked(sources: readonly PackedColumn[], { batches, places }: Picks): PackedColumn {
  const gathered = new PackedColumn(sources[0].type, new Float64Array(places.length));
  const { numbers, extras } = gathered;
  for (let at = 0; at < places.length; at++) {
    const place = places[at];
    numbers[at] = place < 0 ? NaN : sources[batches[at]].numbers[place];
    if (extras && place >= 0) extras[at] = (sources[batches[at]].extras as Int32Array)[place];
  }
  return gathered;
}
