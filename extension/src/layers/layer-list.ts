import type { TranslationBundle } from "@jupyterlab/translation";
import { layerName } from "../../../kernel-lib/src/protocol/labels";
import { Component } from "../ui/component";
import { div, element, reconcile } from "../ui/dom";
import { type MenuItem, openMenu } from "../ui/menu";
import { LayerItem } from "./layer-item";
import type { LayerModel } from "./layer-model";
import { dragToOrder } from "./layer-order";
import type { LayerSet } from "./layer-set";

/** The layers, the topmost first. A click with Ctrl or Shift marks several, to remove them at once. */
export class LayerList extends Component {
  private readonly list: HTMLElement;
  private readonly announcement = element("div", { class: "hop-Layers-announcement", role: "status" });
  private marked = new Set<LayerModel>();
  private readonly items = new Map<LayerModel, LayerItem>();

  constructor(
    private readonly layers: LayerSet,
    private readonly trans: TranslationBundle,
    private readonly options: { removesLast?: boolean; actions?(layer: LayerModel): MenuItem[] } = {},
  ) {
    super(div("hop-Layers"));
    this.list = element("ul", { "aria-label": trans.__("Layers") });
    this.node.append(this.list, this.announcement);
    this.own({ dispose: () => this.items.forEach((item) => item.dispose()) });
    layers.listChanged.connect(this.render, this);
    layers.activeChanged.connect(this.update, this);
    layers.layerChanged.connect(this.update, this);
    this.render();
  }

  private render(): void {
    const { all, active } = this.layers;
    const focused = this.node.contains(document.activeElement)
      ? (document.activeElement as HTMLElement)
      : null;
    for (const [layer, item] of this.items) {
      if (all.includes(layer)) continue;
      item.dispose();
      this.items.delete(layer);
      this.marked.delete(layer);
    }
    reconcile(
      this.list,
      all.map((layer) => (this.items.get(layer) ?? this.createItem(layer)).node),
    );
    this.update();
    // A node loses the focus when it is moved.
    if (focused?.isConnected) focused.focus();
    else if (focused && active) this.items.get(active)?.focus();
  }

  private update(): void {
    const isRemovable = this.layers.all.length > 1 || this.options.removesLast === true;
    for (const [layer, item] of this.items) item.update(isRemovable, this.marked.has(layer));
  }

  private onClick(layer: LayerModel, { ctrlKey, metaKey, shiftKey }: MouseEvent): void {
    const { all, active } = this.layers;
    if (shiftKey) {
      const ends = [all.indexOf(active ?? layer), all.indexOf(layer)];
      this.marked = new Set(all.slice(Math.min(...ends), Math.max(...ends) + 1));
    } else if (ctrlKey || metaKey) {
      if (this.marked.size === 0 && active && active !== layer) this.marked.add(active);
      if (!this.marked.delete(layer)) this.marked.add(layer);
    } else {
      this.marked.clear();
      this.layers.activate(layer);
    }
    this.update();
  }

  private chosenWith(layer: LayerModel): LayerModel[] {
    return this.marked.has(layer) ? [...this.marked] : [layer];
  }

  private canRemove(some: readonly LayerModel[]): boolean {
    return some.length > 0 && (some.length < this.layers.all.length || this.options.removesLast === true);
  }

  private remove(some: readonly LayerModel[]): void {
    if (this.canRemove(some)) for (const layer of some) this.layers.remove(layer);
  }

  private openMenu(layer: LayerModel, event: MouseEvent): void {
    const { trans, layers } = this;
    const chosen = this.chosenWith(layer);
    const remover = (label: string, some: readonly LayerModel[]): MenuItem => ({
      label,
      isEnabled: this.canRemove(some),
      execute: () => this.remove(some),
    });
    const others = layers.all.filter((other) => !chosen.includes(other));
    const removers = [
      remover(trans._n("Remove the layer", "Remove %1 layers", chosen.length), chosen),
      remover(trans.__("Remove the others"), others),
      remover(trans.__("Remove all"), layers.all),
    ];
    event.preventDefault();
    event.stopPropagation();
    openMenu([this.options.actions?.(layer) ?? [], removers], event.clientX, event.clientY);
  }

  private createItem(layer: LayerModel): LayerItem {
    const { layers, trans } = this;
    const move = (position: number): void => {
      layers.move(layer, position);
      const place = layers.all.indexOf(layer) + 1;
      this.announcement.textContent = trans.__(
        "%1 is layer %2 of %3.",
        layerName(layer.info),
        place,
        layers.all.length,
      );
    };
    const item = new LayerItem(layer, layers, move, trans, () => this.options.actions?.(layer) ?? []);
    dragToOrder(item.grip, item.node, move);
    item.label.addEventListener("click", (event) => this.onClick(layer, event));
    item.label.addEventListener("contextmenu", (event) => this.openMenu(layer, event));
    item.label.addEventListener(
      "keydown",
      ({ key }) => key === "Delete" && this.remove(this.chosenWith(layer)),
    );
    this.items.set(layer, item);
    return item;
  }
}
