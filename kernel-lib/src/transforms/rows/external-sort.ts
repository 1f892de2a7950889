import { SpillFile } from "../../system/spill-file";
import type { Field } from "../../values/field";
import { rowBytes } from "../../values/row-size";
import type { Row } from "../../values/value";
import type { RowOrder } from "./row-order";

const BATCH_BYTES = 256 * 1024;

/** A sorted run during the merge. */
interface Run {
  readonly number: number;
  readonly file?: SpillFile;
  rows: readonly Row[];
  position: number;
}

/** A stable sort that holds about `memoryBytes` of rows, and keeps the rest in sorted runs on disk. */
export class ExternalSort {
  private rows: Row[] = [];
  private bytes = 0;
  private readonly files: SpillFile[] = [];

  constructor(
    private readonly fields: readonly Field[],
    private readonly order: RowOrder,
    private readonly scratchFolder: () => Promise<string>,
    private readonly memoryBytes = 128 * 1024 * 1024,
  ) {}

  /** Returns a promise only when it has to write. */
  add(row: Row): Promise<void> | undefined {
    this.rows.push(row);
    this.bytes += rowBytes(row);
    return this.bytes > this.memoryBytes ? this.spill() : undefined;
  }

  /** All the rows in order, in batches. */
  async *sorted(): AsyncGenerator<readonly Row[]> {
    this.rows.sort(this.order);
    if (this.files.length === 0) return yield this.rows;

    const runs: Run[] = [];
    for (const [number, file] of this.files.entries()) {
      this.enqueue(runs, { number, file, rows: (await file.read()) ?? [], position: 0 });
    }
    this.enqueue(runs, { number: this.files.length, rows: this.rows, position: 0 });

    let batch: Row[] = [];
    for (let run = runs.pop(); run; run = runs.pop()) {
      batch.push(run.rows[run.position++]);
      if (run.position === run.rows.length) {
        yield batch;
        batch = [];
        run.rows = (await run.file?.read()) ?? [];
        run.position = 0;
      }
      this.enqueue(runs, run);
    }
  }

  async dispose(): Promise<void> {
    await Promise.all(this.files.splice(0).map((file) => file.delete()));
  }

  private async spill(): Promise<void> {
    const rows = this.rows.sort(this.order);
    this.rows = [];
    this.bytes = 0;
    const file = await SpillFile.create(await this.scratchFolder(), this.fields);
    this.files.push(file);
    for (let start = 0, end = 0; start < rows.length; start = end) {
      for (let bytes = 0; end < rows.length && bytes < BATCH_BYTES; end++) bytes += rowBytes(rows[end]);
      await file.append(rows.slice(start, end));
    }
  }

  /** Keeps the run with the next row last. Of equal rows, that of the earlier run comes first. */
  private enqueue(runs: Run[], run: Run): void {
    if (run.rows.length === 0) return;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = runs[middle];
      const order =
        this.order(run.rows[run.position], other.rows[other.position]) || run.number - other.number;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    runs.splice(low, 0, run);
  }
}
