import type { TranslationBundle } from "@jupyterlab/translation";
import { codeIcon, copyIcon, type LabIcon } from "@jupyterlab/ui-components";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import { fittedGrouping } from "../chart/chart-controls";
import { ChartPane } from "../chart/chart-pane";
import { LayerChart } from "../chart/layer-chart";
import type { LayerModel, TableMode } from "../layers/layer-model";
import { selectedRows } from "../layers/selected-rows";
import type { LayerProfile } from "../profile/layer-profile";
import { ProfileFigures } from "../profile/profile-figures";
import { Component } from "../ui/component";
import { choice, copyText, iconButton, textButton, toolButton } from "../ui/controls";
import { div, element, fill, labelledDiv } from "../ui/dom";
import { outlineIcon } from "../ui/icons";
import { LatestTask } from "../ui/latest-task";
import { openMenu } from "../ui/menu";
import { cellMenu } from "./cell-menu";
import { ColumnChooser } from "./column-chooser";
import { ColumnTotals } from "./column-totals";
import { ExportButton } from "./export-button";
import { GridInput } from "./grid-input";
import { HEADER } from "./grid-rows";
import { GridView } from "./grid-view";
import { QueryBar } from "./query-bar";
import { RowPager } from "./row-pager";
import { RowSelector } from "./row-selector";
import { spreadsheetText } from "./spreadsheet-text";
import { SqlBox } from "./sql-box";
import { TableFooter } from "./table-footer";
import type { TableHost } from "./table-host";

const groupIcon = outlineIcon("group", "M12.5 4.5V3h-9L8 8l-4.5 5h9v-1.5");
const chartIcon = outlineIcon("chart", "M2 2v12h12M4.5 10.5l3-4 2.5 2 3.5-5");
const profileIcon = outlineIcon("profile", "M3 14V9M6.3 14V3M9.7 14V6M13 14v-3");

/** A layer's table with its search, filters and counts. */
export class TablePane extends Component {
  private readonly pager: RowPager;
  private readonly grid: GridView;
  private readonly footer: TableFooter;
  private readonly mode: HTMLSelectElement;
  private readonly copyButton: HTMLButtonElement;
  private readonly profileButton: HTMLButtonElement;
  private readonly overlay = div("hop-Grid-overlay");
  private readonly copying = this.own(new LatestTask((message) => this.footer.notify(message)));

  constructor(
    private readonly layer: LayerModel,
    private readonly profile: LayerProfile,
    private readonly trans: TranslationBundle,
    host: TableHost,
  ) {
    super(labelledDiv("hop-Table", "group", trans.__("Table")));
    const pager = (this.pager = this.own(new RowPager(layer)));
    const selector = this.own(new RowSelector(layer, pager, trans, (message) => this.footer.notify(message)));
    const grid = (this.grid = this.own(
      new GridView(layer, pager, profile, trans, (position) => (selector.anchor = position)),
    ));
    grid.node.append(this.overlay);
    const chooser = this.own(
      new ColumnChooser(layer, trans, (column) => {
        grid.moveCursor(HEADER, column);
        grid.grid.focus();
      }),
    );
    this.mode = this.modeChoice();
    this.copyButton = iconButton(copyIcon, trans.__("Copy the selected rows"), () => this.copy());
    this.copyButton.classList.add("hop-Table-copy");
    this.profileButton = iconButton(profileIcon, trans.__("Profile"), () => profile.toggle());
    const figures = this.own(new ProfileFigures(profile, trans));
    const totals = this.own(new ColumnTotals(layer, pager, trans));
    grid.rendered.connect(() => [figures, totals].forEach((part) => part.show(grid.cursor.column)), this);
    const notify = (message: string, lasts?: boolean): void => this.footer.notify(message, lasts);
    const exporter = this.own(new ExportButton(layer, host, trans, notify));
    const sqlBox = this.own(new SqlBox(layer, host, trans, () => toggleSql()));
    const toggleSql = (): void => {
      sqlButton.focus();
      sqlBox.toggle();
      sqlButton.setAttribute("aria-expanded", String(!sqlBox.node.hidden));
    };
    const sqlButton = toolButton(trans.__("SQL"), toggleSql, codeIcon);
    sqlButton.setAttribute("aria-expanded", "false");
    const chart = this.own(
      new ChartPane(LayerChart.of(layer), trans, () => {
        layer.updateView({ chart: undefined });
        grid.grid.focus();
      }),
    );
    const summaries = [
      this.summaryButton("table", trans.__("Group by"), groupIcon),
      this.summaryButton("bar", trans.__("Chart"), chartIcon),
    ];
    const tools = [
      ...this.geometryChoice(),
      this.mode,
      this.profileButton,
      ...summaries,
      sqlButton,
      chooser.node,
      this.copyButton,
      exporter.node,
    ];
    const queryBar = this.own(new QueryBar(layer, trans, () => grid.cursor.column, tools));
    this.footer = this.own(
      new TableFooter(
        layer,
        pager,
        trans,
        host.isDocked,
        () => {
          queryBar.clear();
          layer.setTableMode("all");
          grid.grid.focus();
        },
        totals.node,
      ),
    );
    this.node.append(
      queryBar.node,
      sqlBox.node,
      figures.node,
      div("hop-Table-main", grid.node, chart.node),
      this.footer.node,
    );
    new GridInput(grid, selector, {
      copy: () => this.copy(),
      chooseColumns: () => chooser.open(),
      openMenu: (x, y) => {
        const row = pager.rowAt(grid.cursor.position)?.row;
        openMenu(
          [
            row === undefined ? [] : host.rowActions(row, grid.cursor.column),
            ...cellMenu(grid, queryBar, chooser, trans, notify),
          ],
          x,
          y,
        );
      },
    }).listen();

    pager.changed.connect(this.render, this);
    profile.changed.connect(this.render, this);
    layer.changed.connect(this.render, this);
    this.render();
  }

