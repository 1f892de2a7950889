import type { PipelineSource } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import { readWorkflow } from "../../pipeline/workflow";
import { START } from "../../pipeline/workflow-definition";
import type { WorkflowGraph } from "../../protocol/workflow";
import { registry } from "../../transforms/registry";
import { workflowGraph } from "../../workflows/graph";
import { WorkflowSurvey } from "../../workflows/survey";

/** Its graph, with its writers and what cannot run. It holds no secret. */
export async function describeWorkflow(source: PipelineSource): Promise<WorkflowGraph> {
  const workflow = readWorkflow(source);
  const survey = workflow.actions.some(({ type }) => type === START)
    ? await WorkflowSurvey.of(workflow)
    : undefined;
  const secrets = [...findSecrets(workflow, registry).allValues, ...(survey?.secrets ?? [])];
  return workflowGraph(workflow.root, secretMask(secrets), survey);
}
