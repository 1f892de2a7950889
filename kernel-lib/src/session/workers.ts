import { join } from "node:path";
import type { QueryService } from "../query/query-service";
import { WorkerProcess } from "../system/worker-process";
import type { RunService } from "./run-service";

export type Runner = WorkerProcess<RunService>;
export type Querier = WorkerProcess<QueryService>;

/** Runs and queries have a process each, so that the map answers during a run and a crash takes neither. */
export function createWorkers(scriptFolder: string): { runner: Runner; querier: Querier } {
  return {
    runner: new WorkerProcess(join(scriptFolder, "run-worker.js"), "The process that runs pipelines"),
    querier: new WorkerProcess(join(scriptFolder, "query-worker.js"), "The process that answers queries"),
  };
}
