import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Field } from "../values/field";
import { sourceTexts, withSourceTexts } from "../values/source-text";
import type { Row } from "../values/value";
import { decodeRow, encodeRow, type WireRow } from "../values/wire";
import { PRIVATE_FILE } from "./private-folder";

/** A first-in, first-out queue of row batches on disk. Await each call before the next. */
export class SpillFile {
  private readonly batchSizes: number[] = [];
  private nextBatch = 0;
  private readPosition = 0;

  private constructor(
    private readonly path: string,
    private readonly file: FileHandle,
    private readonly fields: readonly Field[],
  ) {}

  static async create(folder: string, fields: readonly Field[]): Promise<SpillFile> {
    const path = join(folder, `${randomUUID()}.spill`);
    return new SpillFile(path, await open(path, "ax+", PRIVATE_FILE), fields);
  }

  get isEmpty(): boolean {
    return this.nextBatch === this.batchSizes.length;
  }

  async append(rows: readonly Row[]): Promise<void> {
    const texts = rows.some(sourceTexts) ? rows.map((row) => sourceTexts(row) ?? null) : [];
    const bytes = Buffer.from(JSON.stringify([rows.map(encodeRow), texts]));
    await this.file.appendFile(bytes);
    this.batchSizes.push(bytes.length);
  }

  /** The oldest unread batch, or null when all are read. */
  async read(): Promise<Row[] | null> {
    if (this.isEmpty) return null;
    const bytes = Buffer.alloc(this.batchSizes[this.nextBatch++]);
    await this.file.read(bytes, 0, bytes.length, this.readPosition);
    this.readPosition += bytes.length;
    const [rows, texts] = JSON.parse(bytes.toString()) as [WireRow[], ((string | null)[] | null)[]];
    return rows.map((row, index) =>
      withSourceTexts(
        decodeRow(row, this.fields),
        texts[index]?.map((text) => text ?? undefined),
      ),
    );
  }

  async delete(): Promise<void> {
    await this.file.close();
    await rm(this.path, { force: true });
  }
}
