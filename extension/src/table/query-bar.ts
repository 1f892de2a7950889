import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon, filterListIcon, searchIcon } from "@jupyterlab/ui-components";
import type { Filter } from "../../../kernel-lib/src/protocol/view";
import type { LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { iconButton, iconNode, promptBox, textButton, toolButton } from "../ui/controls";
import { div, element, fill, span } from "../ui/dom";
import { FilterEditor, filterLabel } from "./filter-editor";

const TYPING_PAUSE_MS = 200;

/** A layer's search and filters. */
export class QueryBar extends Component {
  private readonly search: HTMLInputElement;
  private readonly addButton: HTMLButtonElement;
  private readonly chips = div("hop-Chips");
  private editor: FilterEditor | null = null;
  private typing = 0;

  /** `tools` stand at the bar's end. A new filter starts on the field that `likelyField` gives. */
  constructor(
    private readonly layer: LayerModel,
    private readonly trans: TranslationBundle,
    likelyField: () => number,
    tools: HTMLElement[],
  ) {
    super(div("hop-QueryBar"));
    this.search = promptBox(trans.__("Search"), { type: "search", class: undefined, spellcheck: false });
    this.search.value = layer.view.search;
    this.search.addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => layer.updateView({ search: this.search.value }), TYPING_PAUSE_MS);
    });
    this.addButton = toolButton(
      trans.__("Filter"),
      () => this.edit({ field: likelyField(), operator: "eq" }),
      filterListIcon,
    );
    this.addButton.disabled = layer.info.fields.length === 0;
    const box = element("label", { class: "hop-Search hop-Input" }, iconNode(searchIcon), this.search);
    this.node.append(div("hop-Toolbar", box, this.addButton, this.chips, ...tools));

    this.own({ dispose: () => clearTimeout(this.typing) });
    let { search } = layer.view;
    layer.changed.connect((_layer, change) => {
      if (change !== "view") return;
      // Any other change of the view must leave what is being typed.
      if (layer.view.search !== search) this.search.value = search = layer.view.search;
      this.renderChips();
    }, this);
    this.renderChips();
  }

  clear(): void {
    clearTimeout(this.typing);
    this.search.value = "";
    this.layer.updateView({ search: "", filters: [] });
  }

  private renderChips(): void {
    const { layer, trans } = this;
    const chips = layer.view.filters.map((filter) => {
      const label = filterLabel(filter, layer.info, trans);
      const remove = iconButton(closeIcon, trans.__("Remove the filter %1", label), () => {
        layer.updateView({ filters: layer.view.filters.filter((other) => other !== filter) });
        this.addButton.focus();
      });
      const edit = textButton(label, () => this.edit(filter));
      edit.title = label;
      return span("hop-Chip", edit, remove);
    });
    fill(this.chips, ...chips);
    this.chips.scrollLeft = this.chips.scrollWidth;
  }

  /** Replaces `initial` if it is one of the view's filters, and adds the result otherwise. */
  edit(initial: Filter): void {
    this.editor?.dispose();
    this.editor = new FilterEditor(this.layer.info, initial, this.trans, (filter) => {
      this.addButton.focus();
      this.editor?.dispose();
      if (!filter) return;
      const { filters } = this.layer.view;
      const position = filters.indexOf(initial);
      this.layer.updateView({
        filters: position < 0 ? [...filters, filter] : filters.with(position, filter),
      });
    });
    this.node.append(this.editor.node);
    this.editor.focus();
  }
}
