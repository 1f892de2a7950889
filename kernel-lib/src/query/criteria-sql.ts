import type { Criteria } from "../protocol/criteria";
import { ruleKey } from "../protocol/legend";
import type { ColourBy, LegendRule, RowNumber } from "../protocol/requests";
import {
  fieldAt,
  filterOperand,
  GEOMETRY_TEXT,
  isExactMatch,
  isTextType,
  searchFilters,
} from "../protocol/row-filter";
import { isGeometryTrait, lengthOfTrait } from "../protocol/traits";
import type { Filter } from "../protocol/view";
import { isIrregularSql, keySql, valueColumn } from "../store/column-sql";
import { sqlDouble, sqlText } from "../system/duckdb";
import type { Field } from "../values/field";
import type { SortKey } from "../values/sort-key";
import { baseLettersSql, containsSql, utf16Length } from "./text-sql";

const COMPARISONS = { eq: "=", ne: "IS DISTINCT FROM", lt: "<", le: "<=", gt: ">", ge: ">=" };
/** A longer list of values, such as those of a selection, becomes a join. */
const MAX_ALTERNATIVES = 16;

export type GeometryTraitSql = (field: number, trait: string) => string;

/** It tells conditions apart, and fails if it is run. */
const nameOfTrait: GeometryTraitSql = (field, trait) => `geometry_trait(${field}, ${sqlText(trait)})`;

/** The rules of protocol/row-filter.ts as SQL over a store's columns. */
export class CriteriaSql {
  constructor(
    private readonly fields: readonly Field[],
    private readonly timeZone: string,
    private readonly geometryFields: readonly number[] = [],
  ) {}

  /** `within` is left to the caller, and so are the traits of geometry. */
  where({ groups, search, rows }: Criteria, geometryTrait: GeometryTraitSql = nameOfTrait): string {
    const anyOf = (group: Filter[]): string => {
      const isLong = group.filter(isExactMatch).length > MAX_ALTERNATIVES;
      const others = isLong ? group.filter((filter) => !isExactMatch(filter)) : group;
      const tests = new Set(others.map((filter) => this.filter(filter, geometryTrait)));
      if (isLong) tests.add(this.among(group.filter(isExactMatch)));
      return `(${[...tests].join(" OR ") || "false"})`;
    };
    const listed = rows ? [`n IN ${sqlRows(rows)}`] : [];
    return (
      [...listed, ...groups.map(anyOf), ...(search ? [this.search(search)] : [])].join(" AND ") || "true"
    );
  }

  /** As `classifier` gives it. */
  classOf({ field, classes }: ColourBy): string {
    const { type } = fieldAt(this.fields, field);
    const key = keySql(type, field);
    const compare = (operator: string, text?: string): string =>
      text === undefined ? "true" : `${key} ${operator} ${keyLiteral(ruleKey(text, type))}`;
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

  /** As `orderKeys` gives them. */
  orderBy({ sort }: Criteria): string[] {
    return sort.flatMap(({ field, descending }) => {
      const { type } = fieldAt(this.fields, field);
      const key = keySql(type, field);
      const keys = isTextType(type) ? [baseLettersSql(key), key] : [key];
      return keys.map((each) => `${each} ${descending ? "DESC" : "ASC"} NULLS LAST`);
    });
  }

  private search(text: string): string {
    const tests = searchFilters(text, this.fields).map((filter) => {
      const test = this.filter(filter, nameOfTrait);
      if (!this.geometryFields.includes(filter.field)) return test;
      return `(${test} AND NOT regexp_matches(${valueColumn(filter.field)}::VARCHAR, ${sqlText(GEOMETRY_TEXT.source)}, 'i'))`;
    });
    return `(${tests.join(" OR ") || "false"})`;
  }

  private among(filters: readonly Filter[]): string {
    const [{ field }] = filters;
    const values = filters.map((filter) => keyLiteral(filterOperand(filter, this.fields, this.timeZone)));
    return `${keySql(this.fields[field].type, field)} IN (SELECT unnest([${values.join(",")}]))`;
  }

  private filter(filter: Filter, geometryTrait: GeometryTraitSql): string {
    const operand = filterOperand(filter, this.fields, this.timeZone);
    const { field, operator, matchCase } = filter;
    const { type } = this.fields[field];
    const key = keySql(type, field);
    if (operator === "is") {
      const trait = String(operand);
      return isGeometryTrait(trait) ? geometryTrait(field, trait) : this.trait(field, trait);
    }
    if (operator === "isNull") return `${key} IS NULL`;
    if (operator === "notNull") return `${key} IS NOT NULL`;
    if (operator === "contains")
      return containsSql(type, field, { text: String(operand), matchCase }, this.timeZone);
    const compared = isTextType(type) && !matchCase ? `lower(${key})` : key;
    return `${compared} ${COMPARISONS[operator]} ${keyLiteral(operand)}`;
  }

  /** As `hasTrait` gives it. */
  private trait(field: number, trait: string): string {
    const isText = isTextType(this.fields[field].type);
    const [column, isUnconverted] = [valueColumn(field), isIrregularSql(field, "unconverted")];
    const length = lengthOfTrait(trait);
    if (length !== undefined) return isText ? `${utf16Length(column)} = ${length}` : "false";
    if (trait === "unconverted") return isUnconverted;
    const isFilled = `(${isText ? `coalesce(${column} <> '', false)` : `${column} IS NOT NULL`} OR ${isUnconverted})`;
    return trait === "filled" ? isFilled : `NOT ${isFilled}`;
  }
}

/** A subquery for row numbers. One text parses far faster than as many literals. */
function sqlRows(rows: readonly RowNumber[]): string {
  return `(SELECT unnest('[${rows.filter(Number.isSafeInteger).join(",")}]'::BIGINT[]))`;
}

export function keyLiteral(key: SortKey): string {
  if (typeof key === "string") return sqlText(key);
  return typeof key === "number" ? sqlDouble(key) : `(${key})`;
}
