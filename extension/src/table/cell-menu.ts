import type { TranslationBundle } from "@jupyterlab/translation";
import { isSearchable, isTextType } from "../../../kernel-lib/src/protocol/row-filter";
import type { Filter } from "../../../kernel-lib/src/protocol/view";
import type { MenuItem } from "../ui/menu";
import type { ColumnChooser } from "./column-chooser";
import type { GridView } from "./grid-view";
import type { QueryBar } from "./query-bar";

/** The menu of the cell or the heading at the grid's cursor. */
export function cellMenu(
  grid: GridView,
  queryBar: QueryBar,
  chooser: ColumnChooser,
  trans: TranslationBundle,
): MenuItem[][] {
  const { layer, columns } = grid;
  const { position, column: field } = grid.cursor;
  const { type } = layer.info.fields[field];
  const text = grid.pager.rowAt(position)?.cells[field];
  const sort = (descending: boolean): void => layer.updateView({ sort: [{ field, descending }] });
  const filterOf = (value: string | null | undefined): Filter => {
    if (value === null) return { field, operator: "isNull" };
    if (!isSearchable(type)) return { field, operator: "notNull" };
    // A long cell is cut short.
    if (value?.endsWith("…")) return { field, operator: "contains", value: value.slice(0, -1) };
    return { field, operator: "eq", value, matchCase: value !== undefined && isTextType(type) };
  };
  return [
    [
      { label: trans.__("Sort Ascending"), execute: () => sort(false) },
      { label: trans.__("Sort Descending"), execute: () => sort(true) },
      {
        label: text === undefined ? trans.__("Filter…") : trans.__("Filter by This Value…"),
        execute: () => queryBar.edit(filterOf(text)),
      },
    ],
    [
      {
        label: trans.__("Fit Column to Its Values"),
        execute() {
          columns.fitContent(field, grid.visibleRows);
          grid.update();
        },
      },
      {
        label: trans.__("Hide Column"),
        isEnabled: columns.listed.length > 1,
        execute: () => layer.setHiddenColumns([...layer.hiddenColumns, field]),
      },
      { label: trans.__("Go to Column…"), execute: () => chooser.open() },
    ],
  ];
}
