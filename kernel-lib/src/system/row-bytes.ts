// Rows as bytes, for spills. Each value says what it is, so it comes back exactly. Nothing keeps this form for long.
import { Geometry } from "../geometry/geometry";
import { BigDecimal } from "../values/big-decimal";
import { COPIED_SLICE } from "../values/text";
import { Timestamp } from "../values/timestamp";
import { type ConvertedValue, LazyValue, type Row, Unconverted, type Value } from "../values/value";

const TAG = {
  null: 1,
  false: 2,
  true: 3,
  integer: 4,
  number: 5,
  date: 6,
  shortText: 7,
  text: 8,
  illFormedText: 9,
  bytes: 10,
  decimal: 11,
  timestamp: 12,
  geometry: 13,
  unconverted: 14,
  lazy: 15,
} as const;

/** Up to here a loop writes ASCII faster than a native call does. */
const SHORT_TEXT = 32;
/** Room for a tag with a number, or with a short text. */
const SMALL_VALUE_BYTES = 2 + SHORT_TEXT;

export class RowWriter {
  size = 0;
  private buffer = Buffer.allocUnsafeSlow(4096);
  private view = new DataView(this.buffer.buffer);

  /** Valid until the next call. */
  get bytes(): Buffer {
    return this.buffer.subarray(0, this.size);
  }

  write(row: Row): void {
    this.reserve(4);
    this.view.setUint32(this.size, row.length, true);
    this.size += 4;
    for (let index = 0; index < row.length; index++) this.value(row[index] ?? null);
  }

  private value(value: Value): void {
    this.reserve(SMALL_VALUE_BYTES);
    if (typeof value === "string") this.text(value);
    else if (typeof value === "bigint") this.view.setBigInt64(this.tag(TAG.integer, 8), value, true);
    else if (typeof value === "number") this.view.setFloat64(this.tag(TAG.number, 8), value, true);
    else if (value === null) this.tag(TAG.null);
    else if (typeof value === "boolean") this.tag(value ? TAG.true : TAG.false);
    else if ("getTime" in value) this.view.setFloat64(this.tag(TAG.date, 8), value.getTime(), true);
    else if (value instanceof LazyValue) this.compound(TAG.lazy, value.value, value.bytes);
    else if (value instanceof BigDecimal) this.compound(TAG.decimal, value.toString());
    else if (value instanceof Timestamp) this.compound(TAG.timestamp, String(value.epochNanos));
    else if (value instanceof Geometry) this.compound(TAG.geometry, value.source, value.srid);
    else if (value instanceof Unconverted) this.compound(TAG.unconverted, value.text, value.reason);
    else {
      const start = this.sized(TAG.bytes, value.length);
      this.buffer.set(value, start);
    }
  }

  private text(text: string): void {
    if (text.length <= SHORT_TEXT) {
      const { buffer, size } = this;
      let seen = 0;
      for (let index = 0; index < text.length; index++)
        seen |= buffer[size + 2 + index] = text.charCodeAt(index);
      if (seen < 0x80) {
        buffer[this.tag(TAG.shortText, 1 + text.length)] = text.length;
        return;
      }
    }
    const [tag, encoding] = text.isWellFormed()
      ? ([TAG.text, "utf8"] as const)
      : ([TAG.illFormedText, "utf16le"] as const);
    const start = this.sized(tag, Buffer.byteLength(text, encoding));
    this.buffer.write(text, start, encoding);
  }

  private compound(tag: number, ...parts: Value[]): void {
    this.tag(tag);
    for (const part of parts) this.value(part);
  }

  /** Gives the start of the `length` bytes after the tag. */
  private tag(tag: number, length = 0): number {
    this.buffer[this.size] = tag;
    this.size += 1 + length;
    return this.size - length;
  }

  private sized(tag: number, length: number): number {
    this.reserve(5 + length);
    const start = this.tag(tag, 4 + length);
    this.view.setUint32(start, length, true);
    return start + 4;
  }

  private reserve(length: number): void {
    if (this.size + length <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.buffer.length, this.size + length));
    this.buffer.copy(larger, 0, 0, this.size);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }
}

export function readRows(bytes: Buffer): Row[] {
  const reader = new RowReader(bytes);
  const rows: Row[] = [];
  while (reader.position < bytes.length) rows.push(reader.row());
  return rows;
}

const MAX_SLICED_BYTES = 1024 * 1024;

class RowReader {
  position = 0;
  private readonly view: DataView;
  private readonly latin1: string;

  constructor(private readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.latin1 = bytes.toString("latin1", 0, MAX_SLICED_BYTES);
  }

  row(): Row {
    const length = this.view.getUint32(this.pass(4), true);
    const values = new Array<Value>(length);
    for (let index = 0; index < length; index++) values[index] = this.value();
    return values;
  }

  private value(): Value {
    const { bytes, view } = this;
    const tag = bytes[this.position++];
    switch (tag) {
      case TAG.integer:
        return view.getBigInt64(this.pass(8), true);
      case TAG.number:
        return view.getFloat64(this.pass(8), true);
      case TAG.shortText: {
        const start = this.pass(bytes[this.position++]);
        const isSliced = this.position - start < COPIED_SLICE && this.position <= this.latin1.length;
        return isSliced
          ? this.latin1.slice(start, this.position)
          : bytes.toString("latin1", start, this.position);
      }
      case TAG.date:
        return new Date(view.getFloat64(this.pass(8), true));
      case TAG.null:
        return null;
      case TAG.false:
      case TAG.true:
        return tag === TAG.true;
      case TAG.text:
        return bytes.toString("utf8", this.passSized(), this.position);
      case TAG.illFormedText:
        return bytes.toString("utf16le", this.passSized(), this.position);
      case TAG.bytes:
        return new Uint8Array(bytes.subarray(this.passSized(), this.position));
      case TAG.decimal:
        return BigDecimal.parse(this.value() as string);
      case TAG.timestamp:
        return new Timestamp(BigInt(this.value() as string));
      case TAG.geometry:
        return new Geometry(this.value() as string | Uint8Array, this.value() as number);
      case TAG.lazy:
        return new LazyValue(this.value() as ConvertedValue, this.value() as string);
      case TAG.unconverted:
        return new Unconverted(this.value() as string, this.value() as string);
      default:
        return null;
    }
  }

  /** Gives the start of the bytes that it passes. */
  private pass(length: number): number {
    this.position += length;
    return this.position - length;
  }

  private passSized(): number {
    return this.pass(this.view.getUint32(this.pass(4), true));
  }
}
