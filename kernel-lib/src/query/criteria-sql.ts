import type { Criteria } from "../protocol/criteria";
import { ruleKey } from "../protocol/legend";
import type { ColourBy, LegendRule, RowNumber } from "../protocol/requests";
import { fieldAt, filterOperand, isTextType, searchFilters } from "../protocol/row-filter";
import type { Filter } from "../protocol/view";
import { keySql } from "../store/columns";
import { sqlDouble, sqlText } from "../system/duckdb";
import { HISTORY_START, timeZoneNamed } from "../values/dates/time-zone";
import type { Field, ValueType } from "../values/field";
import type { SortKey } from "../values/sort-key";

const COMPARISONS = { eq: "=", ne: "IS DISTINCT FROM", lt: "<", le: "<=", gt: ">", ge: ">=" };

/** What a value of the type can contain as text. A search for anything else skips the column. */
const ALPHABETS: Partial<Record<ValueType, RegExp>> = {
  Integer: /^[\d-]*$/,
  Number: /^[\d.e+-]*$|^[-nafity]*$/i,
  BigNumber: /^[\d.e+-]*$/i,
  Date: /^[\d.: -]*$/,
  Timestamp: /^[\d.: -]*$/,
};

/** The rules of protocol/row-filter.ts as SQL over a store's columns. */
export class CriteriaSql {
  constructor(
    private readonly fields: readonly Field[],
    private readonly timeZone: string,
  ) {}

  /** `within` is left to the caller. */
  where({ groups, search, rows }: Criteria): string {
    const all = search ? [...groups, searchFilters(search, this.fields)] : groups;
    const anyOf = (group: Filter[]): string =>
      `(${group.map((filter) => this.filter(filter)).join(" OR ") || "false"})`;
    const listed = rows ? [`n IN ${sqlRows(rows)}`] : [];
    return [...listed, ...all.map(anyOf)].join(" AND ") || "true";
  }

  /** As `classifier` gives it. */
  classOf({ field, classes }: ColourBy): string {
    const { type } = fieldAt(this.fields, field);
    const key = keySql(type, field);
    const compare = (operator: string, text?: string): string =>
      text === undefined ? "true" : `${key} ${operator} ${literal(ruleKey(text, type))}`;
    const test = (rule: LegendRule): string => {
      if (rule.kind === "null") return `${key} IS NULL`;
      if (rule.kind === "other") return `${key} IS NOT NULL`;
      if (rule.kind === "value") return compare("=", rule.key);
      const isOrdered = type === "Number" ? `NOT isnan(${key})` : `${key} IS NOT NULL`;
      return `${isOrdered} AND ${compare(">=", rule.from)} AND ${compare("<", rule.below)}`;
    };
    const cases = classes.map((rule, index) => `WHEN ${test(rule)} THEN ${index}`);
    return `(CASE WHEN false THEN 0 ${cases.join(" ")} ELSE ${classes.length} END)::UTINYINT`;
  }

  orderBy({ sort }: Criteria): string[] {
    return sort.map(
      ({ field, descending }) =>
        `${keySql(fieldAt(this.fields, field).type, field)} ${descending ? "DESC" : "ASC"} NULLS LAST`,
    );
  }

  private filter(filter: Filter): string {
    const operand = filterOperand(filter, this.fields, this.timeZone);
    const { field, operator, matchCase } = filter;
    const { type } = this.fields[field];
    const key = keySql(type, field);
    const cased = (text: string): string => (matchCase ? text : `lower(${text})`);
    if (operator === "isNull") return `${key} IS NULL`;
    if (operator === "notNull") return `${key} IS NOT NULL`;
    if (operator !== "contains")
      return `${isTextType(type) ? cased(key) : key} ${COMPARISONS[operator]} ${literal(operand)}`;
    if (ALPHABETS[type]?.test(String(operand)) === false) return "false";
    return `contains(${cased(this.text(type, field))}, ${literal(operand)})`;
  }

  /** As `valueText` gives it. */
  private text(type: ValueType, field: number): string {
    const column = `c${field}`;
    if (type === "Date") return this.timeText(`(${column}::HUGEINT * 1000000)`);
    if (type === "Timestamp") return this.timeText(`${column}::HUGEINT`);
    if (type !== "Number") return `${column}::VARCHAR`;
    return `CASE WHEN isnan(${column}) THEN 'NaN'
      WHEN ${column} = 0 AND contains(exact, '"${field}":"-0"') THEN '-0.0'
      ELSE replace(${column}::VARCHAR, 'inf', 'Infinity') END`;
  }

  /** As `localTimeText` gives it: before 1900 with today's standard offset, and before October 1582 Julian. */
  private timeText(nanos: string): string {
    const fraction = `((${nanos} % 1000000000 + 1000000000) % 1000000000)`;
    const micros = `((${nanos} - ${fraction}) // 1000)::BIGINT`;
    const { standardOffset } = timeZoneNamed(this.timeZone).facts;
    const clock = `CASE WHEN ${micros} < ${HISTORY_START * 1000} THEN make_timestamp(${micros} + ${standardOffset * 1000})
      ELSE timezone(${sqlText(this.timeZone)}, make_timestamptz(${micros})) END`;
    const digits = `lpad(${fraction}::VARCHAR, 9, '0')`;
    return `${dateText(`(${clock})::DATE`)} || strftime(${clock}, ' %H:%M:%S') || CASE WHEN ${fraction} = 0 THEN ''
      WHEN ${fraction} % 1000000 = 0 THEN '.' || left(${digits}, 3) ELSE '.' || ${digits} END`;
  }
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

/** A subquery for row numbers. One text parses far faster than as many literals. */
export function sqlRows(rows: readonly RowNumber[]): string {
  return `(SELECT unnest('[${rows.filter(Number.isSafeInteger).join(",")}]'::BIGINT[]))`;
}

function literal(key: SortKey): string {
  if (typeof key === "string") return sqlText(key);
  return typeof key === "number" ? sqlDouble(key) : `(${key})`;
}
