import { Timestamp } from "./timestamp";

const DAY = 86_400_000;
const offsetFormats = new Map<string, Intl.DateTimeFormat>();

function offsetMillis(epochMillis: number, timeZone: string): number {
  let format = offsetFormats.get(timeZone);
  if (!format) {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    offsetFormats.set(timeZone, format);
  }
  return parseOffset(format.format(epochMillis).split("GMT")[1]);
}

function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /^(?:([+-])(\d\d):?(\d\d)?(?::(\d\d))?)?/.exec(text) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** "2024-03-31 14:05:00" on the zone's clocks, with three or nine decimals where there are any. */
export function localTimeText(instant: Timestamp, timeZone: string): string {
  const { epochMillis, nanoOfSecond } = instant;
  const clock = new Date(epochMillis + offsetMillis(epochMillis, timeZone));
  // The zone's offset can push the very last instants out of Date's range.
  if (Number.isNaN(clock.getTime())) return instant.toString();
  const digits = String(nanoOfSecond).padStart(9, "0");
  const fraction =
    nanoOfSecond === 0 ? "" : `.${nanoOfSecond % 1_000_000 === 0 ? digits.slice(0, 3) : digits}`;
  return clock.toISOString().replace("T", " ").slice(0, -5) + fraction;
}

/** Reads ISO 8601 down to any unit from the day, in the zone unless it names an offset. */
export function parseLocalTime(text: string, timeZone: string): Timestamp | undefined {
  const match =
    /^((?:\d{4}|[+-]\d{6})-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9}))?\s*(Z|[+-]\d\d(?::?\d\d)?)?)?$/.exec(
      text,
    );
  if (!match) return undefined;
  const [, day, time = "00:00", seconds = ":00", fraction = "", offset] = match;
  const clock = Date.parse(`${day}T${time}${seconds}Z`);
  if (Number.isNaN(clock) || !new Date(clock).toISOString().startsWith(day)) return undefined;
  const epochMillis = offset === undefined ? instantOf(clock, timeZone) : clock - parseOffset(offset);
  return new Timestamp(Timestamp.fromMillis(epochMillis).epochNanos + BigInt(fraction.padEnd(9, "0")));
}

/** A time that the clocks show twice is the earlier; one that they skip is read with the offset before. */
function instantOf(clock: number, timeZone: string): number {
  const [before, after] = [clock - DAY, clock + DAY].map((near) => clock - offsetMillis(near, timeZone));
  const shows = (instant: number): boolean => instant + offsetMillis(instant, timeZone) === clock;
  return !shows(before) && shows(after) ? after : before;
}
