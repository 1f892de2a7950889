import { InspectorError } from "../../errors";
import { type ExecutionRecord, isRun } from "../documents";
import type { ExecutionSummary } from "../listing";
import type { Location } from "../location";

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
    const ids = workflows.map(({ id }) => id);
    const runs = (await partsOf(location, ids)).runs.filter(({ id }) => !found.has(id));
    for (const child of runs) found.set(child.id, child);
    workflows = runs.filter(isWorkflow);
  }
  return [...found.values()].filter((one) => !isWorkflow(one)).sort((a, b) => a.startDate - b.startDate);
}
