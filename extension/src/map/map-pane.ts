import ScaleLine from "ol/control/ScaleLine";
import LayerGroup from "ol/layer/Group";
import Collection from "ol/Collection";
import type OlMap from "ol/Map";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import type { LayerSet } from "../layers/layer-set";
import type { Surroundings } from "../preferences";
import { Component } from "../ui/component";
import { iconButton } from "../ui/controls";
import { element } from "../ui/dom";
import { backgroundIcon, extentIcon, selectionIcon, zoomInIcon, zoomOutIcon } from "../ui/icons";
import { Background } from "./background";
import { Camera } from "./camera";
import { createMap } from "./create-map";
import { frameOf, layersIn, leadingLayer, unionOf } from "./frame";
import { Highlight } from "./highlight";
import { mapNotes } from "./map-notes";
import { MapStatus } from "./map-status";
import { Picker } from "./picker";
import { SceneLayer } from "./scene-layer";
import { readTheme, selectionStyle } from "./styles";

/** Ties the layers to an OpenLayers map, with its tools and status line. */
export class MapPane extends Component {
  private readonly target: HTMLElement;
  private readonly map: OlMap;
  private readonly camera: Camera;
  private readonly background: Background;
  private readonly picker: Picker;
  private readonly status: MapStatus;
  private readonly highlight = this.own(new Highlight());
  private readonly sceneGroup = new LayerGroup();
  private readonly scaleLine = new ScaleLine({ className: "hop-Map-scale" });
  private readonly selectionButton: HTMLButtonElement;
  private readonly backgroundButton: HTMLButtonElement;
  private scenes: SceneLayer[] = [];
  private showsBackground = true;
  private pickError: string | null = null;
  /** The map keeps all layers in sight, as they load and as it is resized, until the user moves it. */
  private followsExtent = true;
  private revealsSelection = false;

  constructor(
    private readonly layers: LayerSet,
    private readonly surroundings: Surroundings,
  ) {
    super(element("div", { class: "hop-Map" }));
    const { trans, preferences } = surroundings;
    const label = trans.__("Map. Arrow keys pan, plus and minus zoom, Enter picks at the centre.");
    this.target = element("div", {
      class: "hop-Map-target",
      tabindex: 0,
      role: "application",
      "aria-label": label,
    });
    this.map = this.own(createMap(this.target));
    this.camera = new Camera(this.map);
    this.background = this.own(new Background(trans));
    this.status = new MapStatus(trans);
    const onPickError = (message: string): void => {
      this.pickError = message;
      this.renderStatus();
    };
    this.picker = this.own(new Picker(layers, trans, () => this.target.focus(), onPickError));
    this.map.setLayers([this.background.group, this.sceneGroup, this.highlight.layer]);

    this.selectionButton = iconButton(selectionIcon, trans.__("Zoom to selection"), () =>
      this.zoomToSelection(),
    );
    this.backgroundButton = iconButton(backgroundIcon, trans.__("Background map"), () => {
      this.showsBackground = !this.showsBackground;
      this.refresh();
    });
    const tools = element(
      "div",
      { class: "hop-Map-tools", role: "group", "aria-label": trans.__("Map tools") },
      iconButton(zoomInIcon, trans.__("Zoom in (Ctrl or ⌘ + wheel)"), () => this.camera.zoomBy(2)),
      iconButton(zoomOutIcon, trans.__("Zoom out (Ctrl or ⌘ + wheel)"), () => this.camera.zoomBy(0.5)),
      iconButton(extentIcon, trans.__("Zoom to extent"), () => this.zoomToExtent(true)),
      this.selectionButton,
      this.backgroundButton,
    );
    const stage = element(
      "div",
      { class: "hop-Map-stage" },
      this.target,
      tools,
      this.picker.node,
      this.status.attribution,
    );
    this.node.append(stage, this.status.node);

    this.listenToMap();
    this.own({ dispose: () => this.scenes.forEach((scene) => scene.dispose()) });
    layers.listChanged.connect(this.listScenes, this);
    layers.activeChanged.connect(this.onActiveChanged, this);
    layers.layerChanged.connect((_layers, { layer, change }) => this.onLayerChanged(layer, change), this);
    preferences.backgroundChanged.connect(this.refresh, this);
    preferences.themeChanged.connect(this.restyle, this);
    this.background.changed.connect(this.renderStatus, this);
    this.highlight.changed.connect(this.onHighlighted, this);
    this.listScenes();
    this.restyle();
    this.showSelection();
  }

