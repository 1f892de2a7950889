import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import { isTemporal } from "../../../kernel-lib/src/values/field";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { textButton } from "../ui/controls";
import { div, element, span } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { RowPager } from "./row-pager";

const NOTICE_MS = 6000;

/** A table's counts, and where its rows come from. */
export class TableFooter extends Component {
  private readonly clearButton: HTMLButtonElement;
  private readonly counts = element("span", { class: "hop-Table-counts", role: "status" });
  private readonly notice = element("span", { class: "hop-Table-notice", role: "status" });
  private readonly origin = span("hop-Table-origin");
  // A failure here is also one of the page, which reports it.
  private readonly counting = this.own(new LatestTask(() => undefined));
  /** The rows that pass the filters, while the table's mode shows only some of them. */
  private matching: number | null = null;
  private noticeTimer = 0;

  constructor(
    private readonly layer: LayerModel,
    private readonly pager: RowPager,
    private readonly trans: TranslationBundle,
    private readonly isDocked: boolean,
    showAll: () => void,
    totals: HTMLElement,
  ) {
    super(div("hop-StatusLine hop-Table-footer"));
    this.clearButton = textButton(trans.__("Show all"), showAll);
    this.node.append(this.counts, this.clearButton, totals, this.notice, this.origin);
    const { fields, timeZone } = layer.info;
    if (fields.some(({ type }) => isTemporal(type)))
      this.origin.before(span("hop-Table-zone", trans.__("Times in %1", timeZone)));

    this.own({ dispose: () => clearTimeout(this.noticeTimer) });
    pager.changed.connect(this.render, this);
    layer.changed.connect(this.onLayerChanged, this);
    this.onLayerChanged(layer, "view");
  }

  notify(message: string, lasts = false): void {
    this.notice.textContent = this.notice.title = message;
    clearTimeout(this.noticeTimer);
    if (!lasts) this.noticeTimer = window.setTimeout(() => (this.notice.textContent = ""), NOTICE_MS);
  }

  private onLayerChanged(layer: LayerModel, change: LayerChange): void {
    if (change === "view" || change === "source") {
      this.counting.cancel();
      this.matching = null;
    }
    if (layer.tableMode !== "all" && layer.isFiltered && this.matching === null && !this.counting.isRunning) {
      this.counting.run(
        (signal) => layer.source.page({ view: layer.mapView, offset: 0, limit: 0, fields: [] }, signal),
        ({ total }) => {
          this.matching = total;
          this.render();
        },
      );
    }
    this.render();
  }

  private render(): void {
    const { layer } = this;
    this.clearButton.hidden = !layer.isFiltered && layer.tableMode === "all";
    const counts = this.countsText();
    if (this.counts.textContent !== counts) this.counts.textContent = counts;
    this.renderOrigin();
  }

  private countsText(): string {
    const { layer, pager, trans } = this;
    const { tableMode: mode, selection } = layer;
    const all = layer.isPartial ? layer.availableRows : layer.info.rowCount;
    const text = (count: number | null): string => (count === null ? "…" : countText(count));
    const listed = pager.count;
    const found = pager.isCounting ? trans.__("At least %1", text(pager.total)) : text(listed);
    const parts = [
      layer.isFiltered
        ? trans._n(
            "%2 of %3 row",
            "%2 of %3 rows",
            all,
            mode === "all" ? found : text(this.matching),
            text(all),
          )
        : trans._n("%2 row", "%2 rows", all, text(all)),
    ];
    if (mode === "inView") parts.push(trans.__("%1 in view", text(listed)));
    if (mode === "selected" && listed !== null && listed < selection.size)
      parts.push(trans.__("%1 selected, of which %2 match", text(selection.size), text(listed)));
    else if (mode === "selected" || selection.size > 0)
      parts.push(trans.__("%1 selected", text(selection.size)));
    if (pager.isCounting && pager.isBusy) parts.push(trans.__("counting…"));
    return parts.join(" · ");
  }

  private renderOrigin(): void {
    const { layer, trans, origin } = this;
    const { availableRows: saved, savedViewCount: inView, isPartial, info } = layer;
    if (layer.isLive && layer.outdated.length > 0) {
      origin.dataset.origin = "partial";
      origin.textContent = trans.__("Outdated");
      origin.title = layer.outdated.join("\n");
      return;
    }
    origin.dataset.origin = layer.isLive ? "live" : isPartial || layer.sourceFault ? "partial" : "snapshot";
    if (layer.isLive) origin.textContent = trans.__("Live");
    else if (layer.sourceFault) origin.textContent = trans.__("Snapshot only. %1", layer.sourceFault);
    else if (saved === info.rowCount) origin.textContent = trans.__("Snapshot of all rows");
    else if (!isPartial) origin.textContent = trans.__("Snapshot of all rows of this view");
    else {
      const part =
        inView === undefined
          ? trans.__("Snapshot only: %1 of %2 rows.", countText(saved), countText(info.rowCount))
          : trans.__("Snapshot only: %1 of this view's %2 rows.", countText(saved), countText(inView));
      origin.textContent = this.isDocked ? part : `${part} ${trans.__("Run the cell for all of them.")}`;
    }
    origin.title = layer.isLive
      ? trans.__("The kernel has all rows of this layer.")
      : `${origin.textContent}\n${trans.__(
          "The kernel does not answer for this layer. Sorting, search and the map see only the rows of its snapshot.",
        )}`;
  }
}
