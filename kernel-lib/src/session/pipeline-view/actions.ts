import { isWorkflowFile } from "../../pipeline/workflow-definition";
import type { PipelineAction } from "../../protocol/pipeline-actions";
import type { PipelineTarget } from "../../protocol/pipeline-panel";
import { hasInputs, optionsOf } from "../pipelines/load-code";
import { loadPipelineIn, Pipeline } from "../pipelines/pipeline";
import { Workflow } from "../pipelines/workflow";
import { rehearseIn } from "../rehearsals/rehearse";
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
  const inspector = new Inspector(session);
  const options = { ...action.options, ...more };
  const { call } = action;
  if (call === "run" || call === "rehearse") {
    const whole = isWorkflowFile(source.file) ? new Workflow(source, session) : new Pipeline(source, session);
    const { timeout, signal } = options;
    return session.calls.apart((): Promise<Result> =>
      call === "run"
        ? inspector.run(whole, { timeout, signal })
        : rehearseIn(session, whole, { timeout, signal }),
    );
  }
  // `caches()` judges freshness by what was last given to `loadPipeline`, which cannot take packed inputs.
  const pipeline =
    hasInputs(source) || source.action
      ? new Pipeline(source, session)
      : await loadPipelineIn(session, source.file, optionsOf(source));
  return session.calls.apart(() => {
    if (action.call === "replay") return inspector.replay(pipeline, options);
    if (action.call === "record") return inspector.record(pipeline, action.streams, options);
    return inspector.inspectAs(manner, pipeline, action.streams, options);
  });
}
