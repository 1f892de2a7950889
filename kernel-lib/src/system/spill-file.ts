import { randomUUID } from "node:crypto";
import { appendFileSync, readSync } from "node:fs";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Batch } from "../columns/batch";
import { InspectorError } from "../errors";
import { batchOfBytes, batchToBytes } from "./batch-bytes";
import { PRIVATE_FILE } from "./private-folder";

/** A first-in, first-out queue of row batches on disk. It does not wait for other threads, which would take longer than the system's cache does. */
export class SpillFile {
  private readonly batchSizes: number[] = [];
  private nextBatch = 0;
  private readPosition = 0;

  private constructor(
    private readonly path: string,
    private readonly file: FileHandle,
  ) {}

  static async create(folder: string): Promise<SpillFile> {
    const path = join(folder, `${randomUUID()}.spill`);
    return new SpillFile(path, await open(path, "ax+", PRIVATE_FILE));
  }

  get isEmpty(): boolean {
    return this.nextBatch === this.batchSizes.length;
  }

  append(batch: Batch): void {
    const bytes = batchToBytes(batch);
    appendFileSync(this.file.fd, bytes);
    this.batchSizes.push(bytes.length);
  }

  /** The oldest unread batch, or null when all are read. */
  read(): Batch | null {
    if (this.isEmpty) return null;
    const bytes = Buffer.allocUnsafeSlow(this.batchSizes[this.nextBatch++]);
    if (readSync(this.file.fd, bytes, 0, bytes.length, this.readPosition) < bytes.length)
      throw new InspectorError(`The temporary file ${this.path} was cut short.`);
    this.readPosition += bytes.length;
    return batchOfBytes(bytes);
  }

  async delete(): Promise<void> {
    await this.file.close();
    await rm(this.path, { force: true });
  }
}
