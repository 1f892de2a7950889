import { InspectorError } from "../errors";
import { namesLabel } from "../protocol/labels";
import { actionPathLabel } from "../protocol/workflow";
import { type CalledFile, calledFile, withOwnVariables } from "./called-files";
import type { LoadedWorkflow } from "./workflow";
import { readActions } from "./workflow-definition";

export interface PipelineAction {
  /** The Workflow actions that lead to it, and then its own name. */
  readonly path: readonly string[];
  /** Absent if only a run tells which pipeline it is. */
  readonly called?: CalledFile;
}

function allOf(workflow: LoadedWorkflow): PipelineAction[] {
  const own = withOwnVariables(workflow.source.file, workflow.root, workflow.variables);
  return pipelineActions(own, workflow, []);
}

/** Those of the workflows that it runs included. */
export function pipelineActionPaths(workflow: LoadedWorkflow): (readonly string[])[] {
  return allOf(workflow).map(({ path }) => path);
}

/** The names may leave out the Workflow actions before it, if that fits only one. */
export function findPipelineAction(workflow: LoadedWorkflow, names: readonly string[]): PipelineAction {
  const all = allOf(workflow);
  const keyOf = (path: readonly string[]): string => JSON.stringify(path).toLowerCase();
  const fitting = all.filter(({ path }) => keyOf(path.slice(-names.length)) === keyOf(names));
  const found = fitting.length === 1 ? fitting[0] : fitting.find(({ path }) => path.length === names.length);
  if (found) return found;
  const choices = namesLabel((fitting.length > 0 ? fitting : all).map(({ path }) => actionPathLabel(path)));
  throw new InspectorError(
    fitting.length > 0
      ? `Several actions are named "${actionPathLabel(names)}": ${choices}. Name the Workflow action before it too.`
      : `No action "${actionPathLabel(names)}" runs a pipeline. ${all.length > 0 ? `These do: ${choices}.` : "None does."}`,
  );
}

function pipelineActions(
  caller: CalledFile,
  workflow: LoadedWorkflow,
  above: readonly string[],
): PipelineAction[] {
  return readActions(caller.root).actions.flatMap(({ name, type, settings }): PipelineAction[] => {
    const called = calledFile(settings.text("filename"), settings, caller, workflow);
    if (type === "PIPELINE") return [{ path: [name], called }];
    if (type !== "WORKFLOW" || called?.root.tag !== "workflow" || above.includes(called.file)) return [];
    const inner = pipelineActions(called, workflow, [...above, caller.file]);
    return inner.map((action) => ({ ...action, path: [name, ...action.path] }));
  });
}
