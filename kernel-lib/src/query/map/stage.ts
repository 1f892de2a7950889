import type { Extent } from "../../geometry/shape";
import { extentsMeet } from "../../protocol/placement";
import type { GeometrySummary } from "../../protocol/requests";
import type { RowSet } from "../row-set";
import { Block } from "./block";
import type { IndexFile } from "./index-file";
import { Pacer } from "./pacer";
import type { Segment } from "./segment-writer";

/** An index as far as it was built at one time. */
export class Stage {
  readonly segments: Segment[];

  constructor(
    private readonly file: IndexFile,
    segments: readonly Segment[],
    readonly summary: GeometrySummary,
  ) {
    this.segments = segments.toSorted((a, b) => a.firstRow - b.firstRow);
  }

  /** The blocks with a drawn feature that may meet one of the extents and be among the rows. */
  async *blocks(
    extents: readonly Extent[] | null,
    rows: RowSet | null,
    signal?: AbortSignal,
  ): AsyncGenerator<Block> {
    const [block, pacer] = [new Block(this.file), new Pacer(signal)];
    for (const { firstRow, lastRow, blocks } of this.segments) {
      if (rows?.mayHaveAny(firstRow, lastRow) === false) continue;
      for (const entry of blocks) {
        if (entry.georeferenced !== this.summary.georeferenced) continue;
        if (extents && !extents.some((extent) => extentsMeet(extent, entry.extent))) continue;
        if (pacer.isDue) await pacer.rest();
        block.load(entry);
        yield block;
      }
    }
  }
}
