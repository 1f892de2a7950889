import { Signal } from "@lumino/signaling";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { Currency } from "../../../kernel-lib/src/protocol/caches-panel";
import { MemorySource } from "../../../kernel-lib/src/protocol/memory-source";
import type { GeometrySummary, LayerSource, RowNumber } from "../../../kernel-lib/src/protocol/requests";
import type { LayerInfo, LayerSnapshot } from "../../../kernel-lib/src/protocol/result";
import { type View, WHOLE_VIEW } from "../../../kernel-lib/src/protocol/view";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";
import { type ColourBy, Colouring } from "./colouring";

export type LayerChange =
  | "source"
  | "view"
  | "selection"
  | "geometryField"
  | "summary"
  | "currency"
  /** Colour, opacity, visibility or `colourBy`. */
  | "style"
  /** The table's mode, or the selection or extent that it follows. A change of `view` is not told twice. */
  | "tableView"
  | "preview"
  | "columns";

export type TableMode = "all" | "selected" | "inView";

export type LayerStyle = Pick<LayerModel, "colour" | "opacity" | "isVisible">;

/** Where a selection was made. The other side brings it into view. */
export type SelectionOrigin = "table" | "map" | "other";

/** One stream's rows, and all that the user has chosen about them. Views change it only by its methods. */
export class LayerModel extends Owner {
  readonly changed = new Signal<this, LayerChange>(this);
  readonly info: LayerInfo;

  source: LayerSource;
  /** Why the kernel could not open the rows that it has, such as a damaged cache. */
  sourceFault: string | null = null;
  /** The kernel's latest word on whether its rows are still the pipeline's. */
  currency: Currency | null = null;
  view: View = WHOLE_VIEW;
  isVisible = true;
  /** The next click on a hop replaces it. */
  isPreview = false;
  /** From 0 to 1. */
  opacity = 1;
  /** Null while the layer has one colour. */
  colouring: Colouring | null = null;
  tableMode: TableMode = "all";
  /** What the map has in sight; null while it shows no map in this layer's coordinates. */
  mapExtent: Extent | null = null;
  hiddenColumns: ReadonlySet<number> = new Set();
  geometryField: number | null;
  /** Of the geometry field; null until it is known. */
  summary: GeometrySummary | null = null;
  summaryError: string | null = null;
  selection: ReadonlySet<RowNumber> = new Set();
  /** The selected row whose details are shown. */
  currentRow: RowNumber | null = null;
  selectionOrigin: SelectionOrigin = "other";
  /** The widths that the user gave to columns, by field position. */
  readonly columnWidths = new Map<number, number>();

  private readonly snapshotSource: MemorySource;
  private readonly summarising = this.own(
    new LatestTask((message) => {
      this.summaryError = message;
      this.changed.emit("summary");
    }),
  );

  constructor(
    readonly snapshot: LayerSnapshot,
    public colour: string,
  ) {
    super();
    this.info = snapshot.info;
    this.source = this.snapshotSource = new MemorySource(snapshot);
    this.geometryField = this.info.geometryFields[0] ?? null;
    this.own({ dispose: () => this.colouring?.dispose() });
    this.summarise();
  }

  get colourBy(): ColourBy | null {
    return this.colouring?.colourBy ?? null;
  }

  get colourField(): number | null {
    return this.colouring?.field ?? null;
  }

  /** What has changed since its rows were made, as far as a kernel has said. */
  get outdated(): string[] {
    return this.currency?.outdated ?? [];
  }

  /** With the kernel's latest verdict. */
  get presentInfo(): LayerInfo {
    return { ...this.info, freshness: this.currency?.freshness ?? this.info.freshness };
  }

  get isLive(): boolean {
    return this.source !== this.snapshotSource;
  }

  /** The rows that the present source has. */
  get availableRows(): number {
    return this.isLive ? this.info.rowCount : this.snapshot.rows.length;
  }

  /** While the table shows the view whose rows the snapshot holds, and has no others: how many rows it has. */
  get savedViewCount(): number | undefined {
    const { view, viewRows } = this.snapshot;
    const isSavedView =
      view && JSON.stringify({ ...WHOLE_VIEW, ...view, sort: [] }) === JSON.stringify(this.mapView);
    return !this.isLive && isSavedView ? viewRows?.total : undefined;
  }

  /** The present source lacks rows that pass the filters. */
  get isPartial(): boolean {
    return this.availableRows < (this.savedViewCount ?? this.info.rowCount);
  }

  get isSummarising(): boolean {
    return this.summarising.isRunning;
  }

  get isFiltered(): boolean {
    return this.view.search !== "" || this.view.filters.length > 0;
  }

  /** For the map, where order makes no difference. */
  get mapView(): View {
    const { filters, search } = this.view;
    return { sort: [], filters, search };
  }

