import Collection from "ol/Collection";
import type OlMap from "ol/Map";
import ScaleLine from "ol/control/ScaleLine";
import LayerGroup from "ol/layer/Group";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import type { LayerSet } from "../layers/layer-set";
import type { Surroundings } from "../preferences";
import { Component } from "../ui/component";
import { div, element } from "../ui/dom";
import { type MapActions, openMaps } from "./actions";
import { Background } from "./background/background";
import { BoxSelector } from "./box-selector";
import { Camera } from "./camera";
import { createMap, watchPixelRatio } from "./create-map";
import { frameOf, layersIn, leadingLayer } from "./frame";
import { Framing } from "./framing";
import { Highlight } from "./highlight";
import { listenToInput } from "./map-input";
import { mapNotes, unplacedButtons } from "./map-notes";
import { MapStatus } from "./map-status";
import { MapToolbar } from "./map-toolbar";
import { OtherFrameButton } from "./other-frame";
import { Picker } from "./picker";
import { SceneLayer } from "./scene-layer";
import { readTheme } from "./styles";

/** Ties the layers to an OpenLayers map, with its tools and status line. */
export class MapPane extends Component {
  private readonly target = element("div", { class: "hop-Map-target", tabindex: 0, role: "application" });
  private readonly map: OlMap = this.own(createMap(this.target));
  private readonly camera = new Camera(this.map);
  private readonly framing: Framing;
  private readonly background: Background;
  private readonly picker: Picker;
  private readonly box: BoxSelector;
  private readonly toolbar: MapToolbar;
  private readonly status: MapStatus;
  private readonly otherFrame: OtherFrameButton;
  private readonly highlight = this.own(new Highlight());
  private readonly sceneGroup = new LayerGroup();
  private readonly scaleLine = new ScaleLine({ className: "hop-Map-scale" });
  private scenes: SceneLayer[] = [];
  /** Why the last pick or zoom failed. */
  private error: string | null = null;
  private revealsSelection = false;

  constructor(
    private readonly layers: LayerSet,
    private readonly surroundings: Surroundings,
  ) {
    super(div("hop-Map"));
    const { trans, preferences } = surroundings;
    this.target.setAttribute(
      "aria-label",
      trans.__(
        "Map. Arrow keys pan, faster with Shift. Plus and minus zoom. Enter picks at the centre, and Space adds.",
      ),
    );
    const onError = (message: string): void => {
      this.error = message;
      this.renderStatus();
    };
    this.framing = this.own(new Framing(this.camera, layers, onError));
    this.background = this.own(new Background(trans));
    this.status = new MapStatus(trans);
    this.otherFrame = new OtherFrameButton(layers, trans);
    this.box = this.own(new BoxSelector(this.map, this.camera, layers, trans));
    this.picker = this.own(
      new Picker(
        layers,
        trans,
        () => this.target.focus(),
        onError,
        (layer, area) => this.box.select(layer, area, false),
      ),
    );
    const actions = this.actions();
    this.toolbar = new MapToolbar(actions, trans);
    openMaps.set(this.node, actions);
    this.own({ dispose: () => openMaps.delete(this.node) });

    this.map.setLayers([this.background.group, this.sceneGroup, this.highlight.layer]);
    const stage = div(
      "hop-Map-stage",
      this.toolbar.node,
      this.target,
      div("hop-Map-centre"),
      this.box.node,
      this.picker.node,
      this.box.hint,
      this.status.attribution,
    );
    this.status.node.append(this.otherFrame.node);
    this.node.append(stage, this.status.node);

    this.listenToMap();
    this.own({ dispose: () => this.scenes.forEach((scene) => scene.dispose()) });
    layers.listChanged.connect(this.listScenes, this);
    layers.activeChanged.connect(this.onActiveChanged, this);
    layers.layerChanged.connect((_layers, { layer, change }) => this.onLayerChanged(layer, change), this);
    layers.mapChanged.connect(this.onMapChanged, this);
    layers.zoomRequested.connect((_layers, layer) => this.zoomToLayer(layer), this);
    preferences.changed.connect(this.draw, this);
    preferences.themeChanged.connect(this.restyle, this);
    this.background.changed.connect(this.renderStatus, this);
    this.box.changed.connect(this.renderStatus, this);
    this.highlight.changed.connect(this.onHighlighted, this);
    this.listScenes();
    this.restyle();
  }

  private actions(): MapActions {
    const { camera, framing, layers, box } = this;
    const hasFrame = (): boolean => leadingLayer(layers) !== null;
    return {
      "zoom-in": { run: () => camera.zoomBy(2), isEnabled: hasFrame },
      "zoom-out": { run: () => camera.zoomBy(0.5), isEnabled: hasFrame },
      "zoom-to-extent": { run: () => framing.zoomToExtent(), isEnabled: hasFrame },
      "zoom-to-selection": {
        run: () => framing.zoomTo(this.highlight.extents),
        isEnabled: () => this.highlight.extents.length > 0,
      },
      "select-by-box": {
        run: () => {
          box.turn(!box.isOn);
          if (box.isOn) this.target.focus({ preventScroll: true });
        },
        isEnabled: () => box.isOn || box.layer !== null,
        isToggled: () => box.isOn,
      },
      "emphasise-small": {
        run: () => layers.setMapState({ emphasisesSmall: !layers.emphasisesSmall }),
        isToggled: () => layers.emphasisesSmall,
      },
      "toggle-background": {
        run: () => layers.setMapState({ showsBackground: !layers.mapState.showsBackground }),
        isEnabled: () => camera.frame === "world",
        isToggled: () => this.hasBackground,
      },
      refresh: {
        run: () => {
          this.error = null;
          this.background.forget();
          for (const layer of layers.all) layer.refresh();
          this.draw();
        },
      },
    };
  }

