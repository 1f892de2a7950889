import type { TranslationBundle } from "@jupyterlab/translation";
import { messageOf } from "../../../kernel-lib/src/errors";
import { type Group, groupingLabel, type Groups } from "../../../kernel-lib/src/protocol/chart";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { Grouping } from "../../../kernel-lib/src/protocol/view";
import { valueContent } from "../table/grid-cells";
import { Component } from "../ui/component";
import { alertMessage } from "../ui/controls";
import { type Child, div, element, fill, labelledDiv } from "../ui/dom";
import { ChartControls } from "./chart-controls";
import { drawingOf, type LayerChart } from "./layer-chart";

/** A layer's groups beside its table, as a list or as a chart. A click on one filters the table and the map. */
export class ChartPane extends Component {
  private readonly controls: ChartControls;
  // It scrolls, also by the keyboard.
  private readonly body = element("div", { class: "hop-Summary-body", tabindex: 0, role: "group" });
  private readonly remark = element("div", { class: "hop-Summary-remark", role: "status" });
  private listed: { of: Groups; buttons: Map<Group, HTMLElement> } | null = null;

  constructor(
    private readonly chart: LayerChart,
    private readonly trans: TranslationBundle,
    close: () => void,
  ) {
    super(labelledDiv("hop-Summary", "group", trans.__("Groups")));
    this.controls = new ChartControls(chart.layer, trans, close);
    this.node.append(this.controls.node, this.body, this.remark);
    const observer = new ResizeObserver(() => void this.draw());
    observer.observe(this.node);
    this.own({ dispose: () => observer.disconnect() });
    chart.changed.connect(this.render, this);
    chart.layer.changed.connect((_layer, change) => change === "style" && void this.draw(), this);
    this.render();
  }

  private render(): void {
    const { grouping, found, fault, layer, picked } = this.chart;
    this.node.hidden = !grouping;
    if (!grouping) return;
    this.controls.show(grouping);
    this.body.setAttribute("aria-label", groupingLabel(grouping, layer.info.fields));
    this.body.setAttribute("aria-busy", String(!found && fault === null));
    fill(this.remark, found && this.remarkOn(grouping, found));
    if (fault !== null) fill(this.body, alertMessage(fault));
    else if (grouping.kind !== "table") void this.draw();
    else if (found && this.listed?.of !== found) this.list(grouping, found);
    for (const [group, button] of this.listed?.buttons ?? [])
      button.setAttribute("aria-pressed", String(group === picked));
  }

  private remarkOn({ kind }: Grouping, { groups, total }: Groups): string {
    const { trans } = this;
    const hasAxes = kind === "line" || kind === "scatter";
    const unplaced = groups.reduce(
      (sum, { places, count }) => sum + (hasAxes && places.includes(null) ? count : 0),
      0,
    );
    return [
      this.chart.isPartial && trans.__("Of the snapshot only."),
      total === 0 && trans.__("No row matches."),
      groups.length < total &&
        trans.__("The %1 largest of %2 groups.", countText(groups.length), countText(total)),
      unplaced > 0 &&
        trans._n(
          "%2 row has no place on the axes.",
          "%2 rows have no place on the axes.",
          unplaced,
          countText(unplaced),
        ),
    ]
      .filter(Boolean)
      .join(" ");
  }

  private list({ by, sum }: Grouping, found: Groups): void {
    const { trans, chart } = this;
    const { fields } = chart.layer.info;
    const buttons = new Map<Group, HTMLElement>();
    const line = (tag: "th" | "td", names: Child[], figures: Child[]): HTMLElement =>
      element(
        "tr",
        {},
        ...names.map((name) => element(tag, {}, name)),
        ...figures.map((figure) => element(tag, { class: "hop-mod-numeric" }, figure)),
      );
    const lines = found.groups.map((group) => {
      const [first, ...others] = group.labels.map((label) => valueContent(label, trans));
      const button = element("button", { type: "button" }, first);
      button.disabled = !group.filters;
      buttons.set(group, button);
      const row = line(
        "td",
        [button, ...others],
        [countText(group.count), ...(sum === undefined ? [] : [valueContent(group.sum, trans)])],
      );
      row.addEventListener("click", () => chart.pick(group));
      return row;
    });
    const head = line(
      "th",
      by.map((field) => fields[field].name),
      [trans.__("Rows"), ...(sum === undefined ? [] : [trans.__("Sum")])],
    );
    fill(this.body, element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines)));
    this.listed = { of: found, buttons };
  }

  private async draw(): Promise<void> {
    const { chart, body } = this;
    if (!chart.grouping || chart.grouping.kind === "table") return;
    try {
      const { plot } = await import("./plot");
      const { grouping, found, picked, layer } = chart;
      if (!found || !grouping || grouping.kind === "table" || body.clientWidth === 0) return;
      const size = { width: body.offsetWidth - 12, height: body.clientHeight };
      const svg = plot({
        ...drawingOf(layer, grouping, found.groups, this.trans),
        ...size,
        picked,
        onPick: (group) => chart.pick(group),
      });
      this.listed = null;
      fill(body, div("hop-Summary-plot", svg));
    } catch (error) {
      fill(body, alertMessage(messageOf(error)));
    }
  }
}
