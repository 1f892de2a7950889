import { UsageError } from "../errors";
import { EXECUTION_STATUSES } from "../protocol/executions";
import { isRun } from "./documents";
import {
  type ExecutionFilter,
  type ExecutionSummary,
  fits,
  type Stretch,
  type StretchRequest,
  summaryOf,
} from "./listing";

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
  if (status !== undefined && !EXECUTION_STATUSES.includes(status))
    throw new UsageError(`There is no status "${status}", only ${EXECUTION_STATUSES.join(", ")}.`);
  if (type !== undefined && !isRun({ executionType: type }))
    throw new UsageError(`The type is Pipeline or Workflow, not "${type}".`);
  if (![since, before].every((date) => Number.isInteger(date) && Math.abs(date) < 1e15))
    throw new UsageError("A date is a whole number of milliseconds since 1970.");
}
