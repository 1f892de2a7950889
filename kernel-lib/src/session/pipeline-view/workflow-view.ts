import { environmentFiles } from "../../pipeline/environment-files";
import { isProduction } from "../../pipeline/hop-config";
import { homeOf, type PipelineSource } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets, referencedMetadata } from "../../pipeline/secrets";
import { readWorkflow } from "../../pipeline/workflow";
import type { Place } from "../../protocol/pipeline-panel";
import { actionPathLabel, type WorkflowGraph } from "../../protocol/workflow";
import { registry } from "../../transforms/registry";
import { isStart } from "../../workflows/actions/flow/start";
import { workflowGraph } from "../../workflows/graph";
import { callingActions } from "../../workflows/sought-action";
import { WorkflowSurvey } from "../../workflows/survey";
import { listedPlaces } from "./places";
import type { Findings } from "./service";
import { parametersOf, secretNames } from "./settings";

/** A workflow as the widget shows it, with its writers and what cannot run. It holds no secret. */
export async function describeWorkflow(source: PipelineSource): Promise<Findings & { graph: WorkflowGraph }> {
  const workflow = readWorkflow(source);
  const survey = workflow.actions.some(isStart) ? await WorkflowSurvey.of(workflow) : undefined;
  const secrets = findSecrets(workflow, registry);
  const mask = secretMask([...secrets.allValues, ...(survey?.secrets ?? [])]);
  const actions = survey?.actions ?? [];
  const places = actions.flatMap(({ path, reads, writes }): Place[] => [
    ...listedPlaces(actionPathLabel(path), "reads", reads),
    ...listedPlaces(actionPathLabel(path), "writes", writes),
  ]);
  const called = actions.flatMap(({ workflow, pipelines }) => [workflow, ...pipelines]);
  const environment = source.environment ?? workflow.project.environment;
  return {
    graph: workflowGraph(workflow.root, mask, survey),
    callingActions: callingActions(workflow),
    ...{ loadKey: "", liveReaders: [], doubts: [], trusted: [], mayWrite: [] },
    home: homeOf(workflow),
    environment,
    isProduction: isProduction(environment, source),
    environments: [...workflow.project.environments, ...environmentFiles(workflow).map(({ path }) => path)],
    parameters: parametersOf(workflow, secrets, readWorkflow),
    places: places.map((place) => ({ ...place, place: mask(place.place) })),
    secretNames: secretNames(workflow, secrets),
    files: [
      ...new Set(called.map((each) => each.source.file)),
      ...referencedMetadata(workflow).map(({ file }) => file),
      ...workflow.project.files,
    ],
  };
}
