import type { Extent } from "../geometry/shape";
import type { WireRow, WireValue } from "../values/wire";
import type { CrsDefinitions } from "./result";
import type { View } from "./view";

/** A row's number is its position in capture order, from 0. It is the same in every view. */
export type RowNumber = number;

export interface Page {
  /** The rows in the whole view. */
  total: number;
  /** Cells as `cellText` gives them: shortened, and null for null. */
  rows: { row: RowNumber; cells: (string | null)[] }[];
}

/**
 * Map coordinates are Web Mercator when `georeferenced`. Otherwise no row has an SRID that we can
 * resolve, and they are the data's own coordinates.
 */
export interface GeometrySummary {
  georeferenced: boolean;
  /** In map coordinates; null when nothing can be drawn. */
  extent: Extent | null;
  /** Of the non-empty geometries, ascending; 0 is unknown. */
  srids: number[];
  crs: CrsDefinitions;
  /** By SRID: why its positions on the map are approximate. */
  crsCaveats?: Record<number, string>;
  /** Present if geometries without an SRID are drawn, and listed in `srids`, with this one. */
  assumedSrid?: number;
  /** `unplaced` rows have a geometry but no place on a georeferenced map. */
  counts: { drawn: number; null: number; empty: number; malformed: number; unplaced: number };
  /** Present while this is provisional: the fraction of the rows that it covers. Ask again. */
  progress?: number;
}

/** Everything of a view that lies in a rectangle: as shapes, and where those are too many, as coverage. */
export interface Scene {
  shapes: { row: RowNumber; geometry: WireValue; class?: number }[];
  /** Base64 of one byte per cell over the requested extent, top row first: features there, at most 255. */
  coverage?: { columns: number; rows: number; counts: string; classes?: string };
  /** Present while this is provisional: the fraction of the rows that it covers. Ask again. */
  progress?: number;
}

/** Which values belong to a class. Keys are sort keys as text. The first rule that fits a value counts. */
export type LegendRule =
  | { kind: "value"; key: string }
  | { kind: "range"; from?: string; below?: string }
  /** Any value but null. */
  | { kind: "other" }
  | { kind: "null" };

export type LegendClass = LegendRule & { label: string; count: number };

/** A feature's class is its position in `classes`, or their number if none fits. */
export interface ColourBy {
  field: number;
  classes: LegendRule[];
}

interface MayBeProvisional {
  /** Allows an early answer from a part of the rows, which then has `progress`. Each next one has more. */
  provisional?: boolean;
}

export interface SceneRequest extends MapRequest, MayBeProvisional {
  /** The extent's size in CSS pixels. */
  width: number;
  height: number;
  colourBy?: ColourBy;
}

export interface MapRequest {
  view: View;
  /** The geometry field's position. */
  field: number;
  /** In map coordinates. */
  extent: Extent;
}

/** What the widget asks of a layer. The kernel answers from the store, the browser from a snapshot. */
export interface LayerSource {
  /** With `fields`, the cells are only those, in that order. Row numbers alone may be 100,000. */
  page(
    request: { view: View; offset: number; limit: number; fields?: number[] },
    signal?: AbortSignal,
  ): Promise<Page>;
  /** Whole values, in the order asked. */
  rows(request: { rows: RowNumber[] }, signal?: AbortSignal): Promise<WireRow[]>;
  /** Where a row stands in a view, or null if the view leaves it out. */
  position(request: { view: View; row: RowNumber }, signal?: AbortSignal): Promise<number | null>;
  geometry(request: { field: number } & MayBeProvisional, signal?: AbortSignal): Promise<GeometrySummary>;
  scene(request: SceneRequest, signal?: AbortSignal): Promise<Scene>;
  /** The rows whose geometry touches a small rectangle: at most 100, the smallest first. */
  pick(request: MapRequest, signal?: AbortSignal): Promise<RowNumber[]>;
  /** The first `limit` rows, in capture order, whose geometry touches a rectangle, and how many do. */
  box(
    request: MapRequest & { limit: number },
    signal?: AbortSignal,
  ): Promise<{ rows: RowNumber[]; total: number }>;
  /** Classes for colouring by any field, none of them empty: values or ranges ascending, then other and null. */
  legend(request: { view: View; field: number }, signal?: AbortSignal): Promise<LegendClass[]>;
}

export type LayerMethod = keyof LayerSource;

export const LAYER_METHODS: readonly LayerMethod[] = [
  "page",
  "rows",
  "position",
  "geometry",
  "scene",
  "pick",
  "box",
  "legend",
];

/** What the user has done in a widget, for `layer.selection()` and `layer.export()`. */
export interface WidgetState {
  view: View;
  selection: RowNumber[];
}

export type LayerRequest = { layer: string } & (
  | { [M in LayerMethod]: { method: M; params: Parameters<LayerSource[M]>[0] } }[LayerMethod]
  /** Answers true if this kernel has the layer's rows, and false if only the snapshot is left. */
  | { method: "open"; params?: undefined }
  /** Ends one `open`, so that a cache is no longer protected for this widget. */
  | { method: "close"; params?: undefined }
  | { method: "setState"; params: WidgetState }
);
