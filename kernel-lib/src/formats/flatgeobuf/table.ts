/** A FlatBuffers table in bytes that may be damaged. Unlike the library's, it throws a RangeError outside them. */
export class Table {
  private constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
  ) {}

  static rootOf(bytes: Buffer): Table {
    return new Table(bytes, bytes.readUInt32LE(0));
  }

  /** An unsigned number of that many bytes. */
  number(member: number, size: 1 | 2 | 4 | 8, fallback = 0): number {
    const at = this.placeOf(member);
    if (at === undefined) return fallback;
    return size === 8 ? Number(this.bytes.readBigUInt64LE(at)) : this.bytes.readUIntLE(at, size);
  }

  /** The bytes of a vector whose items have that size. */
  vector(member: number, itemBytes = 1): Buffer {
    const at = this.targetOf(this.placeOf(member));
    if (at === undefined) return this.bytes.subarray(0, 0);
    const end = at + 4 + itemBytes * this.bytes.readUInt32LE(at);
    if (end > this.bytes.length) throw new RangeError("The vector ends outside its record.");
    return this.bytes.subarray(at + 4, end);
  }

  text(member: number): string {
    return this.vector(member).toString();
  }

  table(member: number): Table | undefined {
    const at = this.targetOf(this.placeOf(member));
    return at === undefined ? undefined : new Table(this.bytes, at);
  }

  tables(member: number): Table[] {
    const offsets = this.vector(member, 4);
    const first = offsets.byteOffset - this.bytes.byteOffset;
    return Array.from(
      { length: offsets.length / 4 },
      (_, i) => new Table(this.bytes, this.targetOf(first + 4 * i)!),
    );
  }

  private placeOf(member: number): number | undefined {
    const layout = this.start - this.bytes.readInt32LE(this.start);
    const slot = 4 + 2 * member;
    const offset = slot < this.bytes.readUInt16LE(layout) ? this.bytes.readUInt16LE(layout + slot) : 0;
    return offset === 0 ? undefined : this.start + offset;
  }

  private targetOf(at: number | undefined): number | undefined {
    return at === undefined ? undefined : at + this.bytes.readUInt32LE(at);
  }
}
