import { graphOfXml } from "../../engine/graph-description";
import { parseXml } from "../../pipeline/xml";
import { durationLabel, figureLabel, ROW_COUNTS } from "../../protocol/execution-labels";
import type { ExecutionStep } from "../../protocol/executions";
import { annotated, type Annotation, type PipelineGraph } from "../../protocol/graph";
import { countLabel } from "../../protocol/labels";

/** The pipeline as it was when it ran, with each transform's metrics. */
export async function pipelineGraph(xml: string, steps: readonly ExecutionStep[]): Promise<PipelineGraph> {
  const { registry } = await import("../../transforms/registry.js");
  return annotated(graphOfXml(xml, registry), {
    transform({ name }) {
      const metrics = steps.find((step) => step.name === name)?.metrics;
      return metrics && metricAnnotations(metrics);
    },
  });
}

function metricAnnotations(metrics: Record<string, number>): Annotation[] {
  const { Written, Read, Rejected, Errors } = metrics;
  const counts = ROW_COUNTS.flatMap((name) =>
    name in metrics ? [`${name} ${figureLabel(metrics[name])}`] : [],
  );
  const label = Written === undefined ? `${figureLabel(Read ?? 0)} read` : `${figureLabel(Written)} written`;
  return [
    { label, detail: counts.join(", ") },
    ...(Rejected > 0 ? [{ label: `${figureLabel(Rejected)} rejected`, tone: "warning" as const }] : []),
    ...(Errors > 0 ? [{ label: countLabel(Errors, "error"), tone: "bad" as const }] : []),
  ];
}

/** The workflow as it was when it ran, with how each action ended. */
export async function workflowGraph(xml: string, steps: readonly ExecutionStep[]): Promise<PipelineGraph> {
  const drawing = await import("../../workflows/graph.js");
  return annotated(drawing.workflowGraph(parseXml(xml)), {
    transform({ name }) {
      const own = steps.filter((step) => step.name === name);
      const { status, seconds } = own.findLast((step) => step.status === "failed") ?? own.at(-1) ?? {};
      const tone = status === "finished" ? "good" : status === "failed" ? "bad" : "warning";
      const detail = [countLabel(own.length, "run"), durationLabel(seconds)].filter(Boolean).join(", ");
      return status && { label: status, tone, detail };
    },
  });
}
