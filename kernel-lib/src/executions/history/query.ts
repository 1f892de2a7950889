import { UsageError } from "../../errors";
import type { ExecutionQuery, ListedExecution } from "../../protocol/executions";
import { parseLocalTime } from "../../values/local-time";
import type { ExecutionFilter, ExecutionSummary } from "../listing";

const UNIT_MILLISECONDS = { min: 60e3, h: 3600e3, d: 86_400e3, w: 604_800e3 };

/** A time on the zone's clocks, or that long ago. */
export function parseTimeOrAge(text: string, timeZone: string): number {
  const [, count, unit] = /^(\d{1,5}) ?(min|h|d|w)$/.exec(text.trim()) ?? [];
  if (unit) return Date.now() - Number(count) * UNIT_MILLISECONDS[unit as keyof typeof UNIT_MILLISECONDS];
  const time = parseLocalTime(text.trim(), timeZone);
  if (time) return time.epochMillis;
  throw new UsageError(
    `"${text}" is neither a time, such as 2026-03-31 18:00, nor an age, such as 30min, 12h, 7d or 4w.`,
  );
}

export function filterOf(query: ExecutionQuery, timeZone: string): ExecutionFilter {
  const { name, status, type, topLevel, since, before, allProjects } = query;
  return {
    name,
    status,
    type,
    topLevel,
    since: since ? parseTimeOrAge(since, timeZone) : undefined,
    before: before ? parseTimeOrAge(before, timeZone) : undefined,
    projectId: allProjects ? "" : undefined,
  };
}

export function listed(summary: ExecutionSummary): ListedExecution {
  const { id, name, executionType: type, status, startDate, endDate, parentId, projectId } = summary;
  return {
    id,
    name,
    type,
    status,
    startedAt: new Date(startDate).toISOString(),
    ...(endDate !== null && { seconds: Math.max(0, endDate - startDate) / 1000 }),
    ...(parentId && { parentId }),
    ...(projectId && { projectId }),
  };
}
