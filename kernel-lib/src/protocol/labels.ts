import { shorten } from "../values/cell-text";
import { localTimeText } from "../values/local-time";
import { Timestamp } from "../values/timestamp";
import type { Ending, Freshness, LayerInfo, RanWith, RunStatus, StreamId } from "./result";

/** Such as "12,000", in every locale. */
export function countText(count: number): string {
  return count.toLocaleString("en-US");
}

export function countLabel(count: number, noun = "row"): string {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function bytesLabel(bytes: number): string {
  const unit = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

/** Of a path from any system. */
export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

export function namesLabel(names: readonly string[]): string {
  return names.map((name) => `"${name}"`).join(", ");
}

/** Such as "Filter · TARGET → Passed". */
export function streamLabel({ transform, kind, peer, copy }: StreamId): string {
  const hop = peer === undefined ? "" : ` ${kind === "INPUT" ? "←" : "→"} ${peer}`;
  return `${transform}${copy === undefined ? "" : ` (copy ${copy})`} · ${kind}${hop}`;
}

export function layerName({ title, stream }: LayerInfo): string {
  return title ?? streamLabel(stream);
}

const ENDINGS: Record<Ending, string> = {
  completed: "completed",
  limit: "sample limit reached",
  timeout: "timeout",
  cancelled: "cancelled",
  failed: "failed",
};

/** For rows that follow from inputs, each with why it is less than a whole stream, if it is. */
export function basisLabel(remarks: readonly (string | undefined)[]): string | undefined {
  const parts = remarks.filter((remark) => remark !== undefined);
  return parts.length > 0 ? `from ${parts.join(" and ")}` : undefined;
}

/** Sample or cache, how much of the stream it holds, and how it ended. */
export function extentLabel(info: LayerInfo): string {
  const extent = `${info.isRehearsed ? "rehearsed · " : ""}${rowsLabel(info)}`;
  return info.withoutFile ? `no file found for ${namesLabel(info.withoutFile)} · ${extent}` : extent;
}

function rowsLabel(info: LayerInfo): string {
  const { kind, sampling, rowCount, ending, streamEnded, streamRowCount, matchedRowCount } = info;
  if (kind === "derived") return [countLabel(rowCount), ...(info.basis ? [info.basis] : [])].join(" · ");
  if (kind === "cache") {
    const rows = countLabel(rowCount);
    if (ending === "completed" && info.basis) return `partial cache: ${rows} · ${info.basis}`;
    return ending === "completed"
      ? `complete cache: ${rows}`
      : `incomplete cache: ${rows} · ${ENDINGS[ending]}`;
  }
  const candidates = matchedRowCount ?? streamRowCount;
  const noun = sampling?.condition ? "matching row" : "row";
  const part = `${sampling?.mode ?? "first"} ${countText(rowCount)}`;
  let size: string;
  if (streamEnded && candidates < 2)
    size = `${candidates === 0 ? "no" : "the only"} ${noun}${candidates === 0 ? "s" : ""}`;
  else if (streamEnded)
    size = `${rowCount === candidates ? "all" : `${part} of`} ${countLabel(candidates, noun)}`;
  else if (sampling?.mode === "first") size = `first ${countLabel(rowCount, noun)}, total unknown`;
  else size = `${part} of the first ${countLabel(candidates, noun)}, total unknown`;
  const read = `${streamEnded ? "of" : "among the first"} ${countLabel(streamRowCount)}`;
  const details = [
    ...(sampling?.condition ? [`${sampling.condition}, ${read}`] : []),
    ...(info.basis ? [info.basis] : []),
    ...(sampling?.seed === undefined ? [] : [`seed ${sampling.seed}`]),
  ];
  return `sample: ${size}${details.length > 0 ? ` (${details.join("; ")})` : ""} · ${ENDINGS[ending]}`;
}

/** An ISO 8601 time on the zone's clocks, to the second. */
export function clockLabel(time: string, timeZone: string): string {
  return localTimeText(Timestamp.fromMillis(Date.parse(time)), timeZone).slice(0, 19);
}

export function timeLabel({ capturedAt, timeZone }: Pick<LayerInfo, "capturedAt" | "timeZone">): string {
  return `${clockLabel(capturedAt, timeZone)} ${timeZone}`;
}

/** Such as "12 min", since an ISO 8601 time. */
export function ageLabel(time: string): string {
  const minutes = Math.max(0, Math.round((Date.now() - Date.parse(time)) / 60_000));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / 1440)} days`;
}

export function freshnessLabel({ state, reasons }: Freshness): string {
  return reasons.length > 0 ? `${state}: ${reasons.join("; ")}` : state;
}

/** None for rows that are fresh, or that nothing judges. */
export function doubtSentences(rows: string, { freshness }: LayerInfo): string[] {
  return freshness && freshness.state !== "fresh" ? [`${rows} are ${freshnessLabel(freshness)}.`] : [];
}

const VALUE_WIDTH = 60;

export function parametersLabel(parameters: RanWith["parameters"], width = VALUE_WIDTH): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name}=${shorten(value, width)}`)
    .join(", ");
}

