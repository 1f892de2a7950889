/** What a list shows of an execution, and the one set of rules by which every location filters and pages. */
import { UsageError } from "../errors";
import { type ExecutionRecord, type ExecutionState, type ExecutionType, isRun } from "./documents";
import { mapSome } from "./pacing";

export const STATUSES = ["running", "finished", "failed", "stopped", "abandoned"] as const;
/** "abandoned" has not ended, and has been silent for too long: its process was probably killed. */
export type Status = (typeof STATUSES)[number];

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
  readonly status: Status;
}

export interface ExecutionFilter {
  /** A part of the name, in any case. */
  readonly name?: string;
  readonly exactName?: string;
  readonly status?: Status;
  readonly type?: "Pipeline" | "Workflow";
  /** Started at or after this time. */
  readonly since?: number;
  /** Started before this time. */
  readonly before?: number;
  /** Leaves out what another execution started. */
  readonly topLevel?: boolean;
  /** Hides the runs of other projects. The default is HOP_PROJECT_ID, and "" shows all. */
  readonly projectId?: string;
}

export interface ListRequest extends ExecutionFilter {
  /** 50 by default. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface Page {
  /** Newest first. */
  readonly items: ExecutionSummary[];
  readonly next?: string;
  /** Sentences on the damaged records that were left out. */
  readonly faults: string[];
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
  /** The highest position wanted. */
  readonly from?: number;
  readonly count: number;
}

export function outlineOf({ execution, state }: ExecutionRecord, projectId?: string): Outline {
  const { id, copyNr, executionType } = execution;
  return {
    ...{ id, parentId: execution.parentId || null, name: execution.name ?? "", copyNr, executionType },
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

function statusOf(outline: Outline, maxSilenceMillis: number): Status {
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
  return {
    items,
    rest: restOf(
      runs.map(({ startDate }) => startDate),
      size,
    ),
  };
}

const MAX_PAGE = 1000;

/** Pages by position and id, so that runs that come and go meanwhile shift nothing. */
export async function readPage(
  { limit = 50, cursor, ...filter }: ListRequest,
  newest: (request: StretchRequest) => Promise<Stretch>,
  maxSilenceMillis: number,
): Promise<Page> {
  checkRequest(limit, filter);
  const after = cursor === undefined ? undefined : parseCursor(cursor);
  const found = new Map<string, Place & { summary: ExecutionSummary }>();
  const faults = new Set<string>();
  // Two more: the run that the cursor names, and one that tells whether a page follows.
  for (let [from, count] = [after?.position, limit + 2]; ;) {
    const { items, rest, faults: damaged = [] } = await newest({ filter, from, count });
    for (const fault of damaged) faults.add(fault);
    for (const { position, outline } of items) {
      const item = { position, id: outline.id, summary: summaryOf(outline, maxSilenceMillis) };
      const isWanted =
        fits(outline, filter) && item.summary.status === (filter.status ?? item.summary.status);
      if (isWanted && (!after || newerFirst(after, item) < 0)) found.set(item.id, item);
    }
    const sorted = [...found.values()].sort(newerFirst);
    const isFull = sorted.length > limit && sorted[limit - 1].position > (rest ?? -Infinity);
    if (rest === undefined || isFull) {
      const last = isFull ? sorted[limit - 1] : undefined;
      return {
        items: sorted.slice(0, limit).map(({ summary }) => summary),
        ...(last && { next: `${last.position} ${last.id}` }),
        faults: [...faults],
      };
    }
    // Only a longer stretch gets past many runs of one position.
    count = rest === from ? count * 2 : Math.max(count, Math.min(count * 2, 500));
    from = rest;
  }
}

interface Place {
  readonly position: number;
  readonly id: string;
}

function newerFirst(a: Place, b: Place): number {
  return b.position - a.position || (a.id === b.id ? 0 : a.id < b.id ? 1 : -1);
}

function parseCursor(cursor: string): Place {
  const [, position, id] = /^(-?\d{1,16}) (.+)$/s.exec(cursor) ?? [];
  if (id === undefined) throw new UsageError("The cursor is not the `next` of a page.");
  return { position: Number(position), id };
}

function checkRequest(limit: number, { status, type, since = 0, before = 0 }: ExecutionFilter): void {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE)
    throw new UsageError(`A page has 1 to ${MAX_PAGE} executions, not ${limit}.`);
  if (status !== undefined && !STATUSES.includes(status))
    throw new UsageError(`There is no status "${status}", only ${STATUSES.join(", ")}.`);
  if (type !== undefined && !isRun({ executionType: type }))
    throw new UsageError(`The type is Pipeline or Workflow, not "${type}".`);
  if (![since, before].every((date) => Number.isInteger(date) && Math.abs(date) < 1e15))
    throw new UsageError("A date is a whole number of milliseconds since 1970.");
}