  private get hasBackground(): boolean {
    return this.layers.mapState.showsBackground && this.camera.frame === "world";
  }

  private listenToMap(): void {
    const { map, node, target, camera, picker, box, status } = this;
    listenToInput({ map, node, target, camera, picker, box, status }, () => (this.error = null));
    map.on("change:size", () => this.reframe());
    map.on("moveend", () => {
      this.framing.remember();
      this.draw();
    });
    this.own(
      watchPixelRatio(() => {
        map.setPixelRatio(devicePixelRatio);
        this.background.forget();
        this.draw();
      }),
    );
  }

  private listScenes(): void {
    const before = this.scenes;
    this.scenes = this.layers.all.map(
      (layer) => before.find(({ model }) => model === layer) ?? new SceneLayer(layer, readTheme()),
    );
    for (const scene of this.scenes) scene.changed.connect(this.renderStatus, this);
    this.sceneGroup.setLayers(new Collection(this.scenes.map(({ group }) => group).reverse()));
    for (const scene of before) if (!this.scenes.includes(scene)) scene.dispose();
    const isReordered = before.length === this.scenes.length;
    this.reframe(!isReordered);
    if (!isReordered) this.framing.findLayers();
  }

  private onActiveChanged(): void {
    this.reframe(false);
  }

  private onMapChanged(): void {
    this.framing.restore();
    this.draw();
  }

  private onLayerChanged(layer: LayerModel, change: LayerChange): void {
    if (change === "tableView" || change === "columns") return;
    if (change === "selection") this.revealsSelection = layer.selectionOrigin === "table";
    // Later, so that the scenes have heard of the change too.
    queueMicrotask(() => {
      if (this.isDisposed) return;
      if (change === "selection") this.showSelection();
      else this.reframe(change === "summary");
      if (change === "summary") this.framing.findLayers();
    });
  }

  private zoomToLayer(layer: LayerModel): void {
    this.reframe(false);
    if (frameOf(layer) === this.camera.frame) this.framing.zoomToLayers([layer]);
  }

  private reframe(refits = true): void {
    const { frame } = this.camera;
    this.framing.update(refits);
    if (frame !== this.camera.frame) this.scaleLine.setMap(this.camera.frame === "world" ? this.map : null);
    this.draw();
  }

  private showSelection(): void {
    const { active } = this.layers;
    const { frame, sight } = this.camera;
    this.highlight.show(layersIn(frame, this.layers).find((layer) => layer === active) ?? null, sight);
    this.renderStatus();
  }

  private onHighlighted(): void {
    const extent = this.highlight.extentOf(this.layers.active?.currentRow ?? null);
    if (extent && this.revealsSelection) this.camera.reveal(extent);
    this.revealsSelection = false;
    this.renderStatus();
  }

  private draw(): void {
    const { frame, sight, extent } = this.camera;
    if (frame && sight && extent) {
      const drawn = layersIn(frame, this.layers);
      for (const scene of this.scenes) {
        const { model } = scene;
        scene.setEmphasis(this.layers.emphasisesSmall);
        scene.show(drawn.includes(model) ? sight : null);
        model.setMapExtent(frameOf(model) === frame ? extent : null);
      }
      this.background.show(this.surroundings.preferences.background, this.hasBackground ? extent : null);
    }
    this.showSelection();
  }

  private restyle(): void {
    const theme = readTheme();
    this.background.restyle(theme);
    this.highlight.restyle(theme);
    for (const scene of this.scenes) scene.restyle(theme);
  }

  private renderStatus(): void {
    const { layers, camera, scenes, highlight, background, box } = this;
    const problems = [
      box.problem,
      ...scenes.map(({ error }) => error),
      highlight.error,
      this.error,
      background.problem,
    ];
    const notes = [...new Set(problems), ...mapNotes(layers, camera.frame, this.surroundings.trans)];
    this.status.show(
      leadingLayer(layers)?.summary ?? null,
      camera.state,
      notes.filter((note) => note !== null),
      background.credits,
    );
    this.status.showLinks(unplacedButtons(layers, this.surroundings.trans));
    const fractions = scenes.flatMap(({ progress, model }) => [
      progress,
      model.isVisible ? model.summary?.progress : null,
    ]);
    this.status.showProgress(fractions.filter((fraction) => typeof fraction === "number"));

    const isBusy =
      highlight.isBusy ||
      box.isBusy ||
      scenes.some((scene) => scene.isBusy) ||
      layers.all.some((layer) => layer.isSummarising || layer.colouring?.isLoading);
    this.node.setAttribute("aria-busy", String(isBusy));
    this.node.classList.toggle("hop-mod-busy", isBusy);
    this.toolbar.update();
    this.otherFrame.update(camera.frame);
  }
}
