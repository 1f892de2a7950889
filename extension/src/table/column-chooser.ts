import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { promptBox, textButton, toolButton } from "../ui/controls";
import { clamp, div, element, fill, span } from "../ui/dom";
import { columnsIcon } from "../ui/icons";

const LISTED_AT_ONCE = 200;
const POPUP = { width: 300, height: 360, margin: 8 };

/** A button, and its list for finding, hiding and showing columns. */
export class ColumnChooser extends Component {
  private readonly button: HTMLButtonElement;
  private readonly count = element("span");
  private readonly popup: HTMLElement;
  private readonly search: HTMLInputElement;
  private readonly list = div("hop-ColumnChooser-list");
  private boxes = new Map<number, HTMLInputElement>();

  constructor(
    private readonly layer: LayerModel,
    private readonly trans: TranslationBundle,
    private readonly onGoTo: (column: number) => void,
  ) {
    super(element("div"));
    this.search = promptBox(trans.__("Go to column"), { spellcheck: false, autofocus: true });
    this.popup = element(
      "div",
      { class: "hop-ColumnChooser", popover: "auto", role: "dialog", "aria-label": trans.__("Columns") },
      this.search,
      this.list,
      div(
        "hop-ColumnChooser-actions",
        textButton(trans.__("Show all"), () => layer.setHiddenColumns([])),
        textButton(trans.__("Show only these"), () => this.showOnlyFound()),
      ),
    );
    this.button = toolButton(trans.__("Columns"), () => undefined, columnsIcon);
    this.button.append(this.count);
    this.button.popoverTargetElement = this.popup;
    this.button.disabled = layer.info.fields.length === 0;
    this.node.append(this.button, this.popup);

    this.popup.addEventListener("beforetoggle", (event) => {
      if ((event as ToggleEvent).newState === "open") this.prepare();
    });
    this.popup.addEventListener("keydown", (event) => this.onKeyDown(event));
    this.search.addEventListener("input", () => this.renderList());
    layer.changed.connect((_layer, change) => change === "columns" && this.renderHidden(), this);
    this.renderHidden();
  }

  open(): void {
    this.popup.showPopover();
  }

  /** An exact name comes first, so that Enter reaches it. */
  private get found(): number[] {
    const wanted = this.search.value.trim().toLowerCase();
    const names = this.layer.info.fields.map(({ name }) => name.toLowerCase());
    return [...names.keys()]
      .filter((column) => names[column].includes(wanted))
      .sort((a, b) => Number(names[b] === wanted) - Number(names[a] === wanted));
  }

  private prepare(): void {
    const { top, right, bottom } = this.button.getBoundingClientRect();
    const { width, height, margin } = POPUP;
    const [below, above] = [window.innerHeight - bottom, top];
    const opensDown = below >= height || below >= above;
    Object.assign(this.popup.style, {
      width: `${width}px`,
      maxHeight: `${Math.min(height, (opensDown ? below : above) - margin)}px`,
      left: `${clamp(right - width, margin, window.innerWidth - width - margin)}px`,
      top: opensDown ? `${bottom + 2}px` : "auto",
      bottom: opensDown ? "auto" : `${window.innerHeight - top + 2}px`,
    });
    this.search.value = "";
    this.renderList();
  }

  private renderList(): void {
    const { found, trans } = this;
    this.boxes = new Map();
    const more = found.length - LISTED_AT_ONCE;
    const remark =
      found.length === 0
        ? trans.__("No column has such a name.")
        : more > 0 && trans.__("And %1 more. Type to find them.", countText(more));
    fill(
      this.list,
      ...found.slice(0, LISTED_AT_ONCE).map((column, index) => this.item(column, index === 0)),
      remark && div("hop-Note", remark),
    );
    this.renderHidden();
  }

  /** Tab stops at the first box only, and the arrow keys reach the others. */
  private item(column: number, isFirst: boolean): HTMLElement {
    const { layer, trans } = this;
    const { name, type } = layer.info.fields[column];
    const box = element("input", {
      type: "checkbox",
      tabindex: isFirst ? 0 : -1,
      "aria-label": trans.__("Show %1", name),
    });
    box.addEventListener("change", () => {
      const others = [...layer.hiddenColumns].filter((other) => other !== column);
      // A table keeps one column at least.
      const isLast = others.length + 1 === layer.info.fields.length;
      layer.setHiddenColumns(box.checked || isLast ? others : [...others, column]);
    });
    this.boxes.set(column, box);
    const link = element(
      "button",
      { type: "button", tabindex: -1, title: trans.__("Go to %1", name) },
      element("span", {}, name),
      span("hop-Heading-type", type),
    );
    link.addEventListener("click", () => this.goTo(column));
    return div("hop-ColumnChooser-item", box, link);
  }

  private renderHidden(): void {
    const { hiddenColumns: hidden, info } = this.layer;
    const all = info.fields.length;
    fill(
      this.count,
      hidden.size > 0 && this.trans.__("%1 of %2", countText(all - hidden.size), countText(all)),
    );
    this.count.hidden = hidden.size === 0;
    for (const [column, box] of this.boxes) box.checked = !hidden.has(column);
  }

  private showOnlyFound(): void {
    const found = new Set(this.found);
    const columns = [...this.layer.info.fields.keys()];
    if (found.size > 0) this.layer.setHiddenColumns(columns.filter((column) => !found.has(column)));
  }

  private goTo(column: number): void {
    const { layer } = this;
    this.popup.hidePopover();
    layer.setHiddenColumns([...layer.hiddenColumns].filter((other) => other !== column));
    this.onGoTo(column);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const stops = [this.search, ...this.boxes.values()];
    const index = stops.indexOf(event.target as HTMLInputElement);
    const column = [...this.boxes.keys()].at(Math.max(0, index - 1));
    if (event.key === "Escape") this.popup.hidePopover();
    else if (index < 0) return;
    else if (event.key === "ArrowDown") stops[index + 1]?.focus();
    else if (event.key === "ArrowUp") stops[index - 1]?.focus();
    else if (event.key === "Enter" && column !== undefined) this.goTo(column);
    else return;
    event.preventDefault();
  }
}
