import type { TranslationBundle } from "@jupyterlab/translation";
import { caretDownIcon } from "@jupyterlab/ui-components";
import {
  extentLabel,
  isPlanNote,
  layerLabel,
  statusLabel,
  statusNotes,
} from "../../kernel-lib/src/protocol/labels";
import type { SavedResult } from "../../kernel-lib/src/protocol/result";
import type { LayerModel } from "./layers/layer-model";
import { Component } from "./ui/component";
import { iconNode } from "./ui/controls";
import { div, element, fill, onEscape, span } from "./ui/dom";

/** What to know of a layer before trusting its rows. */
export function layerWarnings({ presentInfo: info, outdated }: LayerModel): string[] {
  const { reasons = [] } = info.freshness ?? {};
  const changes = outdated.map((change) => `Outdated: ${change}.`);
  return [...changes, ...reasons.filter((reason) => !outdated.includes(reason)), ...info.notes];
}

/** How the active layer's run went, in one line. Its notes fold under that, warnings first and the plan last. */
export class RunSummary extends Component {
  private readonly pipeline = span("hop-Run-pipeline");
  private readonly status = element("span", { class: "hop-Run-status", role: "status" });
  private readonly extent = span("hop-Run-extent");
  private readonly fold = element("button", { type: "button", class: "hop-Button hop-Run-fold" });
  private readonly notes = element("div", { class: "hop-Run-notes", tabindex: 0 });
  private drawn = "";

  /** In a pane, the notes lie over the rows, and close when the focus leaves. */
  constructor(
    private readonly trans: TranslationBundle,
    private readonly isDocked: boolean,
  ) {
    super(div("hop-Run"));
    this.node.classList.toggle("hop-mod-floating", isDocked);
    this.extent.hidden = !isDocked;
    this.node.append(div("hop-Run-line", this.pipeline, this.status, this.extent, this.fold), this.notes);
    this.isOpen = false;
    this.fold.addEventListener("click", () => {
      this.fold.focus();
      this.isOpen = this.fold.ariaExpanded !== "true";
    });
    onEscape(this.node, () => {
      this.fold.focus();
      this.isOpen = false;
    });
    this.node.addEventListener("focusout", ({ relatedTarget }) => {
      if (isDocked && !this.node.contains(relatedTarget as Node | null)) this.isOpen = false;
    });
  }

  set isOpen(isOpen: boolean) {
    this.fold.ariaExpanded = String(isOpen);
    this.notes.hidden = !isOpen;
  }

  show(result: SavedResult | null, layer: LayerModel | null): void {
    this.node.hidden = !result;
    if (!result) return;
    const { status } = result;
    const warnings = [
      ...(this.isDocked && status.error !== undefined ? [status.error] : []),
      ...statusNotes({ ...status, held: [], notes: [] }),
      ...(layer ? layerWarnings(layer) : []),
    ];
    const remarks = status.notes.filter((note) => !isPlanNote(note));
    const news = [...warnings, ...remarks, ...statusNotes({ ...status, written: [], notes: [] })];
    const all = [...news, ...status.notes.filter(isPlanNote)];
    const facts = this.isDocked && layer ? layerLabel(layer.presentInfo) : "";
    const drawn = JSON.stringify([result.pipeline, statusLabel(status), all, facts]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;

    this.node.dataset.ending = status.ending;
    this.node.dataset.lacksFile = String(status.withoutFile !== undefined);
    this.pipeline.textContent = result.pipeline;
    this.status.textContent = this.status.title = statusLabel(status);
    this.extent.textContent = this.extent.title = this.isDocked && layer ? extentLabel(layer.info) : "";
    const look = (index: number): string => (index < warnings.length ? " hop-mod-warning" : "");
    const count = all.length + (facts ? 1 : 0);
    this.fold.hidden = count === 0;
    fill(
      this.fold,
      all.length > 0 && span(`hop-Run-headline${look(0)}`, all[0]),
      this.trans._n("%1 note", "%1 notes", count),
      iconNode(caretDownIcon),
    );
    fill(
      this.notes,
      ...all.map((note, index) => div(`hop-Note${look(index)}`, note)),
      facts !== "" && div("hop-Note", facts),
    );
  }
}
