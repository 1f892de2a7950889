import type { LayerMethod, LayerRequest, LayerSource } from "../../../kernel-lib/src/protocol/requests";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import { LatestTask } from "../ui/latest-task";
import { Owner } from "../ui/owner";
import type { RequestChannel } from "./kernel-link";

/** Gives a layer the kernel's rows for as long as the kernel has them, and tells it the user's state. */
export class LiveConnection extends Owner {
  private readonly opening = this.own(new LatestTask(() => this.layer.useLiveSource(null)));
  private readonly source: LayerSource = {
    page: this.remote("page"),
    rows: this.remote("rows"),
    position: this.remote("position"),
    geometry: this.remote("geometry"),
    scene: this.remote("scene"),
    pick: this.remote("pick"),
  };

  constructor(
    private readonly layer: LayerModel,
    private readonly channel: RequestChannel,
  ) {
    super();
    channel.changed.connect(this.reconnect, this);
    layer.changed.connect(this.onLayerChanged, this);
    this.reconnect();
  }

  private reconnect(): void {
    this.opening.cancel();
    this.layer.useLiveSource(null);
    this.open();
  }

  private open(): void {
    if (!this.channel.isReady || this.isDisposed) return;
    this.opening.run(
      (signal) => this.channel.request({ layer: this.layer.info.id, method: "open" }, signal),
      (hasRows) => this.layer.useLiveSource(hasRows === true ? this.source : null),
    );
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
    if (!layer.isLive) return;
    // A second, untouched view of the same output must not wipe the state of the first.
    const hasNews = change === "view" || change === "selection" || (change === "source" && layer.isTouched);
    if (!hasNews) return;
    const params = { view: layer.view, selection: [...layer.selection] };
    this.channel.request({ layer: layer.info.id, method: "setState", params }).catch(() => this.open());
  }
}
