import type { Field } from "../values/field";
import type { WireRow } from "../values/wire";
import type { SavedChart } from "./chart";
import type { PipelineGraph } from "./graph";
import type { FieldProfile } from "./profile";
import type { View } from "./view";

export const RESULT_MIME_TYPE = "application/vnd.hop-inspector.result+json";
export const RESULT_FORMAT_VERSION = 1;

export interface StreamId {
  transform: string;
  kind: "MAIN" | "TARGET" | "ERROR" | "INPUT";
  /** The transform at the other end of the hop. MAIN has none. */
  peer?: string;
  /** Which copy, from 0. Present only when the transform runs in several. */
  copy?: number;
}

export type Ending = "completed" | "limit" | "timeout" | "cancelled" | "failed";

export interface Sampling {
  mode: "first" | "last" | "random";
  size: number;
  seed?: number;
  /** In words: the `where` and `bbox` that rows had to match. */
  condition?: string;
}

export interface Freshness {
  state: "fresh" | "stale" | "unverified";
  /** What changed, or what could not be checked. */
  reasons: string[];
}

/** What a pipeline was given. */
export interface RanWith {
  environment?: string;
  /** Those that have a value, and the variables that were given. A secret is `***`. */
  parameters: Record<string, string>;
  /** The transforms whose output `inputs` replaced. */
  replaced?: string[];
}

/** How a sample that followed an edit differs from the one before it. */
export interface Edits {
  newFields: number[];
  newRows: number[];
  /** By row: the other fields whose values changed. */
  cells: Record<number, number[]>;
  goneRowCount: number;
}

export interface LayerInfo {
  /** Names the live rows in comm requests. A cache keeps its id for good. */
  id: string;
  stream: StreamId;
  /** A derived layer is a finding, such as a profile or lost rows. Like a sample it ends with its kernel. */
  kind: "sample" | "cache" | "derived";
  /** What a derived layer is, and what it was made from. A sample or cache has a `basis` if it was fed a sample. */
  title?: string;
  basis?: string;
  /** @internal For a finding that holds rows of its stream: how many of its first fields are the stream's. */
  streamFieldCount?: number;
  /** What a finding's rows mean, for their first colour. */
  tone?: "added" | "removed" | "changed" | "before";
  /** In a diff, by position: a field, the field with its earlier value, and the Boolean field that says whether it changed. */
  changes?: { field: number; before: number; flag: number }[];
  edits?: Edits;
  sampling?: Sampling;
  fields: Field[];
  /** The rows that this layer holds. */
  rowCount: number;
  /** The rows that passed through the stream. That is its true total only when `streamEnded`. */
  streamRowCount: number;
  streamEnded: boolean;
  /** How many of those matched the sampling's condition, if it has one. */
  matchedRowCount?: number;
  /** How this stream ended. */
  ending: Ending;
  /** ISO 8601. */
  capturedAt: string;
  /** For a replay, or a sample of recorded sources: when the oldest of its rows were read from their sources. */
  sourcesReadAt?: string;
  /** The zone that the pipeline ran in. Dates are shown in it. */
  timeZone: string;
  /** Positions of the fields that hold geometry, the likeliest first. */
  geometryFields: number[];
  /** The `crs` option: what the map and exports take geometry without an SRID to be in. */
  assumedSrid?: number;
  freshness?: Freshness;
  /** The pipeline tells the empty string from null. */
  emptyDiffersFromNull?: boolean;
  /** Present if the table starts with its charts. It may lack fields, which the kernel then profiles. */
  profile?: FieldProfile[];
  /** The rows are as they would be after writes that were only rehearsed. */
  isRehearsed?: boolean;
  /** What made the rows, such as "built-in engine" or "Apache Hop". */
  engine?: string;
  ranWith?: RanWith;
  /** In a diff: that of the earlier side, if it is another. */
  ranWithBefore?: RanWith;
  /** How many values lazy conversion left as text. A note says why. */
  unconvertedCount?: number;
  /** The sources above it that found no file. */
  withoutFile?: string[];
  /** Sentences about this stream, such as where the rows of an empty MAIN went. */
  notes: string[];
}

export interface RunStatus {
  ending: Ending;
  /** Why it failed. */
  error?: string;
  /** The sources that found no file, and went on. */
  withoutFile?: string[];
  /** Writers that ran without writing. */
  held: string[];
  /** Writers that really wrote. */
  written: string[];
  /** Present if it ran in a sandbox: the writers that wrote to private copies. */
  rehearsed?: string[];
  /** The steps that were left out there, since they have no private copy. */
  notRehearsed?: string[];
  /** Sentences about the run, such as a replay's plan. */
  notes: string[];
  seconds: number;
}

/** Definitions that proj4 accepts, by SRID. An SRID that we cannot resolve is absent. */
export type CrsDefinitions = Record<number, string>;

export interface LayerSnapshot {
  info: LayerInfo;
  /** The first rows of the layer, or with `viewRows`, of its view. */
  rows: WireRow[];
  crs: CrsDefinitions;
  /** By SRID: why its positions on the map are approximate. */
  crsCaveats?: Record<number, string>;
  /** The view that the widget opens in, from `layer.show`. */
  view?: View;
  /** The number in the layer of each of `rows`, and how many rows the view has in all. */
  viewRows?: { numbers: number[]; total: number };
  /** By it the widget takes over the view that the kernel keeps for this output. */
  viewId?: string;
  chart?: SavedChart;
}

/** How a pipeline was loaded, for `share`. Paths are relative to the notebook's folder. */
export interface Origin {
  file: string;
  project?: string;
  environment?: string;
  timeZone: string;
  locale: string;
  hopVersion?: string;
  paths?: Record<string, string>;
}

export const ACCOUNT_KINDS = ["value", "finding", "step", "stop", "remark"] as const;

/** One line of an explanation. */
export interface AccountLine {
  kind: (typeof ACCOUNT_KINDS)[number];
  /** How far it is indented: the way of a partner's value stands under its join. */
  depth: number;
  text: string;
}

/** What a notebook saves under `RESULT_MIME_TYPE`. */
export interface SavedResult {
  version: typeof RESULT_FORMAT_VERSION;
  /** The pipeline's file name, without its folder. */
  pipeline: string;
  origin?: Origin;
  status: RunStatus;
  /** The pipeline with a finding on it, shown above the layers. */
  graph?: PipelineGraph;
  /** Where a value comes from, shown above the layers. */
  account?: AccountLine[];
  layers: LayerSnapshot[];
}

/** Jupyter's display data, by MIME type. */
export type MimeBundle = Record<string, unknown>;

/** Whether a layer holds every row of its stream. */
export function isWhole({ kind, basis, ending, streamEnded, rowCount, streamRowCount }: LayerInfo): boolean {
  if (kind !== "derived" && basis !== undefined) return false;
  return ending === "completed" && streamEnded && rowCount === streamRowCount;
}
