import type { TranslationBundle } from "@jupyterlab/translation";
import { copyIcon } from "@jupyterlab/ui-components";
import type { LayerModel } from "../layers/layer-model";
import { selectedRows } from "../layers/selected-rows";
import { Component } from "../ui/component";
import { choice, copyText, iconButton, textButton } from "../ui/controls";
import { countText, element, fill } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import { isTemporal } from "./columns";
import { GridInput } from "./grid-input";
import { GridView } from "./grid-view";
import { QueryBar } from "./query-bar";
import { RowPager } from "./row-pager";
import { RowSelector } from "./row-selector";
import { spreadsheetText } from "./spreadsheet-text";

const NOTICE_MS = 6000;

/** A layer's table with its search, filters and counts. */
export class TablePane extends Component {
  private readonly pager: RowPager;
  private readonly copyButton: HTMLButtonElement;
  private readonly clearButton: HTMLButtonElement;
  private readonly overlay = element("div", { class: "hop-Grid-overlay" });
  private readonly counts = element("span", { class: "hop-Table-counts", role: "status" });
  private readonly notice = element("span", { class: "hop-Table-notice", role: "status" });
  private readonly origin = element("span", { class: "hop-Table-origin" });
  private readonly copying = this.own(new LatestTask((message) => this.notify(message)));
  private noticeTimer = 0;

  constructor(
    private readonly layer: LayerModel,
    private readonly trans: TranslationBundle,
    private readonly isDocked: boolean,
  ) {
    super(element("div", { class: "hop-Table", role: "group", "aria-label": trans.__("Table") }));
    this.pager = this.own(new RowPager(layer));
    const selector = this.own(new RowSelector(layer, this.pager, trans, (message) => this.notify(message)));
    const grid = this.own(new GridView(layer, this.pager, trans, (position) => (selector.anchor = position)));
    new GridInput(grid, selector, () => this.copy()).listen();
    grid.node.append(this.overlay);

    this.copyButton = iconButton(copyIcon, trans.__("Copy the selected rows"), () => this.copy());
    const tools = [...this.geometryChoice(), this.copyButton];
    const queryBar = this.own(new QueryBar(layer, trans, () => grid.cursor.column, tools));
    this.clearButton = textButton(trans.__("Show all"), () => queryBar.clear());

    const { fields, timeZone } = layer.info;
    const zone =
      fields.some(({ type }) => isTemporal(type)) && element("span", {}, trans.__("Times in %1", timeZone));
    const footer = element(
      "div",
      { class: "hop-StatusLine" },
      this.counts,
      this.clearButton,
      this.notice,
      zone,
      this.origin,
    );
    this.node.append(queryBar.node, grid.node, footer);

    this.own({ dispose: () => clearTimeout(this.noticeTimer) });
    this.pager.changed.connect(this.render, this);
    layer.changed.connect(this.render, this);
    this.render();
  }

  private geometryChoice(): HTMLElement[] {
    const { layer, trans } = this;
    const { geometryFields, fields } = layer.info;
    if (geometryFields.length < 2) return [];
    const select = choice(
      trans.__("Geometry field"),
      geometryFields.map((field) => [field, fields[field].name]),
    );
    select.value = String(layer.geometryField);
    select.addEventListener("change", () => layer.setGeometryField(Number(select.value)));
    return [element("label", { class: "hop-Toolbar-choice" }, trans.__("Geometry"), select)];
  }

  private render(): void {
    const { layer, pager, trans } = this;
    this.copyButton.disabled = layer.selection.size === 0;
    this.clearButton.hidden = !layer.isFiltered;
    this.node.classList.toggle("hop-mod-busy", pager.isStale || (pager.total === null && pager.isBusy));
    const counts = this.countsText();
    if (this.counts.textContent !== counts) this.counts.textContent = counts;
    this.renderOrigin();

    if (pager.error !== null) {
      const message = element("span", { class: "hop-mod-error", role: "alert" }, pager.error);
      fill(
        this.overlay,
        message,
        textButton(trans.__("Try again"), () => pager.retry()),
      );
    } else fill(this.overlay, pager.total === 0 && !pager.isStale && this.whyEmpty());
  }

  private countsText(): string {
    const { layer, pager, trans } = this;
    const all = layer.availableRows;
    const parts = [trans._n("%2 row", "%2 rows", all, countText(all))];
    if (layer.isFiltered) {
      const matching = pager.isStale || pager.total === null ? "…" : countText(pager.total);
      parts[0] = trans._n("%2 of %3 row", "%2 of %3 rows", all, matching, countText(all));
    }
    if (layer.selection.size > 0) parts.push(trans.__("%1 selected", countText(layer.selection.size)));
    return parts.join(" · ");
  }

  private renderOrigin(): void {
    const { layer, trans, origin } = this;
    const [saved, all] = [layer.availableRows, layer.info.rowCount];
    origin.dataset.origin = layer.isLive ? "live" : saved < all || layer.sourceFault ? "partial" : "snapshot";
    if (layer.isLive) origin.textContent = trans.__("Live");
    else if (layer.sourceFault) origin.textContent = trans.__("Snapshot only. %1", layer.sourceFault);
    else if (saved === all) origin.textContent = trans.__("Snapshot of all rows");
    else {
      origin.textContent = trans.__(
        "Snapshot only: %1 of %2 rows. Run the cell for all of them.",
        countText(saved),
        countText(all),
      );
    }
    origin.title = layer.isLive
      ? trans.__("The kernel has all rows of this layer.")
      : trans.__("These rows are saved in the notebook. Sorting, search and the map see only them.");
  }

  private whyEmpty(): string {
    const { layer, trans } = this;
    if (layer.info.rowCount === 0) return trans.__("No rows were captured from this stream.");
    if (layer.availableRows === 0) return trans.__("The notebook holds none of these rows.");
    return trans.__("No row matches.");
  }

  private copy(): void {
    const { layer, trans } = this;
    if (layer.selection.size === 0) return;
    this.copying.run(
      async (signal) => {
        const rows = await selectedRows(layer, signal);
        await copyText(
          spreadsheetText(
            rows.map(({ values }) => values),
            layer.info,
          ),
        );
        return rows.length;
      },
      (count) => this.notify(trans._n("Copied %2 row", "Copied %2 rows", count, countText(count))),
    );
  }

  private notify(message: string): void {
    this.notice.textContent = message;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = window.setTimeout(() => (this.notice.textContent = ""), NOTICE_MS);
  }
}
