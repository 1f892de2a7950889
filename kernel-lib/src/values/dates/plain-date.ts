import { CUTOVER_YEAR, DAY_MILLIS, dayNumber } from "./calendar";
import type { DateMask } from "./date-mask";

const RUNS = ["yyyy", "MM", "dd", "HH", "mm", "ss", "SSS"];
const DEFAULT_VALUES = [1970, 1, 1, 0, 0, 0, 0];

/**
 * A reader for masks of fixed-width numbers, such as yyyy-MM-dd HH:mm:ss; undefined for other masks.
 * It gives undefined for any text that is not plainly valid, which the general parser takes.
 */
export function plainDateReader({
  items,
  zone,
}: DateMask): ((text: string) => number | undefined) | undefined {
  // For each character: the index of its run, or the negated code of a literal.
  const layout: number[] = [];
  const initial = [...DEFAULT_VALUES];
  for (const item of items) {
    if (typeof item === "string") {
      // A digit or an exponent would continue the number before it.
      if (!/^[-/.:,_ TZ]+$/.test(item)) return undefined;
      for (const character of item) layout.push(-character.charCodeAt(0));
    } else {
      const run = RUNS.indexOf(item.letter.repeat(item.count));
      if (run < 0 || layout.includes(run)) return undefined;
      layout.push(...Array<number>(item.count).fill(run));
      initial[run] = 0;
    }
  }
  const values = new Int32Array(RUNS.length);
  return (text) => {
    if (text.length !== layout.length) return undefined;
    for (let run = 0; run < initial.length; run++) values[run] = initial[run];
    for (let index = 0; index < layout.length; index++) {
      const code = text.charCodeAt(index);
      const run = layout[index];
      if (run < 0 ? code !== -run : code < 0x30 || code > 0x39) return undefined;
      if (run >= 0) values[run] = values[run] * 10 + code - 0x30;
    }
    const year = values[0];
    const month = values[1];
    const day = values[2];
    if (year <= CUTOVER_YEAR || month < 1 || month > 12 || day < 1) return undefined;
    if (values[3] > 23 || values[4] > 59 || values[5] > 59) return undefined;
    const days = dayNumber(year, month, day, false);
    if (day > 28 && days >= dayNumber(year, month + 1, 1, false)) return undefined;
    const wallMillis = days * DAY_MILLIS + ((values[3] * 60 + values[4]) * 60 + values[5]) * 1000 + values[6];
    const offset = zone.offsetAt(wallMillis - DAY_MILLIS);
    return offset === zone.offsetAt(wallMillis + DAY_MILLIS) ? wallMillis - offset : undefined;
  };
}
