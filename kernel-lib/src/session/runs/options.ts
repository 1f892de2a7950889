import { z } from "zod";
import type { StreamSelector } from "../../capture/streams";
import { UsageError } from "../../errors";
import { crsDefinition, epsgCodeOf } from "../../geometry/crs-registry";
import type { HistoryOptions } from "../../protocol/data-profile";
import { checker, countShape, crsShape, signalShape, whereShape } from "../checker";
import { HISTORY_OPTIONS } from "../history/history-options";
import type { Where } from "../layers/where";

export interface CallOptions {
  /** In seconds; 0 is none. Only `inspect` has one by default, of 60. */
  timeout?: number;
  /** Cancels the call, as the kernel's interrupt does. */
  signal?: AbortSignal;
}

export interface RunOptions extends CallOptions {
  /** "auto" by default: the built-in engine, and your Apache Hop for the transforms that it cannot run. */
  engine?: "auto" | "builtin" | "hop";
  /** A run configuration of the project. Its variables are set, and it may name a Hop Server or Spark. */
  runConfig?: string;
}

export interface RecordOptions extends RunOptions {
  /** Transforms that you know to write nothing, such as scripts. A real Hop runs those only once they were named, which is remembered. */
  trust?: string[];
  /** Writers that really write. All others are held. */
  write?: string[];
  /** The system of geometry without an SRID, such as 2056 or "EPSG:2056". It labels the map and exports; values stay. */
  crs?: number | string;
}

export interface InspectOptions extends RecordOptions {
  /** "first" by default. It stops the run when every sample is full; the others read to the end. */
  mode?: "first" | "last" | "random";
  /** Rows per stream, 1,000 by default. */
  size?: number;
  /** For "random". Without one, the layer's label says which was drawn. */
  seed?: number;
  /** For databases and services. "live" by default; "recorded" takes their newest recording, where there is one. */
  sources?: "live" | "recorded";
  /** Samples only the rows that match. */
  where?: Where;
  /** Samples only the rows whose geometry touches min x, min y, max x, max y, in its own coordinates. */
  bbox?: readonly [number, number, number, number] | readonly number[];
  /** The field for the map and for `bbox`, where several hold geometry. */
  geometryField?: string;
}

export interface ReplayOptions extends RecordOptions {
  /** Runs this transform and what follows. Every stream that enters needs a cache. */
  from?: string;
  /** Runs this transform, and what it needs that no fresh cache holds. With `from`: the paths between. */
  to?: string;
  /** Caches to replay as recorded, even if their source files have changed: ids, or their layers. */
  caches?: (string | { id: string })[];
  /** Gives the plan and runs nothing. */
  planOnly?: boolean;
}

export const DEFAULT_INSPECT_SECONDS = 60;
const MAX_HELD_SAMPLE = 1_000_000;
/** The longest delay that a timer takes. */
const MAX_TIMEOUT_SECONDS = 2_000_000;

const names = z.array(z.string());

const run = {
  timeout: z.number().nonnegative().max(MAX_TIMEOUT_SECONDS),
  signal: signalShape,
  engine: z.enum(["auto", "builtin", "hop"]),
  runConfig: z.string(),
};
export const RECORD_OPTIONS = { ...run, write: names, trust: names, crs: crsShape };

export const checkRunOptions = checker<RunOptions & HistoryOptions>({ ...run, ...HISTORY_OPTIONS });
export const checkRecordOptions = checker<RecordOptions>(RECORD_OPTIONS);
export const checkReplayOptions = checker<ReplayOptions>({
  ...RECORD_OPTIONS,
  from: z.string(),
  to: z.string(),
  caches: z.array(z.union([z.string(), z.object({ id: z.string() })])),
  planOnly: z.boolean(),
});

const checkInspectShape = checker<InspectOptions>({
  ...RECORD_OPTIONS,
  mode: z.enum(["first", "last", "random"]),
  size: countShape.positive(),
  seed: z.number().int(),
  sources: z.enum(["live", "recorded"]),
  where: whereShape,
  bbox: z
    .array(z.number())
    .length(4)
    .refine(
      ([minX, minY, maxX, maxY]) => minX <= maxX && minY <= maxY,
      "Its order is min x, min y, max x, max y",
    ),
  geometryField: z.string(),
});

export function checkInspectOptions(given: InspectOptions | undefined): InspectOptions {
  const options = checkInspectShape(given);
  const { mode = "first", size = 0, seed, write = [] } = options;
  if (mode === "first" && write.length > 0) {
    throw new UsageError(
      'write needs a run to the end, and a "first" sample stops early. Use mode "last", or record.',
    );
  }
  if (mode !== "first" && size > MAX_HELD_SAMPLE) {
    throw new UsageError(`A "${mode}" sample has at most 1,000,000 rows. For more, record the stream.`);
  }
  if (mode !== "random" && seed !== undefined) throw new UsageError('A seed needs the mode "random".');
  return options;
}

export function sridOfOption(crs: RecordOptions["crs"]): number | undefined {
  if (crs === undefined) return undefined;
  const srid = epsgCodeOf(crs);
  if (srid && crsDefinition(srid)) return srid;
  throw new UsageError(
    `The option crs is "${crs}", which is no EPSG code of a system on a map, such as 2056.`,
  );
}

const checkStream = checker<Exclude<StreamSelector, string>>(
  { transform: z.string(), target: z.string(), error: z.boolean(), input: z.string(), copy: countShape },
  "stream setting",
);

export function checkSelectors(given: StreamSelector | readonly StreamSelector[]): StreamSelector[] {
  const selectors = [given].flat();
  const isNamed = (selector: StreamSelector): boolean =>
    typeof selector === "string" || checkStream(selector).transform !== undefined;
  if (selectors.length > 0 && selectors.every(isNamed)) return selectors;
  throw new UsageError('Name a transform, as in inspect(pipeline, "Source").');
}
