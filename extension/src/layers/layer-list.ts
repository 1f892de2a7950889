import type { TranslationBundle } from "@jupyterlab/translation";
import { extentLabel, layerName, timeLabel } from "../../../kernel-lib/src/protocol/labels";
import type { Freshness } from "../../../kernel-lib/src/protocol/result";
import { Component } from "../ui/component";
import { element, fill } from "../ui/dom";
import type { LayerModel } from "./layer-model";
import type { LayerSet } from "./layer-set";

/** One line per layer: visibility, colour, and what its rows are. */
export class LayerList extends Component {
  private readonly names = new Map<LayerModel, HTMLElement>();

  constructor(
    private readonly layers: LayerSet,
    private readonly trans: TranslationBundle,
  ) {
    super(element("ul", { class: "hop-Layers", "aria-label": trans.__("Layers") }));
    layers.listChanged.connect(this.render, this);
    layers.activeChanged.connect(this.markActive, this);
    this.render();
  }

  private render(): void {
    this.names.clear();
    fill(this.node, ...this.layers.all.map((layer) => this.item(layer)));
    this.markActive();
  }

  private markActive(): void {
    for (const [layer, name] of this.names)
      name.setAttribute("aria-pressed", String(layer === this.layers.active));
  }

  private item(layer: LayerModel): HTMLElement {
    const { info } = layer;
    const name = element(
      "button",
      { type: "button", class: "hop-Layer-label" },
      element("span", { class: "hop-Layer-name" }, layerName(info)),
      element("span", { class: "hop-Layer-extent", "data-ending": info.ending }, extentLabel(info)),
      info.freshness ? this.freshnessBadge(info.freshness) : null,
      element("time", { class: "hop-Layer-time", datetime: info.capturedAt }, timeLabel(info)),
    );
    name.addEventListener("click", () => this.layers.activate(layer));
    this.names.set(layer, name);
    const notes = [...info.notes, ...(info.freshness?.reasons ?? [])];
    return element(
      "li",
      { class: "hop-Layer" },
      ...this.styleControls(layer),
      name,
      ...notes.map((note) => element("div", { class: "hop-Note" }, note)),
    );
  }

  private styleControls(layer: LayerModel): HTMLElement[] {
    if (layer.geometryField === null) return [];
    const { trans } = this;
    const name = layerName(layer.info);
    const input = (type: string, label: string): HTMLInputElement =>
      element("input", { type, class: `hop-Layer-${type}`, title: label, "aria-label": label });

    const visible = input("checkbox", trans.__("Show %1 on the map", name));
    visible.checked = layer.isVisible;
    visible.addEventListener("change", () => layer.setStyle({ isVisible: visible.checked }));
    const colour = input("color", trans.__("Colour of %1", name));
    colour.value = layer.colour;
    colour.addEventListener("input", () => layer.setStyle({ colour: colour.value }));
    return [visible, colour];
  }

  private freshnessBadge({ state }: Freshness): HTMLElement {
    const { trans } = this;
    // An output is saved, and cannot know what has changed since.
    const words = {
      fresh: trans.__("fresh when this cell ran"),
      stale: trans.__("stale"),
      unverified: trans.__("unverified"),
    };
    return element("span", { class: "hop-Badge", "data-state": state }, words[state]);
  }
}
