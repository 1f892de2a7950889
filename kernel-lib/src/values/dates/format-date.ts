import { WallTime } from "./calendar";
import {
  type DateMask,
  isNumeric,
  type MaskLetter,
  namesOf,
  PART_OF_LETTER,
  requireZoneNames,
} from "./date-mask";

type Writer = (time: WallTime, offset: number, instant: number) => string;

/** The texts of smaller numbers are kept. */
const SPELLED = 2200;

export function dateFormatter(mask: DateMask): (instant: number) => string {
  const writers = mask.items.map((item): Writer =>
    typeof item === "string" ? () => item : writerOf(item, mask),
  );
  return (instant) => {
    const offset = mask.zone.offsetAt(instant);
    const time = new WallTime(instant + offset, mask.calendarLocale.weeks);
    let text = "";
    for (const write of writers) text += write(time, offset, instant);
    return text;
  };
}

function writerOf(item: MaskLetter, mask: DateMask): Writer {
  const { letter, count } = item;
  if (letter === "Z") return (_, offset) => offsetText(offset, "");
  if (letter === "X") {
    return (_, offset) =>
      offset ? offsetText(offset, count === 3 ? ":" : "").slice(0, count === 1 ? 3 : 6) : "Z";
  }
  if (letter === "z") {
    requireZoneNames(mask);
    const { zone } = mask;
    return (_, offset, instant) =>
      zone.facts.names[(offset === zone.standardOffsetAt(instant) ? 0 : 2) + (count < 4 ? 1 : 0)];
  }
  const part = PART_OF_LETTER[letter];
  if (!isNumeric(item)) {
    const { names, first } = namesOf(item, mask);
    return (time) => names[time.part(part) - first];
  }
  const lastTwoOnly = count === 2 && (letter === "y" || letter === "Y");
  const spell = (size: number): string => String(size).padStart(count, "0");
  const spellings = new Array<string | undefined>(SPELLED);
  return (time) => {
    const value = shownValue(letter, time.part(part));
    const size = lastTwoOnly ? Math.abs(value) % 100 : Math.abs(value);
    const digits = size < SPELLED ? (spellings[size] ??= spell(size)) : spell(size);
    return value < 0 ? mask.calendarLocale.symbols.minus + digits : digits;
  };
}

function shownValue(letter: string, value: number): number {
  if (letter === "k") return value || 24;
  if (letter === "h") return value || 12;
  return letter === "u" ? value - 1 || 7 : value;
}

function offsetText(offset: number, separator: string): string {
  const minutes = Math.trunc(offset / 60_000);
  const twoDigits = (value: number): string => String(Math.abs(value)).padStart(2, "0");
  return (
    (minutes < 0 ? "-" : "+") + twoDigits(Math.trunc(minutes / 60)) + separator + twoDigits(minutes % 60)
  );
}
