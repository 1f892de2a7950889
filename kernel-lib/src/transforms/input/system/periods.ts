import { DAY_MILLIS, modulo, weekdayOf } from "../../../values/dates/calendar";
import { timeZoneNamed } from "../../../values/dates/time-zone";
import type { ValueEnvironment } from "../../../values/field";
import { javaLocale } from "../../../values/locale";

const PERIOD =
  /^(?:(yesterday|today|tomorrow)|(last|prev|this|next) (week|month|quarter|year)) (start|end|open end)( us)?$/;
const SHIFTS: Readonly<Record<string, number>> = { yesterday: -1, last: -1, prev: -1, tomorrow: 1, next: 1 };
const MONTHS: Readonly<Record<string, number>> = { month: 1, quarter: 3, year: 12 };
const SUNDAY = 1;

/** For a code such as "last month end": the first or last millisecond of that period, seen from `now`. */
export function periodBoundary(
  code: string,
  environment: ValueEnvironment,
): ((now: number) => Date) | undefined {
  const [isPeriod, day, which, unit, edge, isUs] = PERIOD.exec(code) ?? [];
  if (!isPeriod) return undefined;
  const zone = timeZoneNamed(environment.timeZone);
  const shift = (SHIFTS[day ?? which] ?? 0) + (edge === "start" ? 0 : 1);
  const firstWeekday =
    isUs || edge === "open end" || unit !== "week" ? SUNDAY : javaLocale(environment.locale).weeks.firstDay;

  function firstDay(today: number): number {
    if (day) return today + shift;
    if (unit === "week") return today - modulo(weekdayOf(today) - firstWeekday, 7) + 7 * shift;
    const date = new Date(today * DAY_MILLIS);
    const month = date.getUTCMonth() - (date.getUTCMonth() % MONTHS[unit]) + shift * MONTHS[unit];
    return Date.UTC(date.getUTCFullYear(), month) / DAY_MILLIS;
  }
  return (now) => {
    const start = firstDay(Math.floor((now + zone.offsetAt(now)) / DAY_MILLIS)) * DAY_MILLIS;
    const wall = edge === "start" ? start : start - 1 - (edge === "open end" ? DAY_MILLIS : 0);
    return new Date(wall - zone.offsetAtWall(wall));
  };
}
