import type { LayerModel } from "../layers/layer-model";

/** How a layer's table opens: in the view that its cell asked for, and without a diff's flags. */
export function applyFirstView(layer: LayerModel): void {
  const { view, info } = layer.snapshot;
  if (view) layer.updateView(view);
  const flags = info.changes?.map(({ flag }) => flag).filter((flag) => flag < info.fields.length);
  if (flags) layer.setHiddenColumns(flags);
}
