import { InspectorError } from "../../errors";
import type { ComparedRuns, ComparedTransform, TransformMetrics } from "../../protocol/executions";
import { type ExecutionRecord, isRun } from "../documents";
import type { ExecutionSummary } from "../listing";
import type { Location } from "../location";
import { listed } from "./query";

export type FoundRun = ExecutionRecord & { summary: ExecutionSummary };

export async function requireRun(location: Location, id: string): Promise<FoundRun> {
  const found = await location.get(id);
  if (found && isRun(found.execution)) return found;
  throw new InspectorError(`The location "${location.name}" has no pipeline or workflow with the id ${id}.`);
}

/** A run's transforms or actions, and the runs that it or they started. Each list is oldest first. */
export async function partsOf(
  location: Location,
  ids: readonly string[],
): Promise<{ parts: ExecutionSummary[]; runs: ExecutionSummary[] }> {
  const children = await location.children(ids);
  const parts = children.filter((child) => !isRun(child));
  const below = parts.length > 0 ? await location.children(parts.map(({ id }) => id)) : [];
  return { parts, runs: [...children, ...below].filter(isRun).sort((a, b) => a.startDate - b.startDate) };
}

/** A pipeline itself, or those that a workflow and its workflows ran. */
export async function pipelinesOf(location: Location, run: ExecutionSummary): Promise<ExecutionSummary[]> {
  const found = new Map([[run.id, run]]);
  const isWorkflow = ({ executionType }: ExecutionSummary): boolean => executionType === "Workflow";
  for (let workflows = [run].filter(isWorkflow); workflows.length > 0;) {
    const runs = (
      await partsOf(
        location,
        workflows.map(({ id }) => id),
      )
    ).runs.filter(({ id }) => !found.has(id));
    for (const child of runs) found.set(child.id, child);
    workflows = runs.filter(isWorkflow);
  }
  return [...found.values()].filter((one) => !isWorkflow(one)).sort((a, b) => a.startDate - b.startDate);
}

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
    before: listed(runs.before.summary),
    after: listed(runs.after.summary),
    transforms: [...transforms.values()],
  };
}
