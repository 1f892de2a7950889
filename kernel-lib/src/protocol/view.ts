import type { Extent } from "../geometry/shape";

export const FILTER_OPERATORS = [
  "eq",
  "ne",
  "lt",
  "le",
  "gt",
  "ge",
  "contains",
  "isNull",
  "notNull",
  /** Its value is a trait: see traits.ts. */
  "is",
] as const;

export type FilterOperator = (typeof FILTER_OPERATORS)[number];

export interface Filter {
  /** The field's position: names may differ only in case. */
  field: number;
  operator: FilterOperator;
  /** As the user typed it; read as the field's type. */
  value?: string;
  /** Text ignores case unless this is set. */
  matchCase?: boolean;
}

export interface SortKey {
  field: number;
  descending: boolean;
}

export const CHART_KINDS = ["table", "bar", "line", "scatter"] as const;

/** How a layer's rows are summed up, and shown. */
export interface Grouping {
  kind: (typeof CHART_KINDS)[number];
  /** One field or two. A scatter chart has x and y. */
  by: number[];
  /** A number field to add up, beside the count. */
  sum?: number;
}

/** Which rows of a layer are shown, in which order. Nulls sort last, and capture order breaks ties. */
export interface View {
  sort: SortKey[];
  /** A row must pass all of them. */
  filters: Filter[];
  /** Text that some cell must contain, ignoring case. Empty matches every row. */
  search: string;
  /** Only the rows with these numbers. */
  rows?: number[];
  /** Only the rows whose geometry in this field touches the extent, which is in map coordinates. */
  within?: { field: number; extent: Extent };
  /** What stands beside the table. It changes no row. */
  chart?: Grouping;
}

export const WHOLE_VIEW: View = { sort: [], filters: [], search: "" };
