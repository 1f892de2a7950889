import { Signal } from "@lumino/signaling";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { RowNumber } from "../../../kernel-lib/src/protocol/requests";
import type { LayerModel } from "../layers/layer-model";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";
import type { Sight } from "./camera";
import { Picture } from "./picture";
import { type MapTheme, readTheme, selectionStyle } from "./styles";

/** Draws a layer's selected rows over all layers, and knows where they are. */
export class Highlight extends Owner {
  /** Never while the extents are on their way. */
  readonly changed = new Signal<this, void>(this);
  private style = selectionStyle(readTheme());
  private readonly picture = this.own(new Picture("hop-Map-selection", () => this.style));
  readonly layer = this.picture.group;
  /** Of all selected rows together; none if they have no place on the map. */
  extents: Extent[] = [];

  private current: { row: RowNumber | null; extent: Extent | null } | null = null;
  private locatingError: string | null = null;
  private asked: unknown[] = [];
  private readonly locating = this.own(new LatestTask((message) => this.locate(null, null, message)));

  constructor() {
    super();
    this.picture.changed.connect(() => this.locating.isRunning || this.changed.emit(), this);
  }

  get isBusy(): boolean {
    return this.locating.isRunning || this.picture.isBusy;
  }

  get error(): string | null {
    return this.locatingError ?? this.picture.error;
  }

  /** Known for the layer's current row. */
  extentOf(row: RowNumber | null): Extent | null {
    return this.current?.row === row ? this.current.extent : null;
  }

  restyle(theme: MapTheme): void {
    this.style = selectionStyle(theme);
    this.picture.restyle();
  }

  /** Asking for the same twice costs nothing. */
  show(model: LayerModel | null, sight: Sight | null): void {
    const field = model?.geometryField ?? null;
    const asked = [model?.source, field, model?.selection, model?.currentRow, JSON.stringify(model?.mapView)];
    const isNew = asked.some((part, index) => part !== this.asked[index]);
    this.asked = asked;
    if (!model || field === null || model.selection.size === 0) {
      this.picture.clear();
      this.locating.cancel();
      if (isNew) this.locate(null, null, null);
      return;
    }
    const { source, mapView, currentRow: row } = model;
    const view = { ...mapView, rows: [...model.selection] };
    if (isNew) {
      this.picture.forget();
      this.locating.run(
        (signal) => {
          const all = source.extent({ view, field }, signal);
          const isAlone = row === null || view.rows.length === 1;
          return Promise.all([
            all,
            isAlone ? all : source.extent({ view: { ...view, rows: [row] }, field }, signal),
          ]);
        },
        ([all, extent]) => this.locate(all, { row, extent }, null),
      );
    }
    if (sight) this.picture.show(source, { view, field }, sight);
  }

  private locate(all: Extent | null, current: Highlight["current"], error: string | null): void {
    [this.extents, this.current, this.locatingError] = [all ? [all] : [], current, error];
    this.changed.emit();
  }
}
