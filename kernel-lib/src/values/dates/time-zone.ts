import { Refusal } from "../../errors";
import { ZONES } from "../jdk/zones";
import { DAY_MILLIS } from "./calendar";

/** Before 1900, Java knows no history and uses today's standard offset. */
export const HISTORY_START = Date.UTC(1900, 0, 1);
/** The limit of JavaScript's dates, either side of 1970. */
export const LAST_INSTANT = 8.64e15;
/** No zone changes its offset twice within this time. */
const SPAN_MILLIS = 4 * DAY_MILLIS;
const MOST_SPANS = 200_000;

/** The offsets within one span of time. */
interface Span {
  readonly before: number;
  readonly change: number;
  readonly after: number;
}

interface ZoneFacts {
  /** English: long and short for standard time, then for daylight time. */
  readonly names: readonly string[];
  readonly standardOffset: number;
  readonly daylightSaving: number;
  /** Since when the standard offset has been what it is today. */
  readonly steadySince: number;
}

/** A time zone as java.util.TimeZone has it. Offsets are milliseconds east of Greenwich. */
export class TimeZone {
  private readonly spans = new Map<number, Span>();

  constructor(
    readonly id: string,
    readonly facts: ZoneFacts,
    /** Null for a fixed offset. */
    private readonly clock: Intl.DateTimeFormat | null,
  ) {}

  offsetAt(instant: number): number {
    if (!this.clock || instant < HISTORY_START) return this.facts.standardOffset;
    const index = Math.floor((instant - HISTORY_START) / SPAN_MILLIS);
    const span = this.spans.get(index) ?? this.readSpan(index, this.clock);
    return instant < span.change ? span.before : span.after;
  }

  /** A wall time that happens twice means the later one. One that is skipped takes the offset before. */
  offsetAtWall(wallMillis: number): number {
    const earlier = this.offsetAt(wallMillis - DAY_MILLIS);
    const later = this.offsetAt(wallMillis + DAY_MILLIS);
    return earlier === later || this.offsetAt(wallMillis - later) === later ? later : earlier;
  }

  /** The offset without daylight saving, which zone names depend on. */
  standardOffsetAt(instant: number): number {
    if (instant < HISTORY_START || instant >= this.facts.steadySince) return this.facts.standardOffset;
    const year = new Date(this.facts.steadySince).getUTCFullYear();
    throw new Refusal(`Time zone names in dates (z) are not supported for ${this.id} before ${year}.`);
  }

  private readSpan(index: number, clock: Intl.DateTimeFormat): Span {
    let start = HISTORY_START + index * SPAN_MILLIS;
    let change = start + SPAN_MILLIS;
    const before = this.spans.get(index - 1)?.after ?? askOffset(clock, start);
    const after = this.spans.get(index + 1)?.before ?? askOffset(clock, change);
    while (before !== after && change - start > 1000) {
      const middle = start + Math.floor((change - start) / 2000) * 1000;
      if (askOffset(clock, middle) === before) start = middle;
      else change = middle;
    }
    if (this.spans.size >= MOST_SPANS) this.spans.clear();
    const span = { before, change, after };
    this.spans.set(index, span);
    return span;
  }
}

function askOffset(clock: Intl.DateTimeFormat, instant: number): number {
  const text = clock.format(Math.min(instant, LAST_INSTANT));
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  const size = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
  return sign === "+" ? size : 0 - size;
}

let factsById: Map<string, ZoneFacts> | undefined;

/** Java's zones, in the order in which it tries their names. */
export function knownZones(): ReadonlyMap<string, ZoneFacts> {
  return (factsById ??= new Map(ZONES.flatMap(readZoneRow)));
}

function readZoneRow(row: string): [string, ZoneFacts][] {
  const cells = row.split("|");
  const names = cells.slice(0, 4);
  const [standardOffset, daylightSaving] = cells.slice(4, 6).map((minutes) => Number(minutes) * 60_000);
  return cells[6].split(" ").map((entry) => {
    const [id, year] = entry.split("@");
    const steadySince = year ? Date.UTC(Number(year), 0, 1) : -Infinity;
    return [id, { names, standardOffset, daylightSaving, steadySince }];
  });
}

const zones = new Map<string, TimeZone>();

/** Takes Java's ids: Europe/Zurich, PST, GMT+01:00. */
export function timeZoneNamed(id: string): TimeZone {
  let zone = zones.get(id);
  if (!zone) zones.set(id, (zone = createZone(id)));
  return zone;
}

function createZone(id: string): TimeZone {
  const facts = knownZones().get(id);
  if (!facts) return customZone(id);
  if (/^(Etc\/)?(UTC|GMT)$/.test(id)) return new TimeZone(id, facts, null);
  try {
    const options = { timeZone: id, timeZoneName: "longOffset", second: "numeric" } as const;
    return new TimeZone(id, facts, new Intl.DateTimeFormat("en-US", options));
  } catch {
    throw new Refusal(`The time zone "${id}" is not supported.`);
  }
}

function customZone(id: string): TimeZone {
  const match = /^GMT([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$/.exec(id);
  // Hop takes a mistyped zone for GMT without a word, but the id may as well be newer than our list.
  if (!match)
    throw new Refusal(`The time zone "${id}" is unknown. Use a name such as Europe/Zurich, or GMT+01:00.`);
  const [, sign, hours, minutes = "00"] = match;
  const size = (Number(hours) * 60 + Number(minutes)) * 60_000;
  const name = `GMT${size === 0 ? "+" : sign}${hours.padStart(2, "0")}:${minutes}`;
  const facts = {
    names: [name, name, name, name],
    standardOffset: sign === "+" ? size : 0 - size,
    daylightSaving: 0,
    steadySince: -Infinity,
  };
  return new TimeZone(name, facts, null);
}

export function wallTimeOf(instant: number, timeZone: string): number {
  return instant + timeZoneNamed(timeZone).offsetAt(instant);
}

export function instantOf(wallTime: number, timeZone: string): number {
  return wallTime - timeZoneNamed(timeZone).offsetAtWall(wallTime);
}

/** Of Z, or of a sign with two digits each for hours, minutes and seconds. */
export function offsetMillis(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
  return (text[0] === "-" ? -1000 : 1000) * ((hours * 60 + minutes) * 60 + seconds);
}
