import { FIT_ERROR } from "../../geometry/fitted-projection";
import { touchesExtent } from "../../geometry/flatten";
import { ExtentUnion } from "../../geometry/projection";
import type { Extent } from "../../geometry/shape";
import { MAX_PICKED_ROWS, placementTouches, Placer, worldCopies } from "../../protocol/placement";
import type { RowNumber } from "../../protocol/requests";
import { RowSet } from "../row-set";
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
  for await (const block of stage.blocks(null, shown, signal)) {
    for (let feature = 0; feature < block.count; feature++) {
      if (!shown.has(block.row(feature))) continue;
      const [x, y] = [block.minX(feature), block.minY(feature)];
      union.add([x, y, x + block.width(feature), y + block.height(feature)]);
    }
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
  const { georeferenced } = stage.summary;
  const hair = (georeferenced ? FIT_ERROR : 0) + 1e-14 * Math.max(...extent.map(Math.abs));
  const copies = worldCopies(extent, georeferenced);
  const [outer, inner] = [hair, -hair].map((margin) => copies.map((copy) => grown(copy, margin)));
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

  for await (const block of stage.blocks(outer, shown, signal)) {
    const near = [...copies.keys()].filter((copy) => block.reaches(outer[copy]));
    for (let feature = 0; feature < block.count; feature++) {
      const row = block.row(feature);
      const [width, height] = [block.width(feature), block.height(feature)];
      if (shown?.has(row) === false || !isWanted(width * height)) continue;
      let verdict: "no" | "maybe" | "yes" = "no";
      for (let at = 0; at < near.length && verdict !== "yes"; at++) {
        const copy = near[at];
        if (!block.meets(feature, outer[copy])) continue;
        if (block.liesIn(feature, inner[copy])) verdict = "yes";
        else {
          const shape = block.shape(feature);
          const step = Math.max(width, height) * 2 ** -31;
          const core = grown(inner[copy], -step);
          if (core[0] <= core[2] && core[1] <= core[3] && touchesExtent(shape, core)) verdict = "yes";
          else if (touchesExtent(shape, grown(outer[copy], step))) verdict = "maybe";
        }
      }
      if (verdict === "yes") found(row, width * height);
      else if (verdict === "maybe") doubtful.set(row, width * height);
    }
    if (doubtful.size >= DOUBTFUL_BATCH) await settle();
  }
  await settle();
}

function grown([minX, minY, maxX, maxY]: Extent, margin: number): Extent {
  return [minX - margin, minY - margin, maxX + margin, maxY + margin];
}
