import { Widget } from "@lumino/widgets";
import { DetailsPane } from "./details/details-pane";
import type { KernelLink } from "./kernel/kernel-link";
import { LiveConnection } from "./kernel/live-connection";
import { LayerList } from "./layers/layer-list";
import type { LayerModel } from "./layers/layer-model";
import { LayerSet } from "./layers/layer-set";
import { runSummary } from "./layers/run-summary";
import { MapSlot } from "./map/map-slot";
import type { Surroundings } from "./preferences";
import { readSavedResult } from "./saved-result";
import { TablePane } from "./table/table-pane";
import type { Component } from "./ui/component";
import { element } from "./ui/dom";

/** A set of layers as a list and a map, with the table and details of the active one. */
export class Inspector extends Widget {
  private readonly body = element("div", { class: "hop-Inspector-body" });
  private readonly list: LayerList;
  private readonly map: MapSlot;
  private panes: Component[] = [];

  /** Takes over `layers`, and disposes them with itself. */
  constructor(
    readonly layers: LayerSet,
    heading: HTMLElement,
    private readonly surroundings: Surroundings,
  ) {
    super();
    this.addClass("hop-Inspector");
    this.list = new LayerList(layers, surroundings.trans);
    this.map = new MapSlot(layers, surroundings);
    this.body.append(this.map.node);
    this.node.append(heading, this.list.node, this.body);
    this.node.addEventListener("keydown", keepFromNotebook);
    this.node.addEventListener("mousedown", (event) => {
      // The notebook would select a range of cells.
      if (event.shiftKey) event.stopPropagation();
    });
    layers.activeChanged.connect(this.showActive, this);
    layers.layerChanged.connect(this.arrange, this);
    this.showActive();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    for (const part of [...this.panes, this.map, this.list, this.layers]) part.dispose();
    super.dispose();
  }

  private showActive(): void {
    for (const pane of this.panes) pane.dispose();
    const layer: LayerModel | null = this.layers.active;
    const { trans } = this.surroundings;
    this.panes = layer ? [new TablePane(layer, trans), new DetailsPane(layer, trans)] : [];
    this.body.append(...this.panes.map((pane) => pane.node));
    this.arrange();
  }

  private arrange(): void {
    const hasMap = this.layers.all.some((layer) => layer.geometryField !== null && layer.info.rowCount > 0);
    this.body.classList.toggle("hop-mod-map", hasMap);
    if (hasMap) this.map.load();
  }
}

/** In a notebook, plain keys are commands: X would cut the cell whose table has the focus. */
function keepFromNotebook(event: KeyboardEvent): void {
  const runsCell = event.key === "Enter" && (event.shiftKey || event.altKey);
  const isShortcut = event.ctrlKey || event.metaKey || runsCell || event.key === "Escape";
  if (event.defaultPrevented || !isShortcut) event.stopPropagation();
}

/** Shows a saved result's snapshot at once, and its live rows whenever the kernel has them. */
export function openResult(data: unknown, link: KernelLink | null, surroundings: Surroundings): Inspector {
  const result = readSavedResult(data, surroundings.trans);
  const layers = new LayerSet();
  for (const snapshot of result.layers) {
    const layer = layers.add(snapshot);
    if (link) layer.own(new LiveConnection(layer, link));
  }
  layers.activate(layers.all.find((layer) => layer.info.rowCount > 0) ?? layers.active);
  return new Inspector(layers, runSummary(result), surroundings);
}
