import type { Input } from "../../engine/transform";
import type { Row } from "../../values/value";

/** Steps through an input row by row, for transforms that read several inputs side by side. */
export class RowCursor {
  /** Undefined before the first `advance`, and at the end. */
  row: Row | undefined;
  private batch: readonly Row[] = [];
  private position = 0;

  constructor(private readonly input: Input) {}

  /** Moves to the next row if it is at hand. If not, `await fetch()`: awaiting for every row is slow. */
  advance(): boolean {
    if (this.position === this.batch.length) return false;
    this.row = this.batch[this.position++];
    return true;
  }

  async fetch(): Promise<void> {
    this.batch = (await this.input.read()) ?? [];
    this.position = 0;
    if (!this.advance()) this.row = undefined;
  }

  /** Reads and drops the rest, so that the transforms before it finish. */
  async drain(): Promise<void> {
    while (this.row) await this.fetch();
  }
}