  private listenToMap(): void {
    const { map, camera, target } = this;
    const pick = (
      coordinate: number[] | undefined,
      { ctrlKey, metaKey }: MouseEvent | KeyboardEvent,
    ): void => {
      this.pickError = null;
      if (coordinate && camera.sight) this.picker.pick(coordinate, camera.sight, ctrlKey || metaKey);
    };
    map.on("change:size", () => this.reframe());
    map.on("moveend", () => this.refresh());
    map.on("pointerdrag", () => this.picker.close());
    map.on("click", ({ coordinate, originalEvent }) => pick(coordinate, originalEvent));
    map.on("pointermove", ({ coordinate }) =>
      this.status.showPointer(coordinate, map.getView().getResolution()),
    );
    target.addEventListener("pointerleave", () => this.status.showPointer(null, undefined));
    target.addEventListener("pointerdown", ({ pointerType }) => {
      // OpenLayers cancels the event that would give the focus.
      if (pointerType !== "touch") target.focus({ preventScroll: true });
    });
    target.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey) pick(map.getView().getCenter(), event);
    });
    this.node.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || this.picker.node.hidden) return;
      event.preventDefault();
      this.picker.close();
    });
  }

  private listScenes(): void {
    const before = this.scenes;
    this.scenes = this.layers.all.map(
      (layer) => before.find(({ model }) => model === layer) ?? new SceneLayer(layer, readTheme()),
    );
    for (const scene of this.scenes) scene.changed.connect(this.renderStatus, this);
    this.sceneGroup.setLayers(new Collection(this.scenes.map(({ group }) => group).reverse()));
    for (const scene of before) if (!this.scenes.includes(scene)) scene.dispose();
    this.reframe();
  }

  private onActiveChanged(): void {
    this.reframe();
    this.showSelection();
  }

  private onLayerChanged(layer: LayerModel, change: LayerChange): void {
    if (change === "selection") this.revealsSelection = layer.selectionOrigin === "table";
    else if (change === "geometryField") this.followsExtent = true;
    // Later, so that the scenes have heard of the change too.
    queueMicrotask(() => {
      if (this.isDisposed) return;
      if (change === "summary" || change === "style") this.reframe(change === "summary");
      else if (change !== "selection") this.refresh();
      this.showSelection();
    });
  }

  private reframe(refits = true): void {
    const { camera, map } = this;
    if (!camera.hasSize) return;
    const leader = leadingLayer(this.layers);
    const frame = leader && frameOf(leader);
    if (frame && frame !== camera.frame) {
      camera.setFrame(frame);
      map.getView().on(["change:center", "change:resolution"], () => (this.followsExtent = false));
      this.scaleLine.setMap(frame === "world" ? map : null);
      this.zoomToExtent(false);
      this.showSelection();
    } else if (refits && this.followsExtent) this.zoomToExtent(false);
    this.refresh();
  }

  private zoomToExtent(animate: boolean): void {
    const { frame } = this.camera;
    if (!frame) return;
    const visible = layersIn(frame, this.layers);
    const fitted = visible.length > 0 ? visible : this.layers.all.filter((layer) => frameOf(layer) === frame);
    const extent = unionOf(
      fitted.map(({ summary }) => summary?.extent ?? null).filter((own) => own !== null),
      frame,
    );
    if (extent) this.camera.fit(extent, animate);
    this.followsExtent = true;
  }

  private zoomToSelection(): void {
    const { frame } = this.camera;
    const extent = frame && unionOf(this.highlight.extents, frame);
    if (extent) this.camera.fit(extent, true);
  }

  private showSelection(): void {
    const { active } = this.layers;
    const { frame } = this.camera;
    this.highlight.show(layersIn(frame, this.layers).find((layer) => layer === active) ?? null);
    this.renderStatus();
  }

  private onHighlighted(): void {
    const extent = this.highlight.extentOf(this.layers.active?.currentRow ?? null);
    if (extent && this.revealsSelection) this.camera.reveal(extent);
    this.revealsSelection = false;
    this.renderStatus();
  }

  private refresh(): void {
    const { frame, sight, extent } = this.camera;
    if (sight) {
      const drawn = layersIn(frame, this.layers);
      for (const scene of this.scenes) scene.show(drawn.includes(scene.model) ? sight : null);
      const hasBackground = this.showsBackground && frame === "world";
      this.background.show(this.surroundings.preferences.background, hasBackground ? extent : null);
    }
    this.renderStatus();
  }

  private restyle(): void {
    const theme = readTheme();
    this.background.restyle(theme);
    this.highlight.layer.setStyle(selectionStyle(theme));
    for (const scene of this.scenes) scene.restyle(theme);
  }

  private renderStatus(): void {
    const { layers, camera, scenes, highlight, background } = this;
    const problems = [
      ...scenes.map(({ error }) => error),
      highlight.error,
      this.pickError,
      background.problem,
    ];
    const notes = [...mapNotes(layers, camera.frame, this.surroundings.trans), ...new Set(problems)];
    this.status.show(
      leadingLayer(layers)?.summary ?? null,
      notes.filter((note) => note !== null),
      background.services,
    );

    const isBusy =
      highlight.isBusy ||
      scenes.some((scene) => scene.isBusy) ||
      layers.all.some((layer) => layer.isSummarising);
    this.node.setAttribute("aria-busy", String(isBusy));
    this.node.classList.toggle("hop-mod-busy", isBusy);
    this.selectionButton.disabled = highlight.extents.length === 0;
    this.backgroundButton.disabled = camera.frame !== "world";
    this.backgroundButton.setAttribute(
      "aria-pressed",
      String(this.showsBackground && camera.frame === "world"),
    );
  }
}
