import { jsonSettings } from "../pipeline/secrets";
import type { SavedChart } from "../protocol/chart";

const SAVED_GROUPS_BYTES = 500_000;

/** A chart's figures are rows too: they are left out if no rows are saved, or if they hold a secret. */
export function savableChart(chart: SavedChart, mask: (text: string) => string, rows: number): SavedChart {
  const isSafe = jsonSettings(chart).every(([, text]) => mask(text) === text);
  return rows > 0 && isSafe && JSON.stringify(chart).length < SAVED_GROUPS_BYTES
    ? chart
    : { grouping: chart.grouping };
}
