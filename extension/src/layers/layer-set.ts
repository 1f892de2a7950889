import { Signal } from "@lumino/signaling";
import type { LayerSnapshot } from "../../../kernel-lib/src/protocol/result";
import { Owner } from "../ui/owner";
import { type LayerChange, LayerModel } from "./layer-model";

/** Legible on light and dark maps. None is yellow, which marks the selection. */
const COLOURS = ["#1f83d6", "#e0602a", "#14a078", "#b55bc4", "#d9436f", "#7b6fe0", "#12a4b8", "#96794f"];

/** The layers of one inspector, the topmost first. The active one has the table. */
export class LayerSet extends Owner {
  readonly listChanged = new Signal<this, void>(this);
  readonly activeChanged = new Signal<this, void>(this);
  readonly layerChanged = new Signal<this, { layer: LayerModel; change: LayerChange }>(this);
  all: readonly LayerModel[] = [];
  active: LayerModel | null = null;

  add(snapshot: LayerSnapshot): LayerModel {
    const layer = this.own(new LayerModel(snapshot, COLOURS[this.all.length % COLOURS.length]));
    layer.changed.connect((_layer, change) => this.layerChanged.emit({ layer, change }), this);
    this.all = [...this.all, layer];
    this.listChanged.emit();
    if (!this.active) this.activate(layer);
    return layer;
  }

  activate(layer: LayerModel | null): void {
    if (layer === this.active) return;
    this.active = layer;
    this.activeChanged.emit();
  }
}
