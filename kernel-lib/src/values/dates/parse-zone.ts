import { type DateMask, type MaskLetter, requireZoneNames } from "./date-mask";
import { knownZones, type TimeZone, timeZoneNamed } from "./time-zone";

export interface ZoneReading {
  readonly end: number;
  /** The zone that a name stands for. */
  readonly zone?: TimeZone;
  /** The offset at a wall time, if the text fixes it. */
  readonly offset?: (wallMillis: number) => number;
}

/** For X, XX and XXX. */
const ISO_OFFSETS = [/([+-])(\d\d)/y, /([+-])(\d\d)(\d\d)/y, /([+-])(\d\d):(\d\d)/y];
const GMT_OFFSET = /GMT([+-])(\d\d?):(\d\d)/iy;

/** Reads what z, Z or X stands for. */
export function readZone(
  text: string,
  start: number,
  item: MaskLetter,
  current: TimeZone,
  mask: DateMask,
): ZoneReading | null {
  const readOffset = (form: RegExp): ZoneReading | null => {
    form.lastIndex = start;
    const match = form.exec(text);
    if (!match) return null;
    const [, sign, hours, minutes = "0"] = match;
    const offset = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
    const isInRange = mask.lenient ? Number(hours) <= 23 : offset >= -13 * 60 && offset <= 14 * 60;
    return isInRange && Number(minutes) <= 59 ? { end: form.lastIndex, offset: () => offset * 60_000 } : null;
  };
  if (item.letter === "X") {
    return text[start] === "Z"
      ? { end: start + 1, offset: () => 0 }
      : readOffset(ISO_OFFSETS[item.count - 1]);
  }
  const ahead = text.slice(start, start + 80).toLowerCase();
  if (/^[+-]/.test(ahead)) return readOffset(ISO_OFFSETS[1]);
  if (/^gmt[+-]/.test(ahead)) return readOffset(GMT_OFFSET);
  if (ahead.startsWith("gmt")) return { end: start + 3, offset: () => 0 };
  if (!/^\p{L}\S/u.test(ahead)) return null;
  if (!ahead.startsWith("utc")) requireZoneNames(mask);
  return readName(ahead, start, [current, mask.defaultZone]);
}

/** A name such as CST means the first zone that has it. */
function readName(ahead: string, start: number, preferred: readonly TimeZone[]): ZoneReading | null {
  const indexIn = (names: readonly string[]): number =>
    names.findIndex((name) => ahead.startsWith(name.toLowerCase()));
  const id =
    preferred.find(({ facts }) => indexIn(facts.names) >= 0)?.id ??
    [...knownZones()].find(([, facts]) => indexIn(facts.names) >= 0)?.[0];
  if (id === undefined) return null;
  const zone = timeZoneNamed(id);
  const { names, daylightSaving } = zone.facts;
  const index = indexIn(names);
  const end = start + names[index].length;
  const isDaylight = index >= 2;
  if (isDaylight ? daylightSaving === 0 : names[index] === names[index + 2]) return { end, zone };
  return {
    end,
    zone,
    offset: (wallMillis) => zone.standardOffsetAt(wallMillis) + (isDaylight ? daylightSaving : 0),
  };
}
