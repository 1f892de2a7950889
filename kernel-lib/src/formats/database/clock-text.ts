import { InspectorError } from "../../errors";
import { civilDate, DAY_MILLIS, dayNumber, FIRST_GREGORIAN_DAY, modulo } from "../../values/dates/calendar";
import { LAST_INSTANT, offsetMillis, type TimeZone } from "../../values/dates/time-zone";
import { Timestamp } from "../../values/timestamp";

const CLOCK =
  /^(?:(\d{4,})-(\d\d)-(\d\d))?[ Tt]?(?:(\d{2,3}):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)? ?(Z|[+-]\d\d(?::\d\d){0,2})?( \(?BC\)?)?$/;

/** A date, a time or both as databases write them. A time alone is on 1 January of `defaultYear`. */
export function parseClock(text: string, zone: TimeZone, defaultYear = 1970): Timestamp {
  const [, year, month = 1, day = 1, hour, minute = 0, second = 0, fraction = "", offset, era] =
    CLOCK.exec(text) ?? [];
  const signedYear = era ? 1 - Number(year) : Number(year ?? defaultYear);
  const gregorian = dayNumber(signedYear, Number(month), Number(day), false);
  const days = dayNumber(signedYear, Number(month), Number(day), gregorian < FIRST_GREGORIAN_DAY);
  const wall = days * DAY_MILLIS + ((Number(hour ?? 0) * 60 + Number(minute)) * 60 + Number(second)) * 1000;
  const isValid = (year ?? hour) !== undefined && civilDate(days).year === signedYear && Number(day) > 0;
  if (!isValid || Math.abs(wall) > LAST_INSTANT - DAY_MILLIS) {
    throw new InspectorError(`"${text.slice(0, 100)}" is no date or time that Hop Inspector can hold.`);
  }
  const millis = wall - (offset ? offsetMillis(offset) : zone.offsetAtWall(wall));
  return new Timestamp(BigInt(millis) * 1_000_000n + BigInt(fraction.padEnd(9, "0")));
}

export interface Clock {
  /** 2026-01-31 */
  readonly date: string;
  /** 12:00:00.000000000 */
  readonly time: string;
  /** +01:00:00 */
  readonly offset: string;
  readonly isBeforeChrist: boolean;
}

export function clockAt({ epochMillis, nanoOfSecond }: Timestamp, zone: TimeZone): Clock {
  const offset = zone.offsetAt(epochMillis);
  const wall = epochMillis + offset;
  const { year, month, day } = civilDate(Math.floor(wall / DAY_MILLIS));
  const padded = (value: number, width: number): string => String(value).padStart(width, "0");
  const timeOf = (millis: number): string => new Date(millis).toISOString().slice(11, 19);
  return {
    date: `${padded(year < 1 ? 1 - year : year, 4)}-${padded(month, 2)}-${padded(day, 2)}`,
    time: `${timeOf(modulo(wall, DAY_MILLIS))}.${padded(nanoOfSecond, 9)}`,
    offset: (offset < 0 ? "-" : "+") + timeOf(Math.abs(offset)),
    isBeforeChrist: year < 1,
  };
}
