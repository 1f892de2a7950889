import { InspectorError } from "../../errors";
import { type FileHandle, open } from "../../system/disk";
import { describeFileError, fileFailure } from "../../system/file-errors";
import { COPIED_SLICE } from "../../values/text";
import type { Charset } from "../charset";
import type { ByteText } from "./line-format";
import type { RecordScanner } from "./record-scanner";

const CHUNK_BYTES = 256 * 1024;
const MAX_RECORD_BYTES = 256 * 1024 * 1024;

/** Reads a file record by record: call `next` until it is false, then `fill`, until that is false. */
export class RecordReader {
  /** How many bytes the records so far took. */
  consumed = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private latin1 = "";
  private recordStart = 0;
  private position = 0;
  private atEnd = false;
  private lineNumber = 1;
  private countedTo = 0;
  private lineMark: number | undefined;

  private constructor(
    readonly path: string,
    private readonly file: FileHandle,
    readonly scanner: RecordScanner,
    private readonly charset: Charset,
    /** Where the next read starts in the file. */
    private offset: number,
    private knowsLines = true,
  ) {}

  static async open(
    path: string,
    offset: number,
    scanner: RecordScanner,
    charset: Charset,
  ): Promise<RecordReader> {
    return new RecordReader(path, await openFile(path), scanner, charset, offset);
  }

  /**
   * For a reader that was opened one byte before its share of the file: moves to the first whole record.
   * Hop then loses the byte that follows its first buffer, and so does this.
   */
  async skipPartialRecord(bufferSize: number): Promise<void> {
    this.knowsLines = false;
    await this.fill(bufferSize);
    this.offset++;
    while (!this.isSure(this.scanner.findRecord(this.bytes, 1))) await this.fill();
    this.position = this.scanner.findRecord(this.bytes, 1);
    this.consumed = this.position - 1;
  }

  /** Moves to the next record, if all of it is in memory. */
  next(): boolean {
    if (this.position >= this.bytes.length) return false;
    const end = this.scanner.scan(this.bytes, this.position);
    if (!this.isSure(end)) return false;
    this.consumed += end - this.position;
    this.recordStart = this.position;
    this.position = end;
    return true;
  }

  /** Reads on. False once the file has nothing more. */
  async fill(size = CHUNK_BYTES): Promise<boolean> {
    if (this.atEnd) return false;
    this.recordStart = this.position;
    this.countLines();
    if (this.position > 0) this.scanner.atFileStart = false;
    const kept = this.bytes.subarray(this.position);
    if (kept.length >= MAX_RECORD_BYTES) {
      throw new InspectorError(
        `${this.place()}: the record is longer than 256 MiB. Is an enclosure left open?`,
      );
    }
    const bytes = Buffer.allocUnsafe(kept.length + Math.max(Math.min(size, MAX_RECORD_BYTES), kept.length));
    kept.copy(bytes);
    const { bytesRead } = await this.file.read(bytes, kept.length, bytes.length - kept.length, this.offset);
    this.offset += bytesRead;
    this.atEnd = bytesRead === 0;
    this.bytes = bytes.subarray(0, kept.length + bytesRead);
    this.latin1 = this.bytes.toString("latin1", 0, 2 * CHUNK_BYTES);
    this.position = this.recordStart = this.countedTo = 0;
    return true;
  }

  /** The text of one of the record's values. */
  text(column: number): string {
    const { scanner } = this;
    const start = scanner.starts[column];
    const end = scanner.ends[column];
    if (scanner.doubled[column] > 0) return this.charset.decode(this.undoubled(column));
    if (!this.isAscii(column)) return this.charset.decode(this.bytes, start, end);
    const isShort = end - start < COPIED_SLICE && end <= this.latin1.length;
    return isShort ? this.latin1.slice(start, end) : this.bytes.toString("latin1", start, end);
  }

  /** If so, a value's text and its source are the same. */
  isAscii(column: number): boolean {
    return this.scanner.wide[column] === 0 && this.charset.extendsAscii;
  }

  /** One of the record's values as it stands in the file, without its enclosures. */
  source(column: number): ByteText {
    const { starts, ends, doubled } = this.scanner;
    if (doubled[column] > 0) return this.undoubled(column).toString("latin1");
    return this.bytes.toString("latin1", starts[column], ends[column]);
  }

  /** The file and line of the record, for messages. */
  place(): string {
    if (!this.knowsLines) return `${this.path}, byte ${this.offset - this.bytes.length + this.recordStart}`;
    this.countLines();
    return `${this.path}, line ${this.lineNumber}`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.file.close();
  }

  private isSure(end: number): boolean {
    return this.atEnd || end + this.scanner.lookahead < this.bytes.length;
  }

  private countLines(): void {
    const { bytes, recordStart } = this;
    if (recordStart <= this.countedTo) return;
    this.lineMark ??= bytes.includes(0x0a) ? 0x0a : 0x0d;
    for (let at = bytes.indexOf(this.lineMark, this.countedTo); at >= 0 && at < recordStart;) {
      this.lineNumber++;
      at = bytes.indexOf(this.lineMark, at + 1);
    }
    this.countedTo = recordStart;
  }

  /** Hop halves pairs of the enclosure's first byte, into a value whose size it fixed beforehand. */
  private undoubled(column: number): Buffer {
    const { starts, ends, doubled, dialect } = this.scanner;
    const source = this.bytes.subarray(starts[column], ends[column]);
    const value = Buffer.alloc(source.length - doubled[column]);
    let size = 0;
    for (let at = 0; at < source.length; at++) {
      value[size++] = source[at];
      if (source[at] === dialect.enclosure[0] && source[at + 1] === source[at]) at++;
    }
    if (size <= value.length) return value;
    throw new InspectorError(
      `${this.place()}: column ${column + 1} has a doubled enclosure that Hop cannot read. ` +
        "It reads those only where the enclosure takes one byte, so not in UTF-16.",
    );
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
