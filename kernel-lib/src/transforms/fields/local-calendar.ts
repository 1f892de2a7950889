import { type DatePart, DAY_MILLIS, firstOfMonth, modulo, WallTime } from "../../values/dates/calendar";
import { checkedInstant } from "../../values/dates/date-text";
import { type TimeZone, timeZoneNamed } from "../../values/dates/time-zone";
import type { ValueEnvironment } from "../../values/field";
import { javaLocale, type WeekRules } from "../../values/locale";

/** Date arithmetic on a zone's wall clock, with the results of Java's Calendar. Instants are milliseconds. */
export class LocalCalendar {
  private readonly zone: TimeZone;
  private readonly weeks: WeekRules;

  constructor({ timeZone, locale }: ValueEnvironment, weeks?: WeekRules) {
    this.zone = timeZoneNamed(timeZone);
    this.weeks = weeks ?? javaLocale(locale).weeks;
  }

  wallMillis(instant: number): number {
    return instant + this.zone.offsetAt(instant);
  }

  part(instant: number, part: DatePart): number {
    return this.timeAt(instant).part(part);
  }

  isWorkingDay(instant: number): boolean {
    return ![1, 7].includes(this.part(instant, "weekday"));
  }

  /** Keeps the time of day across a change of the clocks, unless that would leave the day. */
  addDays(instant: number, days: number): number {
    const moved = checkedInstant(instant + days * DAY_MILLIS);
    const corrected = moved + this.zone.offsetAt(instant) - this.zone.offsetAt(moved);
    return this.timeAt(corrected).dayNumber === this.timeAt(instant).dayNumber + days ? corrected : moved;
  }

  addMonths(instant: number, months: number): number {
    const { year, month, day } = this.timeAt(instant).date;
    return this.onDay(instant, year, month + months, day);
  }

  /** The same time on another day of the month; a day past the month's end is its last. */
  withDay(instant: number, day: number): number {
    const { year, month } = this.timeAt(instant).date;
    return this.onDay(instant, year, month, day);
  }

  /** Back to the last full second, minute, hour or day, by that unit's length. */
  truncate(instant: number, unitMillis: number): number {
    const wall = this.wallMillis(instant);
    return this.instantOf(wall - modulo(wall, unitMillis));
  }

  private onDay(instant: number, year: number, month: number, day: number): number {
    const dayNumber = Math.min(firstOfMonth(year, month) + day, firstOfMonth(year, month + 1)) - 1;
    return this.instantOf(dayNumber * DAY_MILLIS + modulo(this.wallMillis(instant), DAY_MILLIS));
  }

  private instantOf(wall: number): number {
    return checkedInstant(wall - this.zone.offsetAtWall(checkedInstant(wall)));
  }

  private timeAt(instant: number): WallTime {
    return new WallTime(this.wallMillis(instant), this.weeks);
  }
}
