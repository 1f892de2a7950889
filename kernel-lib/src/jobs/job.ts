import type { EngineName } from "../apache-hop/engine-choice";
import type { ProcessEnvironment } from "../apache-hop/server/installation";
import type { Capture } from "../capture/capture";
import type { SampleRequest } from "../capture/samples";
import type { StreamSelector } from "../capture/streams";
import type { PreparedRun } from "../engine/engine";
import type { Topology } from "../engine/topology";
import type { PipelineSource, SoughtRun } from "../pipeline/load";
import type { HistoryOptions } from "../protocol/data-profile";
import type { PipelineGraph } from "../protocol/graph";
import type { Sources } from "../protocol/pipeline-actions";
import type { AccountLine, StreamId } from "../protocol/result";
import type { ActionOutcome } from "../protocol/workflow";
import type { Plan } from "../replay/plan";
import type { ReplayRequest } from "../replay/planner";
import type { Trail } from "../sharing/repeating";
import type { CallPlace } from "../sharing/saved-calls";
import type { CacheSettings } from "../store/cache-settings";
import type { ChildRun } from "./child-run";
import type { MadeFrom } from "./made-from";

export interface InspectRequest {
  kind: "inspect";
  selectors: readonly StreamSelector[];
  sample: SampleRequest;
  /** "live" by default. */
  sources?: Sources;
  /** It follows an edit. With "recorded", it is then refused rather than ask a database. */
  isUnasked?: boolean;
  /** Edits are expected, so the streams that enter the inspected transforms are kept like sources. */
  keepsInputs?: boolean;
  /** The sample is then the rows of that run. */
  soughtRun?: Omit<SoughtRun, "onRun">;
}

export type JobRequest =
  | InspectRequest
  | {
      kind: "record";
      selectors?: readonly StreamSelector[];
      /** Answers from one generation of fresh caches, if there is one. */
      reuses?: boolean;
    }
  | ({
      kind: "replay";
      planOnly: boolean;
      /** Streams to record besides the section's outputs. */ also?: readonly StreamSelector[];
    } & ReplayRequest)
  | ({ kind: "run" } & HistoryOptions);

/** One call of the API, in a form that can go to another process. */
export interface Job {
  readonly source: PipelineSource;
  readonly request: JobRequest;
  /** The writers that really write. */
  readonly write: readonly string[];
  /** The transforms that the user declares free of effects. */
  readonly trust?: readonly string[];
  /** "auto" by default. */
  readonly engine?: EngineName;
  /** The caller's, as it is now. It names a real Hop, and is that Hop's environment. */
  readonly processEnvironment?: ProcessEnvironment;
  /** The user's own, where their trust is remembered. Without it, none is. */
  readonly configFolder?: string;
  readonly timeoutSeconds?: number;
  /** Labels the layers' geometry that has no SRID. */
  readonly assumedSrid?: number;
  readonly cache: CacheSettings;
  /** The caller's workspace, which gets the samples and holds the leases. */
  readonly owner: string;
  /** For a call that a notebook's cell made. */
  readonly place?: CallPlace;
}

export interface JobReport extends Capture {
  readonly plan?: Plan;
  readonly childRun?: ChildRun;
  /** For the pipeline of an action: as it was reached. */
  readonly source?: PipelineSource;
  /** For a workflow. */
  readonly actions?: ActionOutcome[];
  /** Shown above the layers. */
  readonly graph?: PipelineGraph;
  readonly account?: AccountLine[];
  /** For a job with a `place`: what the notebook saves of it. */
  readonly trail?: Trail;
  /** For each of `layers`, and for the counts. */
  readonly madeFrom?: { readonly streams: readonly MadeFrom[]; readonly counts: readonly MadeFrom[] };
  /** For masking what is saved of the rows. */
  readonly secrets: readonly string[];
}

/** The steps of `run`, for a caller that watches it. */
export interface NormalRun {
  readonly topology: Topology;
  prepare(streams: StreamId[]): Promise<PreparedRun>;
  capture(run: PreparedRun): Promise<Capture>;
}