  /** The view, narrowed as the table's mode asks. */
  get tableView(): View {
    const { view, tableMode, geometryField: field, mapExtent: extent } = this;
    if (tableMode === "all") return view;
    if (tableMode === "selected") return { ...view, rows: [...this.selection].sort((a, b) => a - b) };
    return field !== null && extent ? { ...view, within: { field, extent } } : { ...view, rows: [] };
  }

  get isTouched(): boolean {
    const isArranged = this.view.sort.length > 0 || this.tableMode !== "all";
    const hasOtherGeometry = this.geometryField !== (this.info.geometryFields[0] ?? null);
    return this.isFiltered || isArranged || hasOtherGeometry || this.selection.size > 0;
  }

  /** Whether the present source has it. */
  hasRow(row: RowNumber): boolean {
    return this.isLive ? row < this.info.rowCount : this.snapshotSource.has(row);
  }

  /** Null goes back to the snapshot. */
  useLiveSource(live: LayerSource | null, fault: string | null = null): void {
    const source = live ?? this.snapshotSource;
    if (source === this.source && fault === this.sourceFault) return;
    this.sourceFault = fault;
    this.source = source;
    const kept = [...this.selection].filter((row) => this.hasRow(row));
    if (kept.length < this.selection.size) this.select(kept, "other", this.currentRow);
    this.refresh();
  }

  setCurrency(currency: Currency): void {
    this.currency = currency;
    this.changed.emit("currency");
  }

  /** Has every view ask for its rows again. */
  refresh(): void {
    this.summarise();
    this.classify();
    this.changed.emit("source");
  }

  updateView(change: Partial<View>): void {
    const view = { ...this.view, ...change };
    if (JSON.stringify(view) === JSON.stringify(this.view)) return;
    const before = JSON.stringify(this.mapView);
    this.view = view;
    if (JSON.stringify(this.mapView) !== before) this.classify();
    this.changed.emit("view");
  }

  /** Ascending, descending, then off. With `addKey` the other keys stay. */
  cycleSort(field: number, addKey: boolean): void {
    const keys = addKey ? this.view.sort : this.view.sort.filter((key) => key.field === field);
    const key = keys.find((other) => other.field === field);
    if (!key) this.updateView({ sort: [...keys, { field, descending: false }] });
    else if (key.descending) this.updateView({ sort: keys.filter((other) => other !== key) });
    else
      this.updateView({ sort: keys.map((other) => (other === key ? { field, descending: true } : other)) });
  }

  select(rows: RowNumber[], origin: SelectionOrigin, current: RowNumber | null = null): void {
    this.selection = new Set(rows);
    this.currentRow = current !== null && this.selection.has(current) ? current : (rows.at(-1) ?? null);
    this.selectionOrigin = origin;
    this.changed.emit("selection");
    if (this.tableMode === "selected") this.changed.emit("tableView");
  }

  /** Shows another of the selected rows, and keeps the selection. */
  setCurrentRow(row: RowNumber, origin: SelectionOrigin): void {
    if (!this.selection.has(row)) return;
    this.currentRow = row;
    this.selectionOrigin = origin;
    this.changed.emit("selection");
  }

  toggle(row: RowNumber, origin: SelectionOrigin): void {
    const others = [...this.selection].filter((other) => other !== row);
    if (others.length < this.selection.size) this.select(others, "other", this.currentRow);
    else this.select([...others, row], origin);
  }

  setGeometryField(field: number): void {
    if (field === this.geometryField) return;
    this.geometryField = field;
    this.summary = null;
    this.summarise();
    this.changed.emit("geometryField");
    if (this.tableMode === "inView") this.changed.emit("tableView");
  }

  setStyle(style: Partial<LayerStyle>): void {
    Object.assign(this, style);
    this.changed.emit("style");
  }

  setPreview(isPreview: boolean): void {
    if (isPreview === this.isPreview) return;
    this.isPreview = isPreview;
    this.changed.emit("preview");
  }

  setColourField(field: number | null): void {
    if (field === this.colourField) return;
    this.colouring?.dispose();
    this.colouring = field === null ? null : new Colouring(field, () => this.changed.emit("style"));
    this.classify();
    this.changed.emit("style");
  }

  setTableMode(mode: TableMode): void {
    if (mode === this.tableMode) return;
    this.tableMode = mode;
    this.changed.emit("tableView");
  }

  setMapExtent(extent: Extent | null): void {
    if (String(extent) === String(this.mapExtent)) return;
    this.mapExtent = extent;
    if (this.tableMode === "inView") this.changed.emit("tableView");
  }

  setHiddenColumns(fields: Iterable<number>): void {
    this.hiddenColumns = new Set(fields);
    this.changed.emit("columns");
  }

  private summarise(): void {
    const field = this.geometryField;
    if (field === null) return;
    this.summaryError = null;
    this.summarising.run(
      (signal) => this.source.geometry({ field, provisional: true }, signal),
      (summary) => {
        this.summary = summary;
        if (summary.progress !== undefined) this.summarise();
        this.changed.emit("summary");
      },
    );
  }

  private classify(): void {
    this.colouring?.load(this.source, this.mapView);
  }
}
