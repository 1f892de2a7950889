import type { Resource } from "../../engine/transform";
import type { PipelineSource } from "../../pipeline/load";
import { readWorkflow } from "../../pipeline/workflow";
import { actionPathLabel } from "../../protocol/workflow";
import { type SurveyedAction, WorkflowSurvey } from "../../workflows/survey";

/** For the pipeline of an action: the actions that lead to it, in their order. */
export async function earlierActions({ action, ...source }: PipelineSource): Promise<SurveyedAction[]> {
  if (!action) return [];
  const survey = await WorkflowSurvey.of(readWorkflow({ ...source, runConfig: undefined }));
  const place = survey.actions.findIndex(
    ({ path }) => actionPathLabel(path) === actionPathLabel(action.path),
  );
  return survey.actions
    .slice(0, Math.max(0, place))
    .filter((entry) => survey.leadsOn(entry, survey.actions[place]));
}

/** A script may change any table. It is taken to change those that it names. */
export function writtenBy({ reads, writes }: SurveyedAction): Resource[] {
  const mentions = (table: string): boolean =>
    reads.some((source) => source.kind === "table" && (source.mentions?.(table) ?? true));
  return writes.map((target) =>
    target.kind === "table" && !target.table ? { ...target, mentions } : target,
  );
}
