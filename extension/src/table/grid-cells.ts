import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import type { SortKey } from "../../../kernel-lib/src/protocol/view";
import { type Field, isNumericType } from "../../../kernel-lib/src/values/field";
import { type Child, div, element, span } from "../ui/dom";
import type { GeometryMark } from "./geometry-marks";

/** ARIA counts columns from 1, and the row numbers come first. */
function cellAttributes(field: Field, column: number): Record<string, string | number> {
  return {
    class: isNumericType(field.type) ? "hop-Cell hop-mod-numeric" : "hop-Cell",
    "aria-colindex": column + 2,
    "data-column": column,
  };
}

export function oneLine(text: string): string {
  return text.replace(/\r\n|[\r\n]/g, "↵");
}

/** Null and the empty string are set apart from each other, and from text that reads "null". */
export function valueContent(text: string | null, trans: TranslationBundle): Child {
  if (text === null) return span("hop-Absent hop-mod-null", trans.__("null"));
  if (text === "") return element("span", { class: "hop-Absent", title: trans.__("Empty string") }, "“”");
  return text;
}

export function headerCell(field: Field, column: number, sort: SortKey[]): HTMLElement {
  const rank = sort.findIndex((key) => key.field === column);
  const direction = rank < 0 ? undefined : sort[rank].descending ? "descending" : "ascending";
  const arrow = `${direction === "descending" ? "↓" : "↑"}${sort.length > 1 ? rank + 1 : ""}`;
  return element(
    "div",
    { ...cellAttributes(field, column), role: "columnheader", "aria-sort": direction, title: field.name },
    div(
      "hop-Heading",
      span("hop-Heading-name", field.name),
      rank >= 0 && element("span", { class: "hop-Heading-sort", "aria-hidden": true }, arrow),
    ),
    div("hop-Heading-type", field.type),
    div("hop-Heading-grip"),
  );
}

/** `text` is undefined while the row is on its way. */
export function dataCell(
  field: Field,
  column: number,
  text: string | null | undefined,
  isChanged: boolean,
  trans: TranslationBundle,
): HTMLElement {
  const content = text === undefined ? span("hop-Placeholder") : valueContent(text && oneLine(text), trans);
  const title = text && text.length > 24 ? text : undefined;
  return element(
    "div",
    { ...cellAttributes(field, column), role: "gridcell", title },
    isChanged && changeMark(trans),
    content,
  );
}

/** The fields of a diff's row that hold a changed value, before or after. */
export function changedFields({ changes = [] }: LayerInfo, isSet: (flag: number) => boolean): Set<number> {
  return new Set(changes.flatMap(({ field, before, flag }) => (isSet(flag) ? [field, before] : [])));
}

/** Whether the edit that this sample followed gave the cell its value. */
export function isEdited({ edits }: LayerInfo, row: number, field: number): boolean {
  return Boolean(
    edits &&
    (edits.newFields.includes(field) || edits.cells[row]?.includes(field) || edits.newRows.includes(row)),
  );
}

/** The style sheet tints whatever holds it. */
export function changeMark(trans: TranslationBundle): HTMLElement {
  return element("span", { class: "hop-Changed", role: "img", "aria-label": trans.__("changed") });
}

export function rowNumberCell(
  row: number | undefined,
  mark: GeometryMark | null,
  trans: TranslationBundle,
): HTMLElement {
  return element(
    "div",
    { class: "hop-RowNumber", role: "rowheader", "aria-colindex": 1 },
    mark && markNode(mark, trans),
    row !== undefined && countText(row + 1),
  );
}

export function markNode(mark: GeometryMark, trans: TranslationBundle): HTMLElement {
  const label = {
    null: trans.__("Null geometry"),
    empty: trans.__("Empty geometry"),
    malformed: trans.__("Malformed geometry"),
  }[mark];
  return element("span", {
    class: "hop-Mark",
    "data-mark": mark,
    role: "img",
    title: label,
    "aria-label": label,
  });
}
