import { UsageError } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { whereOfEntries } from "../../protocol/cell-code";
import type { FieldFilter } from "../../protocol/criteria";
import { BigDecimal } from "../../values/big-decimal";
import { Timestamp } from "../../values/timestamp";
import { type ConvertedValue, Unconverted } from "../../values/value";
import { isRecord } from "../checker";

/** Any value of a row fits the type. Geometry and bytes are refused when the call is made. */
export type WhereValue = ConvertedValue;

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

/** Throws for all that it does not understand, which would otherwise match every row. */
export function conditionsOf(where?: Where): FieldFilter[] {
  if (where === undefined) return [];
  const all = [where].flat();
  if (all.length === 0 || !all.every((tests) => isRecord(tests) && Object.keys(tests).length > 0))
    throw new UsageError(
      'where needs a field and its test, as in { canton: "SO" }. Leave it out for all rows.',
    );
  return all
    .flatMap((tests) => Object.entries(tests))
    .flatMap(([field, wanted]): FieldFilter[] => {
      if (Array.isArray(wanted)) return [{ field, anyOf: wanted.map((value) => test(field, "eq", value)) }];
      if (!isRecord(wanted) || isValue(wanted)) return [{ field, anyOf: [test(field, "eq", wanted)] }];
      const { matchCase, ...comparisons } = wanted as Comparison;
      if (matchCase !== undefined && typeof matchCase !== "boolean")
        throw new UsageError(`where.${field}.matchCase needs true or false.`);
      if (Object.keys(comparisons).length === 0)
        throw new UsageError(`where.${field} has no comparison. They are ${OPERATORS.join(", ")}.`);
      return Object.entries(comparisons).map(([name, value]) => {
        const operator = OPERATORS.find((known) => known === name);
        if (!operator)
          throw new UsageError(`where.${field} has "${name}". The comparisons are ${OPERATORS.join(", ")}.`);
        return { field, anyOf: [test(field, operator, value, matchCase)] };
      });
    });
}

/** The inverse of `conditionsOf`. Values stay text, which is read as the field's type. */
export function whereOfConditions(conditions: readonly FieldFilter[]): Where {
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
  return (
    value === null ||
    [Date, BigDecimal, Timestamp, Uint8Array, Geometry, Unconverted].some((kind) => value instanceof kind) ||
    ["string", "number", "bigint", "boolean"].includes(typeof value)
  );
}

function test(
  field: string,
  operator: (typeof OPERATORS)[number],
  value: unknown,
  matchCase = operator !== "contains",
): FieldFilter["anyOf"][number] {
  if (!isValue(value)) {
    throw new UsageError(
      `where.${field} needs a text, number, boolean, date or null, an array of them, or a comparison such as { contains: "x" }.`,
    );
  }
  if (value instanceof Geometry || value instanceof Uint8Array)
    throw new UsageError(`where.${field} cannot compare geometry or bytes. Name the rows by another field.`);
  if (value instanceof Unconverted)
    throw new UsageError(
      `where.${field} has a value that could not be read. Find those with { is: "unconverted" }.`,
    );
  if (value === null) {
    if (operator === "eq" || operator === "ne") return { operator: operator === "eq" ? "isNull" : "notNull" };
    throw new UsageError(`where.${field} compares with null, which only eq and ne can do.`);
  }
  if (value instanceof Date && Number.isNaN(value.getTime()))
    throw new UsageError(`where.${field} is an invalid date.`);
  return {
    operator,
    value: value instanceof Date ? value.toISOString().replace(/^\+/, "") : String(value),
    matchCase,
  };
}
