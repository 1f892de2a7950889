import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import type OlMap from "ol/Map";
import DragBox from "ol/interaction/DragBox";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import { countText, layerName } from "../../../kernel-lib/src/protocol/labels";
import type { LayerModel } from "../layers/layer-model";
import type { LayerSet } from "../layers/layer-set";
import { MAX_SELECTION } from "../layers/selected-rows";
import { Component } from "../ui/component";
import { clamp, element } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { Camera } from "./camera";
import { layersIn } from "./frame";

const STEP_PIXELS = 24;
const GROWTH: Record<string, number[] | undefined> = {
  ArrowRight: [1, 0],
  ArrowLeft: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Selects the active layer's rows in a box: one that is dragged, or its node, which keys size at the map's centre. */
export class BoxSelector extends Component {
  readonly changed = new Signal<this, void>(this);
  readonly hint = element("div", { class: "hop-Map-hint", role: "status" });
  /** A plain drag draws a box, and does not pan. */
  isOn = false;
  /** What went wrong with the last box, or what it left out. */
  problem: string | null = null;

  private size = [144, 96];
  private readonly selecting = this.own(new LatestTask((message) => this.report(message)));

  constructor(
    private readonly map: OlMap,
    private readonly camera: Camera,
    private readonly layers: LayerSet,
    private readonly trans: TranslationBundle,
  ) {
    super(element("div", { class: "hop-Map-box", hidden: "" }));
    const drag = new DragBox({
      className: "hop-mod-select",
      condition: ({ originalEvent: event }) =>
        event instanceof PointerEvent && event.button === 0 && !event.shiftKey && (this.isOn || adds(event)),
    });
    drag.on("boxend", ({ mapBrowserEvent }) =>
      this.select(
        this.layer,
        drag.getGeometry().getExtent() as Extent,
        mapBrowserEvent !== null && adds(mapBrowserEvent.originalEvent),
      ),
    );
    // The last interaction is asked first, and keeps the drag from the others.
    map.addInteraction(drag);
    layers.layerChanged.connect((_layers, { change }) => {
      if (change === "selection" || change === "view") this.forget();
    }, this);
    layers.activeChanged.connect(this.forget, this);
    this.resize([0, 0]);
  }

  get isBusy(): boolean {
    return this.selecting.isRunning;
  }

  /** The active layer, or if that is not on the map, the topmost that is. */
  get layer(): LayerModel | null {
    const drawn = layersIn(this.camera.frame, this.layers);
    return drawn.find((layer) => layer === this.layers.active) ?? drawn[0] ?? null;
  }

  turn(isOn: boolean): void {
    this.isOn = isOn;
    this.node.hidden = !isOn;
    this.hint.textContent = isOn
      ? this.trans.__("Drag a box, or size it with Shift+arrows and press Enter. Escape ends.")
      : "";
    this.changed.emit();
  }

  /** True if the key was the tool's. */
  handleKey(event: KeyboardEvent): boolean {
    const growth = GROWTH[event.key];
    const { state } = this.camera;
    if (!this.isOn || !state) return false;
    if (event.key === "Escape") this.turn(false);
    else if (event.shiftKey && growth) this.resize(growth);
    else if (event.key === " " || (event.key === "Enter" && !event.shiftKey && !event.ctrlKey)) {
      const [x, y] = state.centre;
      const [across, up] = this.size.map((pixels) => (pixels / 2) * state.resolution);
      this.select(this.layer, [x - across, y - up, x + across, y + up], event.key === " ");
    } else return false;
    return true;
  }

  select(layer: LayerModel | null, area: Extent, isAdded: boolean): void {
    const field = layer?.geometryField ?? null;
    if (!layer || field === null) return;
    const request = { view: layer.mapView, field, extent: area, limit: MAX_SELECTION };
    this.selecting.run(
      (signal) => layer.source.box(request, signal),
      ({ rows, total }) => {
        if (layer.isDisposed) return this.report(null);
        const wanted = [...new Set([...(isAdded ? layer.selection : []), ...rows])];
        layer.select(wanted.slice(0, MAX_SELECTION), "map", rows[0]);
        this.layers.activate(layer);
        const isCut = total > rows.length || wanted.length > MAX_SELECTION;
        this.report(
          isCut ? this.cutNote(layer, total, rows.filter((row) => layer.selection.has(row)).length) : null,
        );
      },
    );
    this.report(null);
  }

  private cutNote({ info }: LayerModel, total: number, selected: number): string {
    return this.trans.__(
      "The box holds %1 rows of %2. Only %3 of them are selected, as a selection holds at most %4.",
      countText(total),
      layerName(info),
      countText(selected),
      countText(MAX_SELECTION),
    );
  }

  private resize(growth: number[]): void {
    const room = this.map.getSize() ?? [0, 0];
    this.size = this.size.map((pixels, axis) =>
      growth[axis] === 0 ? pixels : clamp(pixels + growth[axis] * STEP_PIXELS, STEP_PIXELS, room[axis]),
    );
    Object.assign(this.node.style, { width: `${this.size[0]}px`, height: `${this.size[1]}px` });
  }

  /** A later choice of the user's overrules a box that is still being answered. */
  private forget(): void {
    this.selecting.cancel();
    this.report(null);
  }

  private report(problem: string | null): void {
    this.problem = problem;
    this.changed.emit();
  }
}

function adds({ ctrlKey, metaKey }: { ctrlKey: boolean; metaKey: boolean }): boolean {
  return ctrlKey || metaKey;
}
