import type { RowNumber } from "../protocol/requests";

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
    const [fewer, more] = this.size < other.size ? [this, other] : [other, this];
    const common = new RowSet(this.rowCount);
    for (const row of fewer) if (more.has(row)) common.add(row);
    return common;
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
