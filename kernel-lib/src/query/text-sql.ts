import { isTextType } from "../protocol/row-filter";
import { isIrregularSql, valueColumn } from "../store/column-sql";
import { sqlDouble, sqlText } from "../system/duckdb";
import { HISTORY_START, timeZoneNamed } from "../values/dates/time-zone";
import type { ValueType } from "../values/field";

/** What a value of the type can contain as text. A search for anything else skips the column. */
const ALPHABETS: Partial<Record<ValueType, RegExp>> = {
  Integer: /^[\d-]*$/,
  BigNumber: /^[\d.e+-]*$/i,
  Date: /^[\d.: -]*$/,
  Timestamp: /^[\d.: -]*$/,
};
const FINITE_NUMBER_ALPHABET = /^[\d.e+-]*$/;
/** ASCII without its letters. No other character becomes one of these in lower case. */
const CASELESS_RUNS = /[ -@[-`{-~]+/g;

export interface Sought {
  /** In lower case, unless `matchCase`. */
  readonly text: string;
  readonly matchCase?: boolean;
}

/** The length of a text as Java and JavaScript count it. */
export function utf16Length(text: string): string {
  const astral = `length(regexp_replace(${text}, '[^\\x{10000}-\\x{10FFFF}]', '', 'g'))`;
  return `(length(${text}) + CASE WHEN strlen(${text}) < length(${text}) + 3 THEN 0 ELSE ${astral} END)`;
}

export function baseLettersSql(text: string): string {
  return `lower(strip_accents(replace(${text}, chr(0), chr(1))))`;
}

/** SQL for whether a field's value, as `valueText` gives it, contains a text. */
export function containsSql(type: ValueType, field: number, sought: Sought, timeZone: string): string {
  const column = valueColumn(field);
  if (ALPHABETS[type]?.test(sought.text) === false) return "false";
  if (type === "Number") return numberContains(field, sought);
  if (type === "Date" || type === "Timestamp") return contains(timeText(column, type, timeZone), sought.text);
  if (sought.matchCase || !(isTextType(type) || type === "BigNumber"))
    return contains(`${column}::VARCHAR`, sought.text);
  // Lowering a text takes far longer than searching it, so what has no case is looked for first.
  const [caseless] = (sought.text.match(CASELESS_RUNS) ?? [""]).toSorted((a, b) => b.length - a.length);
  if (caseless === sought.text) return contains(column, caseless);
  const lowered = contains(`lower(${column})`, sought.text);
  return caseless ? `(${contains(column, caseless)} AND ${lowered})` : lowered;
}

function contains(sql: string, text: string): string {
  return `contains(${sql}, ${sqlText(text)})`;
}

/** DuckDB spells finite numbers as we do, but a store's columns have no negative zero. */
function numberContains(field: number, { text, matchCase }: Sought): string {
  const column = valueColumn(field);
  const isIn = (spelling: string): boolean => (matchCase ? spelling : spelling.toLowerCase()).includes(text);
  const tests = [
    FINITE_NUMBER_ALPHABET.test(text) && `isfinite(${column}) AND ${contains(`${column}::VARCHAR`, text)}`,
    isIn("-0.0") && `${column} = 0 AND ${isIrregularSql(field, "-0")}`,
    ...[NaN, Infinity, -Infinity].map((odd) => isIn(String(odd)) && `${column} = ${sqlDouble(odd)}`),
  ];
  return `(${tests.filter(Boolean).join(" OR ") || "false"})`;
}

/** As `localTimeText` gives it: before 1900 with today's standard offset, and before October 1582 Julian. */
function timeText(column: string, type: "Date" | "Timestamp", timeZone: string): string {
  const [ticks, perSecond] = type === "Date" ? [column, 1000] : [`${column}::HUGEINT`, 1_000_000_000];
  const fraction = `((${ticks} % ${perSecond} + ${perSecond}) % ${perSecond})`;
  const micros = `((${ticks} - ${fraction}) // ${perSecond})::BIGINT * 1000000`;
  const oldClock = `make_timestamp(${micros} + ${timeZoneNamed(timeZone).facts.standardOffset * 1000})`;
  const clock =
    timeZone === "UTC"
      ? `make_timestamp(${micros})`
      : `timezone(${sqlText(timeZone)}, make_timestamptz(${micros}))`;
  const toTheSecond = `CASE WHEN ${ticks} >= ${BigInt(HISTORY_START / 1000) * BigInt(perSecond)} THEN ${clock}::VARCHAR
    ELSE ${dateText(`${oldClock}::DATE`)} || strftime(${oldClock}, ' %H:%M:%S') END`;
  const nanos = `${fraction}::BIGINT * ${1_000_000_000 / perSecond}`;
  const digits = `lpad((${nanos})::VARCHAR, 9, '0')`;
  return `CASE WHEN ${ticks} % ${perSecond} = 0 THEN ${toTheSecond}
    ELSE ${toTheSecond} || '.' || left(${digits}, CASE WHEN ${nanos} % 1000000 = 0 THEN 3 ELSE 9 END) END`;
}

/** The Julian calendar repeats every 1,461 days. It was 13 days behind ours in 2000, and had the same leap years then. */
function dateText(date: string): string {
  const sinceMarch2000 = `(${date} - DATE '2000-03-01' - 13)`;
  const cycles = `floor(${sinceMarch2000} / 1461)::INTEGER`;
  const twin = `(DATE '2000-03-01' + (${sinceMarch2000} - 1461 * ${cycles})::INTEGER)`;
  const year = `(year(${twin}) + 4 * ${cycles})`;
  return `CASE WHEN ${date} >= DATE '1582-10-15' THEN strftime(${date}, '%Y-%m-%d')
    ELSE printf(CASE WHEN ${year} < 0 THEN '%05d' ELSE '%04d' END, ${year}) || strftime(${twin}, '-%m-%d') END`;
}
