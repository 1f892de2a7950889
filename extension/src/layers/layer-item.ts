import type { TranslationBundle } from "@jupyterlab/translation";
import { pickBy } from "../../../kernel-lib/src/collections";
import {
  clockLabel,
  extentLabel,
  layerLabel,
  layerName,
  ranWithLabel,
  timeLabel,
} from "../../../kernel-lib/src/protocol/labels";
import type { Freshness, LayerInfo } from "../../../kernel-lib/src/protocol/result";
import { frameOf, leadingLayer } from "../map/frame";
import { layerWarnings } from "../run-summary";
import { Component } from "../ui/component";
import { iconButton } from "../ui/controls";
import { div, element, onEscape, span } from "../ui/dom";
import { outlineIcon, pinIcon } from "../ui/icons";
import type { MenuItem } from "../ui/menu";
import type { LayerModel } from "./layer-model";
import { LayerOptions } from "./layer-options";
import type { LayerSet } from "./layer-set";
import { LegendView } from "./legend-view";

/** Layers that were taken further apart show their times. */
const SAME_TIME_MS = 5 * 60_000;

const gripIcon = outlineIcon("grip", "M6 4h.1M10 4h.1M6 8h.1M10 8h.1M6 12h.1M10 12h.1");
const optionsIcon = outlineIcon("layer-options", "M2.5 5h11M2.5 11h11M6 3v4M10 9v4");
const removeIcon = outlineIcon("remove-layer", "M4.5 4.5l7 7M11.5 4.5l-7 7");

/** One layer's line: its place, visibility and colour, what its rows are, and its legend. */
export class LayerItem extends Component {
  readonly grip: HTMLButtonElement;
  readonly label: HTMLButtonElement;
  private readonly visible = element("input", { type: "checkbox", class: "hop-Layer-checkbox" });
  private readonly colour = element("input", { type: "color", class: "hop-Layer-color" });
  private readonly crsBadge: HTMLElement;
  private readonly filterBadge: HTMLElement;
  private readonly noteBadge = span("hop-Badge hop-Layer-warning", "!");
  private readonly freshnessBadge = span("hop-Badge");
  private readonly difference = span("hop-Layer-difference");
  private readonly pinButton: HTMLButtonElement;
  private readonly optionsButton: HTMLButtonElement;
  private readonly removeButton: HTMLButtonElement;
  private readonly legend: LegendView;
  private options: LayerOptions | null = null;

  constructor(
    private readonly layer: LayerModel,
    private readonly layers: LayerSet,
    private readonly move: (position: number) => void,
    private readonly trans: TranslationBundle,
    private readonly offered: () => MenuItem[],
  ) {
    super(element("li", { class: "hop-Layer" }));
    const { info } = layer;
    const name = layerName(info);
    const ranWith = ranWithLabel(info);
    this.grip = iconButton(gripIcon, trans.__("Move %1: drag, or press ↑ or ↓", name), () =>
      this.grip.focus(),
    );
    this.grip.classList.add("hop-Layer-grip");

    this.visible.title = this.visible.ariaLabel = trans.__("Show %1 on the map", name);
    this.visible.addEventListener("change", () => layer.setStyle({ isVisible: this.visible.checked }));
    this.colour.title = this.colour.ariaLabel = trans.__("Colour of %1", name);
    this.colour.addEventListener("input", () => layer.setStyle({ colour: this.colour.value }));

    this.crsBadge = span("hop-Badge", trans.__("no CRS"));
    this.crsBadge.title = trans.__("Drawn in its own coordinates, apart from layers that have a CRS.");
    this.filterBadge = span("hop-Badge", trans.__("filtered"));
    this.label = element(
      "button",
      { type: "button", class: "hop-Layer-label" },
      span("hop-Layer-name", name),
      this.difference,
      this.freshnessBadge,
      this.noteBadge,
      element("span", { class: "hop-Layer-extent", "data-ending": info.ending }, extentLabel(info)),
      info.engine ? span("hop-Layer-engine", info.engine) : null,
      ranWith ? span("hop-Layer-ranWith", ranWith) : null,
      this.crsBadge,
      this.filterBadge,
      element("time", { class: "hop-Layer-time", datetime: info.capturedAt }, timeLabel(info)),
    );
    this.pinButton = iconButton(
      pinIcon,
      trans.__("Pin %1, so that the next hop does not replace it", name),
      () => {
        this.label.focus();
        layer.setPreview(false);
      },
    );

    this.optionsButton = iconButton(optionsIcon, trans.__("Options of %1", name), () => this.toggleOptions());
    this.optionsButton.ariaExpanded = "false";
    this.removeButton = iconButton(removeIcon, trans.__("Remove %1", name), ({ detail }) => {
      // After the first click of a double click, the next layer lies under the pointer.
      if (detail < 2) layers.remove(layer);
    });
    this.legend = this.own(new LegendView(layer, trans));
    this.own({ dispose: () => this.options?.dispose() });

    const onMap = layer.geometryField === null ? [] : [this.visible, this.colour];
    const actions =
      layer.geometryField === null ? [this.removeButton] : [this.optionsButton, this.removeButton];
    this.node.append(
      div(
        "hop-Layer-line",
        this.grip,
        ...onMap,
        this.label,
        div("hop-Layer-actions", this.pinButton, ...actions),
      ),
      this.legend.node,
    );
  }

