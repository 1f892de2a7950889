import { DAY_MILLIS } from "../../values/dates/calendar";
import type { Cell } from "./sheet";

const verdicts = new Map<string, boolean>();

/** As Apache POI judges it: a format with words in it, such as `d "of" mmmm`, is no date format. */
export function isDateFormat(format: string): boolean {
  let verdict = verdicts.get(format);
  if (verdict === undefined) {
    const [first] = format
      .replace(/\\([-,. \\])/g, "$1")
      .replace(/^(\[DBNum[123]\])?(\[\$-.*?\])?(\[(?![hms]+\]$)[a-z]+\])?/i, "")
      .split(";");
    verdict = /[ymdhs]/i.test(first) && /^[[\]yYmMdDhHsST/年月日,. :"\\-]+0*[ampAMP/]*$/.test(first);
    verdicts.set(format, verdict);
  }
  return verdict;
}

/** Excel counts a 29 February 1900, which becomes 1 March here. */
export function wallMillisOfSerial(serial: number, from1904: boolean): number {
  const days = Math.floor(serial);
  const dayZero = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 61 ? 31 : 30);
  return dayZero + days * DAY_MILLIS + Math.round((serial - days) * DAY_MILLIS);
}

/** Excel has no day before 1900, for which Apache POI writes -1. */
export function serialOfWallMillis(wallMillis: number): number {
  if (wallMillis < Date.UTC(1900, 0, 1)) return -1;
  const days = Math.floor(wallMillis / DAY_MILLIS);
  const sinceStart =
    (wallMillis - days * DAY_MILLIS) / DAY_MILLIS + (days - Date.UTC(1899, 11, 31) / DAY_MILLIS);
  return sinceStart >= 60 ? sinceStart + 1 : sinceStart;
}

export function numberCell(value: number, hasDateFormat: boolean, from1904: boolean): Cell {
  return hasDateFormat && value >= 0
    ? { type: "date", value: wallMillisOfSerial(value, from1904), serial: value }
    : { type: "number", value };
}
