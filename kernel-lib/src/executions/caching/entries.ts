import { localTimeText } from "../../values/local-time";
import { Timestamp } from "../../values/timestamp";
import {
  type CacheEntry,
  entryShape,
  type Execution,
  type ExecutionRecord,
  type ExecutionState,
  type Progress,
} from "../documents";
import { type Outline, outlineOf } from "../listing";

export function newEntry(execution: Execution, projectId: string): CacheEntry {
  // OpenSearch is listed by it.
  const creationDate = outlineOf({ execution, state: null }).startDate;
  const { id, name } = execution;
  return entryShape.parse({ id, name, execution, creationDate, ...(projectId && { projectId }) });
}

/** The run, and then its transforms or actions. */
export function recordsOf(entry: CacheEntry): ExecutionRecord[] {
  const states = new Map(Object.entries(entry.childExecutionStates));
  return [
    { execution: { ...entry.execution, id: entry.id }, state: entry.executionState },
    ...Object.values(entry.childExecutions).map((execution) => ({
      execution,
      state: states.get(execution.id) ?? null,
    })),
  ];
}

export function outlinesOf(entry: CacheEntry): Outline[] {
  return recordsOf(entry).map((record) => outlineOf(record, entry.projectId));
}

/** Keeps the children of both. Where both have one, the later wins. */
export function merged(earlier: CacheEntry, later: Progress & Partial<CacheEntry>): CacheEntry {
  return {
    ...earlier,
    ...later,
    projectId: later.projectId || earlier.projectId,
    executionState: later.executionState ?? earlier.executionState,
    childExecutions: { ...earlier.childExecutions, ...later.childExecutions },
    childExecutionStates: { ...earlier.childExecutionStates, ...later.childExecutionStates },
    childExecutionData: { ...earlier.childExecutionData, ...later.childExecutionData },
  };
}

export function updateTimeOf(state: ExecutionState | null): number {
  return state?.updateTime ?? 0;
}

export function durationOf({ execution, executionState }: CacheEntry): number {
  const [start, end] = [execution.executionStartDate, executionState?.executionEndDate];
  return start && end ? end - start : 0;
}

/** An entry with exactly the keys that Hop writes, because it refuses any other. That leaves out `projectId`. */
export function entryDocument(entry: CacheEntry, timeZone: string): object {
  const { id, name, creationDate, execution, executionState } = entry;
  const { childExecutions, childExecutionStates, childExecutionData } = entry;
  const children = { childExecutions, childExecutionStates, childExecutionData };
  const clockText = (date: number | null | undefined): string | null =>
    date ? localTimeText(Timestamp.fromMillis(date), timeZone).replaceAll("-", "/").padEnd(23, ".000") : null;
  return {
    id,
    name,
    creationDate,
    execution,
    executionState,
    ...children,
    summary: {
      startDate: clockText(execution.executionStartDate),
      endDate: clockText(executionState?.executionEndDate),
      durationMs: durationOf(entry),
    },
    childIds: [...new Set(Object.values(children).flatMap(Object.keys))],
  };
}
