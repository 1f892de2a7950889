import { statusLabel, statusNotes } from "../../../kernel-lib/src/protocol/labels";
import type { SavedResult } from "../../../kernel-lib/src/protocol/result";
import { element } from "../ui/dom";

/** How the run went: its ending, its writers, its notes and its error. */
export function runSummary({ pipeline, status }: SavedResult): HTMLElement {
  const { error } = status;
  const note = (text: string): HTMLElement => element("div", { class: "hop-Note" }, text);
  return element(
    "div",
    { class: "hop-Run", "data-ending": status.ending },
    element(
      "div",
      { class: "hop-Run-line" },
      element("span", { class: "hop-Run-pipeline" }, pipeline),
      element("span", { class: "hop-Run-status" }, statusLabel(status)),
    ),
    ...statusNotes(status).map(note),
    error !== undefined && element("div", { class: "hop-Message hop-mod-error", role: "alert" }, error),
  );
}
