import type { TranslationBundle } from "@jupyterlab/translation";
import { addBelowIcon, deleteIcon } from "@jupyterlab/ui-components";
import type { ListedCache } from "../../../kernel-lib/src/protocol/caches-panel";
import {
  bytesLabel,
  countLabel,
  ranWithLabel,
  streamLabel,
  timeLabel,
} from "../../../kernel-lib/src/protocol/labels";
import { iconButton } from "../ui/controls";
import { div, element, span } from "../ui/dom";
import { pinIcon } from "../ui/icons";

export type CacheAction = "open" | "insert" | "pin" | "delete" | "choose";

export function cacheName({ stream, id }: ListedCache): string {
  return stream ? streamLabel(stream) : id;
}

/** One cache in the sidebar: what it is, whether it is fresh and why not, and its buttons. */
export function cacheItem(
  cache: ListedCache,
  timeZone: string,
  isChosen: boolean,
  trans: TranslationBundle,
  act: (action: CacheAction) => void,
): HTMLElement {
  const { id, state, fault, freshness, rowCount, capturedAt, bytes, pinned, open } = cache;
  const name = cacheName(cache);
  const words = {
    fresh: trans.__("fresh"),
    stale: trans.__("stale"),
    unverified: trans.__("unverified"),
    complete: trans.__("complete"),
    incomplete: trans.__("incomplete"),
    damaged: trans.__("damaged"),
  };
  const condition = freshness?.state ?? state;
  const time = capturedAt && timeLabel({ capturedAt, timeZone });
  const facts = [
    rowCount === undefined ? "" : countLabel(rowCount),
    bytesLabel(bytes),
    cache.isKept && trans.__("kept by an inspection"),
    open && trans.__("open"),
    ranWithLabel(cache),
  ];
  const opener = element(
    "button",
    { type: "button", class: "hop-Cache-open", title: trans.__("Open %1", id) },
    span(
      "hop-Cache-line",
      span("hop-Cache-name", name),
      element("span", { class: "hop-Cache-state", "data-state": condition }, words[condition]),
    ),
    span("hop-Note", facts.filter(Boolean).join(" · ")),
  );
  opener.addEventListener("click", () => act("open"));
  const box = element("input", { type: "checkbox", "aria-label": trans.__("Choose %1", name) });
  box.checked = isChosen;
  box.addEventListener("change", () => act("choose"));
  const buttons: Record<CacheAction, HTMLElement> = {
    open: opener,
    choose: box,
    insert: iconButton(addBelowIcon, trans.__("Insert as cell: %1", name), () => act("insert")),
    pin: iconButton(pinIcon, trans.__("Pin %1", name), () => act("pin")),
    delete: iconButton(deleteIcon, trans.__("Delete %1", name), () => act("delete")),
  };
  buttons.pin.setAttribute("aria-pressed", String(pinned));
  for (const [action, button] of Object.entries(buttons)) button.dataset.action = action;
  const reasons = fault ? [fault] : (freshness?.reasons ?? []);
  return element(
    "li",
    { class: "hop-Cache", "data-id": id },
    opener,
    ...reasons.map((reason) => div("hop-Cache-reason", reason)),
    div(
      "hop-Cache-line",
      element("time", { class: "hop-Note", datetime: capturedAt, title: time }, time?.slice(0, 16) ?? ""),
      buttons.choose,
      buttons.insert,
      buttons.pin,
      buttons.delete,
    ),
  );
}
