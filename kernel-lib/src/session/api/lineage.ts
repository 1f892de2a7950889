import { defaultSession } from "../default-session";
import type { PipelineLike } from "../runs/inspector";
import { lostIn, traceIn } from "../analyses/lineage";
import type { LostOptions, TraceOptions } from "../analyses/lineage-options";
import type { Lost, Trace } from "../analyses/lineage-results";
import type { Where } from "../layers/where";

export type { LostCounts, LostStep, TraceStep } from "../../analysis/lineage/figures";
export type { Lost, LostOptions, Trace, TraceOptions };

/** Finds the rows of `from` that do not reach `to`, with where and why. Nothing is written. */
export const lost = (pipeline: PipelineLike, options: LostOptions): Promise<Lost> =>
  lostIn(defaultSession, pipeline, options);

/** Shows a row at every step, as in `trace(pipeline, { id: 293 })`. Nothing is written. */
export const trace = (pipeline: PipelineLike, row: Where, options?: TraceOptions): Promise<Trace> =>
  traceIn(defaultSession, pipeline, row, options);
