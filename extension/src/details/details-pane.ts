import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon, copyIcon } from "@jupyterlab/ui-components";
import { messageOf } from "../../../kernel-lib/src/errors";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { RowNumber } from "../../../kernel-lib/src/protocol/requests";
import { valueText } from "../../../kernel-lib/src/values/cell-text";
import { Unconverted } from "../../../kernel-lib/src/values/value";
import { decodeValue, type WireRow } from "../../../kernel-lib/src/values/wire";
import { cellGeometry } from "../layers/cell-geometry";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import { changedFields, changeMark, valueContent } from "../table/grid-cells";
import { Component } from "../ui/component";
import { alertMessage, copyText, iconButton, textButton } from "../ui/controls";
import { type Child, div, element, fill, labelledDiv, span } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { MenuItem } from "../ui/menu";
import { factList, longText, section } from "./detail-parts";
import { geometrySection } from "./geometry-section";

const CHARACTERS_SHOWN_AT_ONCE = 300;
/** More would hold up the keys in a very wide table. */
const FIELDS_SHOWN_AT_ONCE = 100;

/** The whole values and the geometry of a layer's current row. */
export class DetailsPane extends Component {
  private readonly heading = span("hop-Details-title");
  private readonly remark = element("span", { class: "hop-Details-remark", role: "status" });
  private readonly actions = span("hop-Details-actions");
  private readonly closeButton: HTMLButtonElement;
  private readonly content = element("div", { class: "hop-Details-content", tabindex: 0 });
  private readonly loading = this.own(
    new LatestTask((message) => {
      this.shown = null;
      fill(this.heading, this.trans.__("Details"));
      this.node.classList.remove("hop-mod-idle");
      fill(this.content, alertMessage(message));
    }),
  );
  // A failure here is also one of the table, which reports it.
  private readonly locating = this.own(new LatestTask(() => undefined));
  private showsAllFields = false;
  private shown: { row: RowNumber; values: WireRow } | null = null;

  constructor(
    private readonly layer: LayerModel,
    private readonly trans: TranslationBundle,
    private readonly rowActions: (row: number) => MenuItem[],
  ) {
    super(labelledDiv("hop-Details", "group", trans.__("Details")));
    this.closeButton = iconButton(closeIcon, trans.__("Clear the selection"), () =>
      layer.select([], "other"),
    );
    const bar = div("hop-Details-bar", this.heading, this.remark, this.actions, this.closeButton);
    this.node.append(bar, this.content);
    layer.changed.connect(this.onLayerChanged, this);
    this.load();
  }

  private onLayerChanged(layer: LayerModel, change: LayerChange): void {
    if (change === "selection" || change === "source") this.load();
    else if (change === "view") this.remarkIfHidden();
    else if (change === "geometryField" || change === "columns") this.render();
  }

  private load(): void {
    const { currentRow: row, source } = this.layer;
    this.loading.cancel();
    this.remarkIfHidden();
    const actions = row === null ? [] : this.rowActions(row);
    fill(this.actions, ...actions.map(({ label, execute }) => textButton(label, execute)));
    if (row === null) {
      this.shown = null;
      this.render();
    } else if (row !== this.shown?.row) {
      this.loading.run(
        (signal) => source.rows({ rows: [row] }, signal),
        ([values]) => {
          this.shown = { row, values };
          this.render();
        },
      );
    }
  }

  private remarkIfHidden(): void {
    const { layer } = this;
    const { currentRow: row } = layer;
    this.locating.cancel();
    fill(this.remark);
    if (row === null || !layer.isFiltered) return;
    this.locating.run(
      (signal) =>
        layer.source.page(
          { view: { ...layer.mapView, rows: [row] }, offset: 0, limit: 1, fields: [] },
          signal,
        ),
      ({ total }) => fill(this.remark, total === 0 && this.trans.__("hidden by the filter")),
    );
  }

  private render(): void {
    const { layer, trans, shown } = this;
    this.node.classList.toggle("hop-mod-idle", shown === null);
    fill(this.heading, shown ? trans.__("Row %1", countText(shown.row + 1)) : trans.__("Details"));
    if (!shown) return fill(this.content);

    const attributes = this.attributes(shown.values);
    const field = layer.geometryField;
    if (field === null) return fill(this.content, attributes);
    const { name, type } = layer.info.fields[field];
    const geometry = cellGeometry(shown.values[field], type);
    const geometryPart = geometrySection(name, geometry, trans, (text) => this.copyButton(name, text));
    // What is wrong with a row comes before its attributes, which may be many.
    fill(
      this.content,
      ...(geometry.state === "drawable" ? [attributes, geometryPart] : [geometryPart, attributes]),
    );
  }

  private attributes(values: WireRow): Child {
    const { trans, layer } = this;
    const { fields, timeZone } = layer.info;
    const changed = changedFields(layer.info, (flag) => values[flag] === true);
    const flags = new Set(layer.info.changes?.map(({ flag }) => flag));
    const all = [...fields.keys()].filter(
      (position) => position !== layer.geometryField && !flags.has(position),
    );
    const listed =
      this.showsAllFields || all.length <= FIELDS_SHOWN_AT_ONCE
        ? all
        : all.filter((position) => !layer.hiddenColumns.has(position)).slice(0, FIELDS_SHOWN_AT_ONCE);
    const facts = listed.map((position): [Child, ...Child[]] => {
      const { name, type } = fields[position];
      const value = decodeValue(values[position], type);
      const text = valueText(value, timeZone);
      const content = text ? longText(text, CHARACTERS_SHOWN_AT_ONCE, trans) : valueContent(text, trans);
      const problem = value instanceof Unconverted && div("hop-mod-error", value.reason);
      const term = element("span", { title: `${name} (${type})` }, name);
      const mark = changed.has(position) && changeMark(trans);
      return [term, mark, content, problem, text ? this.copyButton(name, text) : null];
    });
    const showAll = textButton(trans.__("Show all %1 fields", countText(fields.length)), () => {
      this.showsAllFields = true;
      this.render();
      this.content.focus();
    });
    return (
      all.length > 0 &&
      section(trans.__("Attributes"), factList(facts), listed.length < all.length && showAll)
    );
  }

  private copyButton(name: string, text: string): HTMLElement {
    const { trans } = this;
    const button = iconButton(copyIcon, trans.__("Copy %1", name), () => {
      copyText(text).then(
        () => fill(this.remark, trans.__("Copied %1", name)),
        (error: unknown) => fill(this.remark, messageOf(error)),
      );
    });
    button.classList.add("hop-mod-copy");
    return button;
  }
}
