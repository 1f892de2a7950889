import { touchesExtent } from "../../geometry/flatten";
import { ExtentUnion } from "../../geometry/projection";
import { type Extent, grown } from "../../geometry/shape";
import { MAX_PICKED_ROWS, placementTouches, Placer } from "../../protocol/placement";
import type { RowNumber } from "../../protocol/requests";
import { RowSet } from "../row-set";
import type { Block } from "./block";
import type { MapIndex } from "./map-index";
import type { Stage } from "./stage";

const DOUBTFUL_BATCH = 2000;

export interface Search {
  readonly index: MapIndex;
  readonly stage: Stage;
  readonly shown: RowSet | null;
  readonly signal?: AbortSignal;
}

/** All rows whose geometry touches the extent. */
export async function rowsTouching(search: Search, extent: Extent): Promise<RowSet> {
  const rows = new RowSet(search.index.reader.rowCount);
  await findTouching(
    search,
    extent,
    () => true,
    (row) => rows.add(row),
  );
  return rows;
}

/** The smallest of the rows whose geometry touches the extent, by the area of their boxes. */
export async function pickRows(search: Search, extent: Extent): Promise<RowNumber[]> {
  let picked: { row: RowNumber; area: number }[] = [];
  let largest = Infinity;
  const trim = (): void => {
    picked = picked.sort((a, b) => a.area - b.area || a.row - b.row).slice(0, MAX_PICKED_ROWS);
    largest = picked[MAX_PICKED_ROWS - 1]?.area ?? Infinity;
  };
  await findTouching(
    search,
    extent,
    (area) => area <= largest,
    (row, area) => picked.push({ row, area }) > 2 * MAX_PICKED_ROWS && trim(),
  );
  trim();
  return picked.map(({ row }) => row);
}

/** The extent of the rows that are shown. */
export async function extentOfRows({ stage, shown, signal }: Search): Promise<Extent | null> {
  if (!shown) return stage.summary.extent;
  const union = new ExtentUnion();
  for await (const block of stage.blocks(() => true, shown, signal)) {
    for (let feature = 0; feature < block.count; feature++)
      if (shown.has(block.rows[feature])) union.add(block.box(feature));
  }
  return union.extent(stage.summary.georeferenced);
}

/** The index's shapes are a hair off. Where that could matter, the row's own value decides. */
async function findTouching(
  { index, stage, shown, signal }: Search,
  extent: Extent,
  isWanted: (area: number) => boolean,
  found: (row: RowNumber, area: number) => unknown,
): Promise<void> {
  const copies = stage.copiesOf(extent);
  const [outer, inner] = [1, -1].map((sign) => copies.map((copy) => grown(copy, sign * stage.slackAt(copy))));
  const placer = new Placer(index.crs);
  const doubtful = new Map<RowNumber, number>();
  const settle = async (): Promise<void> => {
    const values = await index.reader.fetch([...doubtful.keys()], [index.field], signal);
    for (const [at, [row, area]] of [...doubtful].entries()) {
      const placement = placer.add(values[at][0]);
      if (placement && placementTouches(placement, extent)) found(row, area);
    }
    doubtful.clear();
  };

  for await (const block of stage.blocksIn(outer, shown, signal)) {
    for (const feature of block.meeting(outer, shown)) {
      const area = block.widths[feature] * block.heights[feature];
      if (!isWanted(area)) continue;
      const verdict = verdictOn(block, feature, inner, outer);
      if (verdict === "yes") found(block.rows[feature], area);
      else if (verdict === "maybe") doubtful.set(block.rows[feature], area);
    }
    if (doubtful.size >= DOUBTFUL_BATCH) await settle();
  }
  await settle();
}

/** Whether a feature touches one of some extents, each of which lies between an inner and an outer one. */
function verdictOn(block: Block, feature: number, inner: Extent[], outer: Extent[]): "yes" | "no" | "maybe" {
  let verdict: "no" | "maybe" = "no";
  for (let copy = 0; copy < outer.length; copy++) {
    if (block.liesIn(feature, inner[copy])) return "yes";
    if (!block.meets(feature, outer[copy])) continue;
    const [shape, error] = [block.shape(feature), block.shapeError(feature)];
    const core = grown(inner[copy], -error);
    if (core[0] <= core[2] && core[1] <= core[3] && touchesExtent(shape, core)) return "yes";
    if (touchesExtent(shape, grown(outer[copy], error))) verdict = "maybe";
  }
  return verdict;
}
