import type { RowNumber } from "../protocol/requests";

const ONES = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll("0", "").length);

/** Some of a store's rows, as one bit for each. */
export class RowSet {
  private readonly bits: Uint8Array;
  size = 0;
  private first = Infinity;
  private last = -1;

  constructor(private readonly rowCount: number) {
    this.bits = new Uint8Array(Math.ceil(rowCount / 8));
  }

  /** Numbers that the store does not have are left out. */
  static of(rows: Iterable<RowNumber>, rowCount: number): RowSet {
    const set = new RowSet(rowCount);
    for (const row of rows) if (Number.isInteger(row) && row >= 0 && row < rowCount) set.add(row);
    return set;
  }

  /** Adds the rows whose bits are set, the highest bit of a byte first. `start` is a multiple of 8. */
  addBits(start: RowNumber, bytes: Uint8Array): void {
    const { bits } = this;
    const end = Math.min(bits.length, start / 8 + bytes.length);
    for (let index = start / 8, from = 0; index < end; index++, from++) {
      const added = bytes[from] & ~bits[index];
      if (added === 0) continue;
      bits[index] |= added;
      this.size += ONES[added];
      this.first = Math.min(this.first, 8 * index + Math.clz32(added) - 24);
      this.last = Math.max(this.last, 8 * index + Math.clz32(added & -added) - 24);
    }
  }

  add(row: RowNumber): void {
    if (this.has(row)) return;
    this.bits[row >>> 3] |= 128 >> (row & 7);
    this.size++;
    if (row < this.first) this.first = row;
    if (row > this.last) this.last = row;
  }

  has(row: RowNumber): boolean {
    return (this.bits[row >>> 3] & (128 >> (row & 7))) !== 0;
  }

  and(other: RowSet): RowSet {
    const common = new RowSet(this.rowCount);
    const [first, last] = [Math.max(this.first, other.first), Math.min(this.last, other.last)];
    if (first > last) return common;
    const start = first >>> 3;
    const own = this.bits.subarray(start, (last >>> 3) + 1);
    common.addBits(
      8 * start,
      own.map((byte, index) => byte & other.bits[start + index]),
    );
    return common;
  }

  /** Ascending: at most `limit` rows, after the first `offset`. */
  slice(offset: number, limit: number): RowNumber[] {
    const { bits } = this;
    let [index, skipped] = [0, 0];
    while (index < bits.length && skipped + ONES[bits[index]] <= offset) skipped += ONES[bits[index++]];
    const rows: RowNumber[] = [];
    for (let row = 8 * index; row <= this.last && rows.length < limit; row++) {
      if (bits[row >>> 3] === 0) row += 7;
      else if (this.has(row) && skipped++ >= offset) rows.push(row);
    }
    return rows;
  }

  /** How many of its rows come before this one. */
  countBefore(row: RowNumber): number {
    const { bits } = this;
    let count = ONES[bits[row >>> 3] >> (8 - (row & 7))];
    for (let index = 0; index < row >>> 3; index++) count += ONES[bits[index]];
    return count;
  }

  /** False only if no row from `first` to `last` is in it. */
  mayHaveAny(first: RowNumber, last: RowNumber): boolean {
    for (let byte = first >>> 3; byte <= last >>> 3; byte++) if (this.bits[byte] !== 0) return true;
    return false;
  }

  /** Ascending. */
  *[Symbol.iterator](): Generator<RowNumber> {
    for (let row = this.first; row <= this.last; row++) if (this.has(row)) yield row;
  }

  /** An SQL condition on `n`. Unlike a join it needs no table, and keeps the order of the files. */
  get sql(): string {
    if (this.size === 0 || this.size === this.rowCount) return String(this.size > 0);
    const start = this.first & ~7;
    const hex = Buffer.from(this.bits.subarray(start >>> 3, (this.last >>> 3) + 1)).toString("hex");
    const position = `least(greatest(n - ${start}, 0), ${this.last - start})::INTEGER`;
    return `(n BETWEEN ${this.first} AND ${this.last} AND get_bit(unhex('${hex}')::BIT, ${position}) = 1)`;
  }
}