  /** It starts from the cursor's column: groups by it, or adds it up if it has fractions. */
  private summaryButton(kind: "table" | "bar", label: string, icon: LabIcon): HTMLButtonElement {
    const { layer } = this;
    const isOn = (): boolean =>
      layer.view.chart !== undefined && (layer.view.chart.kind === "table") === (kind === "table");
    const toggle = (): void => {
      const { column } = this.grid.cursor;
      const { fields } = layer.info;
      const isAmount = fields[column].type === "Number" || fields[column].type === "BigNumber";
      const texts = [...fields.keys()].filter((field) => fields[field].type === "String");
      const start = isAmount ? { by: texts.slice(0, 1), sum: column } : { by: [column] };
      layer.updateView({
        chart: isOn() ? undefined : fittedGrouping({ ...(layer.view.chart ?? start), kind }, layer.info),
      });
    };
    const button = toolButton(label, toggle, icon);
    const follow = (): void => button.setAttribute("aria-pressed", String(isOn()));
    button.disabled = !fittedGrouping({ kind, by: [] }, layer.info);
    layer.changed.connect(follow, this);
    follow();
    return button;
  }

  private modeChoice(): HTMLSelectElement {
    const { layer, trans } = this;
    const modes: [TableMode, string][] = [
      ["all", trans.__("All rows")],
      ["selected", trans.__("Selected only")],
    ];
    if (layer.geometryField !== null) modes.push(["inView", trans.__("In view")]);
    const select = choice(trans.__("Rows in the table"), modes);
    select.addEventListener("change", () => layer.setTableMode(select.value as TableMode));
    return select;
  }

  private geometryChoice(): HTMLElement[] {
    const { layer, trans } = this;
    const { geometryFields, fields } = layer.info;
    if (geometryFields.length < 2) return [];
    const select = choice(
      trans.__("Geometry field"),
      geometryFields.map((field) => [field, fields[field].name]),
    );
    const follow = (): void => void (select.value = String(layer.geometryField));
    layer.changed.connect(follow, this);
    follow();
    select.addEventListener("change", () => layer.setGeometryField(Number(select.value)));
    return [element("label", { class: "hop-Toolbar-choice" }, trans.__("Geometry"), select)];
  }

  private render(): void {
    const { layer, pager, trans } = this;
    this.copyButton.disabled = layer.selection.size === 0;
    this.profileButton.setAttribute("aria-pressed", String(this.profile.isShown));
    this.node.classList.toggle("hop-mod-profiled", this.profile.isShown);
    this.mode.value = layer.tableMode;
    this.node.classList.toggle("hop-mod-busy", pager.isStale || (pager.count === null && pager.isBusy));

    if (pager.error !== null) {
      const message = element("span", { class: "hop-mod-error", role: "alert" }, pager.error);
      fill(
        this.overlay,
        message,
        textButton(trans.__("Try again"), () => pager.retry()),
      );
    } else fill(this.overlay, pager.total === 0 && !pager.isStale && this.whyEmpty());
  }

  private whyEmpty(): string {
    const { layer, trans } = this;
    if (layer.info.rowCount === 0) return trans.__("No rows were captured from this stream.");
    if (layer.availableRows === 0 && layer.isPartial)
      return trans.__("These rows need a kernel that has them.");
    if (layer.tableMode === "selected" && layer.selection.size === 0) return trans.__("No row is selected.");
    if (layer.tableMode === "inView" && !layer.isFiltered)
      return trans.__("No feature is in the map's view.");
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
            this.grid.columns.listed,
          ),
        );
        return rows.length;
      },
      (count) => this.footer.notify(trans._n("Copied %2 row", "Copied %2 rows", count, countText(count))),
    );
  }
}
