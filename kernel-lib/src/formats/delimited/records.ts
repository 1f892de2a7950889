import { isUtf8 } from "node:buffer";
import { isAscii, Spans } from "../../columns/spans";
import type { Charset } from "../charset";
import type { RecordScanner } from "./record-scanner";

/** How a record is not one plain line with a value for each column. */
export interface Oddity extends Pick<RecordScanner, "count" | "ending" | "unclosed"> {
  readonly place: number;
}

/** Columns that lie a multiple of 4 KiB apart would push each other out of the processor's cache. */
const STAGGER = 16;

/** Some records that lie in one buffer, by column. */
export class Records {
  length = 0;
  readonly oddities = new Map<number, Oddity>();
  private readonly stride: number;
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly wide: Uint8Array;
  private readonly offsets: number[] = [];
  private end = 0;
  private isValid?: boolean;

  constructor(
    private readonly bytes: Buffer,
    private readonly columns: number,
    readonly capacity: number,
    readonly charset: Charset,
    /** The file and line of the record that starts at an offset. */
    private readonly placeAt: (offset: number) => string,
  ) {
    this.stride = capacity + STAGGER;
    ({ starts: this.starts, ends: this.ends } = Spans.bounds(columns * this.stride));
    this.wide = new Uint8Array(columns);
  }

  /** Takes the record that the scanner has just found. */
  add(scanner: RecordScanner, start: number, end: number): void {
    const { starts, ends, wide, stride, columns } = this;
    const { count, ending, unclosed } = scanner;
    const place = this.length++;
    for (let column = 0, at = place; column < count; column++, at += stride) {
      starts[at] = scanner.starts[column];
      ends[at] = scanner.ends[column];
      wide[column] |= scanner.wide[column];
    }
    for (let column = count; column < columns; column++)
      starts[column * stride + place] = ends[column * stride + place] = -1;
    if (count < columns || ending !== "line" || unclosed)
      this.oddities.set(place, { place, count, ending, unclosed });
    this.offsets.push(start);
    this.end = end;
  }

  /** The values as they stand in the file, without their enclosures. A short record has null for the rest. */
  spans(column: number): Spans {
    const [first, last] = [column * this.stride, column * this.stride + this.length];
    return new Spans(this.bytes, this.starts.subarray(first, last), this.ends.subarray(first, last));
  }

  /** Whether a column's bytes are its texts in UTF-8, none of which has a replacement character. */
  isUtf8(column: number): boolean {
    const { bytes, charset } = this;
    if (!charset.extendsAscii || this.wide[column] === 0) return charset.extendsAscii;
    const all = bytes.subarray(this.offsets[0], this.end);
    if (!(this.isValid ??= charset.name === "UTF-8" && isUtf8(all) && !all.includes("\ufffd"))) return false;
    // Text after a closing enclosure loses its last byte.
    const { starts, ends } = this.spans(column);
    const isInside = (at: number): boolean => (bytes[at] & 0xc0) === 0x80;
    return !starts.some((start, place) => ends[place] > start && (isInside(start) || isInside(ends[place])));
  }

  texts(column: number): (string | null)[] {
    const spans = this.spans(column);
    if (this.isUtf8(column)) return spans.texts("utf8");
    return spans.texts("latin1").map((text, place) => text && this.decoded(text, spans, place));
  }

  text(column: number, place: number): string | null {
    const at = column * this.stride + place;
    return this.starts[at] < 0 ? null : this.charset.decode(this.bytes, this.starts[at], this.ends[at]);
  }

  /** The file and line of a record, for messages. */
  where(place: number): string {
    return this.placeAt(this.offsets[place]);
  }

  private decoded(latin1: string, { bytes, starts, ends }: Spans, place: number): string {
    const isSame = this.charset.extendsAscii && isAscii(bytes, starts[place], ends[place]);
    return isSame ? latin1 : this.charset.decode(bytes, starts[place], ends[place]);
  }
}
