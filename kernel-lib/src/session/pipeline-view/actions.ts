import type { PipelineAction } from "../../protocol/pipeline-actions";
import type { PipelineTarget } from "../../protocol/pipeline-panel";
import { hasInputs, optionsOf } from "../pipelines/load-code";
import { loadPipelineIn, Pipeline } from "../pipelines/pipeline";
import { type InspectManner, Inspector } from "../runs/inspector";
import type { InspectOptions, ReplayOptions } from "../runs/options";
import type { Result } from "../runs/result";
import type { Session } from "../session";
import { sourceOfTarget } from "./description";

/** Makes the call that a cell would make for a widget's action. */
export async function callAction(
  session: Session,
  target: PipelineTarget,
  action: PipelineAction,
  more: ReplayOptions & InspectOptions,
  manner: InspectManner = {},
): Promise<Result> {
  const source = sourceOfTarget(target);
  // `caches()` judges freshness by what was last given to `loadPipeline`, which cannot take packed inputs.
  const pipeline = hasInputs(source)
    ? new Pipeline(source, session)
    : await loadPipelineIn(session, source.file, optionsOf(source));
  const inspector = new Inspector(session);
  const options = { ...action.options, ...more };
  return session.calls.apart(() => {
    if (action.call === "replay") return inspector.replay(pipeline, options);
    if (action.call === "record") return inspector.record(pipeline, action.streams, options);
    return inspector.inspectAs(manner, pipeline, action.streams, options);
  });
}
