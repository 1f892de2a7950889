import type { LineEnds } from "../text/line-splitter";

export const CR = 0x0d;
export const LF = 0x0a;

export interface Dialect {
  readonly separator: Uint8Array;
  /** Empty for none. */
  readonly enclosure: Uint8Array;
  /** How a line break is stored: in one byte, or in two with the zero first or last. */
  readonly lineBreaks: "byte" | "big-endian" | "little-endian";
  readonly columns: number;
  /** If set, a line break ends the record only in this column, and is part of the value in the others. */
  readonly onlyLineEndColumn?: number;
  /** If set, each line is a record, and only plain ones have values. */
  readonly plainLines?: { readonly lineEnds: LineEnds; readonly escape?: number };
}

/**
 * Finds the values of one record in bytes, where Hop's CSV File Input finds them. That differs from RFC 4180:
 * - any two line break characters in a row end a line, so LF LF hides a blank line, and CR LF CR LF does not;
 * - a CR right after a separator is dropped;
 * - text after a closing enclosure stays, with the enclosure, and loses its last character instead;
 * - values past the last column are skipped without regard to enclosures, and so are blank lines after them.
 */
export class RecordScanner {
  /** The values of the last record: how many, and where they lie. */
  count = 0;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** How many doubled enclosures each holds. */
  readonly doubled: Int32Array;
  hasDoubled = false;
  /** Whether a value has bytes beyond ASCII. */
  readonly wide: Uint8Array;
  /** "cut" means by the end of the bytes, before the last column. */
  ending: "line" | "surplus" | "cut" = "line";
  /** Whether an enclosure was still open at the end of the bytes. */
  unclosed = false;
  /** How far past a record the scanner may have to look. */
  readonly lookahead: number;
  /** Whether the bytes start the file, where Hop overlooks a two-byte line break. */
  atFileStart = true;

  private readonly breakSize: number;
  /** The bytes that may start a separator or a line break. */
  private readonly stops = new Uint8Array(256);
  private bytes: Buffer = Buffer.alloc(0);
  /** All the bits that the bytes of the last enclosed value have. */
  private seenEnclosed = 0;

  constructor(readonly dialect: Dialect) {
    const { columns, separator, enclosure, lineBreaks } = dialect;
    [this.starts, this.ends, this.doubled] = [0, 0, 0].map(() => new Int32Array(columns));
    this.wide = new Uint8Array(columns);
    this.breakSize = lineBreaks === "byte" ? 1 : 2;
    this.lookahead = 4 + separator.length + enclosure.length;
    for (const byte of [separator[0], ...(lineBreaks === "big-endian" ? [0] : [CR, LF])])
      this.stops[byte] = 1;
  }

  /** Scans the record at `start`, taking the end of `bytes` as that of the file. Gives the next one's start. */
  scan(bytes: Buffer, start: number): number {
    const { separator, enclosure, columns, onlyLineEndColumn } = this.dialect;
    const { stops, breakSize } = this;
    const size = bytes.length;
    const mark = enclosure.length > 0 ? enclosure[0] : -1;
    // The usual separator needs no second look.
    const loneSeparator =
      separator.length === 1 && breakSize === 1 && separator[0] !== CR && separator[0] !== LF
        ? separator[0]
        : -1;
    this.bytes = bytes;
    this.unclosed = this.hasDoubled = false;
    this.ending = "line";

    let at = start;
    for (let column = 0; column < columns; column++) {
      if (at >= size) {
        this.ending = "cut";
        return at;
      }
      this.count = column + 1;
      const mayEndLine = onlyLineEndColumn === undefined || column === onlyLineEndColumn;
      const first = at;
      let margin = 0;
      let seen = 0;
      this.doubled[column] = 0;
      if (bytes[at] === mark && this.has(enclosure, at) && !this.has(separator, at)) {
        at = this.passEnclosed(at, column);
        margin = this.unclosed ? 0 : enclosure.length;
        seen = this.seenEnclosed;
      }

      let endsLine = false;
      for (; at < size; at++) {
        const byte = bytes[at];
        if (stops[byte] === 1) {
          if (byte === loneSeparator || this.has(separator, at)) break;
          endsLine = mayEndLine && this.hasLineBreak(at);
          if (endsLine) break;
        }
        seen |= byte;
      }
      this.starts[column] = first + margin;
      this.ends[column] = Math.max(first + margin, at - margin);
      this.wide[column] = seen >> 7;

      if (endsLine) return this.passLineEnd(at);
      if (column === columns - 1) break;
      if (loneSeparator >= 0) at++;
      else for (const end = at + separator.length; at < end && !this.hasLineBreak(at);) at++;
      if (at < size && bytes[at] === CR) at += breakSize;
    }
    return at < size ? this.passSurplus(at) : at;
  }

  /** The start of the first whole record at or after `start`, judged from the byte before it. */
  findRecord(bytes: Buffer, start: number): number {
    this.bytes = bytes;
    if (this.hasLineBreak(start - 1) && !this.hasLineBreak(start)) return start;
    let at = start;
    while (at < bytes.length && !this.hasLineBreak(at)) at++;
    return at + (this.hasLineBreak(at + 1) ? 2 : 1);
  }

  private passEnclosed(start: number, column: number): number {
    const { bytes } = this;
    const { enclosure } = this.dialect;
    const mark = enclosure[0];
    const size = bytes.length;
    // A longer enclosure has bytes that the loop skips.
    let seen = enclosure.length > 1 ? 0x80 : mark;
    let at = start + 1;
    for (; at < size; at++) {
      const byte = bytes[at];
      seen |= byte;
      if (byte !== mark || !this.has(enclosure, at)) continue;
      at += Math.min(enclosure.length, 2);
      if (!this.has(enclosure, at)) {
        this.seenEnclosed = seen;
        return at;
      }
      this.doubled[column]++;
      this.hasDoubled = true;
    }
    this.seenEnclosed = seen;
    this.unclosed = true;
    return size;
  }

  private passLineEnd(start: number): number {
    const next = start + this.breakSize;
    return this.hasLineBreak(next) ? next + this.breakSize : next;
  }

  private passSurplus(separatorAt: number): number {
    let at = separatorAt + 1;
    while (at < this.bytes.length && !this.hasLineBreak(at)) at++;
    // A separator at the very end of a line loses nothing.
    if (at > separatorAt + this.dialect.separator.length) this.ending = "surplus";
    while (this.hasLineBreak(at)) at++;
    return at;
  }

  private has(pattern: Uint8Array, at: number): boolean {
    for (let index = 0; index < pattern.length; index++)
      if (this.bytes[at + index] !== pattern[index]) return false;
    return true;
  }

  private hasLineBreak(at: number): boolean {
    const { bytes } = this;
    const { lineBreaks } = this.dialect;
    if (lineBreaks === "byte") return bytes[at] === LF || bytes[at] === CR;
    if (at === 0 && this.atFileStart) return false;
    const [code, zero] =
      lineBreaks === "big-endian" ? [bytes[at + 1], bytes[at]] : [bytes[at], bytes[at + 1] ?? 0];
    return zero === 0 && (code === LF || code === CR);
  }
}
