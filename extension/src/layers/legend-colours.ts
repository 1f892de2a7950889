import type { LegendClass } from "../../../kernel-lib/src/protocol/requests";
import { LAYER_COLOURS } from "../../../kernel-lib/src/protocol/layer-colours";

const VALUE_COLOURS = [...LAYER_COLOURS, "#7fa828", "#f08fb4", "#2a56a8", "#a33030"];
/** It darkens steadily, so that its order does not rest on hue. Both ends show on light and dark maps. */
const RAMP = ["#f5a85c", "#ea6d5c", "#c4437f", "#8c3aa3", "#4646b8"];
const GREYS = { other: "#9aa0a6", null: "#5f6368" };

export function classKey(legendClass: LegendClass): string {
  return JSON.stringify({ ...legendClass, label: undefined, count: undefined });
}

/** A value keeps the colour that it had `before` while that is free, and any class the one `chosen` for it. */
export function legendColours(
  classes: LegendClass[],
  before: ReadonlyMap<string, string>,
  chosen: ReadonlyMap<string, string>,
): string[] {
  const ranges = classes.filter(({ kind }) => kind === "range");
  const taken = new Set<string | undefined>();
  const kept = classes.map((legendClass) => {
    const old = legendClass.kind === "value" ? before.get(classKey(legendClass)) : undefined;
    const colour = chosen.get(classKey(legendClass)) ?? (taken.has(old) ? undefined : old);
    taken.add(colour);
    return colour;
  });
  const free = VALUE_COLOURS.filter((colour) => !taken.has(colour));
  return classes.map((legendClass, index) => {
    if (kept[index]) return kept[index];
    if (legendClass.kind === "value") return free.shift() ?? GREYS.other;
    if (legendClass.kind !== "range") return GREYS[legendClass.kind];
    return rampColour(ranges.indexOf(legendClass) / Math.max(1, ranges.length - 1));
  });
}

function rampColour(fraction: number): string {
  const place = fraction * (RAMP.length - 1);
  const channels = [1, 3, 5].map((start) => {
    const [low, high] = [Math.floor(place), Math.ceil(place)].map((stop) =>
      parseInt(RAMP[stop].slice(start, start + 2), 16),
    );
    return Math.round(low + (high - low) * (place % 1))
      .toString(16)
      .padStart(2, "0");
  });
  return `#${channels.join("")}`;
}
