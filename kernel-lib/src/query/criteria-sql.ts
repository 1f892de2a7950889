import type { Criteria } from "../protocol/criteria";
import { ruleKey } from "../protocol/legend";
import type { ColourBy, LegendRule, RowNumber } from "../protocol/requests";
import { fieldAt, filterOperand, isTextType, searchFilters } from "../protocol/row-filter";
import { isGeometryTrait, lengthOfTrait } from "../protocol/traits";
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

export type GeometryTraitSql = (field: number, trait: string) => string;

/** It tells conditions apart, and fails if it is run. */
const nameOfTrait: GeometryTraitSql = (field, trait) => `geometry_trait(${field}, ${sqlText(trait)})`;

/** The length of a text as Java and JavaScript count it. */
export function utf16Length(text: string): string {
  const astral = `length(regexp_replace(${text}, '[^\\x{10000}-\\x{10FFFF}]', '', 'g'))`;
  return `(length(${text}) + CASE WHEN strlen(${text}) < length(${text}) + 3 THEN 0 ELSE ${astral} END)`;
}

/** The rules of protocol/row-filter.ts as SQL over a store's columns. */
export class CriteriaSql {
  constructor(
    private readonly fields: readonly Field[],
    private readonly timeZone: string,
  ) {}

  /** `within` is left to the caller, and so are the traits of geometry. */
  where({ groups, search, rows }: Criteria, geometryTrait: GeometryTraitSql = nameOfTrait): string {
    const all = search ? [...groups, searchFilters(search, this.fields)] : groups;
    const anyOf = (group: Filter[]): string =>
      `(${group.map((filter) => this.filter(filter, geometryTrait)).join(" OR ") || "false"})`;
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

  private filter(filter: Filter, geometryTrait: GeometryTraitSql): string {
    const operand = filterOperand(filter, this.fields, this.timeZone);
    const { field, operator, matchCase } = filter;
    const { type } = this.fields[field];
    const key = keySql(type, field);
    const cased = (text: string): string => (matchCase ? text : `lower(${text})`);
    if (operator === "is") {
      const trait = String(operand);
      return isGeometryTrait(trait) ? geometryTrait(field, trait) : this.trait(field, trait);
    }
    if (operator === "isNull") return `${key} IS NULL`;
    if (operator === "notNull") return `${key} IS NOT NULL`;
    if (operator !== "contains")
      return `${isTextType(type) ? cased(key) : key} ${COMPARISONS[operator]} ${literal(operand)}`;
    if (ALPHABETS[type]?.test(String(operand)) === false) return "false";
    return `contains(${cased(this.text(type, field))}, ${literal(operand)})`;
  }

  /** As `hasTrait` gives it. */
  private trait(field: number, trait: string): string {
    const isText = isTextType(this.fields[field].type);
    const isUnconverted = `coalesce(contains(exact, '"${field}":{"unconverted"'), false)`;
    const length = lengthOfTrait(trait);
    if (length !== undefined) return isText ? `${utf16Length(`c${field}`)} = ${length}` : "false";
    if (trait === "unconverted") return isUnconverted;
    const isFilled = `(${isText ? `coalesce(c${field} <> '', false)` : `c${field} IS NOT NULL`} OR ${isUnconverted})`;
    return trait === "filled" ? isFilled : `NOT ${isFilled}`;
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
function sqlRows(rows: readonly RowNumber[]): string {
  return `(SELECT unnest('[${rows.filter(Number.isSafeInteger).join(",")}]'::BIGINT[]))`;
}

function literal(key: SortKey): string {
  if (typeof key === "string") return sqlText(key);
  return typeof key === "number" ? sqlDouble(key) : `(${key})`;
}
