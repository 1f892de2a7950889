import type { Extent } from "../geometry/shape";
import { cellText } from "../values/cell-text";
import type { Row } from "../values/value";
import { decodeRow } from "../values/wire";
import { extentsMeet, MAX_PICKED_ROWS, type Placement, Placer, savedCrs, worldCopies } from "./placement";
import type { LayerSource, RowNumber } from "./requests";
import type { LayerSnapshot } from "./result";
import { applyView } from "./row-filter";
import type { View } from "./view";

/** Answers the widget from a snapshot, as the kernel would from a store of the same rows. */
export class MemorySource implements LayerSource {
  private readonly values: Row[];
  private readonly placed = new Map<number, { placer: Placer; placements: (Placement | null)[] }>();
  private lastView?: { key: string; rows: RowNumber[] };

  constructor(private readonly snapshot: LayerSnapshot) {
    this.values = snapshot.rows.map((row) => decodeRow(row, snapshot.info.fields));
  }

  readonly page: LayerSource["page"] = async ({ view, offset, limit }) => {
    const shown = this.shown(view);
    const cells = (row: RowNumber): (string | null)[] =>
      this.values[row].map((value) => cellText(value, this.snapshot.info.timeZone));
    return {
      total: shown.length,
      rows: shown.slice(offset, offset + limit).map((row) => ({ row, cells: cells(row) })),
    };
  };

  readonly rows: LayerSource["rows"] = async ({ rows }) => rows.map((row) => this.snapshot.rows[row]);

  readonly position: LayerSource["position"] = async ({ view, row }) => {
    const position = this.shown(view).indexOf(row);
    return position < 0 ? null : position;
  };

  readonly geometry: LayerSource["geometry"] = async ({ field }) => this.place(field).placer.summary();

  readonly scene: LayerSource["scene"] = async ({ view, field, extent }) => ({
    shapes: this.near(view, field, extent).map(({ row }) => ({
      row,
      geometry: this.snapshot.rows[row][field],
    })),
  });

  readonly pick: LayerSource["pick"] = async ({ view, field, extent }) => {
    const area = ([minX, minY, maxX, maxY]: Extent): number => (maxX - minX) * (maxY - minY);
    return this.near(view, field, extent)
      .filter(({ row }) => this.place(field).placer.touches(this.values[row][field], extent))
      .sort((a, b) => area(a.extent) - area(b.extent) || a.row - b.row)
      .slice(0, MAX_PICKED_ROWS)
      .map(({ row }) => row);
  };

  private shown(view: View): RowNumber[] {
    const key = JSON.stringify(view);
    const { fields, timeZone } = this.snapshot.info;
    if (this.lastView?.key !== key)
      this.lastView = { key, rows: applyView(view, this.values, fields, timeZone) };
    return this.lastView.rows;
  }

  private place(field: number): { placer: Placer; placements: (Placement | null)[] } {
    let placed = this.placed.get(field);
    if (!placed) {
      const placer = new Placer(savedCrs(this.snapshot));
      placed = { placer, placements: this.values.map((row) => placer.add(row[field])) };
      this.placed.set(field, placed);
    }
    return placed;
  }

  /** The view's rows whose bounding boxes meet the extent, in capture order. */
  private near(view: View, field: number, extent: Extent): { row: RowNumber; extent: Extent }[] {
    const { placer, placements } = this.place(field);
    const { georeferenced } = placer.summary();
    const copies = worldCopies(extent, georeferenced);
    return this.shown(view)
      .toSorted((a, b) => a - b)
      .flatMap((row) => {
        const placement = placements[row];
        const isNear =
          placement?.georeferenced === georeferenced &&
          copies.some((copy) => extentsMeet(copy, placement.extent));
        return isNear ? [{ row, extent: placement.extent }] : [];
      });
  }
}
