import { isUtf8 } from "node:buffer";
import { COPIED_SLICE } from "../values/text";
import { type Allocate, allocateOwn, integersIn, viewOf } from "./arena";
import type { Places } from "./column";

/** From here on, a native call copies faster than a loop. */
const LONG_SPAN = 200;
const WORD_BYTES = 4;

/** For each row a range of some bytes, which may hold much else. A negative start stands for null. */
export class Spans {
  private words?: DataView;

  constructor(
    readonly bytes: Buffer,
    readonly starts: Int32Array,
    readonly ends: Int32Array,
  ) {}

  /** The texts must be well-formed. */
  static ofTexts(texts: readonly (string | null)[]): Spans {
    const { starts, ends } = Spans.bounds(texts.length);
    const joined = texts.join("");
    const bytes = Buffer.from(joined);
    let size = 0;
    for (let place = 0; place < texts.length; place++) {
      const text = texts[place];
      starts[place] = ends[place] = text === null ? -1 : size;
      if (text !== null)
        ends[place] = size += bytes.length === joined.length ? text.length : utf8Length(text);
    }
    return new Spans(bytes, starts, ends);
  }

  static bounds(length: number, allocate = allocateOwn): { starts: Int32Array; ends: Int32Array } {
    const both = integersIn(allocate, 2 * length);
    return { starts: both.subarray(0, length), ends: both.subarray(length) };
  }

  get length(): number {
    return this.starts.length;
  }

  /** For reading four bytes at a time. */
  get view(): DataView {
    return (this.words ??= viewOf(this.bytes));
  }

  /** The bytes of all its ranges. A null starts and ends at the same place. */
  get contentSize(): number {
    const { starts, ends } = this;
    let size = 0;
    for (let place = 0; place < starts.length; place++) size += ends[place] - starts[place];
    return size;
  }

  get areUtf8(): boolean {
    const { bytes, starts, ends } = this;
    let seen = 0;
    for (let place = 0; place < starts.length; place++) {
      if (isAscii(bytes, starts[place], ends[place])) continue;
      // Texts that start with whole characters are each valid if they are so together.
      if ((bytes[starts[place]] & 0xc0) === 0x80) return false;
      seen++;
    }
    return seen === 0 || isUtf8(this.compacted().bytes);
  }

  take(places: Places): Spans {
    const { starts, ends } = Spans.bounds(places.length);
    for (let at = 0; at < places.length; at++) {
      starts[at] = this.starts[places[at]];
      ends[at] = this.ends[places[at]];
    }
    return new Spans(this.bytes, starts, ends);
  }

  /** The same, with bytes that hold nothing else. */
  compacted(): Spans {
    const size = this.contentSize;
    if (size === this.bytes.length && this.isInOrder()) return this;
    const writer = new SpanWriter(this.length, size);
    for (let place = 0; place < this.length; place++) writer.copy(this, place);
    return writer.spans;
  }

  text(place: number, encoding: "utf8" | "latin1"): string | null {
    return this.starts[place] < 0
      ? null
      : this.bytes.toString(encoding, this.starts[place], this.ends[place]);
  }

  texts(encoding: "utf8" | "latin1"): (string | null)[] {
    const { bytes, starts, ends } = this;
    const texts = new Array<string | null>(starts.length);
    // V8 copies a short slice, which is quicker than decoding it.
    let [latin1, first] = ["", 0];
    for (let place = 0; place < starts.length; place++) {
      const start = starts[place];
      const end = ends[place];
      if (start >= 0 && end - start < COPIED_SLICE && (encoding === "latin1" || isAscii(bytes, start, end))) {
        if (start < first || end > first + latin1.length) {
          // After a jump back the ranges are in no order, and each would need a window of its own.
          if (start < first) return this.compacted().texts(encoding);
          latin1 = bytes.toString("latin1", (first = start), start + 32_768);
        }
        texts[place] = latin1.slice(start - first, end - first);
      } else texts[place] = this.text(place, encoding);
    }
    return texts;
  }

  private isInOrder(): boolean {
    const { starts, ends } = this;
    for (let place = 0, end = 0; place < starts.length; place++) {
      if (starts[place] < 0) continue;
      if (starts[place] !== end) return false;
      end = ends[place];
    }
    return true;
  }
}

/** Lays out the spans of a known number of rows, one after the other. */
export class SpanWriter {
  bytes: Buffer;
  size = 0;
  private view: DataView;
  private place = 0;
  private start = 0;
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;

  constructor(
    length: number,
    expectedSize: number,
    private readonly allocate: Allocate = allocateOwn,
  ) {
    ({ starts: this.starts, ends: this.ends } = Spans.bounds(length, allocate));
    this.bytes = allocate(expectedSize + WORD_BYTES);
    this.view = viewOf(this.bytes);
  }

  get spans(): Spans {
    return new Spans(this.bytes.subarray(0, this.size), this.starts, this.ends);
  }

  /** Makes room for so many more bytes, which the caller may then put at `size`. */
  reserve(count: number): void {
    if (this.size + count + WORD_BYTES > this.bytes.length) this.grow(this.size + count + WORD_BYTES);
  }

  private grow(least: number): void {
    const larger = this.allocate(Math.max(2 * this.bytes.length, least));
    this.bytes.copy(larger, 0, 0, this.size);
    this.bytes = larger;
    this.view = viewOf(larger);
  }

  push(byte: number): void {
    this.reserve(1);
    this.bytes[this.size++] = byte;
  }

  /** One byte for each character. */
  appendLatin1(text: string): void {
    this.reserve(text.length);
    const { bytes, size } = this;
    if (text.length > 32) bytes.write(text, size, "latin1");
    else for (let at = 0; at < text.length; at++) bytes[size + at] = text.charCodeAt(at);
    this.size += text.length;
  }

  append(source: Uint8Array, start: number, end: number): void {
    this.reserve(end - start);
    const { bytes } = this;
    let { size } = this;
    if (end - start >= LONG_SPAN) bytes.set(source.subarray(start, end), size);
    else for (let at = start; at < end; at++) bytes[size++] = source[at];
    this.size += end - start;
  }

  /** The bytes since the last row are the next one's. */
  endRow(): void {
    this.starts[this.place] = this.start;
    this.ends[this.place++] = this.start = this.size;
  }

  skipRow(): void {
    this.starts[this.place] = this.ends[this.place++] = -1;
  }

  /** Appends a row's bytes, by whole words where there is room for the last one. */
  appendSpan(source: Spans, place: number): void {
    const start = source.starts[place];
    const length = source.ends[place] - start;
    if (length >= LONG_SPAN || start + length + WORD_BYTES > source.bytes.length)
      return this.append(source.bytes, start, start + length);
    this.reserve(length);
    const { view, size } = this;
    const from = source.view;
    for (let at = 0; at < length; at += WORD_BYTES)
      view.setInt32(size + at, from.getInt32(start + at, true), true);
    this.size += length;
  }

  copy(source: Spans, place: number): void {
    if (source.starts[place] < 0) return this.skipRow();
    this.appendSpan(source, place);
    this.endRow();
  }
}

export function isAscii(bytes: Uint8Array, start: number, end: number): boolean {
  let seen = 0;
  for (let at = start; at < end; at++) seen |= bytes[at];
  return seen < 0x80;
}

/** For well-formed text. Buffer.byteLength takes longer to call than this takes for a short one. */
function utf8Length(text: string): number {
  if (text.length >= LONG_SPAN) return Buffer.byteLength(text);
  let length = text.length;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x80) length += code < 0x800 || (code >= 0xd800 && code < 0xe000) ? 1 : 2;
  }
  return length;
}
