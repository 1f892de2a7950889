// Java's calendar: Julian up to 4 October 1582, Gregorian from the next day, 15 October.
// Days count from 1 January 1970, months from 1, and the year before 1 is 0.
import { Refusal } from "../../errors";
import type { WeekRules } from "../locale";

export const DAY_MILLIS = 86_400_000;
export const FIRST_GREGORIAN_DAY = -141_427;
export const CUTOVER_YEAR = 1582;

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

/** The day number of a date in one of the two calendars. Months and days may run over. */
export function dayNumber(year: number, month: number, day: number, julian: boolean): number {
  // Years that start in March end with their leap day.
  const marchYear = year + Math.floor((month - 3) / 12);
  const inYear = Math.floor((153 * modulo(month - 3, 12) + 2) / 5) + day - 1;
  const skippedLeaps = julian ? 2 : Math.floor(marchYear / 100) - Math.floor(marchYear / 400);
  return marchYear * 365 + Math.floor(marchYear / 4) - skippedLeaps + inYear - 719_468;
}

/** Rows have few different days. By the day's lowest bits. */
const knownDates = new Array<{ day: number; date: CivilDate } | undefined>(8192).fill(undefined);

export function civilDate(day: number): CivilDate {
  const known = knownDates[day & 8191];
  return known?.day === day ? known.date : (knownDates[day & 8191] = { day, date: workOutDate(day) }).date;
}

function workOutDate(day: number): CivilDate {
  const julian = day < FIRST_GREGORIAN_DAY;
  let year = Math.floor((day + 719_470) / (julian ? 365.25 : 365.2425)) + 1;
  let inYear = day - dayNumber(year, 3, 1, julian);
  while (inYear < 0) inYear = day - dayNumber(--year, 3, 1, julian);
  const sinceMarch = Math.floor((5 * inYear + 2) / 153);
  return {
    year: sinceMarch >= 10 ? year + 1 : year,
    month: ((sinceMarch + 2) % 12) + 1,
    day: inYear - Math.floor((153 * sinceMarch + 2) / 5) + 1,
  };
}

export function firstOfMonth(year: number, month: number): number {
  const gregorian = dayNumber(year, month, 1, false);
  return gregorian >= FIRST_GREGORIAN_DAY ? gregorian : dayNumber(year, month, 1, true);
}

/** Sunday is 1. */
export function weekdayOf(day: number): number {
  return modulo(day + 4, 7) + 1;
}

export function weekdayOnOrAfter(day: number, weekday: number): number {
  return day + modulo(weekday - weekdayOf(day), 7);
}

/** The day on which week 1 of a year or month starts, given the period's first day. */
export function firstWeekStart(periodStart: number, weeks: WeekRules): number {
  const start = weekdayOnOrAfter(periodStart, weeks.firstDay);
  return start - periodStart >= weeks.minimalDays ? start - 7 : start;
}

function weekInPeriod(day: number, periodStart: number, weeks: WeekRules): number {
  return Math.floor((day - firstWeekStart(periodStart, weeks)) / 7) + 1;
}

function weekYearOf(day: number, year: number, weeks: WeekRules): number {
  if (day < firstWeekStart(firstOfMonth(year, 1), weeks)) return year - 1;
  return day >= firstWeekStart(firstOfMonth(year + 1, 1), weeks) ? year + 1 : year;
}

/** The parts of a date and time that masks name. */
export type DatePart =
  | "era"
  | "year"
  | "weekYear"
  | "month"
  | "weekOfYear"
  | "weekOfMonth"
  | "dayOfYear"
  | "day"
  | "weekday"
  | "weekdayInMonth"
  | "dayHalf"
  | "hour"
  | "hourInHalf"
  | "minute"
  | "second"
  | "millisecond";

/** What a wall clock shows. */
export class WallTime {
  readonly dayNumber: number;
  readonly date: CivilDate;
  private readonly millisOfDay: number;

  constructor(
    wallMillis: number,
    private readonly weeks: WeekRules,
  ) {
    const day = Math.floor(wallMillis / DAY_MILLIS);
    // Far from 1970, the quotient may be rounded up to a whole day.
    this.dayNumber = day * DAY_MILLIS > wallMillis ? day - 1 : day;
    this.millisOfDay = wallMillis - this.dayNumber * DAY_MILLIS;
    this.date = civilDate(this.dayNumber);
  }

  part(part: DatePart): number {
    const { dayNumber: day, date, millisOfDay, weeks } = this;
    switch (part) {
      case "era":
        return date.year > 0 ? 1 : 0;
      case "year":
        return date.year > 0 ? date.year : 1 - date.year;
      case "weekYear":
        if (date.year <= 1)
          throw new Refusal(
            "Week years in dates (Y) are not supported before the year 2. The calendar year is y.",
          );
        return weekYearOf(day, date.year, weeks);
      case "month":
        return date.month;
      case "weekOfYear":
        return weekInPeriod(day, firstOfMonth(weekYearOf(day, date.year, weeks), 1), weeks);
      case "weekOfMonth":
        return weekInPeriod(day, firstOfMonth(date.year, date.month), weeks);
      case "dayOfYear":
        return day - firstOfMonth(date.year, 1) + 1;
      case "day":
        return date.day;
      case "weekday":
        return weekdayOf(day);
      case "weekdayInMonth":
        return Math.floor((day - firstOfMonth(date.year, date.month)) / 7) + 1;
      case "dayHalf":
        return millisOfDay < DAY_MILLIS / 2 ? 0 : 1;
      case "hour":
        return Math.floor(millisOfDay / 3_600_000);
      case "hourInHalf":
        return Math.floor(millisOfDay / 3_600_000) % 12;
      case "minute":
        return Math.floor(millisOfDay / 60_000) % 60;
      case "second":
        return Math.floor(millisOfDay / 1000) % 60;
      case "millisecond":
        return millisOfDay % 1000;
    }
  }
}
