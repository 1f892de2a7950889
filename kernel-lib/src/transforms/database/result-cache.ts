import { MemoryGuard } from "../../system/memory-guard";
import type { Row } from "../../values/value";

/** The rows that queries gave, by key. Beyond its size it forgets the oldest; a size of 0 is no limit. */
export class ResultCache {
  private readonly entries = new Map<string, readonly Row[]>();
  private readonly guard = new MemoryGuard("its cache");

  constructor(private readonly size: number) {}

  get(key: string): readonly Row[] | undefined {
    return this.entries.get(key);
  }

  set(key: string, rows: readonly Row[]): void {
    this.guard.hold([key]);
    for (const row of rows) this.guard.hold(row);
    this.entries.set(key, rows);
    if (this.size > 0 && this.entries.size > this.size)
      this.entries.delete(this.entries.keys().next().value as string);
  }
}
