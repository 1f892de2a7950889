import { closest } from "fastest-levenshtein";
import { z } from "zod";
import type { StreamSelector } from "../../capture/streams";
import { UsageError } from "../../errors";
import { crsDefinition, epsgCodeOf } from "../../geometry/crs-registry";
import type { HistoryOptions } from "../../protocol/data-profile";
import { HISTORY_OPTIONS } from "../history/history-options";
import type { LoadOptions } from "../pipelines/pipeline-source";
import type { Where } from "../layers/where";

export interface CallOptions {
  /** In seconds; 0 is none. Only `inspect` has one by default, of 60. */
  timeout?: number;
  /** Cancels the call, as the kernel's interrupt does. */
  signal?: AbortSignal;
}

export interface RunOptions extends CallOptions {
  /** "auto" by default: the built-in engine if it can run all that must run, and otherwise the Hop in HOP_HOME. */
  engine?: "auto" | "builtin" | "hop";
  /** A run configuration of the project. Its variables are set, and it may name a Hop Server or Spark. */
  runConfig?: string;
}

export interface RecordOptions extends RunOptions {
  /** Transforms that you know to write nothing, such as scripts. A real Hop runs those only if they are named. */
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

export interface RowsOptions {
  offset?: number;
  limit?: number;
}

export interface QueryOptions extends RowsOptions {
  where?: Where;
  /** Text that some cell must contain, ignoring case. */
  search?: string;
  /** A name sorts ascending. Nulls come last, and capture order breaks ties. */
  sort?: string | (string | { field: string; descending?: boolean })[];
}

const MAX_HELD_SAMPLE = 1_000_000;
/** The longest delay that a timer takes. */
const MAX_TIMEOUT_SECONDS = 2_000_000;

const names = z.array(z.string());
const count = z.number().int().nonnegative();
const texts = z.record(z.string(), z.union([z.string(), z.number(), z.bigint(), z.boolean()]));
const where = z.custom<Where>(
  (value) =>
    [value].flat().every((tests) => typeof tests === "object" && tests !== null && !Array.isArray(tests)),
  "expected an object",
);

const run = {
  timeout: z.number().nonnegative().max(MAX_TIMEOUT_SECONDS),
  signal: z.instanceof(AbortSignal),
  engine: z.enum(["auto", "builtin", "hop"]),
  runConfig: z.string(),
};
export const RECORD_OPTIONS = { ...run, write: names, trust: names, crs: z.union([z.number(), z.string()]) };
const rows = { offset: count, limit: count };

/** Cells are type-checked, but scripts and casts are not. A misspelt option must never be ignored. */
export function checker<T>(shape: z.ZodRawShape, what = "option"): (given: T | undefined) => T {
  const schema = z.strictObject(shape).partial();
  return (given) => {
    const [issue] = schema.safeParse(given ?? {}).error?.issues ?? [];
    if (!issue) return given ?? ({} as T);
    if (issue.code === "unrecognized_keys" && issue.path.length === 0) {
      const [key] = issue.keys;
      throw new UsageError(
        `There is no ${what} "${key}". Did you mean "${closest(key, Object.keys(shape))}"?`,
      );
    }
    throw new UsageError(`The ${what} ${issue.path.join(".") || "list"} is wrong. ${issue.message}.`);
  };
}

const data = {
  crs: z.custom(
    (value) => typeof value !== "object" && /^(EPSG:)?[1-9]\d{0,8}$/i.test(String(value)),
    'Give an EPSG code, such as 2056 or "EPSG:2056"',
  ),
  layer: z.string(),
  sheet: z.string(),
  encoding: z.string(),
  separator: z.string().regex(/^[^"\r\n]+$/, "Give a character other than a quote or a line break"),
  decimal: z.enum([".", ","]),
  dateOrder: z.enum(["dmy", "mdy"]),
  skipRows: count,
  header: z.boolean(),
  x: z.string(),
  y: z.string(),
};
/** The options that only data files have. */
export const DATA_OPTION_NAMES = Object.keys(data);

export const checkLoadOptions = checker<LoadOptions>({
  ...data,
  parameters: texts,
  variables: texts,
  inputs: z.record(z.string(), z.unknown()),
  project: z.string(),
  environment: z.string(),
  timeZone: z.string(),
  locale: z.string(),
});
export const checkRunOptions = checker<RunOptions & HistoryOptions>({ ...run, ...HISTORY_OPTIONS });
export const checkRecordOptions = checker<RecordOptions>(RECORD_OPTIONS);
export const checkRowsOptions = checker<RowsOptions>(rows);
export const checkQueryOptions = checker<QueryOptions>({
  ...rows,
  where,
  search: z.string(),
  sort: z.union([
    z.string(),
    z.array(z.union([z.string(), z.strictObject({ field: z.string(), descending: z.boolean().optional() })])),
  ]),
});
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
  size: count.positive(),
  seed: z.number().int(),
  where,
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
  { transform: z.string(), target: z.string(), error: z.boolean(), input: z.string(), copy: count },
  "stream setting",
);

export function checkSelectors(given: StreamSelector | readonly StreamSelector[]): StreamSelector[] {
  const selectors = [given].flat();
  const isNamed = (selector: StreamSelector): boolean =>
    typeof selector === "string" || checkStream(selector).transform !== undefined;
  if (selectors.length > 0 && selectors.every(isNamed)) return selectors;
  throw new UsageError('Name a transform, as in inspect(pipeline, "Source").');
}
