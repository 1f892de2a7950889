import { JSONExt, type PartialJSONValue } from "@lumino/coreutils";
import type { Message } from "@lumino/messaging";
import { Signal } from "@lumino/signaling";
import { BoxLayout, Widget } from "@lumino/widgets";
import { layerCode } from "../../../kernel-lib/src/protocol/cell-code";
import type { PanelRequest } from "../../../kernel-lib/src/protocol/comm";
import type { LayerSnapshot } from "../../../kernel-lib/src/protocol/result";
import { Inspector } from "../inspector";
import type { RoamingLink } from "../kernel/kernels";
import { LiveConnection } from "../kernel/live-connection";
import { provenanceOf } from "../kernel/panel-requests";
import type { LayerModel } from "../layers/layer-model";
import { LayerSet } from "../layers/layer-set";
import { applyFirstView, restoreLayerState, saveLayerState } from "../layers/layer-state";
import { readSavedResult } from "../saved-result";
import type { IHopInspector, WorkspaceRequest } from "../tokens";
import { textButton } from "../ui/controls";
import { div, element, fill } from "../ui/dom";
import { Panes } from "./panes";
import {
  type InspectedState,
  type LayerOrigin,
  type SavedWorkspace,
  withoutRows,
  WORKSPACE_FORMAT_VERSION,
} from "./saved-workspace";

/** A larger one would bloat the state that JupyterLab saves at every change of the layout. */
const SAVED_SELECTION = 1000;

interface Entry extends LayerOrigin {
  link: RoamingLink;
  connection?: LiveConnection;
}

/** The dockable inspector of one pipeline, whose layers may come from many runs and kernels. */
export class Workspace extends Widget {
  /** What `save` gives has changed. */
  readonly changed = new Signal<this, void>(this);
  readonly inspector: Inspector;
  private readonly layers = new LayerSet();
  private readonly panes: Panes;
  private readonly entries = new WeakMap<LayerSnapshot, Entry>();
  private readonly links = new Set<RoamingLink>();
  private isFetching = false;

  constructor(
    readonly key: string,
    readonly name: string,
    private readonly core: IHopInspector,
  ) {
    super();
    this.addClass("hop-Workspace");
    this.node.tabIndex = -1;
    const { layers } = this;
    this.inspector = new Inspector(layers, core, {
      isDocked: true,
      resultOf: (layer) => layer && this.entryOf(layer).result,
      linkOf: (layer) => this.entryOf(layer).link,
      codeOf: async (layer) => this.entryOf(layer).code,
      add: (result, link) => this.add({ key, title: name, result, link }),
    });
    const layout = (this.layout = new BoxLayout());
    layout.addWidget(this.inspector);
    const tell = (): void => this.changed.emit();
    this.panes = new Panes(this.inspector.body, core.trans, tell);
    for (const signal of [layers.listChanged, layers.activeChanged, layers.mapChanged])
      signal.connect(tell, this);
    layers.layerChanged.connect(tell, this);
    layers.activeChanged.connect(this.renderBanner, this);
    this.renderBanner();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    // The layers need their links to let go.
    super.dispose();
    for (const part of [this.panes, ...this.links]) part.dispose();
  }

  /** Puts the result's layers on top. One that is there already keeps its state. */
  async add({ result, link, call, again, layerStates, active, replace }: WorkspaceRequest): Promise<void> {
    const infos = result.layers.map(({ info }) => info);
    const codes = await Promise.all(
      infos.map(async (info, index) =>
        call ? layerCode(call, infos, index) : (await provenanceOf(info, link)).code,
      ),
    );
    if (this.isDisposed) return;
    const { layers } = this;
    const before = layers.all;
    const added = result.layers.map((snapshot, index) => {
      const twin = before.find(({ info }) => info.id === snapshot.info.id);
      const origin = {
        result: { ...result, graph: undefined, layers: [{ ...snapshot }] },
        kernelId: link?.kernelId ?? null,
        again,
      };
      return this.open(
        { ...origin, code: codes[index] },
        index,
        layerStates?.[index] ?? (twin && this.stateOf(twin)),
        !replace,
      );
    });
    const shown = added.find(({ info }) => (active ? info.id === active : info.rowCount > 0)) ?? added[0];
    if (shown) layers.activate(shown);
    for (const old of before) if (replace || infos.some(({ id }) => id === old.info.id)) layers.remove(old);
  }

  save(): SavedWorkspace {
    const { all, active, mapState } = this.layers;
    return {
      version: WORKSPACE_FORMAT_VERSION,
      layers: all.map((layer) => {
        const { result, link, kernelId, code, again } = this.entryOf(layer);
        const state = this.stateOf(layer);
        if (state.selection && state.selection.length > SAVED_SELECTION) delete state.selection;
        return { result: withoutRows(result), kernelId: link.kernelId ?? kernelId, code, again, state };
      }),
      active: active?.info.id,
      map: mapState,
      panes: this.panes.sizes,
    };
  }

