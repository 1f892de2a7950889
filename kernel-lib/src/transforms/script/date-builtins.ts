import { InspectorError, Refusal } from "../../errors";
import { converter, textFormatter } from "../../values/convert";
import { type DatePart, DAY_MILLIS } from "../../values/dates/calendar";
import { checkedInstant } from "../../values/dates/date-text";
import type { Field, ValueEnvironment } from "../../values/field";
import { LocalCalendar } from "../fields/local-calendar";
import { type Builtin, type Builtins, nullSafe, orElse, remembering, taking } from "./builtin";
import type { Coercions } from "./coercions";
import { javaObject, NOT_A_NUMBER, type ScriptValue } from "./script-values";

const UNIT_MILLIS = new Map(Object.entries({ ms: 1, ss: 1000, mi: 60_000, hh: 3_600_000 }));
const DAY_PARTS = new Map<string, DatePart>([
  ["m", "day"],
  ["w", "weekday"],
  ["wm", "weekdayInMonth"],
]);
/** By the levels of truncDate, up to the day. */
const LEVEL_MILLIS = [1000, 60_000, 3_600_000, DAY_MILLIS];

const javaDate = (instant: number): ScriptValue => javaObject(new Date(checkedInstant(instant)), "Date");

function addWorkingDays(calendar: LocalCalendar, instant: number, days: number): number {
  for (let left = days; left > 0;) {
    instant = calendar.addDays(instant, 1);
    if (calendar.isWorkingDay(instant)) left--;
  }
  return instant;
}

function add(calendar: LocalCalendar, instant: number, unit: string, amount: number): number {
  if (unit === "y" || unit === "m") return calendar.addMonths(instant, unit === "y" ? 12 * amount : amount);
  if (unit === "d" || unit === "w") return calendar.addDays(instant, unit === "w" ? 7 * amount : amount);
  return unit === "wd"
    ? addWorkingDays(calendar, instant, amount)
    : instant + amount * (UNIT_MILLIS.get(unit) ?? 0);
}

function difference(calendar: LocalCalendar, from: number, to: number, unit: string): number {
  const between = (part: DatePart): number => calendar.part(to, part) - calendar.part(from, part);
  const millisTo = (instant: number): number => calendar.wallMillis(instant) - calendar.wallMillis(from);
  if (unit === "y") return between("year");
  if (unit === "m") return 12 * between("year") + between("month");
  if (unit !== "wd")
    return Math.trunc(millisTo(to) / (UNIT_MILLIS.get(unit) ?? (unit === "w" ? 7 : 1) * DAY_MILLIS)) || 0;
  const direction = to < from ? -1 : 1;
  let count = 0;
  for (let day = to; millisTo(day) * direction > 0; day = calendar.addDays(day, -direction))
    if (calendar.isWorkingDay(day)) count++;
  return count;
}

function truncate(calendar: LocalCalendar, instant: number, level: number): number {
  if (level < 0 || level > 5) throw new InspectorError("the level must be 0 to 5");
  const start = calendar.truncate(instant, LEVEL_MILLIS[level] ?? DAY_MILLIS);
  const first = level < 4 ? start : calendar.withDay(start, 1);
  return level < 5 ? first : calendar.addMonths(first, 1 - calendar.part(first, "month"));
}

export function dateBuiltins(as: Coercions, environment: ValueEnvironment): Builtins {
  const calendar = new LocalCalendar(environment);
  const unitOf = (value: ScriptValue): string => as.text(value).toLowerCase();
  const part = (name: DatePart, map = (value: number) => value): Builtin =>
    taking(
      1,
      1,
      nullSafe(NOT_A_NUMBER, (date) => map(calendar.part(as.instant(date), name))),
    );

  const formatOf = (mask?: string, dateLocale?: string, dateTimeZone?: string): Field => {
    if (mask === undefined && environment.locale !== "en-US")
      throw new Refusal("str2date and date2str without a mask are supported only for the locale en_US.");
    if (dateLocale !== undefined && dateLocale.length !== 2)
      throw new InspectorError("the language must be two letters");
    return {
      name: "date",
      type: "Date",
      mask: mask ?? "M/d/yy, h:mm\u202fa",
      dateLocale,
      dateTimeZone,
      lenientDates: true,
    };
  };
  const writer = remembering((...format: string[]) => textFormatter(formatOf(...format), environment));
  const reader = remembering((...format: string[]) =>
    converter({ ...formatOf(...format), type: "String" }, formatOf(...format), environment),
  );
  const texts = (values: ScriptValue[]): string[] => values.map((value) => as.text(value));

  return {
    year: part("year"),
    month: part("month", (month) => month - 1),
    quarter: part("month", (month) => Math.ceil(month / 3)),
    week: part("weekOfYear"),
    getDayNumber: taking(
      2,
      2,
      nullSafe(
        NOT_A_NUMBER,
        orElse(null, (date, unit) =>
          calendar.part(as.instant(date), DAY_PARTS.get(unitOf(unit)) ?? "dayOfYear"),
        ),
        1,
      ),
    ),
    isWorkingDay: taking(
      1,
      1,
      nullSafe(
        null,
        orElse(null, (date) => calendar.isWorkingDay(as.instant(date))),
      ),
    ),
    isDate: taking(
      1,
      1,
      nullSafe(
        null,
        orElse(false, (date) => Number.isFinite(as.instant(date))),
      ),
    ),
    getNextWorkingDay: taking(
      1,
      1,
      nullSafe(null, (date) => javaDate(addWorkingDays(calendar, as.instant(date), 1))),
    ),
    dateAdd: taking(
      3,
      3,
      nullSafe(null, (date, unit, amount) =>
        javaDate(add(calendar, as.instant(date), unitOf(unit), as.int(amount))),
      ),
    ),
    dateDiff: taking(
      3,
      3,
      nullSafe(NOT_A_NUMBER, (from, to, unit) =>
        difference(calendar, as.instant(from), as.instant(to), unitOf(unit)),
      ),
    ),
    truncDate: taking(
      2,
      2,
      nullSafe(null, (date, level) => javaDate(truncate(calendar, as.instant(date), as.int(level))), 1),
    ),
    date2str: taking(
      1,
      4,
      nullSafe(null, (date, ...format) => writer(...texts(format))(new Date(as.instant(date)))),
    ),
    str2date: taking(
      1,
      4,
      nullSafe(null, (text, ...format) => {
        const date = reader(...texts(format))(as.text(text));
        if (date === null) throw new InspectorError("the text is empty");
        return javaObject(date, "Date");
      }),
    ),
  };
}