/** Such as `environment "prod", CANTON=SO`. Empty if the pipeline was given nothing. */
export function ranWithLabel({
  ranWith,
  ranWithBefore,
}: Pick<LayerInfo, "ranWith" | "ranWithBefore">): string {
  const label = ({ environment, parameters, replaced }: RanWith = { parameters: {} }): string =>
    [
      environment && `environment "${environment}"`,
      parametersLabel(parameters),
      replaced && `${namesLabel(replaced)} replaced`,
    ]
      .filter(Boolean)
      .join(", ");
  if (!ranWithBefore) return label(ranWith);
  const none = "no parameters";
  return `before: ${label(ranWithBefore) || none}; after: ${label(ranWith) || none}`;
}

export function layerLabel(info: LayerInfo): string {
  const freshness = info.freshness ? [freshnessLabel(info.freshness)] : [];
  const crs = info.assumedSrid ? [`EPSG:${info.assumedSrid} where there is no SRID`] : [];
  const engine = info.engine ? [info.engine] : [];
  return [
    layerName(info),
    extentLabel(info),
    timeLabel(info),
    ...freshness,
    ...crs,
    ...engine,
    ranWithLabel(info),
  ]
    .filter(Boolean)
    .join(" · ");
}

const STATUSES: Record<Ending, string> = {
  completed: "Completed in",
  limit: "Sample limit reached after",
  timeout: "Timeout after",
  cancelled: "Cancelled after",
  failed: "Failed after",
};

export function statusLabel({ ending, seconds, withoutFile }: RunStatus): string {
  const time = `${STATUSES[ending]} ${seconds.toFixed(seconds < 10 ? 2 : 0)} s`;
  return withoutFile && ending !== "failed" ? `No file found for ${namesLabel(withoutFile)} · ${time}` : time;
}

/** The status, with the sources that found no file for any of these layers. */
export function withLayersSources(status: RunStatus, layers: readonly { info: LayerInfo }[]): RunStatus {
  const names = new Set(
    [status, ...layers.map(({ info }) => info)].flatMap(({ withoutFile = [] }) => withoutFile),
  );
  return names.size > 0 ? { ...status, withoutFile: [...names] } : status;
}

/** Whether a note only tells what a run read, executed and stored. */
export function isPlanNote(note: string): boolean {
  return /^(Reads|Executes|Recorded|Reused|Opened) /.test(note);
}

/** Sentences on the writers and the run's notes. */
export function statusNotes({ held, written, notes }: RunStatus): string[] {
  return [
    ...(held.length > 0 ? [`Held, so nothing was written: ${namesLabel(held)}.`] : []),
    ...(written.length > 0 ? [`Allowed to write: ${namesLabel(written)}.`] : []),
    ...notes,
  ];
}
