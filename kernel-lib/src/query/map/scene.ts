import { promisify } from "node:util";
import { constants, deflate } from "node:zlib";
import type { FlatShape } from "../../geometry/flatten";
import type { Extent } from "../../geometry/shape";
import { worldCopies } from "../../protocol/placement";
import type { Coverage, Scene, SceneRequest } from "../../protocol/requests";
import { pixelRatioOf, sceneShape, Screen } from "../../protocol/screen";
import type { RowSet } from "../row-set";
import type { Block } from "./block";
import type { Stage } from "./stage";
import { Raster } from "./raster";

/** What one scene may hold as shapes. With more, all of it becomes coverage. */
const SCENE_SHAPES = 3000;
const SCENE_VERTICES = 50_000;
const MAX_CELLS = 9_000_000;
/** In coverage, a feature of fewer CSS pixels is a dot. */
const DOT_PIXELS = 2;

/** Which rows a scene has, or null for all; and the class of every row, if it is coloured. */
export interface Marks {
  readonly shown: RowSet | null;
  readonly classes: Uint8Array | null;
}

export async function sceneOf(
  stage: Stage,
  request: SceneRequest,
  marks: Marks,
  signal?: AbortSignal,
): Promise<Scene> {
  const { georeferenced, progress } = stage.summary;
  const copies = worldCopies(request.extent, georeferenced);
  const blocks = (): AsyncGenerator<Block> => stage.blocks(copies, marks.shown, signal);
  const shapes = await shapesOf(blocks(), copies, request, marks);
  return {
    ...(shapes ? { shapes } : { shapes: [], coverage: await coverageOf(blocks(), copies, request, marks) }),
    ...(progress !== undefined && { progress }),
  };
}

/** Null if they are too many. */
async function shapesOf(
  blocks: AsyncIterable<Block>,
  copies: Extent[],
  request: SceneRequest,
  { shown, classes }: Marks,
): Promise<Scene["shapes"] | null> {
  const screen = Screen.forShapes(request);
  const shapes: Scene["shapes"] = [];
  let vertices = 0;
  for await (const block of blocks) {
    for (let feature = 0; feature < block.count; feature++) {
      const row = block.row(feature);
      if (shown?.has(row) === false) continue;
      let shifts: number[] | undefined;
      for (const copy of copies)
        if (block.meets(feature, copy)) (shifts ??= []).push(request.extent[0] - copy[0]);
      const shape = shifts && sceneShape(screen, block.shape(feature), shifts);
      if (!shape) continue;
      shapes.push({ row, ...shape.parts, ...(classes && { class: classes[row] }) });
      vertices += shape.vertices;
      if (shapes.length > SCENE_SHAPES || vertices > SCENE_VERTICES) return null;
    }
  }
  return shapes.sort((a, b) => a.row - b.row);
}

async function coverageOf(
  blocks: AsyncIterable<Block>,
  copies: Extent[],
  request: SceneRequest,
  marks: Marks,
): Promise<Coverage> {
  const { extent, width, height } = request;
  const ratio = Math.min(pixelRatioOf(request), Math.sqrt(MAX_CELLS / (width * height)));
  const [columns, rows] = [width, height].map((side) => Math.max(1, Math.round(side * ratio)));
  const screen = new Screen(extent, columns, rows);
  const raster = new Raster(columns, rows, Math.max(1, ratio), marks.classes !== null);
  for await (const block of blocks) {
    for (const copy of copies)
      if (block.reaches(copy)) drawBlock(block, copy, screen, raster, marks, DOT_PIXELS * ratio);
  }
  const { cells, classes } = raster.finish();
  return { columns, rows, cells: await packed(cells), ...(classes && { classes: await packed(classes) }) };
}

function drawBlock(
  block: Block,
  copy: Extent,
  screen: Screen,
  raster: Raster,
  { shown, classes }: Marks,
  dotCells: number,
): void {
  const { scaleX, scaleY } = screen;
  const [west, , , north] = copy;
  for (let feature = 0; feature < block.count; feature++) {
    const row = block.row(feature);
    if (shown !== null && !shown.has(row)) continue;
    const colour = classes === null ? 0 : classes[row];
    const width = block.width(feature) * scaleX;
    const height = block.height(feature) * scaleY;
    if (width < dotCells && height < dotCells) {
      const x = (block.minX(feature) - west) * scaleX + width / 2;
      raster.dot(x, (north - block.minY(feature)) * scaleY - height / 2, colour);
    } else if (block.meets(feature, copy)) {
      const seen: FlatShape = { points: [], lines: [], polygons: [] };
      screen.add(seen, block.shape(feature), screen.extent[0] - west);
      raster.shape(seen, colour);
    }
  }
}

async function packed(bytes: Uint8Array): Promise<string> {
  return (await promisify(deflate)(bytes, { strategy: constants.Z_RLE, chunkSize: 2 ** 20 })).toString(
    "base64",
  );
}
