import { type Child, element } from "../ui/dom";

/** It scrolls sideways, so the keyboard must reach it. */
export function scrollingTable(label: string, head: HTMLElement[], rows: HTMLElement[]): HTMLElement {
  const table = element("table", {}, element("thead", {}, ...head), element("tbody", {}, ...rows));
  return element(
    "div",
    { class: "hop-History-table", role: "region", "aria-label": label, tabindex: 0 },
    table,
  );
}

export function cell(tag: "th" | "td", isNumber: boolean, ...content: Child[]): HTMLTableCellElement {
  return element(tag, { class: isNumber ? "hop-mod-number" : undefined }, ...content);
}
