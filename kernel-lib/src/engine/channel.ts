import type { Batch } from "../columns/batch";
import { compacted } from "../columns/gather";
import { SpillFile } from "../system/spill-file";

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
  private batches: { batch: Batch; bytes: number }[] = [];
  private spill?: SpillFile;
  private ended = false;
  private abandoned = false;

  constructor(private readonly budget: BufferBudget) {}

  /** Whether `take` has an answer: rows, or the end. */
  get readable(): boolean {
    return this.ended || this.batches.length > 0 || this.spill !== undefined;
  }

  async push(given: Batch): Promise<void> {
    if (this.abandoned) return;
    // A single waiting batch is the normal case, and not worth measuring.
    const isMeasured = this.batches.length > 0;
    const batch = isMeasured ? compacted(given) : given;
    const bytes = isMeasured ? batch.byteSize : 0;
    if (this.spill || bytes > this.budget.freeBytes) {
      this.spill ??= await SpillFile.create(this.budget.scratchFolder);
      this.spill.append(batch);
    } else {
      this.budget.freeBytes -= bytes;
      this.batches.push({ batch, bytes });
    }
  }

  /** Only when `readable`. Null is the end. */
  async take(): Promise<Batch | null> {
    const held = this.batches.shift();
    if (held) {
      this.budget.freeBytes += held.bytes;
      return held.batch;
    }
    const batch = this.spill?.read() ?? null;
    if (this.spill?.isEmpty) await this.dropSpill();
    return batch;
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
