import { Signal } from "@lumino/signaling";
import type Feature from "ol/Feature";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { RowNumber } from "../../../kernel-lib/src/protocol/requests";
import type { LayerModel } from "../layers/layer-model";
import { wholeRows } from "../layers/selected-rows";
import { LatestTask } from "../ui/latest-task";
import { Owner } from "../ui/owner";
import { featureOf } from "./features";
import type { Sight } from "./scene-layer";

/** Draws a layer's selected rows from their own values, so they show over coverage too. */
export class Highlight extends Owner {
  readonly changed = new Signal<this, void>(this);
  private readonly source = new VectorSource<Feature>();
  readonly layer = this.own(new VectorLayer({ className: "hop-Map-selection", source: this.source }));
  error: string | null = null;

  private features = new Map<RowNumber, Feature>();
  private asked: unknown[] = [];
  private readonly loading = this.own(new LatestTask((message) => this.draw(new Map(), message)));

  get isBusy(): boolean {
    return this.loading.isRunning;
  }

  get extents(): Extent[] {
    return [...this.features.keys()].map((row) => this.extentOf(row)).filter((extent) => extent !== null);
  }

  extentOf(row: RowNumber | null): Extent | null {
    const feature = row === null ? undefined : this.features.get(row);
    return feature ? (feature.get("extent") as Extent) : null;
  }

  /** Asking for the same twice costs nothing. */
  show(model: LayerModel | null, _sight: Sight | null = null): void {
    const asked = [model?.source, model?.summary, model?.selection, JSON.stringify(model?.unsortedView)];
    if (asked.every((part, index) => part === this.asked[index])) return;
    this.asked = asked;
    this.loading.cancel();
    const field = model?.geometryField ?? null;
    if (!model || field === null || model.selection.size === 0) return this.draw(new Map(), null);
    this.loading.run(
      (signal) => wholeRows(model, model.selection, model.unsortedView, signal),
      (rows) => {
        const features = new Map<RowNumber, Feature>();
        for (const { row, values } of rows) {
          const feature = featureOf(values[field], model);
          if (feature) features.set(row, feature);
        }
        this.draw(features, null);
      },
    );
  }

  private draw(features: Map<RowNumber, Feature>, error: string | null): void {
    this.features = features;
    this.error = error;
    this.source.clear(true);
    this.source.addFeatures([...features.values()]);
    this.changed.emit();
  }
}
