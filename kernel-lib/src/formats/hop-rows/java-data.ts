import { InspectorError } from "../../errors";

/** The bytes end inside what is being read. */
export class TruncatedRows extends InspectorError {
  constructor() {
    super("Hop's binary rows end too early.");
  }
}

/** Reads what Java's DataOutputStream wrote. */
export class DataInput {
  position = 0;

  constructor(readonly bytes: Buffer) {}

  get atEnd(): boolean {
    return this.position === this.bytes.length;
  }

  boolean(): boolean {
    return this.bytes[this.take(1)] !== 0;
  }

  int(): number {
    return this.bytes.readInt32BE(this.take(4));
  }

  long(): bigint {
    return this.bytes.readBigInt64BE(this.take(8));
  }

  double(): number {
    return this.bytes.readDoubleBE(this.take(8));
  }

  /** Bytes after their count; a negative count means null. */
  counted(): Buffer | null {
    const count = this.int();
    return count < 0 ? null : this.bytes.subarray(this.take(count), this.position);
  }

  text(): string | null {
    return this.counted()?.toString() ?? null;
  }

  private take(count: number): number {
    if (this.position + count > this.bytes.length) throw new TruncatedRows();
    this.position += count;
    return this.position - count;
  }
}

/** Writes what Java's DataInputStream reads. */
export class DataOutput {
  private readonly parts: Uint8Array[] = [];

  get bytes(): Buffer {
    return Buffer.concat(this.parts);
  }

  /** Gives the bytes so far, and forgets them. */
  take(): Buffer {
    return Buffer.concat(this.parts.splice(0));
  }

  boolean(value: boolean | undefined): void {
    this.add(1)[0] = value ? 1 : 0;
  }

  int(value: number): void {
    this.add(4).writeInt32BE(value);
  }

  long(value: bigint): void {
    this.add(8).writeBigInt64BE(value);
  }

  double(value: number): void {
    this.add(8).writeDoubleBE(value);
  }

  counted(bytes: Uint8Array): void {
    this.int(bytes.length);
    this.parts.push(bytes);
  }

  text(value: string | undefined): void {
    if (value === undefined) this.int(-1);
    else this.counted(Buffer.from(value));
  }

  /** Java's modified UTF-8: each UTF-16 unit on its own, and zero as two bytes. */
  utf(value: string): void {
    const bytes = value.split("").flatMap((character) => {
      const unit = character.charCodeAt(0);
      if (unit > 0 && unit < 0x80) return [unit];
      const last = 0x80 | (unit & 0x3f);
      return unit < 0x800
        ? [0xc0 | (unit >> 6), last]
        : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), last];
    });
    if (bytes.length > 0xffff)
      throw new InspectorError("A name in Hop's binary rows has at most 65,535 bytes.");
    this.add(2).writeUInt16BE(bytes.length);
    this.parts.push(Uint8Array.from(bytes));
  }

  private add(count: number): Buffer {
    const part = Buffer.allocUnsafe(count);
    this.parts.push(part);
    return part;
  }
}
