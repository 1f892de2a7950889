import type { ExecutionData } from "./execution-data";
import type { Outline } from "./listing";

/** What a workflow tells of its actions. */
export interface WorkflowFacts {
  readonly updateTime: number | null;
  readonly data: readonly ExecutionData[];
}

/** Hop stores no state for an action. Its data tells how it ended, and its workflow whether it is alive. */
export async function withActionStates(
  outlines: readonly Outline[],
  readWorkflow: (id: string) => Promise<WorkflowFacts>,
): Promise<Outline[]> {
  const workflows = new Map<string, WorkflowFacts>();
  const completed: Outline[] = [];
  for (const outline of outlines) {
    const { id, parentId, executionType, statusDescription } = outline;
    if (executionType !== "Action" || statusDescription !== null || !parentId) {
      completed.push(outline);
      continue;
    }
    const workflow = workflows.get(parentId) ?? (await readWorkflow(parentId));
    workflows.set(parentId, workflow);
    const data = workflow.data.find(({ ownerId }) => ownerId === id);
    completed.push({ ...outline, updateTime: workflow.updateTime, ...(data?.finished && endingOf(data)) });
  }
  return completed;
}

function endingOf({ sets, collectionDate }: ExecutionData): Partial<Outline> {
  const rows = sets.find(({ meta }) => meta.setKey === "result")?.rows ?? [];
  const says = (key: string, value: string): boolean =>
    rows.some((row) => row[0] === key && row[1] === value);
  const isStopped = says("stopped?", "true");
  return {
    endDate: collectionDate,
    updateTime: collectionDate,
    failed: !isStopped && says("result?", "false"),
    statusDescription: isStopped ? "Stopped" : "Finished",
  };
}
