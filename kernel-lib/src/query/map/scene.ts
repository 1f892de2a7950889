import { grown } from "../../geometry/shape";
import type { Scene, SceneRequest } from "../../protocol/requests";
import { sceneShape, Screen } from "../../protocol/screen";
import { coverageOf, type Marks } from "./coverage";
import type { Stage } from "./stage";

/** What one scene may hold as shapes. With more, all of it becomes coverage. */
const SCENE_SHAPES = 3000;
const SCENE_VERTICES = 50_000;

export async function sceneOf(
  stage: Stage,
  request: SceneRequest,
  marks: Marks,
  signal?: AbortSignal,
): Promise<Scene> {
  const { progress } = stage.summary;
  const shapes = await shapesOf(stage, request, marks, signal);
  return {
    ...(shapes ? { shapes } : { shapes: [], coverage: await coverageOf(stage, request, marks, signal) }),
    ...(progress !== undefined && { progress }),
  };
}

/** Null if they are too many. */
async function shapesOf(
  stage: Stage,
  request: SceneRequest,
  { shown, classes }: Marks,
  signal?: AbortSignal,
): Promise<Scene["shapes"] | null> {
  const screen = Screen.forShapes(request);
  const copies = stage.copiesOf(request.extent);
  const reaches = copies.map((copy) => grown(copy, stage.slackAt(copy)));
  const shapes: Scene["shapes"] = [];
  let vertices = 0;
  for await (const block of stage.blocksIn(reaches, shown, signal)) {
    for (const feature of block.meeting(reaches, shown)) {
      const shifts = copies
        .filter((_, index) => block.meets(feature, reaches[index]))
        .map((copy) => request.extent[0] - copy[0]);
      const shape = sceneShape(screen, block.shape(feature), shifts);
      if (!shape) continue;
      const row = block.rows[feature];
      shapes.push({ row, ...shape.parts, ...(classes && { class: classes[row] }) });
      vertices += shape.vertices;
      if (shapes.length > SCENE_SHAPES || vertices > SCENE_VERTICES) return null;
    }
  }
  return shapes.sort((a, b) => a.row - b.row);
}
