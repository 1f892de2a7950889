import { Batch } from "../../columns/batch";
import { taken } from "../../columns/column";
import { compacted, gather } from "../../columns/gather";
import { PickedRows } from "../../columns/picked-rows";
import { BATCH_ROWS } from "../../engine/outbox";
import { SpillFile } from "../../system/spill-file";
import type { Field } from "../../values/field";
import type { Value } from "../../values/value";
import { placeIn } from "./row-order";
import { KeyColumns, type SortKey } from "./sort-keys";

/** The merge holds a batch of each run. */
const BATCH_BYTES = 256 * 1024;
/** The process takes several times this, since the heap is collected late. */
const MEMORY_BYTES = 32 * 1024 * 1024;
/** Each takes an open file. */
export const MOST_CHUNKS = 200;

/** A sorted run during the merge. */
interface Run {
  readonly number: number;
  readonly file: SpillFile;
  batch: Batch;
  keys: KeyColumns;
  position: number;
}

/**
 * A sort that holds about `memoryBytes` of rows, and keeps the rest in sorted runs on disk.
 * It is stable within a chunk, and merges the chunks as Hop merges its temporary files.
 */
export class ExternalSort {
  private batches: Batch[] = [];
  /** For each held row, the number of its batch and its place there. */
  private held = { batches: [] as number[], places: [] as number[] };
  private heldKeys: KeyColumns;
  private heldBytes = 0;
  private entered = { keyValues: [] as (readonly Value[])[], rowBytes: 0 };
  /** Of the batch with the largest rows, on average. */
  private mostRowBytes = 1;
  private readonly chunks: SpillFile[][] = [[]];

  constructor(
    private readonly fields: readonly Field[],
    private readonly keys: readonly SortKey[],
    private readonly scratchFolder: () => Promise<string>,
    private readonly memoryBytes = MEMORY_BYTES,
  ) {
    this.heldKeys = new KeyColumns(keys);
  }

  /** The batch that the next rows are from. */
  enter(batch: Batch): void {
    const kept = compacted(batch, this.fields);
    this.batches.push(kept);
    const keyValues = this.keys.map(({ position }) => batch.column(position).values);
    this.entered = { keyValues, rowBytes: kept.byteSize / batch.length };
    this.mostRowBytes = Math.max(this.mostRowBytes, this.entered.rowBytes);
  }

  /** Returns a promise only when it has to write. */
  add(place: number): Promise<void> | undefined {
    this.heldBytes += this.heldKeys.add(this.entered.keyValues, place) + this.entered.rowBytes;
    this.held.batches.push(this.batches.length - 1);
    this.held.places.push(place);
    return this.heldBytes > this.memoryBytes ? this.spill() : undefined;
  }

  async addAll(batch: Batch): Promise<void> {
    this.enter(batch);
    for (let place = 0; place < batch.length; place++) {
      const writing = this.add(place);
      if (writing) await writing;
    }
  }

  async endChunk(): Promise<void> {
    await this.spill();
    this.chunks.push([]);
  }

  /** All the rows in order, in batches. With `unique`, the equal rows of a chunk come together. */
  async *sorted(unique = false): AsyncGenerator<Batch> {
    if (this.chunks[0].length === 0) return yield* this.takeSorted();
    await this.spill();
    const chunks: Run[][] = [];
    for (const files of this.chunks) {
      const runs: Run[] = [];
      for (const [number, file] of files.entries()) enqueue(runs, { number, file, ...this.nextBatch(file) });
      if (runs.length > 0) chunks.push(runs);
    }
    chunks.sort(compareChunks);

    const picked = new PickedRows(this.fields.length);
    const { batchRows } = this;
    for (let runs = chunks.shift(); runs;) {
      const run = runs.pop() as Run;
      const { keys, position } = run;
      picked.add(run.batch, run.position++);
      if (picked.length >= batchRows) yield picked.take();
      if (run.position === run.batch.length) Object.assign(run, this.nextBatch(run.file));
      enqueue(runs, run);
      const next = runs.at(-1);
      if (next && (chunks.length === 0 || (unique && keys.compare(position, next.keys, next.position) === 0)))
        continue;
      if (next) chunks.splice(placeIn(chunks, runs, compareChunks), 0, runs);
      runs = chunks.shift();
    }
    if (picked.length > 0) yield picked.take();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.chunks.flatMap((files) => files.splice(0).map((file) => file.delete())));
  }

  private get batchRows(): number {
    return Math.min(BATCH_ROWS, Math.ceil(BATCH_BYTES / this.mostRowBytes));
  }

  /** The held rows in order. */
  private *takeSorted(): Generator<Batch> {
    const { batches, held, batchRows } = this;
    const order = this.heldKeys.order();
    this.batches = batches.slice(-1);
    this.held = { batches: [], places: [] };
    this.heldKeys = new KeyColumns(this.keys);
    this.heldBytes = 0;
    for (let start = 0; start < order.length; start += batchRows) {
      const rows = order.subarray(start, start + batchRows);
      yield gather(batches, { batches: taken(held.batches, rows), places: taken(held.places, rows) });
    }
  }

  private nextBatch(file: SpillFile): Pick<Run, "batch" | "keys" | "position"> {
    const batch = file.read() ?? Batch.ofRows([]);
    return { batch, keys: new KeyColumns(this.keys, batch), position: 0 };
  }

  private async spill(): Promise<void> {
    const file = await SpillFile.create(await this.scratchFolder());
    this.chunks[this.chunks.length - 1].push(file);
    for (const batch of this.takeSorted()) file.append(batch);
  }
}

function compareChunks(a: readonly Run[], b: readonly Run[]): number {
  const first = a[a.length - 1];
  const second = b[b.length - 1];
  return first.keys.compare(first.position, second.keys, second.position);
}

/** Keeps the run with the next row last. Of equal rows, that of the earlier run comes first. */
function enqueue(runs: Run[], run: Run): void {
  if (run.batch.length === 0) return;
  let low = 0;
  let high = runs.length;
  // The run that gave the last row often has the next one too.
  for (let middle = high - 1; low < high; middle = (low + high) >>> 1) {
    const other = runs[middle];
    const order = run.keys.compare(run.position, other.keys, other.position) || run.number - other.number;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  for (let place = runs.length; place > low; place--) runs[place] = runs[place - 1];
  runs[low] = run;
}
