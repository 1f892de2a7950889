import { SpillFile } from "../system/spill-file";
import { batchBytes } from "../values/row-size";
import type { Row } from "../values/value";

/** The memory that all channels of a run share. */
export interface BufferBudget {
  freeBytes: number;
  readonly scratchFolder: string;
}

/**
 * The rows waiting on one hop. It never refuses a batch, so branches that meet again cannot deadlock:
 * what does not fit in memory goes to disk.
 */
export class Channel {
  private batches: { rows: readonly Row[]; bytes: number }[] = [];
  private spill?: SpillFile;
  private ended = false;
  private abandoned = false;

  constructor(private readonly budget: BufferBudget) {}

  /** Whether `take` has an answer: rows, or the end. */
  get readable(): boolean {
    return this.ended || this.batches.length > 0 || this.spill !== undefined;
  }

  async push(rows: readonly Row[]): Promise<void> {
    if (this.abandoned) return;
    // A single waiting batch is the normal case, and not worth measuring.
    const bytes = this.batches.length > 0 ? batchBytes(rows) : 0;
    if (this.spill || bytes > this.budget.freeBytes) {
      this.spill ??= await SpillFile.create(this.budget.scratchFolder);
      await this.spill.append(rows);
    } else {
      this.budget.freeBytes -= bytes;
      this.batches.push({ rows, bytes });
    }
  }

  /** Only when `readable`. Null is the end. */
  async take(): Promise<readonly Row[] | null> {
    const batch = this.batches.shift();
    if (batch) {
      this.budget.freeBytes += batch.bytes;
      return batch.rows;
    }
    const rows = (await this.spill?.read()) ?? null;
    if (this.spill?.isEmpty) await this.dropSpill();
    return rows;
  }

  end(): void {
    this.ended = true;
  }

  /** The reader wants nothing more. */
  async abandon(): Promise<void> {
    this.abandoned = true;
    for (const { bytes } of this.batches) this.budget.freeBytes += bytes;
    this.batches = [];
    await this.dropSpill();
  }

  private async dropSpill(): Promise<void> {
    const { spill } = this;
    this.spill = undefined;
    await spill?.delete();
  }
}
