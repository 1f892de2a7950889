import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { Totals } from "../../../kernel-lib/src/protocol/requests";
import { isNumericType } from "../../../kernel-lib/src/values/field";
import type { LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { element, fill, span } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { RowPager } from "./row-pager";

/** The sum, mean and range of the cursor's column, over the rows in the table. */
export class ColumnTotals extends Component {
  private readonly summing = this.own(new LatestTask((message) => this.say(message, message)));
  private field = 0;
  private asked: unknown[] = [];

  constructor(
    private readonly layer: LayerModel,
    private readonly pager: RowPager,
    private readonly trans: TranslationBundle,
  ) {
    // It scrolls in a narrow table, also by the keyboard.
    super(
      element("span", {
        class: "hop-Table-totals",
        role: "group",
        "aria-label": trans.__("Totals"),
        tabindex: 0,
        hidden: "",
      }),
    );
    layer.changed.connect(
      (_layer, change) =>
        (change === "view" || change === "tableView" || change === "source") && this.update(),
      this,
    );
    pager.changed.connect(() => this.isWaiting && this.update(), this);
  }

  private get isWaiting(): boolean {
    return this.asked.length === 0;
  }

  show(field: number): void {
    if (field === this.field && !this.isWaiting) return;
    this.field = field;
    this.update();
  }

  private update(): void {
    const { field } = this;
    const { source, tableView, info } = this.layer;
    const view = { ...tableView, sort: [], chart: undefined };
    const asked = [source, field, JSON.stringify(view)];
    if (asked.every((part, index) => part === this.asked[index])) return;
    this.summing.cancel();
    this.node.hidden = true;
    // The table's own rows come first.
    this.asked = this.pager.count === null ? [] : asked;
    if (this.isWaiting || !info.fields[field] || !isNumericType(info.fields[field].type)) return;
    this.summing.run(
      (signal) => source.totals({ view, field }, signal),
      (totals) => totals && this.render(totals),
    );
  }

  private render({ count, sum, mean, isMeanRounded, min, max }: Totals): void {
    const { layer, trans } = this;
    const { name } = layer.info.fields[this.field];
    const figures = [
      ...(layer.isPartial ? [trans.__("snapshot only")] : []),
      trans.__("sum %1", sum),
      trans.__("mean %1", isMeanRounded ? `≈${mean}` : mean),
      trans.__("range %1 to %2", min, max),
    ].join(" · ");
    this.say(figures, `${name}, ${trans._n("%2 value", "%2 values", count, countText(count))}: ${figures}`);
    this.node.prepend(span("hop-Table-totalsName", `${name}: `));
  }

  private say(text: string, title: string): void {
    fill(this.node, text);
    this.node.title = title;
    this.node.hidden = false;
  }
}
