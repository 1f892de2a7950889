import { SpillFile } from "../../system/spill-file";
import type { Field } from "../../values/field";
import { rowBytes } from "../../values/row-size";
import type { Row } from "../../values/value";
import { KeyedRows, type SortKey } from "./sort-keys";

const BATCH_BYTES = 256 * 1024;
/** The process takes several times this, since the heap is collected late. */
const MEMORY_BYTES = 32 * 1024 * 1024;

/** A sorted run during the merge. */
interface Run {
  readonly number: number;
  readonly file?: SpillFile;
  batch: KeyedRows;
  position: number;
}

/** A stable sort that holds about `memoryBytes` of rows, and keeps the rest in sorted runs on disk. */
export class ExternalSort {
  private rows: Row[] = [];
  private bytes = 0;
  private readonly files: SpillFile[] = [];

  constructor(
    private readonly fields: readonly Field[],
    private readonly keys: readonly SortKey[],
    private readonly scratchFolder: () => Promise<string>,
    private readonly memoryBytes = MEMORY_BYTES,
  ) {}

  /** Returns a promise only when it has to write. */
  add(row: Row): Promise<void> | undefined {
    this.rows.push(row);
    this.bytes += rowBytes(row);
    return this.bytes > this.memoryBytes ? this.spill() : undefined;
  }

  /** All the rows in order, in batches. */
  async *sorted(): AsyncGenerator<readonly Row[]> {
    const rest = this.takeSorted();
    if (this.files.length === 0) return yield rest;

    const runs: Run[] = [];
    for (const [number, file] of this.files.entries()) {
      this.enqueue(runs, { number, file, batch: await this.nextBatch(file), position: 0 });
    }
    this.enqueue(runs, { number: this.files.length, batch: new KeyedRows(rest, this.keys), position: 0 });

    let batch: Row[] = [];
    for (let run = runs.pop(); run; run = runs.pop()) {
      batch.push(run.batch.rows[run.position++]);
      if (run.position === run.batch.rows.length) {
        yield batch;
        batch = [];
        run.batch = await this.nextBatch(run.file);
        run.position = 0;
      }
      this.enqueue(runs, run);
    }
  }

  async dispose(): Promise<void> {
    await Promise.all(this.files.splice(0).map((file) => file.delete()));
  }

  private takeSorted(): Row[] {
    const rows = new KeyedRows(this.rows, this.keys).sorted();
    this.rows = [];
    this.bytes = 0;
    return rows;
  }

  private async nextBatch(file: SpillFile | undefined): Promise<KeyedRows> {
    return new KeyedRows((await file?.read()) ?? [], this.keys);
  }

  private async spill(): Promise<void> {
    const rows = this.takeSorted();
    const file = await SpillFile.create(await this.scratchFolder(), this.fields);
    this.files.push(file);
    for (let start = 0, end = 0; start < rows.length; start = end) {
      for (let bytes = 0; end < rows.length && bytes < BATCH_BYTES; end++) bytes += rowBytes(rows[end]);
      await file.append(rows.slice(start, end));
    }
  }

  /** Keeps the run with the next row last. Of equal rows, that of the earlier run comes first. */
  private enqueue(runs: Run[], run: Run): void {
    if (run.batch.rows.length === 0) return;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = runs[middle];
      const order = run.batch.compare(run.position, other.batch, other.position) || run.number - other.number;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    runs.splice(low, 0, run);
  }
}
