import { defaultSession } from "../default-session";
import { type ExecutionList, executionsIn, type ExecutionsOptions } from "../history/executions";
import type { PipelineLike } from "../runs/inspector";

export type { DataProfile, ProfilingOptions, ValueLimits } from "../../protocol/data-profile";
export type { ComparedRuns, ExecutionStatus, TransformMetrics } from "../../protocol/executions";
export type { Execution, SampleOptions, StoredRowsOptions } from "../history/execution";
export type { ExecutionList, ExecutionsOptions };

/** Lists the recorded runs of the project around the notebook, or those of one pipeline, newest first. */
export const executions = (
  pipeline?: PipelineLike | ExecutionsOptions,
  options?: ExecutionsOptions,
): Promise<ExecutionList> => executionsIn(defaultSession, pipeline, options);
