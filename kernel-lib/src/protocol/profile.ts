import type { Extent } from "../geometry/shape";
import type { Filter } from "./view";

/** A number of rows, and the filters on the field that give exactly those. A very long value has none. */
export interface Figure {
  label: string;
  count: number;
  filters?: Omit<Filter, "field">[];
}

/** `row` is the first that has the value. */
export type ValueFigure = Figure & { row: number };

export interface GeometryProfile {
  types: Figure[];
  dimensions: Figure[];
  /** Each with the extent in its own coordinates. */
  srids: (Figure & { extent: Extent | null })[];
  /** Valid, invalid, empty and malformed. */
  states: Figure[];
  reasons: Figure[];
}

export interface FieldProfile {
  /** The field's position. */
  field: number;
  /** As Hop counts them: with the empty strings, unless the pipeline tells them apart. */
  nulls: Figure;
  nonNulls: Figure;
  /** The empty strings, and the text that lazy conversion could not read, if there is any. */
  oddities: Figure[];
  distinct: number;
  min?: ValueFigure;
  max?: ValueFigure;
  /** In UTF-16 units, as Hop counts. */
  minLength?: Figure & { length: number };
  maxLength?: Figure & { length: number };
  /** The commonest first. */
  top: ValueFigure[];
  /** Ranges of equal width, for numbers and times. */
  histogram: Figure[];
  geometry?: GeometryProfile;
}
