import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Row } from "../values/value";
import { PRIVATE_FILE } from "./private-folder";
import { readRows, RowWriter } from "./row-bytes";

/** A first-in, first-out queue of row batches on disk. Await each call before the next. */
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

  append(rows: readonly Row[]): Promise<void> {
    const writer = new RowWriter();
    for (const row of rows) writer.write(row);
    return this.appendWritten(writer);
  }

  async appendWritten({ bytes }: RowWriter): Promise<void> {
    await this.file.appendFile(bytes);
    this.batchSizes.push(bytes.length);
  }

  /** The oldest unread batch, or null when all are read. */
  async read(): Promise<Row[] | null> {
    if (this.isEmpty) return null;
    const bytes = Buffer.alloc(this.batchSizes[this.nextBatch++]);
    await this.file.read(bytes, 0, bytes.length, this.readPosition);
    this.readPosition += bytes.length;
    return readRows(bytes);
  }

  async delete(): Promise<void> {
    await this.file.close();
    await rm(this.path, { force: true });
  }
}
