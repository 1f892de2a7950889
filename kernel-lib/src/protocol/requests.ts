import type { Extent, FlatShape } from "../geometry/shape";
import type { WireRow } from "../values/wire";
import type { Groups } from "./chart";
import type { CrsDefinitions } from "./result";
import type { Grouping, View } from "./view";

/** A row's number is its position in capture order, from 0. It is the same in every view. */
export type RowNumber = number;

export interface PageRequest {
  view: View;
  offset: number;
  /** At most 10,000, or 100,000 with no fields. */
  limit: number;
  /** The cells are only those, in that order. */
  fields?: number[];
  /** Allows an answer before the view's rows are counted. */
  provisional?: boolean;
}

export interface Page {
  /** The rows in the whole view, or with `isUncounted`, those found so far. */
  total: number;
  /** The view may have more rows. A page of no rows counts them. */
  isUncounted?: boolean;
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

/** A scene's shapes count this many steps to the CSS pixel. */
export const SCENE_STEPS = 16;

/** A picture of an extent, with a cell for each device pixel. Its planes are one byte per cell, top row first. */
export interface Coverage {
  columns: number;
  rows: number;
  /**
   * Deflated, as base64. The upper four bits say how strongly lines and polygons colour the cell. The lower four
   * are the number of binary digits in the count of points and tiny features there.
   */
  cells: string;
  /** Likewise, the class of a feature in the cell. */
  classes?: string;
}

/** Everything of a view that lies in a rectangle: as shapes or, if those are too many, as coverage. */
export interface Scene {
  /** Cut to the rectangle and thinned to its pixels, in whole `SCENE_STEPS` from its top left. */
  shapes: ({ row: RowNumber; class?: number } & Partial<FlatShape>)[];
  coverage?: Coverage;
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

/** Of a number field's values, as text. Nulls do not count. */
export interface Totals {
  count: number;
  sum: string;
  mean: string;
  isMeanRounded: boolean;
  min: string;
  max: string;
}

export interface SceneRequest extends MapRequest {
  /** The extent's size in CSS pixels. */
  width: number;
  height: number;
  /** Device pixels to the CSS pixel. */
  pixelRatio?: number;
  colourBy?: ColourBy;
  /** Allows a provisional scene, if its `progress` is greater than this. */
  after?: number;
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
  page(request: PageRequest, signal?: AbortSignal): Promise<Page>;
  /** Whole values, in the order asked. */
  rows(request: { rows: RowNumber[] }, signal?: AbortSignal): Promise<WireRow[]>;
  /** Where a row stands in a view, or null if the view leaves it out. */
  position(request: { view: View; row: RowNumber }, signal?: AbortSignal): Promise<number | null>;
  /** With `provisional` the answer may come early, and then has `progress`. Each next one has more. */
  geometry(request: { field: number; provisional?: boolean }, signal?: AbortSignal): Promise<GeometrySummary>;
  scene(request: SceneRequest, signal?: AbortSignal): Promise<Scene>;
  /** The rows whose geometry touches a small rectangle: at most 100, the smallest first. With `provisional`, of the rows that the map has so far. */
  pick(request: MapRequest & { provisional?: boolean }, signal?: AbortSignal): Promise<RowNumber[]>;
  /** The first `limit` rows, in capture order, whose geometry touches a rectangle, and how many do. */
  box(
    request: MapRequest & { limit: number },
    signal?: AbortSignal,
  ): Promise<{ rows: RowNumber[]; total: number }>;
  /** The extent of a view's geometry in map coordinates; null if none of it is drawn. */
  extent(request: { view: View; field: number }, signal?: AbortSignal): Promise<Extent | null>;
  /** Classes for colouring by any field, none of them empty: values or ranges ascending, then other and null. */
  legend(request: { view: View; field: number }, signal?: AbortSignal): Promise<LegendClass[]>;
  /** Of a number field. Null if the view has no value in it. */
  totals(request: { view: View; field: number }, signal?: AbortSignal): Promise<Totals | null>;
  groups(request: { view: View; grouping: Grouping }, signal?: AbortSignal): Promise<Groups>;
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
  "extent",
  "legend",
  "totals",
  "groups",
];

/** What the user has done in a widget, for `layer.selection()` and `layer.export()`. */
export interface WidgetState {
  /** As the table has it, with "Selected only" or "In view". */
  view: View;
  selection: RowNumber[];
  /** The one on the map. */
  geometryField?: number;
}

/** Who asks. Several widgets may show one layer, each in a state of its own. */
export interface Viewer {
  widget: string;
  /** The `viewId` in the snapshot that the widget shows. */
  viewId?: string;
}

export type LayerRequest = { layer: string; viewer?: Viewer } & (
  | { [M in LayerMethod]: { method: M; params: Parameters<LayerSource[M]>[0] } }[LayerMethod]
  /** Answers true if this kernel has the layer's rows, and false if only the snapshot is left. */
  | { method: "open"; params?: undefined }
  /** Ends the widget's `open`, so that a cache is no longer protected for this widget, and forgets the widget's state. */
  | { method: "close"; params?: undefined }
  | { method: "setState"; params: WidgetState }
);
