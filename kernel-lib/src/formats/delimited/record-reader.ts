import { InspectorError } from "../../errors";
import { type FileHandle, open } from "../../system/disk";
import { describeFileError, fileFailure } from "../../system/file-errors";
import { PACKINGS } from "../../values/packing";
import type { Charset } from "../charset";
import { type Bookmark, type Chunk, findRecord, type OpenFile, placeOf, readChunk } from "./chunks";
import { LineNumbers } from "./line-numbers";
import { scannerFor } from "./line-scanner";
import { chunksReadAhead, type Converting } from "./read-ahead";
import type { Dialect, RecordScanner } from "./record-scanner";
import { Records } from "./records";

/** A sample is done by then, and has started no thread. */
const BYTES_READ_ALONE = 1024 * 1024;
/** Less is read in the time that a thread takes to start. */
const LEAST_BYTES_AHEAD = 32 * 1024 * 1024;

/** The part of a file that is read. */
export interface FilePart {
  readonly path: string;
  readonly size: number;
  readonly offset: number;
  /** It starts no record after this many bytes. */
  readonly bytes: number;
  /** For a part that starts anywhere in a line. Hop loses the byte that follows its first buffer, and so does this. */
  readonly bufferSize?: number;
}

/** Reads the records of a delimited file, in batches. */
export class RecordReader {
  private readonly scanner: RecordScanner;
  private readonly file: OpenFile;
  private bookmark: Bookmark;

  private constructor(
    private readonly part: FilePart,
    private readonly handle: FileHandle,
    dialect: Dialect,
    private readonly charset: Charset,
    private readonly converting: Converting,
  ) {
    const { path, offset, bytes, bufferSize } = part;
    this.scanner = scannerFor(dialect);
    const plainColumns = converting.conversions.filter(
      (conversion) => conversion && PACKINGS[conversion.to.type],
    ).length;
    const lostByte = bufferSize && offset - 1 + bufferSize;
    this.file = { path, descriptor: handle.fd, end: offset + bytes, lostByte, plainColumns };
    this.bookmark = { offset, lines: { line: 1 }, isFirst: true };
  }

  static async open(
    part: FilePart,
    dialect: Dialect,
    charset: Charset,
    converting: Converting,
  ): Promise<RecordReader> {
    return new RecordReader(part, await openFile(part.path), dialect, charset, converting);
  }

  /** How many bytes the records so far took. */
  get consumed(): number {
    return this.bookmark.offset - this.part.offset;
  }

  skipPartialRecord(): void {
    this.bookmark = findRecord(this.file, this.scanner, this.part.offset);
  }

  skipRecord(): void {
    this.bookmark =
      readChunk({ ...this.file, end: Infinity }, this.scanner, this.bookmark, 1)?.next ?? this.bookmark;
  }

  /** The rest. Of a large file, another thread finds the records and reads plain values. */
  async *records(): AsyncGenerator<Records> {
    const { file, scanner } = this;
    let mayReadAhead = Math.min(this.part.size, file.end) - this.bookmark.offset >= LEAST_BYTES_AHEAD;
    for (let chunk; (chunk = readChunk(file, scanner, this.bookmark));) {
      yield* this.recordsOf(chunk);
      if (!mayReadAhead || this.consumed < BYTES_READ_ALONE) continue;
      mayReadAhead = false;
      const task = { file, dialect: scanner.dialect, start: this.bookmark, ...this.converting };
      for await (const early of chunksReadAhead(task)) yield* this.recordsOf(early);
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.handle.close();
  }

  private recordsOf({ bytes: { buffer, length }, start, lists, next }: Chunk): Records[] {
    const bytes = Buffer.from(buffer, 0, length);
    const lines = start.lines && new LineNumbers(bytes, start.lines);
    const placeAt = (at: number): string =>
      placeOf(this.file, { offset: start.offset + at, lines: lines?.at(at) });
    this.bookmark = next;
    return lists.map((list) => new Records(list, bytes, this.charset, placeAt, lines));
  }
}

/** The first bytes of a file, and its size. */
export async function readHead(path: string, length = 64 * 1024): Promise<{ head: Buffer; size: number }> {
  const file = await openFile(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, 0);
    return { head: buffer.subarray(0, bytesRead), size: (await file.stat()).size };
  } catch (error) {
    throw new InspectorError(describeFileError(error, path));
  } finally {
    await file.close();
  }
}

function openFile(path: string): Promise<FileHandle> {
  return open(path).catch(fileFailure(path));
}
