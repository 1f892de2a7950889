/** Databases and graphs hold Hop's dates without a zone. A wall time is such a date, counted as if it were UTC. */
import { timeZoneNamed } from "../values/dates/time-zone";
import type { ExecutionFilter } from "./listing";

/** No zone is further from UTC. */
const MAX_OFFSET_MILLIS = 14 * 3_600_000;

export function wallTimeOf(instant: number, timeZone: string): number {
  return instant + timeZoneNamed(timeZone).offsetAt(instant);
}

export function instantOf(wallTime: number, timeZone: string): number {
  return wallTime - timeZoneNamed(timeZone).offsetAtWall(wallTime);
}

/** The wall times between which the wanted runs start, in whatever zone they were written. */
export function wallTimeBounds(
  { since, before }: ExecutionFilter,
  from?: number,
): { low?: number; high?: number } {
  const high = Math.min(from ?? Infinity, (before ?? Infinity) + MAX_OFFSET_MILLIS);
  return { low: since && since - MAX_OFFSET_MILLIS, high: high === Infinity ? undefined : high };
}
