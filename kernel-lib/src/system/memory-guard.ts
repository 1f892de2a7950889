import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { InspectorError } from "../errors";
import { bytesLabel, countLabel } from "../protocol/labels";
import { type Row, rowBytes } from "../values/value";

const CHECK_EVERY_BYTES = 4 * 1024 * 1024;
/** A transform may hold far more beside a row than the row's own size. */
const CHECK_EVERY_ROWS = 4096;
/** The heap's limit includes this room for new objects, where nothing stays. */
const YOUNG_GENERATION_BYTES = 48 * 1024 * 1024;
/** The rest is for growing tables, and for the garbage collector's own work. */
const USABLE_SHARE_OF_HEAP = 0.7;

/** For a transform that must hold rows: fails clearly while there is still memory to do so. */
export class MemoryGuard {
  private count = 0;
  private uncheckedBytes = 0;

  /** `what` completes "It must hold …", such as "its lookup rows". */
  constructor(private readonly what: string) {}

  hold(row: Row): void {
    this.count++;
    this.uncheckedBytes += rowBytes(row);
    if (this.uncheckedBytes < CHECK_EVERY_BYTES && this.count % CHECK_EVERY_ROWS !== 0) return;
    this.uncheckedBytes = 0;
    if (usedShare() < USABLE_SHARE_OF_HEAP) return;
    // Much of it may be garbage, such as an earlier run's. Too small a gain would mean collecting at every check.
    collectGarbage();
    if (usedShare() < USABLE_SHARE_OF_HEAP - 0.05) return;
    const limit = getHeapStatistics().heap_size_limit;
    throw new InspectorError(
      `It must hold ${this.what} in memory, and the ${bytesLabel(limit)} that Node has are nearly used up after ` +
        `${countLabel(this.count)}. Give it fewer rows, or raise the limit with NODE_OPTIONS=--max-old-space-size=MiB.`,
    );
  }
}

function usedShare(): number {
  const { used_heap_size: used, external_memory: external, heap_size_limit: limit } = getHeapStatistics();
  return (used + external) / (limit - YOUNG_GENERATION_BYTES);
}

export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
}
