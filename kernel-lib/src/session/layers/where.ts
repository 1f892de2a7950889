import { UsageError } from "../../errors";
import { whereOfEntries } from "../../protocol/cell-code";
import type { Condition } from "../../protocol/criteria";
import { BigDecimal } from "../../values/big-decimal";
import { Timestamp } from "../../values/timestamp";

export type WhereValue = string | number | bigint | boolean | Date | BigDecimal | Timestamp | null;

export interface Comparison {
  eq?: WhereValue;
  /** Nulls pass, unless the value is null. */
  ne?: WhereValue;
  lt?: WhereValue;
  le?: WhereValue;
  gt?: WhereValue;
  ge?: WhereValue;
  contains?: string;
  /** A trait, such as "invalid", "Polygon", "SRID 2056" or "length 5". */
  is?: string;
  /** By default `contains` ignores case, and the others do not. */
  matchCase?: boolean;
}

/** By field name: the value that it must equal, a list of such values, or comparisons that must all hold. */
export type FieldTests = Record<string, WhereValue | readonly WhereValue[] | Comparison>;

/** Of a list, all must hold. */
export type Where = FieldTests | readonly FieldTests[];

const OPERATORS = ["eq", "ne", "lt", "le", "gt", "ge", "contains", "is"] as const;

export function conditionsOf(where: Where = {}): Condition[] {
  return [where]
    .flat()
    .flatMap((tests) => Object.entries(tests))
    .flatMap(([field, wanted]): Condition[] => {
      if (Array.isArray(wanted)) return [{ field, anyOf: wanted.map((value) => test(field, "eq", value)) }];
      if (typeof wanted !== "object" || isValue(wanted))
        return [{ field, anyOf: [test(field, "eq", wanted)] }];
      const { matchCase, ...comparisons } = wanted as Comparison;
      if (matchCase !== undefined && typeof matchCase !== "boolean")
        throw new UsageError(`where.${field}.matchCase needs true or false.`);
      return Object.entries(comparisons).map(([name, value]) => {
        const operator = OPERATORS.find((known) => known === name);
        if (!operator)
          throw new UsageError(`where.${field} has "${name}". The comparisons are ${OPERATORS.join(", ")}.`);
        return { field, anyOf: [test(field, operator, value, matchCase)] };
      });
    });
}

/** The inverse of `conditionsOf`. Values stay text, which is read as the field's type. */
export function whereOfConditions(conditions: readonly Condition[]): Where {
  const entries = conditions.map(({ field, anyOf }): [string, FieldTests[string]] => {
    if (anyOf.length !== 1) return [field, anyOf.map(({ value }) => value ?? null)];
    const [{ operator, value = null, matchCase }] = anyOf;
    if (value === null) return [field, operator === "isNull" ? null : { ne: null }];
    const isUsual = matchCase === (operator !== "contains");
    if (operator === "eq" && isUsual) return [field, value];
    return [field, { [operator]: value, ...(!isUsual && { matchCase }) }];
  });
  return whereOfEntries(entries);
}

function isValue(value: unknown): value is WhereValue {
  if (value === null || value instanceof Date || value instanceof BigDecimal || value instanceof Timestamp)
    return true;
  return ["string", "number", "bigint", "boolean"].includes(typeof value);
}

function test(
  field: string,
  operator: (typeof OPERATORS)[number],
  value: unknown,
  matchCase = operator !== "contains",
): Condition["anyOf"][number] {
  if (!isValue(value)) throw new UsageError(`where.${field} needs a text, number, boolean, date or null.`);
  if (value === null) {
    if (operator === "eq" || operator === "ne") return { operator: operator === "eq" ? "isNull" : "notNull" };
    throw new UsageError(`where.${field} compares with null, which only eq and ne can do.`);
  }
  if (value instanceof Date && Number.isNaN(value.getTime()))
    throw new UsageError(`where.${field} is an invalid date.`);
  return {
    operator,
    value: value instanceof Date ? value.toISOString() : String(value),
    matchCase,
  };
}
