import { civilDate, DAY_MILLIS, dayNumber, FIRST_GREGORIAN_DAY, modulo } from "./dates/calendar";
import { LAST_INSTANT, offsetMillis, timeZoneNamed } from "./dates/time-zone";
import { Timestamp } from "./timestamp";

/** Clocks and calendars are Java's, so that a date that Hop read as 1890-05-01 or 0001-01-01 shows as that. */

const LOCAL_TIME =
  /^(-?\d{4,6})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?\s*(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

const [YEAR_0, YEAR_10000] = ["0000", "+010000"].map((year) => Date.parse(`${year}-01-01T00:00:00Z`));

const pad = (value: number, digits: number): string => String(value).padStart(digits, "0");

/** "2024-03-31 14:05:00" on the zone's clocks, with three or nine decimals where there are any. */
export function localTimeText({ epochMillis, nanoOfSecond }: Timestamp, timeZone: string): string {
  const clock = epochMillis + timeZoneNamed(timeZone).offsetAt(epochMillis);
  const { year, month, day } = civilDate(Math.floor(clock / DAY_MILLIS));
  const time = new Date(modulo(clock, DAY_MILLIS)).toISOString().slice(11, 19);
  const digits = pad(nanoOfSecond, 9);
  const fraction =
    nanoOfSecond === 0 ? "" : `.${nanoOfSecond % 1_000_000 === 0 ? digits.slice(0, 3) : digits}`;
  return `${year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}-${pad(month, 2)}-${pad(day, 2)} ${time}${fraction}`;
}

/** ISO 8601 with the zone's offset, so that both the instant and its day are kept. */
export function zonedText(instant: Timestamp, timeZone: string): string {
  // ISO has no seconds in an offset. Rounding up keeps a midnight in its day.
  const minutes = Math.ceil(timeZoneNamed(timeZone).offsetAt(instant.epochMillis) / 60_000);
  const clock = new Timestamp(instant.epochNanos + BigInt(minutes) * 60_000_000_000n);
  if (minutes === 0 || clock.epochMillis < YEAR_0 || clock.epochMillis >= YEAR_10000) return String(instant);
  const size = Math.abs(minutes);
  return `${String(clock).slice(0, -1)}${minutes < 0 ? "-" : "+"}${pad(Math.floor(size / 60), 2)}:${pad(size % 60, 2)}`;
}

/** "2024-03-31" for the instant at which that day starts, in the years that all calendars agree on. */
export function dayText({ epochMillis, nanoOfSecond }: Timestamp, timeZone: string): string | undefined {
  const zone = timeZoneNamed(timeZone);
  const clock = Math.floor((epochMillis + zone.offsetAt(epochMillis)) / DAY_MILLIS) * DAY_MILLIS;
  if (nanoOfSecond !== 0 || clock < FIRST_GREGORIAN_DAY * DAY_MILLIS || clock >= YEAR_10000) return undefined;
  return clock - zone.offsetAtWall(clock) === epochMillis
    ? new Date(clock).toISOString().slice(0, 10)
    : undefined;
}

/** Reads what `localTimeText` writes, down to any unit from the day. With Z or an offset it is ISO 8601. */
export function parseLocalTime(text: string, timeZone: string): Timestamp | undefined {
  const match = LOCAL_TIME.exec(text);
  if (!match) return undefined;
  const [year, month, day, hours, minutes, seconds] = match.slice(1, 7).map((part = "0") => Number(part));
  const [fraction = "", offset] = match.slice(7);
  const isJulian = offset === undefined && dayNumber(year, month, day, false) < FIRST_GREGORIAN_DAY;
  const number = dayNumber(year, month, day, isJulian);
  if (month < 1 || month > 12 || day < 1 || number >= dayNumber(year, month + 1, 1, isJulian))
    return undefined;
  const clock = number * DAY_MILLIS + ((hours * 60 + minutes) * 60 + seconds) * 1000;
  if (Math.abs(clock) > LAST_INSTANT) return undefined;
  const epochMillis =
    clock - (offset === undefined ? timeZoneNamed(timeZone).offsetAtWall(clock) : offsetMillis(offset));
  return new Timestamp(Timestamp.fromMillis(epochMillis).epochNanos + BigInt(fraction.padEnd(9, "0")));
}
