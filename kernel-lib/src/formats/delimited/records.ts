import { isUtf8 } from "node:buffer";
import { isAscii, Spans } from "../../columns/spans";
import type { PlainReader } from "../../values/packing";
import type { LineNumbers } from "./line-numbers";
import type { Charset } from "../charset";
import type { RecordScanner } from "./record-scanner";

/** How a record is not one plain line with a value for each column. */
export type Oddity = Pick<RecordScanner, "count" | "ending" | "unclosed">;

const MOST_RECORDS = 1024;
/** So that a list of a wide file is not mostly empty room. */
const MOST_CELLS = 65_536;
/** Columns that lie a multiple of 4 KiB apart would push each other out of the processor's cache. */
const STAGGER = 16;

/** Where some records and their values lie in a buffer, by column. Its arrays share one `memory`, which is quick to hand over. */
export interface RecordList {
  length: number;
  readonly capacity: number;
  readonly stride: number;
  readonly memory: ArrayBuffer;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** Where each record starts, and where the last one ends. */
  readonly offsets: Int32Array;
  /** By column: whether it has bytes beyond ASCII. */
  readonly wide: Int32Array;
  /** By column: its place among `numbers` and `extras`, once its plain values have been read. */
  readonly slots: Int32Array;
  usedSlots: number;
  readonly numbers: Float64Array;
  readonly extras: Int32Array;
  readonly oddities: Map<number, Oddity>;
}

/** `plainColumns` is how many of the columns have a plain reader. */
export function newRecordList(columns: number, plainColumns: number): RecordList {
  const capacity = Math.min(MOST_RECORDS, Math.ceil(MOST_CELLS / columns));
  const stride = capacity + STAGGER;
  const [cells, plainCells] = [columns * stride, plainColumns * stride];
  const memory = Buffer.allocUnsafeSlow(8 * cells + 12 * plainCells + 4 * (stride + 2 * columns)).buffer;
  let used = 8 * plainCells;
  const [starts, ends, extras, offsets, wide, slots] = [
    cells,
    cells,
    plainCells,
    stride,
    columns,
    columns,
  ].map((length) => new Int32Array(memory, (used += 4 * length) - 4 * length, length));
  const numbers = new Float64Array(memory, 0, plainCells);
  return {
    ...{ length: 0, capacity, stride, memory, starts, ends, offsets, numbers, extras },
    ...{ wide: wide.fill(0), slots: slots.fill(-1), usedSlots: 0, oddities: new Map() },
  };
}

/** Takes the record that the scanner has just found. */
export function addRecord(list: RecordList, scanner: RecordScanner, start: number, end: number): void {
  const { starts, ends, wide, stride } = list;
  const { count, ending, unclosed } = scanner;
  const place = list.length++;
  for (let column = 0, at = place; column < count; column++, at += stride) {
    starts[at] = scanner.starts[column];
    ends[at] = scanner.ends[column];
    wide[column] |= scanner.wide[column];
  }
  for (let column = count; column < wide.length; column++)
    starts[column * stride + place] = ends[column * stride + place] = -1;
  if (count < wide.length || ending !== "line" || unclosed)
    list.oddities.set(place, { count, ending, unclosed });
  list.offsets[place] = start;
  list.offsets[place + 1] = end;
}

/** What the reader makes of each cell of a column. That is NaN for an empty one too. */
export function plainValues(
  list: RecordList,
  bytes: Uint8Array,
  column: number,
  reader: PlainReader,
): { numbers: Float64Array; extras: Int32Array } {
  const { starts, ends, slots, stride, length } = list;
  const isRead = slots[column] >= 0;
  if (!isRead) slots[column] = list.usedSlots++;
  const first = slots[column] * stride;
  const [numbers, extras] = [
    list.numbers.subarray(first, first + length),
    list.extras.subarray(first, first + length),
  ];
  for (let place = 0, at = column * stride; !isRead && place < length; place++, at++) {
    numbers[place] = starts[at] === ends[at] ? NaN : reader.read(bytes, starts[at], ends[at]);
    extras[place] = reader.extra;
  }
  return { numbers, extras };
}

/** The values of some records. */
export class Records {
  readonly length: number;
  readonly oddities: ReadonlyMap<number, Oddity>;
  private hasReplacement?: boolean;

  constructor(
    private readonly list: RecordList,
    private readonly bytes: Buffer,
    readonly charset: Charset,
    /** The file and line of the record that starts at an offset. */
    private readonly placeAt: (offset: number) => string,
    private readonly lines?: LineNumbers,
  ) {
    ({ length: this.length, oddities: this.oddities } = list);
  }

  /** The values as they stand in the file, without their enclosures. A short record has null for the rest. */
  spans(column: number): Spans {
    const { starts, ends, stride } = this.list;
    const [first, last] = [column * stride, column * stride + this.length];
    return new Spans(this.bytes, starts.subarray(first, last), ends.subarray(first, last));
  }

  plainValues(column: number, reader: PlainReader): ReturnType<typeof plainValues> {
    return plainValues(this.list, this.bytes, column, reader);
  }

  /** Those of some records, with their line breaks. */
  bytesOf(start: number, end: number): Buffer {
    return this.bytes.subarray(this.list.offsets[start], this.list.offsets[end]);
  }

  /** Whether their text has a replacement character. */
  get isMisread(): boolean {
    const all = this.bytesOf(0, this.length);
    return (this.hasReplacement ??=
      this.charset.name === "UTF-8"
        ? !isUtf8(all) || all.includes("\ufffd")
        : this.charset.decode(all).includes("\ufffd"));
  }

  /** Whether a column's bytes are its texts in UTF-8, none of which has a replacement character. */
  isUtf8(column: number): boolean {
    const { bytes, charset } = this;
    if (!charset.extendsAscii || this.list.wide[column] === 0) return charset.extendsAscii;
    if (charset.name !== "UTF-8" || this.isMisread) return false;
    // Text after a closing enclosure loses its last byte.
    const { starts, ends } = this.spans(column);
    for (let place = 0; place < starts.length; place++)
      if (ends[place] > starts[place] && (isInside(bytes[starts[place]]) || isInside(bytes[ends[place]])))
        return false;
    return true;
  }

  texts(column: number): (string | null)[] {
    const spans = this.spans(column);
    if (this.isUtf8(column)) return spans.texts("utf8");
    return spans.texts("latin1").map((text, place) => text && this.decoded(text, spans, place));
  }

  text(column: number, place: number): string | null {
    const { starts, ends, stride } = this.list;
    const at = column * stride + place;
    return starts[at] < 0 ? null : this.charset.decode(this.bytes, starts[at], ends[at]);
  }

  /** The file and line of a record, for messages. */
  where(place: number): string {
    return this.placeAt(this.list.offsets[place]);
  }

  /** 0 if the file was not read from its start. */
  line(place: number): number {
    return this.lines?.at(this.list.offsets[place]).line ?? 0;
  }

  private decoded(latin1: string, { bytes, starts, ends }: Spans, place: number): string {
    const isSame = this.charset.extendsAscii && isAscii(bytes, starts[place], ends[place]);
    return isSame ? latin1 : this.charset.decode(bytes, starts[place], ends[place]);
  }
}

/** Whether the byte continues a character of UTF-8. */
function isInside(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
