import type { ComparedRuns, ExecutionStep, ListedExecution, RowsKind } from "./executions";
import { clockLabel, countText } from "./labels";

/** Hop's metrics that count rows, in the order of its own table. */
export const ROW_COUNTS = ["Input", "Read", "Written", "Output", "Updated", "Rejected", "Errors"] as const;

export const ROWS_LABELS: Record<RowsKind, string> = {
  first: "first rows",
  last: "last rows",
  random: "random rows",
  profile: "profile",
  result: "result",
};

export interface TextTable {
  header: string[];
  rows: string[][];
  alignsRight: boolean[];
}

export function startLabel({ startedAt }: Pick<ListedExecution, "startedAt">, timeZone: string): string {
  return clockLabel(startedAt, timeZone);
}

export function durationLabel(seconds: number | undefined): string {
  if (seconds === undefined) return "";
  if (seconds < 59.95) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60
    ? `${minutes} min ${whole % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function figureLabel(count: number | undefined): string {
  return count === undefined ? "" : countText(count);
}

export function stepLabel({ name, copies }: ExecutionStep): string {
  return copies > 1 ? `${name} (${copies} copies)` : name;
}

/** Read and Written, and the other counts that are not zero throughout. */
export function tellingCounts(all: readonly (Record<string, number> | undefined)[]): string[] {
  return ROW_COUNTS.filter((name) =>
    all.some((metrics) => metrics && (metrics[name] > 0 || name === "Read" || name === "Written")),
  );
}

/** Such as "+12" or "−3". It is empty where there is none, or where a side is unknown. */
function differenceLabel(before: number | undefined, after: number | undefined): string {
  if (before === undefined || after === undefined || before === after) return "";
  return `${after > before ? "+" : "−"}${figureLabel(Math.abs(after - before))}`;
}

/** Three columns for each count: before, after, and the difference. */
export function comparisonTable({ transforms }: ComparedRuns): TextTable & { counts: string[] } {
  const counts = tellingCounts(transforms.flatMap(({ before, after }) => [before, after]));
  const rows = transforms.map(({ pipeline, transform, before, after }) => [
    `${pipeline === undefined ? "" : `${pipeline} › `}${transform}${before ? (after ? "" : " (only before)") : " (only after)"}`,
    ...counts.flatMap((name) => [
      figureLabel(before?.[name]),
      figureLabel(after?.[name]),
      differenceLabel(before?.[name], after?.[name]),
    ]),
  ]);
  const header = ["transform", ...counts.flatMap((name) => [`${name} before`, `${name} after`, "change"])];
  return { counts, header, rows, alignsRight: header.map((_, column) => column > 0) };
}
