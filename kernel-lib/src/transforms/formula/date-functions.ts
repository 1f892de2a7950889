import { Refusal } from "../../errors";
import { DAY_MILLIS, modulo } from "../../values/dates/calendar";
import { wallTimeOf } from "../../values/dates/time-zone";
import {
  asInteger,
  asNumber,
  asText,
  BAD_NUMBER,
  BAD_VALUE,
  type Cell,
  CellError,
  orError,
  raise,
  toInt,
} from "./cells";
import { type FormulaFunction, type Functions, hidingErrors, of, ofExpressions } from "./expression";
import { serialOfWall, wallOfSerial } from "./serial-dates";

const DAY_SECONDS = 86_400;

/** `ofDayZero` is for a time without a date. */
const part = (read: (date: Date) => number, ofDayZero?: number): FormulaFunction =>
  ofExpressions([1, 1], ([arg], cells) => {
    const serial = asNumber(arg.value(cells));
    if (serial < 0) throw BAD_NUMBER;
    if (serial < 1 && ofDayZero !== undefined) return ofDayZero;
    // Just under half a second is added, so that seconds are rounded.
    return read(new Date(wallOfSerial(serial + 0.4995 / DAY_SECONDS)));
  });

function date(year: number, month: number, day: number): number {
  const [y, m, d] = [toInt(year), toInt(month - 1), toInt(day)];
  if (y < 0) throw BAD_VALUE;
  const fullYear = y < 1900 ? y + 1900 : y;
  if (fullYear === 1900 && m < 0 && d <= 1) return -1;
  if (fullYear === 1900 && m < 2)
    throw new Refusal("DATE is not supported for the year 0 or 1900 before March.");
  return serialOfWall(Date.UTC(fullYear, m, d));
}

/** For the functions of whole dates, which each read a text in a way of their own. A blank is 0. */
const numberFor =
  (name: string, lowest = 0) =>
  (cell: Cell): number => {
    if (cell === null || (typeof cell === "number" && cell >= lowest)) return cell ?? 0;
    throw new Refusal(`${name} is not supported for "${asText(cell)}".`);
  };

/** Days since 1970. */
const dayOf = (serial: number): number => Math.floor(wallOfSerial(serial) / DAY_MILLIS);

/** The same time some months later, and the last day of that month. */
function monthsLater(serial: number, months: number): [same: number, last: number] {
  const wall = wallOfSerial(serial);
  const start = new Date(wall);
  const [year, month] = [start.getUTCFullYear(), start.getUTCMonth() + toInt(months)];
  const last = Date.UTC(year, month + 1, 0);
  const same = Math.min(Date.UTC(year, month, start.getUTCDate()), last) + modulo(wall, DAY_MILLIS);
  if (same < Date.UTC(1900, 0, 1) && months !== 0) throw new Refusal("Months before 1900 are not supported.");
  return [same < Date.UTC(1900, 0, 1) ? serial : serialOfWall(same), serialOfWall(last)];
}

function weekNumber(serial: number, kind: number): number {
  if (kind === 3 || !(kind in WEEK_STARTS || kind === 21)) throw BAD_NUMBER;
  const first = WEEK_STARTS[kind] ?? 1;
  const weekStart = (day: number): number => day - modulo(day + 4 - first, 7);
  // An ISO week belongs to the year of its Thursday.
  const day = kind === 21 ? weekStart(dayOf(serial)) + 3 : dayOf(serial);
  const newYear = Date.UTC(new Date(day * DAY_MILLIS).getUTCFullYear(), 0, 1) / DAY_MILLIS;
  return Math.floor((day - (kind === 21 ? newYear : weekStart(newYear))) / 7) + 1;
}

/** By WEEKDAY's second argument: the day that gets the first number, from 0 for Sunday. */
const WEEK_STARTS: Record<number, number> = {
  1: 0,
  2: 1,
  3: 1,
  11: 1,
  12: 2,
  13: 3,
  14: 4,
  15: 5,
  16: 6,
  17: 0,
};

function weekday(serial: number, kind = 1): number {
  if (!(kind in WEEK_STARTS)) throw BAD_NUMBER;
  return modulo(new Date(wallOfSerial(serial)).getUTCDay() - WEEK_STARTS[kind], 7) + (kind === 3 ? 0 : 1);
}

function time(hours: number, minutes: number, seconds: number): number {
  const total = hours * 3600 + minutes * 60 + seconds;
  if (Math.max(hours, minutes, seconds) > 32_767 || total < 0) throw BAD_VALUE;
  return (total % DAY_SECONDS) / DAY_SECONDS;
}

function dateValue(text: string): number {
  if (!/[-/].*\d|\d.*[-/]/.test(text)) throw BAD_VALUE;
  const match =
    /^(?<y>\d{4})[-/](?<m>\d\d?)[-/](?<d>\d\d?)( .*)?$/.exec(text) ??
    /^(?<m>\d\d?)\/(?<d>\d\d?)\/(?<y>\d{4})( .*)?$/.exec(text);
  if (!match) throw new Refusal(`DATEVALUE is not supported for a text such as "${text}".`);
  const [year, month, day] = ["y", "m", "d"].map((name) => Number(match.groups![name]));
  const wall = new Date(Date.UTC(year, month - 1, day));
  return wall.getUTCMonth() === month - 1 ? serialOfWall(wall.getTime()) : raise(BAD_VALUE);
}

const fromClock = (shape: (serial: number) => number): FormulaFunction => ({
  ...ofExpressions([0, 0], (_, __, environment) =>
    shape(serialOfWall(wallTimeOf(Date.now(), environment.timeZone))),
  ),
  varies: "clock",
});

export const DATE_FUNCTIONS: Functions = {
  YEAR: part((at) => at.getUTCFullYear(), 1900),
  MONTH: part((at) => at.getUTCMonth() + 1, 1),
  DAY: part((at) => at.getUTCDate(), 0),
  HOUR: part((at) => at.getUTCHours()),
  MINUTE: part((at) => at.getUTCMinutes()),
  SECOND: part((at) => at.getUTCSeconds()),
  DATE: of([asNumber, asNumber, asNumber], date),
  TIME: of([asInteger, asInteger, asInteger], time),
  DATEVALUE: of([asText], dateValue),
  WEEKDAY: of(
    [
      (cell) => (asNumber(cell) < 0 ? raise(BAD_NUMBER) : asNumber(cell)),
      (cell) => (cell === null ? raise(BAD_NUMBER) : asInteger(cell)),
    ],
    weekday,
    1,
  ),
  WEEKNUM: ofExpressions([1, 2], ([day, kind], cells) => {
    const serial = orError(() => numberFor("WEEKNUM")(day.value(cells)));
    if (serial instanceof CellError) throw BAD_VALUE;
    const number = kind ? orError(() => asInteger(kind.value(cells))) : 1;
    return number instanceof CellError ? raise(BAD_NUMBER) : weekNumber(serial, number);
  }),
  EDATE: hidingErrors(
    of(
      [numberFor("EDATE"), numberFor("EDATE", -Infinity)],
      (serial, months) => monthsLater(serial, months)[0],
    ),
  ),
  EOMONTH: of(
    [asNumber, asNumber],
    (serial, months) => monthsLater(Math.max(numberFor("EOMONTH")(serial), 1), months)[1],
  ),
  DAYS: of([numberFor("DAYS"), numberFor("DAYS")], (end, start) => dayOf(end) - dayOf(start)),
  NOW: fromClock((serial) => serial),
  TODAY: fromClock(Math.floor),
};
