import type { Currency } from "../../../kernel-lib/src/protocol/caches-panel";
import type { LayerModel } from "../layers/layer-model";
import { LatestTask } from "../ui/latest-task";
import type { RequestChannel } from "./kernel-link";
import { askCaches } from "./panel-requests";

/** Has the kernel tell a live layer whether it is outdated. Without a kernel, its last word stands. */
export function watchCurrency(layer: LayerModel, channel: RequestChannel): void {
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
