import { z } from "zod";
import { UsageError } from "../../errors";
import { checker } from "../checker";
import type { LayersLike } from "../layers/given-layers";
import type { Where } from "../layers/where";
import { RECORD_OPTIONS, type RecordOptions } from "../runs/options";

/** Following rows never writes. */
export type FollowOptions = Omit<RecordOptions, "write">;

export interface LostOptions extends FollowOptions {
  /** The transform whose rows are followed. */
  from: string;
  /** The transform that they should come out of, or a whole layer of the real target table or file. */
  to: string | Exclude<LayersLike, string>;
  /** The field or fields that identify a row at `from`. They need not be unique. */
  key: string | string[];
  /** For a layer as `to`: the transform that fills the target. By default the writer with most of its keys. */
  via?: string;
  /** For a layer as `to`: its key fields, if they have other names than at `via`. */
  toKey?: string | string[];
}

export interface TraceOptions extends FollowOptions {
  /** The transform whose output has the row. By default the first one that does. */
  at?: string;
  /** Runs nothing beyond this transform. */
  to?: string;
}

export interface ExplainOptions extends FollowOptions {
  /** The field that has the value. */
  field: string;
  /** Which row. It may be left out where there is only one. */
  where?: Where;
}

const follow = Object.fromEntries(Object.entries(RECORD_OPTIONS).filter(([name]) => name !== "write"));
const names = z.union([z.string(), z.array(z.string()).min(1)]);
const checkLostShape = checker<LostOptions>({
  ...follow,
  from: z.string(),
  to: z.union([z.string(), z.custom((value) => typeof value === "object" && value !== null)]),
  key: names,
  via: z.string(),
  toKey: names,
});

/** @internal */
export const checkTraceOptions = checker<TraceOptions>({ ...follow, at: z.string(), to: z.string() });

/** @internal */
export function checkLostOptions(given: LostOptions): LostOptions {
  const options = checkLostShape(given);
  const { from, to, key, via, toKey } = options;
  if (!from || !to || !key)
    throw new UsageError(
      'lost needs from, to and key, as in lost(pipeline, { from: "Source", to: "Result", key: "id" }).',
    );
  if (typeof to === "string" && (via ?? toKey) !== undefined)
    throw new UsageError("via and toKey are for a layer of the real target, and here to is a transform.");
  if (toKey && [toKey].flat().length !== [key].flat().length)
    throw new UsageError("toKey needs as many fields as key.");
  return options;
}

const checkExplainShape = checker<ExplainOptions>({ ...follow, field: z.string(), where: z.unknown() });

/** @internal */
export function checkExplainOptions(transform: string, given: ExplainOptions): ExplainOptions {
  const options = typeof transform === "string" ? checkExplainShape(given) : undefined;
  if (options?.field) return options;
  throw new UsageError(
    'explain needs a transform and a field, as in explain(pipeline, "Sum", { where: { canton: "SO" }, field: "total" }).',
  );
}
