import { InspectorError } from "../../errors";
import { type FileHandle, open } from "../../system/disk";
import { describeFileError } from "../../system/file-errors";
import { type Row, rowBytes } from "../../values/value";

/** Limits for a geodata file, well above what real data has. */
export const FILE_LIMITS = { featureBytes: 128 * 1024 * 1024, columns: 10_000, jsonDepth: 256 } as const;

const BLOCK_BYTES = 256 * 1024;
const BATCH_ROWS = 1024;
const BATCH_BYTES = 4 * 1024 * 1024;

export function tooLarge(path: string, what: string): InspectorError {
  return new InspectorError(`${path} has ${what} of more than 128 MiB, which is the limit.`);
}

export function checkColumnCount(path: string, count: number): void {
  if (count > FILE_LIMITS.columns)
    throw new InspectorError(`${path} has more than the limit of 10,000 columns.`);
}

/** The rows before an error come before it. */
export async function* inBatches<R extends Row>(rows: AsyncIterable<R>): AsyncGenerator<R[], void> {
  let batch: R[] = [];
  let bytes = 0;
  try {
    for await (const row of rows) {
      bytes += rowBytes(row);
      if (batch.push(row) < BATCH_ROWS && bytes < BATCH_BYTES) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
  } catch (error) {
    if (batch.length > 0) yield batch;
    throw error;
  }
  if (batch.length > 0) yield batch;
}

export async function openPlainFile(path: string): Promise<{ file: FileHandle; size: number }> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const stats = await file.stat();
    if (stats.isFile()) return { file, size: stats.size };
  } catch (error) {
    await file?.close();
    throw new InspectorError(describeFileError(error, path));
  }
  await file.close();
  throw new InspectorError(`${path} is not a file.`);
}

/** Reads a binary file from front to back. A length is checked against the file before memory is taken. */
export class ByteReader {
  position = 0;
  private block = Buffer.alloc(0);
  private blockStart = 0;

  private constructor(
    readonly path: string,
    private readonly file: FileHandle,
    readonly size: number,
  ) {}

  static async open(path: string): Promise<ByteReader> {
    const { file, size } = await openPlainFile(path);
    return new ByteReader(path, file, size);
  }

  get atEnd(): boolean {
    return this.position >= this.size;
  }

  async take(length: number): Promise<Buffer> {
    const { position } = this;
    if (length < 0 || position + length > this.size) throw this.cutShort();
    if (length > FILE_LIMITS.featureBytes) throw tooLarge(this.path, "a record");
    if (position < this.blockStart || position + length > this.blockStart + this.block.length) {
      const block = Buffer.allocUnsafe(Math.max(length, BLOCK_BYTES));
      const { bytesRead } = await this.file.read(block, 0, block.length, position);
      if (bytesRead < length) throw this.cutShort();
      [this.block, this.blockStart] = [block.subarray(0, bytesRead), position];
    }
    this.position += length;
    return this.block.subarray(position - this.blockStart, this.position - this.blockStart);
  }

  cutShort(): InspectorError {
    return new InspectorError(
      `${this.path} is cut short or damaged: it ends within what starts at byte ${this.position}.`,
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.file.close();
  }
}
