import { InspectorError } from "../../errors";
import type { PipelineSource } from "../../pipeline/load";
import { readWorkflow } from "../../pipeline/workflow";
import { actionPathLabel } from "../../protocol/workflow";
import { digestOf } from "../../store/manifest";
import { calledWorkflow, findPipelineAction } from "../../workflows/sought-action";
import { optionsOf } from "./load-code";

/** The `loadKey` of a workflow, or of the pipeline of one of its actions. */
export function workflowKey(source: PipelineSource): string {
  return digestOf([optionsOf(source), source.action ?? null]);
}

/** For the pipeline or workflow of an action: its file, with the variables that can be told without a rehearsal. */
export function outlineSource(source: PipelineSource): PipelineSource {
  const { action } = source;
  if (!action) return source;
  const workflow = readWorkflow(source);
  const called = calledWorkflow(workflow, action.path) ?? findPipelineAction(workflow, action.path).called;
  if (!called)
    throw new InspectorError(
      `The pipeline of "${actionPathLabel(action.path)}" cannot be found without a rehearsal.`,
    );
  const variables = Object.fromEntries(called.variables.entries());
  return {
    ...source,
    action: undefined,
    file: called.file,
    project: workflow.project.home,
    parameters: {},
    variables,
  };
}
