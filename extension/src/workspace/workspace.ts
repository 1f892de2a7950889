import { JSONExt, type PartialJSONValue } from "@lumino/coreutils";
import { Signal } from "@lumino/signaling";
import { Widget } from "@lumino/widgets";
import { layerCode } from "../../../kernel-lib/src/protocol/cell-code";
import type { PanelRequest } from "../../../kernel-lib/src/protocol/comm";
import { fileName } from "../../../kernel-lib/src/protocol/labels";
import type { LayerSnapshot, SavedResult } from "../../../kernel-lib/src/protocol/result";
import { Inspector } from "../inspector";
import type { RoamingLink } from "../kernel/kernels";
import { LiveConnection } from "../kernel/live-connection";
import { provenanceOf } from "../kernel/panel-requests";
import type { LayerModel } from "../layers/layer-model";
import { LayerSet } from "../layers/layer-set";
import { applyFirstView, restoreLayerState, saveLayerState } from "../layers/layer-state";
import { readSavedResult } from "../saved-result";
import type { IHopInspector, Seat, WorkspaceRequest } from "../tokens";
import { textButton } from "../ui/controls";
import { div, element, fill } from "../ui/dom";
import { Panes } from "./panes";
import {
  type InspectedState,
  type LayerOrigin,
  type SavedWorkspace,
  type StoredWorkspace,
  upgraded,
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
  readonly closeRequested = new Signal<this, void>(this);
  readonly inspector: Inspector;
  /** Where its inspector stands, if not in the workspace's own tab. */
  seat: Seat | null = null;
  tabPath: string | undefined;
  isApart = false;
  graphSize: number | undefined;
  private readonly layers = new LayerSet();
  private readonly panes: Panes;
  private readonly entries = new WeakMap<LayerSnapshot, Entry>();
  private readonly links = new Set<RoamingLink>();
  private isFetching = false;

  constructor(
    public key: string,
    public name: string,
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
      add: (result, link) => this.add({ key, title: name, result, link }, false),
    });
    this.node.append(this.inspector.node);
    this.showTitle();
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
    this.sitIn(null, undefined);
    // The layers need their links to let go.
    for (const part of [this.inspector, this.panes, ...this.links]) part.dispose();
    super.dispose();
  }

  get activeResult(): SavedResult | null {
    return this.layers.active && this.entryOf(this.layers.active).result;
  }

  sitIn(seat: Seat | null, tabPath: string | undefined): void {
    this.tabPath = tabPath;
    this.changed.emit();
    if (seat === this.seat) return;
    this.seat?.take(null);
    this.seat = seat;
    if (seat) return seat.take(this);
    this.inspector.restoreHeading();
    this.node.append(this.inspector.node);
  }

  setGraphSize(percent: number | undefined): void {
    this.graphSize = percent;
    this.changed.emit();
  }

  /** Follows its file to a new absolute path. `moved` gives the new path for one from the server's root. */
  rename(key: string, moved = (path: string): string => path): void {
    const name = fileName(key);
    for (const layer of this.layers.all) {
      const entry = this.entryOf(layer);
      if (entry.result.pipeline === this.name) entry.result = { ...entry.result, pipeline: name };
      entry.code &&= [entry.code]
        .flat()
        .map((part) => (typeof part === "string" ? part : { path: moved(part.path) }));
      entry.again &&= JSON.parse(JSON.stringify(entry.again), (_name, value: unknown) =>
        value === this.key ? key : value,
      ) as PanelRequest;
    }
    Object.assign(this, { key, name });
    this.showTitle();
    this.inspector.showRun();
    this.changed.emit();
  }

  /** Gives the number of layers that are left. */
  removeTabLayers(): number {
    for (const layer of this.layers.all) if (this.entryOf(layer).isOfTab) this.layers.remove(layer);
    return this.layers.all.length;
  }

  /** What gives another workspace these layers, the lowest first. */
  requests(): WorkspaceRequest[] {
    return this.layers.all.toReversed().map((layer) => {
      const { result, link, again, code } = this.entryOf(layer);
      const layerStates = [{ ...this.stateOf(layer), isPreview: false }];
      return { key: this.key, title: this.name, result, link, again, codes: [code], layerStates };
    });
  }

  /** Puts the result's layers on top. One that is there already, or a preview of its stream, keeps its state. */
  async add(request: WorkspaceRequest, isOfTab: boolean): Promise<void> {
    const { result, link, call, again, layerStates, active, isPreview = false } = request;
    const infos = result.layers.map(({ info }) => info);
    const codes =
      request.codes ??
      (await Promise.all(
        infos.map(async (info, index) =>
          call ? layerCode(call, infos, index) : (await provenanceOf(info, link)).code,
        ),
      ));
    if (this.isDisposed) return;
    const { layers } = this;
    const before = layers.all;
    const followed = before.filter(({ info }) => request.succeeds?.includes(info.id));
    const previews = request.succeeds ? followed : before.filter((layer) => isPreview && layer.isPreview);
    const added = result.layers.map((snapshot, index) => {
      const twin =
        before.find(({ info }) => info.id === snapshot.info.id) ??
        previews.find(({ info }) => isSame(info.stream, snapshot.info.stream));
      const origin = {
        result: { ...result, graph: undefined, layers: [{ ...snapshot }] },
        kernelId: link?.kernelId ?? null,
        code: codes[index],
        again,
        isOfTab: isOfTab && (!twin || this.entryOf(twin).isOfTab),
      };
      // Row numbers do not carry over to a new sample.
      const kept = twin && (twin.info.id === snapshot.info.id ? this.stateOf(twin) : saveLayerState(twin));
      const position = twin && request.succeeds ? layers.all.indexOf(twin) : index;
      const layer = this.open(origin, position, layerStates?.[index] ?? kept, !twin);
      if (!twin && index < previews.length) layer.setStyle({ colour: previews[index].colour });
      layer.setPreview(isPreview && (twin?.isPreview ?? true));
      if (previews.some((preview) => this.inspector.profileOf(preview).isShown))
        this.inspector.profileOf(layer).isShown = true;
      if (request.succeeds && twin === layers.active) layers.activate(layer);
      return layer;
    });
    const shown = added.find(({ info }) => (active ? info.id === active : info.rowCount > 0)) ?? added[0];
    if (shown && !request.succeeds) layers.activate(shown);
    for (const old of before)
      if (previews.includes(old) || infos.some(({ id }) => id === old.info.id)) layers.remove(old);
  }

  focus(): void {
    const { node } = this.inspector;
    if (node.contains(document.activeElement)) return;
    (node.querySelector<HTMLElement>("[role=grid]") ?? this.node).focus({ preventScroll: true });
  }

  save(): SavedWorkspace {
    const { all, active, mapState } = this.layers;
    return {
      version: WORKSPACE_FORMAT_VERSION,
      layers: all.map((layer) => {
        const { result, link, kernelId, code, again, isOfTab } = this.entryOf(layer);
        const state = this.stateOf(layer);
        if (state.selection && state.selection.length > SAVED_SELECTION) delete state.selection;
        return {
          result: withoutRows(result),
          kernelId: link.kernelId ?? kernelId,
          code,
          again,
          isOfTab,
          state,
        };
      }),
      active: active?.info.id,
      map: mapState,
      panes: this.panes.sizes,
      graphSize: this.graphSize,
      tabPath: this.tabPath,
      isApart: this.isApart,
    };
  }

  restore(stored: StoredWorkspace): void {
    const saved = upgraded(stored);
    const { layers, core } = this;
    if (saved.version !== WORKSPACE_FORMAT_VERSION)
      throw new Error(core.trans.__("A newer Hop Inspector saved this workspace."));
    const { graphSize, tabPath, isApart = false } = saved;
    Object.assign(this, { graphSize, tabPath, isApart });
    this.panes.resize(saved.panes);
    layers.setMapState(saved.map);
    saved.layers.forEach(({ state, result, ...origin }, position) =>
      this.open({ ...origin, result: readSavedResult(result, core.trans) }, position, state),
    );
    layers.activate(layers.all.find(({ info }) => info.id === saved.active) ?? layers.active);
  }

  protected override onActivateRequest(): void {
    this.focus();
  }

  protected override onCloseRequest(): void {
    this.closeRequested.emit();
  }

  private showTitle(): void {
    this.title.label = this.core.trans.__("Inspector: %1", this.name);
    this.title.caption = this.key;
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
    layer.setPreview(state?.isPreview ?? false);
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
    const { isPreview } = layer;
    return { ...saveLayerState(layer), selection: this.entryOf(layer).connection?.selection, isPreview };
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
        const layer = this.open(origin, layers.all.indexOf(old), { ...this.stateOf(old), selection: [] });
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
