import type { LayerInfo, LayerSnapshot } from "./result";

/** Legible on light and dark maps. None is yellow, which marks the selection. */
export const LAYER_COLOURS = [
  "#1f83d6",
  "#e0602a",
  "#14a078",
  "#b55bc4",
  "#d9436f",
  "#7b6fe0",
  "#12a4b8",
  "#96794f",
];

const TONE_COLOURS = { added: "#14a078", removed: "#dc3d43", changed: "#1f83d6", before: "#8a9097" };

/** A finding's colour by what it means, and for any other layer the one that `others` use least. */
export function firstColour({ tone }: LayerInfo, others: readonly string[]): string {
  if (tone) return TONE_COLOURS[tone];
  const uses = LAYER_COLOURS.map((colour) => others.filter((other) => other === colour).length);
  return LAYER_COLOURS[uses.indexOf(Math.min(...uses))];
}

/** As the widget gives them to a result's layers. */
export function layerColours(snapshots: readonly LayerSnapshot[]): string[] {
  return snapshots.reduce<string[]>((colours, { info }) => [...colours, firstColour(info, colours)], []);
}
