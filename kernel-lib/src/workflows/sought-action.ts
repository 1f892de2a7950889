import { isDeepStrictEqual } from "node:util";
import { InspectorError } from "../errors";
import { type CalledFile, calledFile, withOwnVariables } from "../pipeline/called-files";
import type { LoadedWorkflow } from "../pipeline/workflow";
import { type ActionDefinition, readActions } from "../pipeline/workflow-definition";
import { namesLabel } from "../protocol/labels";
import { actionPathLabel } from "../protocol/workflow";

export interface PipelineAction {
  /** The Workflow actions that lead to it, and then its own name. */
  readonly path: readonly string[];
  /** Absent if only a run tells which pipeline it is. */
  readonly called?: CalledFile;
  /** It runs a workflow instead. */
  readonly isWorkflow?: boolean;
}

export function isPipelineAction({ type }: Pick<ActionDefinition, "type">): boolean {
  return type === "PIPELINE";
}

function allOf(workflow: LoadedWorkflow): PipelineAction[] {
  const own = withOwnVariables(workflow.source.file, workflow.root, workflow.variables);
  return pipelineActions(own, workflow, []);
}

/** Its own actions that run a pipeline, or a workflow that can be found. */
export function callingActions(workflow: LoadedWorkflow): { name: string; isWorkflow?: boolean }[] {
  return allOf(workflow).flatMap(({ path, isWorkflow }) =>
    path.length === 1 ? { name: path[0], isWorkflow } : [],
  );
}

/** What the Workflow action with exactly this path runs. */
export function calledWorkflow(workflow: LoadedWorkflow, path: readonly string[]): CalledFile | undefined {
  return allOf(workflow).find((each) => each.isWorkflow && isDeepStrictEqual(each.path, path))?.called;
}

/** The names may leave out the Workflow actions before it, if that fits only one. */
export function findPipelineAction(workflow: LoadedWorkflow, names: readonly string[]): PipelineAction {
  const all = allOf(workflow).filter(({ isWorkflow }) => !isWorkflow);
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
    if (isPipelineAction({ type })) return [{ path: [name], called }];
    if (type !== "WORKFLOW" || called?.root.tag !== "workflow" || above.includes(called.file)) return [];
    const inner = pipelineActions(called, workflow, [...above, caller.file]);
    return [
      { path: [name], called, isWorkflow: true },
      ...inner.map((action) => ({ ...action, path: [name, ...action.path] })),
    ];
  });
}
