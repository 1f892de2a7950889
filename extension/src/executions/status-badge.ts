import type { TranslationBundle } from "@jupyterlab/translation";
import type { ExecutionStatus } from "../../../kernel-lib/src/protocol/executions";
import { iconNode } from "../ui/controls";
import { element } from "../ui/dom";
import { outlineIcon } from "../ui/icons";

const RING = "M8 2a6 6 0 1 0 0 12a6 6 0 1 0 0-12";

const STATUS_ICONS = {
  running: outlineIcon("running", `${RING}M8 4.8V8l2.2 1.4`),
  finished: outlineIcon("finished", `${RING}M5.3 8.2l1.9 1.9 3.5-4`),
  failed: outlineIcon("failed", `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`),
  stopped: outlineIcon("stopped", `${RING}M6.2 6.2h3.6v3.6H6.2z`),
  abandoned: outlineIcon("abandoned", `${RING}M8 4.8v3.8M8 11v.1`),
};

export function statusNames(trans: TranslationBundle): Record<ExecutionStatus, string> {
  return {
    running: trans.__("running"),
    finished: trans.__("finished"),
    failed: trans.__("failed"),
    stopped: trans.__("stopped"),
    abandoned: trans.__("abandoned"),
  };
}

export function statusBadge(status: ExecutionStatus, trans: TranslationBundle): HTMLElement {
  const title =
    status === "abandoned"
      ? trans.__("It never ended and has gone silent. It was probably killed.")
      : undefined;
  return element(
    "span",
    { class: "hop-Status", "data-status": status, title },
    iconNode(STATUS_ICONS[status]),
    statusNames(trans)[status],
  );
}
