import type { Capture } from "../capture/capture";
import type { PreparedRun } from "../engine/engine";
import type { Topology } from "../engine/topology";
import type { StreamId } from "../protocol/result";

/** The steps of `run`, for a caller that watches it. */
export interface NormalRun {
  readonly topology: Topology;
  prepare(streams: StreamId[]): Promise<PreparedRun>;
  capture(run: PreparedRun): Promise<Capture>;
}
