import { InspectorError, Refusal } from "../../errors";
import type { Field, ValueEnvironment } from "../field";
import type { PlainReader } from "../packing";
import { trimControls } from "../text";
import { Timestamp } from "../timestamp";
import { CUTOVER_YEAR, type DatePart, DAY_MILLIS, dayNumber } from "./calendar";
import { compileDateMask } from "./date-mask";
import { checkedInstant, instantParser, mismatchError } from "./date-text";
import { dateFormatter } from "./format-date";
import { dateParser } from "./parse-date";
import { plainDateReader, sqlTimestampReader } from "./plain-date";
import { resolveDate } from "./resolve-date";
import { type TimeZone, timeZoneNamed } from "./time-zone";

/** Hop puts this literal in the place of four or more S, and swaps it for the nanoseconds. */
const PLACEHOLDER = "NANO";

function splitNanos(pattern: string): { pattern: string; width: number } | null {
  const start = pattern.indexOf("S");
  const end = pattern.lastIndexOf("S") + 1;
  if (start < 0 || end - start <= 3) return null;
  return { pattern: `${pattern.slice(0, start)}'${PLACEHOLDER}'${pattern.slice(end)}`, width: end - start };
}

export function timestampFormatter(
  pattern: string,
  field: Field,
  env: ValueEnvironment,
): (value: Timestamp) => string {
  const nanos = splitNanos(pattern);
  const format = dateFormatter(compileDateMask(nanos?.pattern ?? pattern, field, env));
  if (!nanos) return (value) => format(value.epochMillis);
  // Hop pads to the mask's width, not to nine digits: with SSSSSS, one millisecond is written as 100000.
  return (value) =>
    format(value.epochMillis).replace(
      PLACEHOLDER,
      String(value.nanoOfSecond).padStart(nanos.width, "0").slice(0, nanos.width),
    );
}

/** Text in the form 2026-01-31 12:00:00.5 is read in the JVM's zone, whatever the field's mask and zone. */
export function timestampParser(
  pattern: string,
  field: Field,
  env: ValueEnvironment,
): (text: string) => Timestamp {
  const zone = timeZoneNamed(env.timeZone);
  try {
    const parseMasked = maskedParser(pattern, field, env, zone);
    return (text) => readSqlForm(text, zone) ?? parseMasked(text);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // A broken mask fails only the texts that need it.
    return (text) => {
      const value = readSqlForm(text, zone);
      if (!value) throw error;
      return value;
    };
  }
}

function maskedParser(
  pattern: string,
  field: Field,
  env: ValueEnvironment,
  zone: TimeZone,
): (text: string) => Timestamp {
  const nanos = splitNanos(pattern);
  if (!nanos) {
    const parse = instantParser(pattern, field, env);
    return (text) => Timestamp.fromMillis(parse(text));
  }
  const parse = dateParser(compileDateMask(nanos.pattern, field, env));
  const sqlText = dateFormatter(compileDateMask("yyyy-MM-dd HH:mm:ss.", { name: "", type: "Date" }, env));
  return (text) => {
    const stop = parse(text);
    if (typeof stop === "number") throw new InspectorError("it has no nanoseconds");
    const end = stop.position + nanos.width;
    const instant = parse(text.slice(0, stop.position) + text.slice(end) + PLACEHOLDER);
    if (typeof instant !== "number") throw mismatchError(instant);
    // Hop goes through the JVM's wall clock here, so an hour that happens twice becomes the later one.
    const value = readSqlForm(sqlText(checkedInstant(instant)) + text.slice(stop.position, end), zone);
    if (!value) throw mismatchError(stop);
    return value;
  };
}

const SQL_FORM =
  /^(\d{4}|\+\d{3})-(\d\d?|\+\d)-(\d\d?|\+\d) ([+-]?\d+):([+-]?\d+):([+-]?\d+)(?:\.(\d{1,9}))?$/;
const SQL_PARTS: readonly DatePart[] = ["year", "month", "day", "hour", "minute", "second"];

/** Java's Timestamp.valueOf, which lets 31 February and 25 o'clock run over. */
function readSqlForm(text: string, zone: TimeZone): Timestamp | null {
  const match = SQL_FORM.exec(trimControls(text));
  if (!match) return null;
  const values = match.slice(1, 7).map(Number);
  const [year, month, day, hour, minute, second] = values;
  if (month < 1 || month > 12 || day < 1 || day > 31 || values.some((value) => value !== (value | 0)))
    return null;
  let instant: number;
  if (year > CUTOVER_YEAR) {
    const wallMillis =
      dayNumber(year, month, day, false) * DAY_MILLIS + ((hour * 60 + minute) * 60 + second) * 1000;
    instant = wallMillis - zone.offsetAtWall(wallMillis);
  } else {
    const parts = new Map(SQL_PARTS.map((part, index) => [part, values[index]]));
    instant = resolveDate(parts, { zone, weeks: { firstDay: 1, minimalDays: 1 }, lenient: true }) ?? NaN;
  }
  return new Timestamp(
    BigInt(checkedInstant(instant)) * 1_000_000n + BigInt(Number(match[7]?.padEnd(9, "0") ?? 0)),
  );
}

/** Agrees with `timestampParser`, for the SQL form and for masks of fixed-width numbers. */
export function plainTimestampReader(pattern: string, field: Field, env: ValueEnvironment): PlainReader {
  // A text that fits such a mask may have the SQL form too, which comes first.
  const resemblesSql = /-.*-.* .*:.*:/.test(pattern);
  const masked = resemblesSql ? undefined : plainDateReader(compileDateMask(pattern, field, env));
  return sqlTimestampReader(timeZoneNamed(env.timeZone), masked);
}
