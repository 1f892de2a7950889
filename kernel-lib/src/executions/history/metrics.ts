import type { ComparedRuns, ComparedTransform, TransformMetrics } from "../../protocol/executions";
import { type ExecutionRecord, ranWithIn } from "../documents";
import type { Location } from "../location";
import { pipelinesOf, requireRun } from "./family";
import { listed } from "./query";

export function metricsOf({ state }: ExecutionRecord): TransformMetrics[] {
  return (state?.metrics ?? []).map(({ componentName, componentCopy, metrics }) => ({
    transform: componentName,
    copy: Number(componentCopy),
    metrics: { ...metrics },
  }));
}

/** Copies run side by side, so their duration is the longest. */
export function summed(all: readonly Record<string, number>[]): Record<string, number> {
  const total = new Map<string, number>();
  for (const [name, value] of all.flatMap((metrics) => Object.entries(metrics))) {
    const before = total.get(name) ?? 0;
    total.set(name, name === "Duration" ? Math.max(before, value) : before + value);
  }
  return Object.fromEntries(total);
}

/** Copies, and the repeated runs of a workflow's pipeline, are added up. */
export async function compareRuns(
  location: Location,
  ids: Record<"before" | "after", string>,
  signal: AbortSignal,
): Promise<ComparedRuns> {
  const runs = {
    before: await requireRun(location, ids.before),
    after: await requireRun(location, ids.after),
  };
  const namesPipelines = Object.values(runs).some(({ execution }) => execution.executionType === "Workflow");
  const transforms = new Map<string, ComparedTransform>();
  for (const side of ["after", "before"] as const) {
    for (const { id, name } of await pipelinesOf(location, runs[side].summary)) {
      signal.throwIfAborted();
      for (const { transform, metrics } of metricsOf(await requireRun(location, id))) {
        const identity = { ...(namesPipelines && { pipeline: name }), transform };
        const compared: ComparedTransform = transforms.get(JSON.stringify(identity)) ?? identity;
        transforms.set(JSON.stringify(identity), {
          ...compared,
          [side]: summed([compared[side] ?? {}, metrics]),
        });
      }
    }
  }
  return {
    before: { ...listed(runs.before.summary), ranWith: ranWithIn(runs.before.execution) },
    after: { ...listed(runs.after.summary), ranWith: ranWithIn(runs.after.execution) },
    transforms: [...transforms.values()],
  };
}
