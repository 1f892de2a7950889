import { Batch } from "../columns/batch";
import { type Row, rowBytes } from "../values/value";
import { SpillFile } from "./spill-file";

/** Rows that wait for their turn: a few in memory, the rest on disk. It can be filled again once it is drained. */
export class RowQueue {
  private rows: Row[] = [];
  private bytes = 0;
  private file?: SpillFile;

  constructor(
    private readonly scratchFolder: () => Promise<string>,
    private readonly memoryBytes = 8 * 1024 * 1024,
  ) {}

  /** Returns a promise only when it has to write. */
  add(row: Row): Promise<void> | undefined {
    this.rows.push(row);
    this.bytes += rowBytes(row);
    return this.bytes > this.memoryBytes ? this.spill() : undefined;
  }

  /** Takes all rows out, in order. `visit` returns a promise only to wait. */
  async drain(visit: (row: Row) => void | Promise<void>): Promise<void> {
    for (let isLast = false; !isLast;) {
      const spilled = this.file && this.file.read();
      isLast = !spilled;
      for (const row of spilled ?? this.take()) {
        const waiting = visit(row);
        if (waiting) await waiting;
      }
    }
    if (this.file) await this[Symbol.asyncDispose]();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { file } = this;
    this.file = undefined;
    await file?.delete();
  }

  private take(): Row[] {
    const { rows } = this;
    this.rows = [];
    this.bytes = 0;
    return rows;
  }

  private async spill(): Promise<void> {
    this.file ??= await SpillFile.create(await this.scratchFolder());
    this.file.append(Batch.ofRows(this.take()));
  }
}
