import type { Field } from "../values/field";
import { requireField } from "../values/fields";
import type { Filter, View } from "./view";

/** A view that can also say "or": a row must pass one filter of each group. */
export interface Criteria extends Omit<View, "filters"> {
  groups: Filter[][];
}

/** One group of filters, on a field given by name. */
export interface Condition {
  field: string;
  anyOf: Omit<Filter, "field">[];
}

export function criteriaOf({ filters, ...rest }: View): Criteria {
  return { groups: filters.map((filter) => [filter]), ...rest };
}

export function filterGroups(conditions: readonly Condition[], fields: readonly Field[]): Filter[][] {
  return conditions.map(({ field, anyOf }) => {
    const position = requireField(fields, field);
    return anyOf.map((filter) => ({ ...filter, field: position }));
  });
}

export const COMPARISON_SIGNS = { eq: "=", ne: "≠", lt: "<", le: "≤", gt: ">", ge: "≥" };

const OPERATOR_LABELS = {
  ...COMPARISON_SIGNS,
  contains: "contains",
  isNull: "is null",
  notNull: "is not null",
  is: "is",
};

export function conditionLabel({ field, anyOf }: Condition): string {
  const tests = anyOf.map(
    ({ operator, value }) => `${OPERATOR_LABELS[operator]}${value === undefined ? "" : ` ${value}`}`,
  );
  return `${field} ${tests.join(" or ") || "in an empty list"}`;
}