  focus(): void {
    this.label.focus();
  }

  update(isRemovable: boolean, isMarked: boolean): void {
    const { layer, layers } = this;
    const leader = leadingLayer(layers);
    const frame = frameOf(layer);
    this.label.ariaPressed = String(layer === layers.active);
    const warnings = layerWarnings(layer);
    this.label.title = [layerLabel(layer.presentInfo), ...warnings].join("\n");
    const [state, word] = freshnessOf(layer, this.trans);
    Object.assign(this.freshnessBadge, { hidden: !word, textContent: word }).dataset.state = state;
    this.noteBadge.hidden = warnings.length === 0;
    this.difference.textContent = differenceOf(layer, layers.all, this.trans);
    this.node.classList.toggle("hop-mod-preview", layer.isPreview);
    this.node.classList.toggle("hop-mod-marked", isMarked);
    this.label.ariaDescription = isMarked ? this.trans.__("marked") : null;
    this.pinButton.hidden = !layer.isPreview;
    this.grip.hidden = layers.all.length < 2;
    this.removeButton.hidden = !isRemovable;
    this.visible.checked = layer.isVisible;
    this.colour.value = layer.colour;
    const classColours = layer.colourBy?.colours ?? [];
    this.colour.disabled = classColours.length > 0;
    this.colour.style.backgroundImage = this.colour.disabled
      ? `conic-gradient(${[...classColours, classColours[0]].join()})`
      : "";
    this.crsBadge.hidden = frame !== "plane";
    this.filterBadge.hidden = !layer.isFiltered || layers.all.length < 2;
    this.node.classList.toggle(
      "hop-mod-apart",
      frame !== null && leader !== null && frame !== frameOf(leader),
    );
    this.options?.update();
  }

  private toggleOptions(): void {
    this.options?.dispose();
    this.options = this.options
      ? null
      : new LayerOptions(this.layer, this.layers, this.move, this.trans, this.offered());
    this.optionsButton.ariaExpanded = String(this.options !== null);
    if (!this.options) return;
    this.legend.node.before(this.options.node);
    onEscape(this.options.node, () => {
      this.optionsButton.focus();
      this.toggleOptions();
    });
    this.options.node.scrollIntoView({ block: "nearest" });
  }
}

/** What tells a layer from the others: the parameters that they do not all share, or else its time. */
function differenceOf({ info }: LayerModel, all: readonly LayerModel[], trans: TranslationBundle): string {
  const infos = all.map((layer) => layer.info).filter(({ kind }) => kind !== "derived");
  if (!infos.includes(info)) return "";
  const { environment, parameters = {}, replaced } = info.ranWith ?? {};
  const varies = (of: (other: LayerInfo) => unknown, among = infos): boolean =>
    among.some((other) => of(other) !== of(info));
  const own = ranWithLabel({
    ranWith: {
      environment: varies(({ ranWith }) => ranWith?.environment) ? environment : undefined,
      replaced: varies(({ ranWith }) => ranWith?.replaced?.join()) ? replaced : undefined,
      parameters: pickBy(parameters, (_, name) => varies(({ ranWith }) => ranWith?.parameters[name])),
    },
  });
  const namesakes = infos.filter((other) => layerName(other) === layerName(info));
  const isTwin = namesakes.some((other) => other !== info && ranWithLabel(other) === ranWithLabel(info));
  const isFarApart = infos.some(
    ({ capturedAt }) => Math.abs(Date.parse(capturedAt) - Date.parse(info.capturedAt)) > SAME_TIME_MS,
  );
  const clock = ({ capturedAt }: LayerInfo): string => clockLabel(capturedAt, info.timeZone);
  const time = varies((other) => clock(other).slice(0, 10))
    ? clock(info).slice(5, 16)
    : clock(info).slice(11);
  return [own || (varies(ranWithLabel) && trans.__("defaults")), (isTwin || isFarApart) && time]
    .filter(Boolean)
    .join(" · ");
}

/** The kernel's verdict. Without one, a saved output cannot know what has changed since. */
function freshnessOf(
  { presentInfo, currency, outdated, isLive }: LayerModel,
  trans: TranslationBundle,
): [state?: Freshness["state"], word?: string] {
  const { state } = presentInfo.freshness ?? {};
  if (state !== "stale" && outdated.length > 0) return ["stale", trans.__("outdated")];
  const words = {
    fresh: isLive && currency ? trans.__("fresh") : trans.__("fresh when opened"),
    stale: trans.__("stale"),
    unverified: trans.__("unverified"),
  };
  return state ? [state, words[state]] : [];
}
