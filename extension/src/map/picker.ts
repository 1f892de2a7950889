import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon } from "@jupyterlab/ui-components";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import { countText, layerName } from "../../../kernel-lib/src/protocol/labels";
import { MAX_PICKED_ROWS } from "../../../kernel-lib/src/protocol/placement";
import type { LayerModel } from "../layers/layer-model";
import type { LayerSet } from "../layers/layer-set";
import { Component } from "../ui/component";
import { iconButton, swatch, textButton } from "../ui/controls";
import { div, element, fill, moveFocusByArrow, span } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { Sight } from "./camera";
import { layersIn } from "./frame";
import { describeHits, type Hit, pickRows } from "./pick";

/** What lies under the pointer comes before what is only near it. */
const REACH_PIXELS = [3, 6];

/** Selects what a click touches, and lists all of it when that is more than one feature. */
export class Picker extends Component {
  private readonly picking: LatestTask;

  constructor(
    private readonly layers: LayerSet,
    private readonly trans: TranslationBundle,
    private readonly returnFocus: () => void,
    onError: (message: string) => void,
    private readonly selectAll: (layer: LayerModel, area: Extent) => void,
  ) {
    super(
      element("div", {
        class: "hop-Picker",
        role: "group",
        "aria-label": trans.__("Features here"),
        hidden: "",
      }),
    );
    this.picking = this.own(new LatestTask(onError));
    layers.layerChanged.connect((_layers, { layer, change }) => {
      if (change === "selection" ? layer.selectionOrigin !== "map" : change !== "summary") this.close();
    }, this);
    layers.listChanged.connect(this.close, this);
  }

  /** With `adds`, the feature joins or leaves the selection. The list keeps to the side away from the click. */
  pick([x, y]: number[], { frame, resolution, extent }: Sight, adds: boolean, takesFocus: boolean): void {
    this.close();
    const areas = REACH_PIXELS.map((pixels): Extent => {
      const reach = pixels * resolution;
      return [x - reach, y - reach, x + reach, y + reach];
    });
    const visible = layersIn(frame, this.layers);
    const { active } = this.layers;
    const ordered = [
      ...visible.filter((layer) => layer === active),
      ...visible.filter((layer) => layer !== active),
    ];
    this.node.dataset.side = x > (extent[0] + extent[2]) / 2 ? "left" : "right";
    this.picking.run(
      (signal) => pickRows(ordered, areas, frame, signal),
      (hits) => {
        if (hits.length > 0) this.choose(hits[0], adds);
        else if (!adds) active?.select([], "map");
        if (hits.length < 2) return;
        this.picking.run(
          (signal) => describeHits(hits, signal),
          (descriptions) => {
            this.offer(descriptions, adds, areas[areas.length - 1]);
            if (takesFocus) this.node.querySelector<HTMLElement>(".hop-Picker-list button")?.focus();
          },
        );
      },
    );
  }

  close(): void {
    this.picking.cancel();
    if (this.node.contains(document.activeElement)) this.returnFocus();
    this.node.hidden = true;
  }

  private choose({ layer, row }: Hit, adds: boolean): void {
    if (adds) layer.toggle(row, "map");
    else layer.select([row], "map");
    this.layers.activate(layer);
  }

  private offer(descriptions: Map<Hit, string>, adds: boolean, area: Extent): void {
    const { trans } = this;
    const hits = [...descriptions.keys()];
    const spansLayers = hits.some(({ layer }) => layer !== hits[0].layer);
    const markChosen = (): void =>
      hits.forEach(({ layer, row }, index) =>
        buttons[index].setAttribute(
          "aria-pressed",
          String(layer === this.layers.active && layer.selection.has(row)),
        ),
      );
    const buttons = hits.map((hit) => {
      const { transform, peer } = hit.layer.info.stream;
      const number = countText(hit.row + 1);
      const row = spansLayers ? `${peer ?? transform} #${number}` : trans.__("Row %1", number);
      const button = element(
        "button",
        { type: "button", title: layerName(hit.layer.info) },
        // Beside a legend, the layer's own colour would pass for a class.
        swatch(hit.layer.colourBy ? "transparent" : hit.layer.colour),
        span("hop-Picker-text", descriptions.get(hit) ?? ""),
        span("hop-Picker-row", row),
      );
      button.addEventListener("click", () => {
        this.choose(hit, adds);
        markChosen();
      });
      return button;
    });
    markChosen();
    const isCut = this.layers.all.some(
      (layer) =>
        (layer.isVisible && layer.isSummarising) ||
        hits.filter((hit) => hit.layer === layer).length >= MAX_PICKED_ROWS,
    );
    const title = isCut
      ? trans.__("%1 or more here", hits.length)
      : trans.__("%1 features here", hits.length);
    const close = iconButton(closeIcon, trans.__("Close"), () => this.close());
    const all = textButton(trans.__("Select all"), () => {
      const chosen = hits.find(({ layer }) => layer === this.layers.active) ?? hits[0];
      this.close();
      this.selectAll(chosen.layer, area);
    });
    all.title = trans.__("Select all rows here of the active layer");
    const list = div("hop-Picker-list", ...buttons);
    list.addEventListener("keydown", (event) => moveFocusByArrow(event, buttons));
    fill(this.node, div("hop-Picker-title", element("span", {}, title), all, close), list);
    this.node.hidden = false;
  }
}
