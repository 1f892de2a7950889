import { InspectorError } from "../../errors";
import { type FileHandle, open } from "../../system/disk";
import { describeFileError, fileFailure } from "../../system/file-errors";
import type { Charset } from "../charset";
import type { RecordScanner } from "./record-scanner";
import { Records } from "./records";

const CHUNK_BYTES = 256 * 1024;
const MAX_RECORD_BYTES = 256 * 1024 * 1024;
/** So that a batch of a wide file is not mostly empty room. */
const MOST_CELLS = 65_536;

/** Reads a file in batches of records: call `next` until it gives none, then `fill`, until that is false. */
export class RecordReader {
  /** How many bytes the records so far took. */
  consumed = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private position = 0;
  private atEnd = false;
  private lines = new LineNumbers(this.bytes, 1);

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

  /** The next records that are in memory as a whole. It starts none once it has consumed `byteLimit` bytes. */
  next(most: number, byteLimit = Infinity): Records | undefined {
    const { bytes, scanner } = this;
    const { columns } = scanner.dialect;
    const capacity = Math.min(most, Math.ceil(MOST_CELLS / columns));
    let records: Records | undefined;
    while (this.position < bytes.length && this.consumed < byteLimit && (records?.length ?? 0) < capacity) {
      const end = scanner.scan(bytes, this.position);
      if (!this.isSure(end) || (scanner.hasDoubled && !this.undouble(records !== undefined))) break;
      records ??= new Records(bytes, columns, capacity, this.charset, this.placer());
      records.add(scanner, this.position, end);
      this.consumed += end - this.position;
      this.position = end;
    }
    return records;
  }

  /** Reads on. False once the file has nothing more. */
  async fill(size = CHUNK_BYTES): Promise<boolean> {
    if (this.atEnd) return false;
    if (this.position > 0) this.scanner.atFileStart = false;
    const kept = this.bytes.subarray(this.position);
    if (kept.length >= MAX_RECORD_BYTES) {
      throw new InspectorError(
        `${this.placer()(this.position)}: the record is longer than 256 MiB. Is an enclosure left open?`,
      );
    }
    const bytes = Buffer.allocUnsafe(kept.length + Math.max(Math.min(size, MAX_RECORD_BYTES), kept.length));
    kept.copy(bytes);
    const { bytesRead } = await this.file.read(bytes, kept.length, bytes.length - kept.length, this.offset);
    this.offset += bytesRead;
    this.atEnd = bytesRead === 0;
    this.bytes = bytes.subarray(0, kept.length + bytesRead);
    this.lines = this.lines.continued(this.position, this.bytes);
    this.position = 0;
    return true;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.file.close();
  }

  private isSure(end: number): boolean {
    return this.atEnd || end + this.scanner.lookahead < this.bytes.length;
  }

  /** For the present buffer. It stays right when the reader has gone on. */
  private placer(): (offset: number) => string {
    const { path, lines } = this;
    const start = this.offset - this.bytes.length;
    return this.knowsLines
      ? (offset) => `${path}, line ${lines.at(offset)}`
      : (offset) => `${path}, byte ${start + offset}`;
  }

  /**
   * Hop halves pairs of the enclosure's first byte, into a value whose size it fixed beforehand. This does so in
   * place. Where Hop fails, it first lets the records before go, if there are any.
   */
  private undouble(hasEarlier: boolean): boolean {
    const { bytes } = this;
    const { starts, ends, doubled, dialect, count } = this.scanner;
    const [mark] = dialect.enclosure;
    const columns = [...doubled.keys()].filter((column) => column < count && doubled[column] > 0);
    const unreadable = columns.find((column) => {
      let pairs = 0;
      for (let at = starts[column]; at + 1 < ends[column]; at++)
        if (bytes[at] === mark && bytes[at + 1] === mark) [pairs, at] = [pairs + 1, at + 1];
      return pairs < doubled[column];
    });
    if (unreadable !== undefined) {
      if (hasEarlier) return false;
      throw new InspectorError(
        `${this.placer()(this.position)}: column ${unreadable + 1} has a doubled enclosure that Hop cannot read. ` +
          "It reads those only where the enclosure takes one byte, so not in UTF-16.",
      );
    }
    for (const column of columns) {
      const end = ends[column];
      let size = starts[column];
      for (let at = size; at < end; at++) {
        bytes[size++] = bytes[at];
        if (bytes[at] === mark && at + 1 < end && bytes[at + 1] === mark) at++;
      }
      while (size < end) bytes[size++] = 0;
      ends[column] -= doubled[column];
    }
    return true;
  }
}

/** The line numbers in one buffer of a file. */
class LineNumbers {
  private countedTo = 0;
  private breaks = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly first: number,
    private mark?: number,
  ) {}

  at(offset: number): number {
    const { bytes } = this;
    if (offset < this.countedTo) this.countedTo = this.breaks = 0;
    if (offset > 0) this.mark ??= bytes.includes(0x0a) ? 0x0a : 0x0d;
    const mark = this.mark ?? 0x0a;
    for (
      let at = bytes.indexOf(mark, this.countedTo);
      at >= 0 && at < offset;
      at = bytes.indexOf(mark, at + 1)
    )
      this.breaks++;
    this.countedTo = offset;
    return this.first + this.breaks;
  }

  /** For the next buffer, which starts at this offset of ours. */
  continued(offset: number, bytes: Buffer): LineNumbers {
    return new LineNumbers(bytes, this.at(offset), this.mark);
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
