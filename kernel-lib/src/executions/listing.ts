/** What a list shows of an execution, and the one set of rules by which every location filters. */
import type { ExecutionStatus } from "../protocol/executions";
import { type ExecutionRecord, type ExecutionState, type ExecutionType, isRun } from "./documents";
import { mapSome } from "./pacing";

/** An execution without its large parts. */
export interface Outline {
  readonly id: string;
  readonly parentId: string | null;
  readonly name: string;
  readonly copyNr: string | null;
  readonly executionType: ExecutionType;
  readonly startDate: number;
  readonly endDate: number | null;
  readonly updateTime: number | null;
  readonly statusDescription: string | null;
  readonly failed: boolean;
  readonly projectId?: string;
}

export interface ExecutionSummary extends Outline {
  readonly status: ExecutionStatus;
}

export interface ExecutionFilter {
  /** A part of the name, in any case. */
  readonly name?: string;
  readonly exactName?: string;
  readonly status?: ExecutionStatus;
  readonly type?: "Pipeline" | "Workflow";
  /** Started at or after this time. */
  readonly since?: number;
  /** Started before this time. */
  readonly before?: number;
  /** Leaves out what another execution started. */
  readonly topLevel?: boolean;
  /** Hides the runs of other projects. The default is HOP_PROJECT_ID, and "" shows all. */
  readonly projectId?: string;
  /** For a location that knows projects by their folders too: this run's project is meant, not the caller's. */
  readonly besideRun?: string;
}

/** A stretch of a location's runs, by falling position. */
export interface Stretch {
  /** A position is the date by which the location sorts. */
  readonly items: { readonly position: number; readonly outline: Outline }[];
  /** The position at and below which runs may be missing. Absent at the end. */
  readonly rest?: number;
  readonly faults?: string[];
}

export interface StretchRequest {
  /** A location applies as much of it as it can. It may give more runs than match, but never fewer. */
  readonly filter: ExecutionFilter;
  /** Not "all projects", even if the filter has no project id. */
  readonly isOfProject?: boolean;
  /** The highest position wanted. */
  readonly from?: number;
  readonly count: number;
}

export function outlineOf({ execution, state }: ExecutionRecord, projectId?: string): Outline {
  const { id, copyNr, executionType } = execution;
  return {
    id,
    parentId: execution.parentId || null,
    name: execution.name ?? "",
    copyNr,
    executionType,
    startDate: execution.executionStartDate ?? execution.registrationDate ?? 0,
    endDate: state?.executionEndDate ?? null,
    updateTime: state?.updateTime ?? null,
    statusDescription: state?.statusDescription ?? null,
    failed: state?.failed ?? false,
    ...(projectId && { projectId }),
  };
}

export function summaryOf(outline: Outline, maxSilenceMillis: number): ExecutionSummary {
  return { ...outline, status: statusOf(outline, maxSilenceMillis) };
}

function statusOf(outline: Outline, maxSilenceMillis: number): ExecutionStatus {
  const description = outline.statusDescription ?? "";
  const hasEnded = outline.endDate !== null || /^(finished|stopped)/i.test(description);
  if (hasEnded) return outline.failed ? "failed" : /^stopped/i.test(description) ? "stopped" : "finished";
  return Date.now() - (outline.updateTime ?? outline.startDate) > maxSilenceMillis ? "abandoned" : "running";
}

/** All of a filter but the status. */
export function fits(run: Outline, filter: ExecutionFilter): boolean {
  return (
    isRun(run) &&
    run.name.toLowerCase().includes(filter.name?.toLowerCase() ?? "") &&
    run.name === (filter.exactName ?? run.name) &&
    run.executionType === (filter.type ?? run.executionType) &&
    run.startDate >= (filter.since ?? -Infinity) &&
    run.startDate < (filter.before ?? Infinity) &&
    !(filter.topLevel && run.parentId) &&
    (!filter.projectId || !run.projectId || run.projectId === filter.projectId)
  );
}

/** Where a stretch that asked for `count` and got these positions may go on. */
export function restOf(positions: readonly number[], count: number): number | undefined {
  return positions.length < count ? undefined : positions.at(-1);
}

/** For a location that gave every run that it was asked for, newest first. */
export function stretchOf(items: Stretch["items"], count: number): Stretch {
  const positions = items.map(({ position }) => position);
  return { items, rest: restOf(positions, count) };
}

export function withState(outline: Outline, state: ExecutionState | null | undefined): Outline {
  if (!state) return outline;
  const { executionEndDate: endDate, updateTime, statusDescription, failed } = state;
  return { ...outline, endDate, updateTime, statusDescription, failed };
}

/** For a location without an index, which knows all its executions and reads only the states that it needs. */
export async function newestOf(
  all: readonly Outline[],
  { filter, from = Infinity, count }: StretchRequest,
  stateOf: (id: string) => Promise<ExecutionState | null | undefined>,
): Promise<Stretch> {
  const wanted = all.filter((run) => run.startDate <= from && fits(run, filter));
  // Each stretch costs a look at all executions, and few of them may have the status.
  const size = filter.status && from !== Infinity ? Math.max(count, Math.ceil(all.length / 10)) : count;
  const runs = wanted.sort((a, b) => b.startDate - a.startDate).slice(0, size);
  const items = await mapSome(runs, async (run) => ({
    position: run.startDate,
    outline: withState(run, await stateOf(run.id)),
  }));
  return stretchOf(items, size);
}

/** Databases and graphs hold Hop's dates without a zone. A wall time is such a date, counted as if it were UTC. */

/** No zone is further from UTC. */
const MAX_OFFSET_MILLIS = 14 * 3_600_000;

/** The wall times between which the wanted runs start, in whatever zone they were written. */
export function wallTimeBounds(
  { since, before }: ExecutionFilter,
  from?: number,
): { low?: number; high?: number } {
  const high = Math.min(from ?? Infinity, (before ?? Infinity) + MAX_OFFSET_MILLIS);
  return { low: since && since - MAX_OFFSET_MILLIS, high: high === Infinity ? undefined : high };
}