  restore(saved: SavedWorkspace): void {
    const { layers, core } = this;
    if (saved.version !== WORKSPACE_FORMAT_VERSION)
      throw new Error(core.trans.__("A newer Hop Inspector saved this workspace."));
    this.panes.resize(saved.panes);
    layers.setMapState(saved.map);
    saved.layers.forEach(({ state, result, ...origin }, position) =>
      this.open({ ...origin, result: readSavedResult(result, core.trans) }, position, state),
    );
    layers.activate(layers.all.find(({ info }) => info.id === saved.active) ?? layers.active);
  }

  protected override onActivateRequest(): void {
    if (this.inspector.node.contains(document.activeElement)) return;
    (this.node.querySelector<HTMLElement>("[role=grid]") ?? this.node).focus({ preventScroll: true });
  }

  protected override onCloseRequest(message: Message): void {
    super.onCloseRequest(message);
    this.dispose();
  }

  private open(origin: LayerOrigin, position: number, state?: InspectedState, isNew = false): LayerModel {
    const [snapshot] = origin.result.layers;
    const entry: Entry = { ...origin, link: this.linkTo(origin.kernelId) };
    this.entries.set(snapshot, entry);
    const layer = this.layers.add(snapshot, position);
    // Every inline inspector starts with the same colours.
    const { colour } = layer;
    if (state) restoreLayerState(layer, state);
    else applyFirstView(layer);
    if (
      isNew &&
      this.layers.all.some((other) => other.info.id !== layer.info.id && other.colour === layer.colour)
    )
      layer.setStyle({ colour });
    entry.connection = layer.own(new LiveConnection(layer, entry.link));
    entry.connection.selection = state?.selection ?? [];
    entry.connection.answered.connect(this.renderBanner, this);
    this.renderBanner();
    return layer;
  }

  private linkTo(kernelId: string | null): RoamingLink {
    const known = [...this.links].find((link) => link.kernelId === kernelId);
    const link = known ?? this.core.kernels.connect(kernelId);
    this.links.add(link);
    return link;
  }

  private stateOf(layer: LayerModel): InspectedState {
    return { ...saveLayerState(layer), selection: this.entryOf(layer).connection?.selection };
  }

  private entryOf({ snapshot }: LayerModel): Entry {
    return this.entries.get(snapshot)!;
  }

  /** Says why the active layer has no live rows, and offers the way to them. */
  private renderBanner(): void {
    const { trans, kernels } = this.core;
    const { banner } = this.inspector;
    const say = (text: string, label?: string, action?: () => Promise<unknown>): void => {
      if (banner.firstChild?.firstChild?.textContent === text) return;
      const button = label && action && textButton(label, () => this.inspector.attempt(action));
      fill(banner, div("hop-Banner", element("span", {}, text), button || null));
    };
    const layer = this.layers.active;
    if (!layer) return say(trans.__("No layers. Inspect a stream, or open a cache from the sidebar."));
    const { link, connection, again, code } = this.entryOf(layer);
    if (link.kernelId === null)
      return say(trans.__("No kernel is running."), trans.__("Start a kernel"), () => kernels.ready());
    if (!connection?.isGone) return fill(banner);
    if (layer.info.kind === "cache") return say(trans.__("This cache has been deleted."));
    const gone = trans.__("These rows are gone: they lasted only as long as their kernel.");
    if (this.isFetching) say(trans.__("Inspecting again…"));
    else if (again) say(gone, trans.__("Inspect again"), () => this.fetchAgain(layer, again));
    else if (code) say(gone, trans.__("Insert the cell that gets them"), () => this.inspector.insertCell());
    else say(`${gone} ${trans.__("Run their cell again.")}`);
  }

  /** Replaces the layers that one request gave by new ones, each in its place and with its state. */
  private async fetchAgain(active: LayerModel, again: PanelRequest): Promise<void> {
    const { layers, core } = this;
    const { link } = this.entryOf(active);
    this.isFetching = true;
    this.renderBanner();
    try {
      const result = readSavedResult(await link.request(again), core.trans);
      if (this.isDisposed) return;
      for (const old of layers.all) {
        const entry = this.entryOf(old);
        const snapshot = result.layers.find(({ info }) => isSame(info.stream, old.info.stream));
        if (!snapshot || !entry.connection?.isGone || !isSame(entry.again, again)) continue;
        const origin = { ...entry, result: { ...result, layers: [snapshot] }, kernelId: link.kernelId };
        // Row numbers do not carry over to a new sample.
        const layer = this.open(origin, layers.all.indexOf(old), saveLayerState(old));
        if (layers.active === old) layers.activate(layer);
        layers.remove(old);
      }
    } finally {
      this.isFetching = false;
      if (!this.isDisposed) this.renderBanner();
    }
  }
}

function isSame(a: object | undefined, b: object | undefined): boolean {
  return JSONExt.deepEqual((a ?? null) as PartialJSONValue, (b ?? null) as PartialJSONValue);
}
