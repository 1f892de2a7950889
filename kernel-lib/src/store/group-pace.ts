import type { LentChunk } from "../system/lent-tables";

/**
 * DuckDB fetches a row group and then compresses it, but can fetch only while this thread waits. So the writer
 * waits for one group at a time, and makes its next rows while that is compressed.
 */
export class GroupPace {
  /** For each group still to be waited for: the place of its last fetch. */
  private readonly ends: number[] = [];
  private fetched = -1;
  private wake?: () => void;

  constructor(chunks: readonly LentChunk[], groupRows: number) {
    let rows = 0;
    for (const [place, { rowCount }] of chunks.entries()) {
      rows += rowCount;
      if (rows < groupRows) continue;
      this.ends.push(place);
      rows = 0;
    }
    this.ends.push(chunks.length);
  }

  /** Infinity says that no more will be fetched. */
  readonly onFetch = (place: number): void => {
    this.fetched = place;
    this.wake?.();
  };

  async nextGroup(): Promise<void> {
    const end = this.ends.shift() ?? -1;
    while (this.fetched < end) await new Promise<void>((resolve) => (this.wake = resolve));
  }
}
