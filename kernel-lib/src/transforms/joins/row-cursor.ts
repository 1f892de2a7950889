import { Batch } from "../../columns/batch";
import type { Input } from "../../engine/transform";
import type { Row } from "../../values/value";

/** Steps through an input row by row, for transforms that read several inputs side by side. */
export class RowCursor {
  /** Undefined before the first `advance`, and at the end. */
  row: Row | undefined;
  /** The row's batch. */
  batch = Batch.ofRows([]);
  private rows: readonly Row[] = [];
  private position = 0;

  /** With `positions`, `row` has only those fields for sure. */
  constructor(
    private readonly input: Input,
    private readonly positions?: readonly number[],
  ) {}

  /** The row's place in its batch. */
  get place(): number {
    return this.position - 1;
  }

  /** Moves to the next row if it is at hand. If not, `await fetch()`: awaiting for every row is slow. */
  advance(): boolean {
    if (this.position === this.rows.length) return false;
    this.row = this.rows[this.position++];
    return true;
  }

  async fetch(): Promise<void> {
    this.batch = (await this.input.readBatch()) ?? Batch.ofRows([]);
    this.rows = this.positions ? this.batch.rowsWith(this.positions) : this.batch.rows;
    this.position = 0;
    if (!this.advance()) this.row = undefined;
  }

  /** Reads and drops the rest, so that the transforms before it finish. */
  async drain(): Promise<void> {
    while (this.row) await this.fetch();
  }
}
