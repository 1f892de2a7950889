import type { Field } from "../values/field";
import type { Filter, Grouping, View } from "./view";

export interface Group {
  /** One per field of `by`. Null for null. */
  labels: (string | null)[];
  /** Where it lies on an axis: a number, or a time as milliseconds on the layer's clocks. Null if it has no place there. */
  places: (number | null)[];
  count: number;
  sum: string | null;
  /** They give exactly its rows. A very long value has none. */
  filters?: Filter[];
}

export interface Groups {
  /** In the order of their values. */
  groups: Group[];
  /** Of these, `groups` has the largest. */
  total: number;
}

/** A chart as a notebook saves it, so that it shows without a kernel. */
export interface SavedChart {
  grouping: Grouping;
  /** With the view that they are of. Absent where rows may not be saved. */
  shown?: Groups & { view: Pick<View, "filters" | "search"> };
}

/** Such as "Sum of amount by canton". */
export function groupingLabel({ by, sum }: Grouping, fields: readonly Field[]): string {
  return `${sum === undefined ? "Rows" : `Sum of ${fields[sum].name}`} by ${by.map((field) => fields[field].name).join(" and ")}`;
}
