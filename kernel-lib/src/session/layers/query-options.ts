import { z } from "zod";
import { checkGrouping } from "../../protocol/groups";
import { CHART_KINDS, type Grouping } from "../../protocol/view";
import { type Field, requireField } from "../../values/field";
import { checker, countShape, whereShape } from "../checker";
import type { Where } from "./where";

export interface RowsOptions {
  offset?: number;
  limit?: number;
}

export interface QueryOptions extends RowsOptions {
  where?: Where;
  /** Text that some cell must contain, ignoring case. */
  search?: string;
  /** Only the rows that are selected in the table or on the map. */
  selected?: boolean;
  /** A name sorts ascending. Nulls come last, and capture order breaks ties. */
  sort?: string | (string | { field: string; descending?: boolean })[];
}

export interface ChartOptions {
  /** "table" lists the groups. By default "bar". */
  kind?: "table" | "bar" | "line" | "scatter";
  /** The field whose values are the groups. A scatter chart has two, and a table may. */
  by: string | string[];
  /** A number field to add up. Otherwise rows are counted. */
  sum?: string;
}

export interface ShowOptions extends Pick<QueryOptions, "where" | "search" | "sort"> {
  chart?: ChartOptions;
}

const checkChartOptions = checker<ChartOptions>({
  kind: z.enum(CHART_KINDS),
  by: z.union([z.string(), z.array(z.string())]),
  sum: z.string(),
});

/** @internal */
export function groupingOf(chart: ChartOptions, fields: readonly Field[]): Grouping {
  const { kind = "bar", by = [], sum } = checkChartOptions(chart);
  const grouping = {
    kind,
    by: [by].flat().map((name) => requireField(fields, name)),
    ...(sum !== undefined && { sum: requireField(fields, sum) }),
  };
  checkGrouping(grouping, fields);
  return grouping;
}

const rows = { offset: countShape, limit: countShape };

export const checkRowsOptions = checker<RowsOptions>(rows);

export const checkQueryOptions = checker<QueryOptions>({
  ...rows,
  where: whereShape,
  search: z.string(),
  selected: z.boolean(),
  sort: z.union([
    z.string(),
    z.array(z.union([z.string(), z.strictObject({ field: z.string(), descending: z.boolean().optional() })])),
  ]),
});
