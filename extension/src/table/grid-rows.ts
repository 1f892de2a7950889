import type { TranslationBundle } from "@jupyterlab/translation";
import type { LayerModel } from "../layers/layer-model";
import { headerChart } from "../profile/header-chart";
import type { LayerProfile } from "../profile/layer-profile";
import { element, reconcile } from "../ui/dom";
import type { GeometryMarks } from "./geometry-marks";
import { changedFields, dataCell, headerCell, isEdited, rowNumberCell } from "./grid-cells";
import type { PageRow, RowPager } from "./row-pager";
import { ROW_HEIGHT, type RowWindow } from "./row-window";

/** The header's position among the rows. */
export const HEADER = -1;

/** In pixels. */
export interface ColumnPlace {
  readonly column: number;
  readonly left: number;
  readonly width: number;
}

interface DrawnRow {
  readonly node: HTMLElement;
  /** All but the row that its look depends on. */
  readonly key: string;
  readonly row?: PageRow;
  readonly number: HTMLElement;
  cells: Map<number, HTMLElement>;
}

/** A grid's rows and cells. They keep their nodes while they look the same, so that clicks and screen readers keep their target. */
export class GridRows {
  readonly header = element("div", { class: "hop-Grid-header", role: "rowgroup" });
  readonly body = element("div", { class: "hop-Grid-body", role: "rowgroup" });
  private drawn = new Map<number, DrawnRow>();

  constructor(
    private readonly layer: LayerModel,
    private readonly pager: RowPager,
    private readonly marks: GeometryMarks,
    private readonly profile: LayerProfile,
    private readonly trans: TranslationBundle,
    private readonly onChartPressed: (column: number) => void,
  ) {}

  cellAt(position: number, column: number): HTMLElement | null {
    return this.drawn.get(position)?.cells.get(column) ?? null;
  }

  render(window: RowWindow, places: readonly ColumnPlace[]): void {
    const { layer } = this;
    const before = this.drawn;
    this.drawn = new Map();
    const draw = (position: number, key: string, row?: PageRow): HTMLElement => {
      const old = before.get(position);
      const drawn = old?.key === key && old.row === row ? old : this.emptyRow(position, key, row);
      this.drawn.set(position, drawn);
      const { cells } = drawn;
      drawn.cells = new Map(
        places.map(({ column, left, width }) => {
          const cell = cells.get(column) ?? this.cellNode(position, column, row);
          [cell.style.left, cell.style.width] = [`${left}px`, `${width}px`];
          return [column, cell];
        }),
      );
      reconcile(drawn.node, [drawn.number, ...drawn.cells.values()]);
      return drawn.node;
    };

    const charts = this.profile.isShown && this.profile.revision;
    reconcile(this.header, [draw(HEADER, JSON.stringify([layer.view.sort, charts]))]);
    const nodes: HTMLElement[] = [];
    for (let position = window.first; position <= window.last; position++) {
      const row = this.pager.rowAt(position);
      const node = draw(position, (row && this.marks.markOf(row)) ?? "", row);
      node.style.top = `${position * ROW_HEIGHT - window.top}px`;
      node.setAttribute("aria-selected", String(row !== undefined && layer.selection.has(row.row)));
      node.classList.toggle("hop-mod-current", row?.row === layer.currentRow && layer.selection.size > 1);
      nodes.push(node);
    }
    reconcile(this.body, nodes);
  }

  private emptyRow(position: number, key: string, row?: PageRow): DrawnRow {
    const { trans } = this;
    const node = element("div", {
      class: "hop-Row",
      role: "row",
      "aria-rowindex": position + 2,
      "data-position": position,
    });
    const title = trans.__("Row number, in capture order");
    const number =
      position === HEADER
        ? element("div", { class: "hop-RowNumber", role: "columnheader", "aria-colindex": 1, title }, "#")
        : rowNumberCell(row?.row, row ? this.marks.markOf(row) : null, trans);
    return { node, key, row, number, cells: new Map() };
  }

  private cellNode(position: number, column: number, row?: PageRow): HTMLElement {
    const { info, view } = this.layer;
    const field = info.fields[column];
    if (position !== HEADER) {
      const isChanged =
        changedFields(info, (flag) => row?.cells[flag] === "true").has(column) ||
        (row !== undefined && isEdited(info, row.row, column));
      return dataCell(field, column, row?.cells[column], isChanged, this.trans);
    }
    const cell = headerCell(field, column, view.sort);
    if (this.profile.isShown) cell.append(this.chart(column));
    return cell;
  }

  private chart(column: number): HTMLElement {
    const chart = headerChart(this.profile, column, this.trans);
    chart.addEventListener("mousedown", (event) => {
      // The header would sort.
      event.stopPropagation();
      this.onChartPressed(column);
    });
    return chart;
  }
}
