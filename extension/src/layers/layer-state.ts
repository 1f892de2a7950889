import type { View } from "../../../kernel-lib/src/protocol/view";
import type { LayerModel, LayerStyle, TableMode } from "./layer-model";

/** What the user has chosen about a layer, as plain JSON. The selection and the legend's values are not part of it. */
export interface LayerState {
  /** The fields that the positions below refer to. */
  fields: string[];
  view: View;
  style: LayerStyle;
  colourField: number | null;
  geometryField: number | null;
  tableMode: TableMode;
  hiddenColumns: number[];
  columnWidths: [field: number, width: number][];
}

function fieldsOf({ info }: LayerModel): string[] {
  return info.fields.map(({ name, type }) => `${name}:${type}`);
}

export function saveLayerState(layer: LayerModel): LayerState {
  const { view, colour, opacity, isVisible, geometryField, tableMode } = layer;
  return {
    fields: fieldsOf(layer),
    view,
    style: { colour, opacity, isVisible },
    colourField: layer.colourField,
    geometryField,
    tableMode: tableMode === "selected" ? "all" : tableMode,
    hiddenColumns: [...layer.hiddenColumns],
    columnWidths: [...layer.columnWidths],
  };
}

/** A layer with other fields takes only what does not depend on them. Further fields at the end are no matter. */
export function restoreLayerState(layer: LayerModel, state: LayerState): void {
  const fields = fieldsOf(layer);
  const hasSameFields = state.fields.every((field, position) => field === fields[position]);
  layer.setStyle(state.style);
  if (!hasSameFields) return;
  layer.updateView(state.view);
  if (state.geometryField !== null && layer.info.geometryFields.includes(state.geometryField))
    layer.setGeometryField(state.geometryField);
  layer.setColourField(state.colourField);
  layer.setTableMode(state.tableMode);
  for (const [field, width] of state.columnWidths) layer.columnWidths.set(field, width);
  layer.setHiddenColumns(state.hiddenColumns);
}

/** How a layer's table opens: in the view that its cell asked for, and without a diff's flags. */
export function applyFirstView(layer: LayerModel): void {
  const { view, chart, info } = layer.snapshot;
  if (view) layer.updateView(view);
  if (chart) layer.updateView({ ...chart.shown?.view, chart: chart.grouping });
  const flags = info.changes?.map(({ flag }) => flag).filter((flag) => flag < info.fields.length);
  if (flags) layer.setHiddenColumns(flags);
}
