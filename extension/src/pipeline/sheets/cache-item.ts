import type { TranslationBundle } from "@jupyterlab/translation";
import { countLabel, streamLabel, timeLabel } from "../../../../kernel-lib/src/protocol/labels";
import type { CacheFacts } from "../../../../kernel-lib/src/protocol/pipeline-panel";
import { hint } from "../../ui/controls";
import { type Child, element, span } from "../../ui/dom";
import { cacheBadge } from "../overlays";

export function cacheItem(cache: CacheFacts, trans: TranslationBundle, ...controls: Child[]): HTMLElement {
  const { stream, rowCount, capturedAt, freshness } = cache;
  const { label, tone } = cacheBadge(cache, trans);
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return element(
    "li",
    {},
    element(
      "div",
      {},
      span("hop-List-name", streamLabel(stream)),
      span(`hop-List-facts hop-mod-${tone}`, label),
    ),
    hint(`${countLabel(rowCount)} · ${timeLabel({ capturedAt, timeZone })}`),
    ...(freshness?.reasons ?? []).map(hint),
    ...controls,
  );
}
