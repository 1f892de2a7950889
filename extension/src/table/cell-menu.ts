import type { TranslationBundle } from "@jupyterlab/translation";
import { messageOf } from "../../../kernel-lib/src/errors";
import { valueFilter } from "../../../kernel-lib/src/protocol/row-filter";
import { valueText } from "../../../kernel-lib/src/values/cell-text";
import type { Value } from "../../../kernel-lib/src/values/value";
import { decodeValue } from "../../../kernel-lib/src/values/wire";
import { copyText } from "../ui/controls";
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
  report: (message: string) => void,
): MenuItem[][] {
  const { layer, columns } = grid;
  const { position, column: field } = grid.cursor;
  const { fields, timeZone } = layer.info;
  const { row, cells } = grid.pager.rowAt(position) ?? {};
  const sort = (descending: boolean): void => layer.updateView({ sort: [{ field, descending }] });
  const withValue = (use: (value: Value) => unknown) => (): void => {
    const text = cells?.[field];
    // A cell has only the start of a long text, and the looks of any other value.
    const isWhole =
      text === null || (text !== undefined && fields[field].type === "String" && !text.endsWith("…"));
    const finding = async (): Promise<unknown> =>
      use(
        isWhole
          ? text
          : decodeValue((await layer.source.rows({ rows: [row ?? 0] }))[0][field], fields[field].type),
      );
    finding().catch((error: unknown) => report(messageOf(error)));
  };
  const ofValue: MenuItem[] =
    row === undefined
      ? [{ label: trans.__("Filter…"), execute: () => queryBar.edit({ field, operator: "eq" }) }]
      : [
          {
            label: trans.__("Filter by This Value…"),
            execute: withValue((value) =>
              queryBar.edit({ field, ...valueFilter(value, fields[field], timeZone) }),
            ),
          },
          {
            label: trans.__("Copy This Value"),
            execute: withValue((value) => copyText(valueText(value, timeZone) ?? "")),
          },
        ];
  return [
    [
      { label: trans.__("Sort Ascending"), execute: () => sort(false) },
      { label: trans.__("Sort Descending"), execute: () => sort(true) },
      ...ofValue,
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
