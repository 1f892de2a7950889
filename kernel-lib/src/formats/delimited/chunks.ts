// Cuts a delimited file into chunks of whole records. All here is plain data, which another thread can make.
import { readSync } from "node:fs";
import { InspectorError } from "../../errors";
import { LineNumbers, type LineStart } from "./line-numbers";
import type { RecordScanner } from "./record-scanner";
import { addRecord, newRecordList, type RecordList } from "./records";

export const CHUNK_BYTES = 512 * 1024;
const MAX_RECORD_BYTES = 256 * 1024 * 1024;

export interface OpenFile {
  readonly path: string;
  readonly descriptor: number;
  /** No record is started from this offset on. */
  readonly end: number;
  /** How many of its columns may have a plain reader. */
  readonly plainColumns: number;
  /** A byte that Hop skips. Offsets count as if it were not there. */
  readonly lostByte?: number;
}

/** Where a record starts. */
export interface Bookmark {
  readonly offset: number;
  /** Absent for a reader that started in mid-file. */
  readonly lines?: LineStart;
  readonly isFirst?: boolean;
}

export interface Chunk {
  readonly bytes: Uint8Array;
  readonly start: Bookmark;
  readonly lists: readonly RecordList[];
  readonly next: Bookmark;
}

/** The records from a bookmark on that fit a buffer, at least one and at most `most`. Undefined at the end. */
export function readChunk(
  file: OpenFile,
  scanner: RecordScanner,
  start: Bookmark,
  most = Infinity,
): Chunk | undefined {
  const limit = file.end - start.offset;
  if (limit <= 0) return undefined;
  scanner.atFileStart = start.isFirst ?? false;
  for (let size = CHUNK_BYTES; size <= MAX_RECORD_BYTES; size *= 2) {
    const bytes = readAt(file, start.offset, size);
    if (bytes.length === 0) return undefined;
    const sureEnd = bytes.length < size ? Infinity : size - scanner.lookahead;
    const lists: RecordList[] = [];
    let [position, count] = [0, 0];
    for (
      let list: RecordList | undefined;
      position < bytes.length && position < limit && count < most;
      count++
    ) {
      // What is left would fill no list, and is read again.
      if (list && list.length === list.capacity && sureEnd - position < position / lists.length) break;
      const end = scanner.scan(bytes, position);
      if (end >= sureEnd) break;
      const unreadable = scanner.hasDoubled ? undouble(bytes, scanner) : undefined;
      // The records before it come first.
      if (unreadable !== undefined && count > 0) break;
      if (unreadable !== undefined) {
        throw new InspectorError(
          `${placeOf(file, start)}: column ${unreadable + 1} has a doubled enclosure that Hop cannot read. ` +
            "It reads those only where the enclosure takes one byte, so not in UTF-16.",
        );
      }
      if (!list || list.length === list.capacity)
        lists.push((list = newRecordList(scanner.dialect.columns, file.plainColumns)));
      addRecord(list, scanner, position, end);
      position = end;
    }
    if (count === 0) continue;
    const lines = start.lines && new LineNumbers(bytes, start.lines).at(position);
    return { bytes, start, lists, next: { offset: start.offset + position, lines } };
  }
  throw new InspectorError(
    `${placeOf(file, start)}: the record is longer than 256 MiB. Is an enclosure left open?`,
  );
}

/** The first whole record at or after an offset, judged from the byte before it. */
export function findRecord(file: OpenFile, scanner: RecordScanner, offset: number): Bookmark {
  scanner.atFileStart = true;
  for (let size = CHUNK_BYTES; size <= MAX_RECORD_BYTES; size *= 2) {
    const bytes = readAt(file, offset - 1, size);
    const found = scanner.findRecord(bytes, 1);
    if (bytes.length < size || found + scanner.lookahead < size) return { offset: offset - 1 + found };
  }
  throw new InspectorError(`${placeOf(file, { offset })}: the line is longer than 256 MiB.`);
}

/** For messages. */
export function placeOf({ path, lostByte = Infinity }: OpenFile, { offset, lines }: Bookmark): string {
  return lines ? `${path}, line ${lines.line}` : `${path}, byte ${offset + Number(offset >= lostByte)}`;
}

/** Shorter only at the end of the file. It has memory of its own. */
function readAt({ descriptor, lostByte = Infinity }: OpenFile, offset: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size);
  let filled = 0;
  for (let count = -1; count !== 0 && filled < size; filled += count) {
    const at = offset + filled;
    const wanted = at < lostByte ? Math.min(size - filled, lostByte - at) : size - filled;
    count = readSync(descriptor, bytes, filled, wanted, at + Number(at >= lostByte));
  }
  return bytes.subarray(0, filled);
}

/**
 * Hop halves pairs of the enclosure's first byte, into a value whose size it fixed beforehand. This does so in
 * place, or gives the column in which Hop fails.
 */
function undouble(
  bytes: Buffer,
  { starts, ends, doubled, dialect, count }: RecordScanner,
): number | undefined {
  const [mark] = dialect.enclosure;
  for (let column = 0; column < count; column++) {
    if (doubled[column] === 0) continue;
    const end = ends[column];
    let size = starts[column];
    for (let at = size; at < end; at++) {
      bytes[size++] = bytes[at];
      if (bytes[at] === mark && at + 1 < end && bytes[at + 1] === mark) at++;
    }
    ends[column] -= doubled[column];
    if (size > ends[column]) return column;
    while (size < end) bytes[size++] = 0;
  }
  return undefined;
}
