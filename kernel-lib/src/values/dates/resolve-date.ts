import type { WeekRules } from "../locale";
import {
  CUTOVER_YEAR,
  type DatePart,
  DAY_MILLIS,
  dayNumber,
  FIRST_GREGORIAN_DAY,
  firstOfMonth,
  firstWeekStart,
  modulo,
  WallTime,
  weekdayOnOrAfter,
} from "./calendar";
import { LAST_INSTANT, type TimeZone } from "./time-zone";

/** The parts read from a text, in the order read: where they disagree, the later one decides. */
export type DateParts = Map<DatePart, number>;

export function setPart(parts: DateParts, part: DatePart, value: number): void {
  parts.delete(part);
  parts.set(part, value);
}

export interface ResolveRules {
  readonly zone: TimeZone;
  /** An offset that the text gave, for the wall time passed. */
  readonly givenOffset?: (wallMillis: number) => number;
  readonly weeks: WeekRules;
  /** Otherwise every part must be what the resulting date shows. */
  readonly lenient: boolean;
}

/** The instant that the parts mean to Java's calendar, or null if there is none. */
export function resolveDate(read: DateParts, rules: ResolveRules): number | null {
  const parts = read.has("weekYear") ? withoutWeekYear(read, rules) : read;
  if (!parts) return null;
  const wallMillis = wallMillisOf(parts, rules.weeks, rules.lenient);
  if (Number.isNaN(wallMillis)) return null;
  if (Math.abs(wallMillis) > LAST_INSTANT - DAY_MILLIS) return Infinity;
  const given = rules.givenOffset?.(wallMillis);
  const instant = wallMillis - (given ?? rules.zone.offsetAtWall(wallMillis));
  if (rules.lenient) return instant;
  const shown = new WallTime(instant + (given ?? rules.zone.offsetAt(instant)), rules.weeks);
  for (const [part, value] of parts) if (shown.part(part) !== value) return null;
  return instant;
}

/** 0 for a part that is absent, and higher the later it was read. */
function ranking(parts: DateParts): (part: DatePart) => number {
  const order = [...parts.keys()];
  return (part) => order.indexOf(part) + 1;
}

/** A week year (Y) takes its day from the week and weekday alone, whatever month and day the text gave. */
function withoutWeekYear(read: DateParts, { weeks, lenient }: ResolveRules): DateParts | null {
  const rank = ranking(read);
  const parts = new Map(read);
  parts.delete("weekYear");
  if (rank("year") > rank("weekYear")) return parts;
  const weekYear = read.get("weekYear") ?? 0;
  let week = read.get("weekOfYear") ?? 1;
  let weekday = read.get("weekday") ?? weeks.firstDay;
  if (weekday < 1 || weekday > 7) {
    if (!lenient) return null;
    week += Math.floor((weekday - 1) / 7);
    weekday = modulo(weekday, 7) + 1;
  }
  const isBeforeChrist = new WallTime(wallMillisOf(parts, weeks, true), weeks).part("era") === 0;
  const start = firstWeekStart(firstOfMonth(isBeforeChrist ? 1 - weekYear : weekYear, 1), weeks);
  const day = new WallTime(weekdayOnOrAfter(start + 7 * (week - 1), weekday) * DAY_MILLIS, weeks);
  if (!lenient && (day.part("weekYear") !== weekYear || day.part("weekOfYear") !== week)) return null;
  parts.delete("weekOfYear");
  for (const part of ["era", "year", "month", "day"] as const) setPart(parts, part, day.part(part));
  return parts;
}

/** NaN for one of the ten days that October 1582 lacks, unless `lenient`. */
function wallMillisOf(parts: DateParts, weeks: WeekRules, lenient: boolean): number {
  const rank = ranking(parts);
  const value = (part: DatePart): number => parts.get(part) ?? 0;
  const halfRank = rank("hourInHalf") && rank("dayHalf") && Math.max(rank("hourInHalf"), rank("dayHalf"));
  const hour = rank("hour") > halfRank ? value("hour") : value("hourInHalf") + 12 * value("dayHalf");
  const time = ((hour * 60 + value("minute")) * 60 + value("second")) * 1000 + value("millisecond");
  const yearOfEra = parts.get("year") ?? 1970;
  const year = parts.get("era") === 0 ? 1 - yearOfEra : yearOfEra;
  const decisive = decisivePart(rank);
  const wallIn = (julian: boolean): number => dayOf(parts, decisive, year, julian, weeks) * DAY_MILLIS + time;
  const countsFromNewYear = decisive === "dayOfYear" || decisive === "weekOfYear";
  const cutover = FIRST_GREGORIAN_DAY * DAY_MILLIS;
  if (year < CUTOVER_YEAR || (year === CUTOVER_YEAR && countsFromNewYear)) return wallIn(true);
  const gregorian = wallIn(false);
  if (gregorian >= cutover) return gregorian;
  return lenient || wallIn(true) < cutover ? wallIn(true) : NaN;
}

/** The part that picks the day. A week does so only with a weekday, unless there is nothing else. */
function decisivePart(rank: (part: DatePart) => number): DatePart {
  const weekday = rank("weekday");
  if (!weekday && rank("day") > rank("dayOfYear")) return "day";
  const withWeekday = (part: DatePart): number => rank(part) && weekday && Math.max(rank(part), weekday);
  const weekParts: DatePart[] = ["weekOfMonth", "weekdayInMonth", "weekOfYear"];
  const latestWeekPart = weekParts.reduce((latest, part) => (rank(part) > rank(latest) ? part : latest));
  const best = Math.max(rank("day"), rank("dayOfYear"), withWeekday(latestWeekPart));
  if (best > 0)
    return best === rank("day") ? "day" : best === rank("dayOfYear") ? "dayOfYear" : latestWeekPart;
  if (rank(latestWeekPart)) return latestWeekPart;
  return weekday ? "weekdayInMonth" : "day";
}

function dayOf(
  parts: DateParts,
  decisive: DatePart,
  year: number,
  julian: boolean,
  weeks: WeekRules,
): number {
  const count = parts.get(decisive) ?? 1;
  const month = decisive === "dayOfYear" || decisive === "weekOfYear" ? 1 : (parts.get("month") ?? 1);
  const start = dayNumber(year, month, 1, julian);
  if (decisive === "day" || decisive === "dayOfYear") return start + count - 1;
  const weekday = parts.get("weekday") ?? weeks.firstDay;
  if (decisive !== "weekdayInMonth")
    return weekdayOnOrAfter(firstWeekStart(start, weeks), weekday) + 7 * (count - 1);
  // A negative count runs back from the month's end.
  const from = count < 0 ? dayNumber(year, month + 1, 1, julian) + 7 * count : start + 7 * (count - 1);
  return weekdayOnOrAfter(from, weekday);
}
