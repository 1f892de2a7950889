import { UUID } from "@lumino/coreutils";
import { Signal } from "@lumino/signaling";
import { messageOf } from "../../../kernel-lib/src/errors";
import type { Currency } from "../../../kernel-lib/src/protocol/caches-panel";
import {
  LAYER_METHODS,
  type LayerMethod,
  type LayerRequest,
  type LayerSource,
  type RowNumber,
} from "../../../kernel-lib/src/protocol/requests";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";
import type { RequestChannel } from "./kernel-link";
import { askCaches } from "./panel-requests";

/** Gives a layer the kernel's rows for as long as the kernel has them, and tells it the user's state. */
export class LiveConnection extends Owner {
  readonly answered = new Signal<this, void>(this);
  /** The kernel has said that it does not have the rows. */
  isGone = false;
  /** A selection that the snapshot is too short for. It comes back with the live rows. */
  private parked: RowNumber[] | null = null;
  private opening: Promise<unknown> | null = null;
  private widgetId = "";
  private readonly source = Object.fromEntries(
    LAYER_METHODS.map((method) => [method, this.remote(method)]),
  ) as unknown as LayerSource;

  constructor(
    private readonly layer: LayerModel,
    private readonly channel: RequestChannel,
  ) {
    super();
    channel.changed.connect(this.reconnect, this);
    channel.closing.connect(() => {
      this.dispose();
      layer.useLiveSource(null);
    }, this);
    layer.changed.connect(this.onLayerChanged, this);
    watchCurrency(layer, channel);
    this.reconnect();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    this.close();
    super.dispose();
  }

  /** The selection as it is with live rows. */
  get selection(): RowNumber[] {
    const { selection, currentRow } = this.layer;
    return this.parked ?? [...selection].sort((a, b) => Number(a === currentRow) - Number(b === currentRow));
  }

  /** The last row is the current one. */
  set selection(rows: RowNumber[]) {
    const { layer } = this;
    const kept = rows.filter((row) => layer.hasRow(row));
    if (kept.length + layer.selection.size > 0) layer.select(kept, "map");
    this.parked = kept.length < rows.length && !layer.isLive ? rows : null;
  }

  private useSource(source: LayerSource | null, fault: string | null = null): void {
    const { selection } = this;
    this.layer.useLiveSource(source, fault);
    if (selection.length > this.layer.selection.size) this.selection = selection;
  }

  private reconnect(): void {
    this.opening = null;
    // What an earlier comm held may be closed later, in the old name.
    this.widgetId = UUID.uuid4();
    this.isGone = false;
    this.useSource(null);
    this.answered.emit();
    this.open();
  }

  /** The kernel protects a cache once it has granted an `open`, so even a late answer needs a `close`. */
  private open(): void {
    if (!this.channel.isReady || this.isDisposed || this.opening) return;
    const opening = this.tell({ method: "open" }).catch(messageOf);
    this.opening = opening;
    void opening.then((answer) => {
      if (opening !== this.opening) return;
      this.opening = null;
      const fault = typeof answer === "string" ? answer : null;
      if (answer === true && this.isDisposed) this.close();
      else if (!this.isDisposed) this.useSource(answer === true ? this.source : null, fault);
      // A second, untouched view of the same output must not wipe the state of the first.
      if (!this.isDisposed && (this.layer.isTouched || this.layer.snapshot.viewId)) this.tellState();
      this.isGone = answer === false;
      this.answered.emit();
    });
  }

  private close(): void {
    // A kernel that cannot be told has nothing left to protect.
    this.tell({ method: "close" }).catch(() => undefined);
  }

  private remote<Method extends LayerMethod>(method: Method): LayerSource[Method] {
    const ask = async (params: unknown, signal?: AbortSignal): Promise<unknown> => {
      try {
        return await this.channel.request(
          { layer: this.layer.info.id, method, params } as LayerRequest,
          signal,
        );
      } catch (error) {
        // The kernel may have dropped the rows since it opened them.
        if (!signal?.aborted) this.open();
        throw error;
      }
    };
    return ask as LayerSource[Method];
  }

  private onLayerChanged(layer: LayerModel, change: LayerChange): void {
    if (change === "selection") this.parked = null;
    // Under "Selected only", a change of the table's view follows.
    const isSelecting = change === "selection" && layer.tableMode !== "selected";
    if (isSelecting || change === "view" || change === "tableView" || change === "geometryField")
      this.tellState();
  }

  private tellState(): void {
    const { isLive, tableView: view, selection, geometryField } = this.layer;
    const params = { view, selection: [...selection], geometryField: geometryField ?? undefined };
    if (isLive) this.tell({ method: "setState", params }).catch(() => this.open());
  }

  private tell(request: Pick<LayerRequest, "method" | "params">): Promise<unknown> {
    const { info, snapshot } = this.layer;
    const viewer = { widget: this.widgetId, viewId: snapshot.viewId };
    return this.channel.request({ layer: info.id, viewer, ...request } as LayerRequest);
  }
}

/** Has the kernel tell a live layer whether it is outdated. Without a kernel, its last word stands. */
function watchCurrency(layer: LayerModel, channel: RequestChannel): void {
  const watch = layer.own(new LatestTask(() => undefined));
  layer.changed.connect((_layer, change) => {
    if (change !== "source") return;
    if (!layer.isLive) return watch.cancel();
    const onEvent = (event: unknown): void => layer.setCurrency(event as Currency);
    if (!watch.isRunning)
      watch.run(
        (signal) => askCaches(channel, "watchLayer", { id: layer.info.id }, signal, onEvent),
        () => undefined,
      );
  });
}
