import type { Code } from "./cell-code";
import type { PipelineGraph } from "./graph";
import type { PipelineAction, Sources } from "./pipeline-actions";
import type { Ending, Freshness, RunStatus, SavedResult, StreamId } from "./result";
import type { ActionOutcome, SoughtAction } from "./workflow";
import type { FieldWay } from "./uses";

export const PIPELINE_MIME_TYPE = "application/vnd.hop-inspector.pipeline+json";
export const PIPELINE_FORMAT_VERSION = 1;

/** What a notebook saves under `PIPELINE_MIME_TYPE`. It has no settings and no parameters. */
export interface SavedPipeline {
  version: typeof PIPELINE_FORMAT_VERSION;
  /** The file's name, without its folder. */
  pipeline: string;
  /** Names the cell's value in the kernel that showed it, and nothing in any other. */
  handle: string;
  graph: PipelineGraph;
}

/** What the user chose in the widget, on top of how the pipeline was loaded. */
export interface PipelineSettings {
  /** The empty text is none. */
  environment?: string;
  /** The empty text is the default. */
  parameters?: Record<string, string>;
}

/** A cell's value, or a file with options for `loadPipeline`. */
export type PipelineOrigin = { handle: string } | { file: string; options?: object };

export interface PipelineTarget {
  origin: PipelineOrigin;
  settings: PipelineSettings;
  /** In a workflow. Null is the workflow itself, also where a cell's value is the pipeline of an action. */
  action?: SoughtAction | null;
}

/** A secret one has neither `value` nor `fallback`. */
export interface ParameterFacts {
  name: string;
  description?: string;
  /** As it was given. */
  value?: string;
  /** What counts if none is given. */
  fallback?: string;
  isSecret: boolean;
  isSet: boolean;
}

/** A file, a table or a host, with its variables resolved. */
export interface Place {
  transform: string;
  /** "names" is for a transform whose effects we do not know. */
  access: "reads" | "writes" | "names";
  place: string;
}

export interface FoundHop {
  folder: string;
  version: string;
}

/** A pipeline file at one moment, with one choice of settings. It holds no secret. */
export interface PipelineDescription {
  /** Its absolute path. */
  file: string;
  /** Changes whenever the file does. */
  revision: string;
  /** The same for runs of the file that were given the same environment, parameters and inputs. */
  loadKey: string;
  graph: PipelineGraph;
  /** Set if the graph is a workflow's: its actions that lead to a pipeline or to another workflow. */
  callingActions?: { name: string; isWorkflow?: boolean }[];
  /** Set if the graph is what an action runs. `file`, the parameters and `load` are still the outermost workflow's. */
  action?: SoughtAction & { pipeline: string };
  /** The transforms that ask a database or a service. */
  liveReaders: string[];
  /** Readers that learn only as they run whether they have to write. */
  mayWrite: string[];
  /** The transforms that a real Hop runs only if they are trusted. `why` ends "It may write, since …". */
  doubts: { transform: string; why: string }[];
  /** Those that the user has trusted before, as they are now. */
  trusted: string[];
  hasHop: boolean;
  /** Without one: a Hop in one of the usual places. */
  offeredHop?: FoundHop;
  /** The project's folder, or else the file's. */
  home: string;
  environment?: string;
  /** Its purpose in Hop is Production. */
  isProduction: boolean;
  /** Those that Hop knows for its project. */
  environments: string[];
  parameters: ParameterFacts[];
  places: Place[];
  /** The first argument of a call on it, with paths from the kernel's folder. */
  load: Code;
  /** The settings without their secrets. */
  savable: PipelineSettings;
  /** How another kernel loads it in this way. Absent if that takes secrets or rows. */
  portable?: PipelineOrigin;
}

export interface CacheFacts {
  id: string;
  stream: StreamId;
  rowCount: number;
  capturedAt: string;
  /** Only a complete cache has it. */
  freshness?: Freshness;
  /** Set if it is stale only because it was recorded with other settings: those, in words. */
  recordedWith?: string;
}

/** A transform's or an action's settings, without their secrets. */
export interface StepSettings {
  /** Those that tell most about it. */
  shown: { caption: string; text: string }[];
  /** One to a line, by their tags. */
  all: string;
}

/** A field that gets another type is both removed and added. */
export interface FieldChanges {
  added: { name: string; type: string }[];
  removed: { name: string; type: string }[];
  /** Of the fields that come out. */
  count: number;
}

export interface PlanFacts {
  engine: string;
  caches: CacheFacts[];
  transforms: { name: string }[];
}

export type WatchEvent = { description: PipelineDescription } | { caches: CacheFacts[] } | { fault: string };

/** The last report of a run has its ending. */
export interface RunProgress {
  hops: readonly { from: string; to: string; rows: number }[];
  ending?: Ending;
  startedAt: number;
  /** What has changed since, as phrases. */
  outdated: string[];
}

export interface RunOrder {
  target: PipelineTarget;
  title: string;
  action: PipelineAction;
  /** Its layers take the place of the last preview. */
  isPreview?: boolean;
  /** A run that writes or trusts is refused unless the file is still at it. */
  revision: string;
  /** The user was told that it writes to Production. */
  isConfirmed?: boolean;
}

/** What a widget did last. It has a `status` or an `error` once it has ended. */
export interface Activity {
  id: string;
  title: string;
  /** It gives the same rows again, so it has the seed that was drawn. */
  action?: PipelineAction;
  /** How the pipeline was loaded for it. */
  load?: Code;
  startedAt: number;
  isRunning: boolean;
  /** It followed an edit. */
  isUnasked?: boolean;
  status?: RunStatus;
  error?: string;
  /** Set if recordings stood in for databases or services: when the oldest was made. */
  sourcesReadAt?: string;
  layerCount?: number;
  /** Of a workflow's run or rehearsal, as that was then. */
  outcomes?: Pick<PipelineDescription, "revision" | "loadKey"> & { actions: ActionOutcome[] };
}

export interface LoopChoices {
  /** Whether the latest inspection runs again once it is outdated. */
  follows: boolean;
  sources: Sources;
}

/** A run's layers. It is sent to each page that attends, until one has `received` it. A run that fails may have some. */
export interface Delivery {
  id: string;
  result: SavedResult;
  isPreview?: boolean;
  /** After an edit: the ids of the layers whose place they take. */
  succeeds?: string[];
  /** The parameters of `sample` that give them again, in any kernel. */
  again?: { target: PipelineTarget; action: PipelineAction };
}

export type ActivityEvent = { activity: Activity | null; choices: LoopChoices } | { delivery: Delivery };

/** The methods of the panel "pipeline". */
export interface PipelineMethods {
  /** Sends `WatchEvent`s until it is cancelled. It answers only if the kernel does not know the handle. */
  watch(params: { target: PipelineTarget }): null;
  /** Sends the `RunProgress` of the latest such run and of each later one, until it is cancelled. */
  runs(params: Pick<PipelineDescription, "file" | "loadKey">): null;
  /** Sends `ActivityEvent`s until it is cancelled, which ends no run. */
  attend(params: { target: PipelineTarget }): null;
  describe(params: { target: PipelineTarget }): PipelineDescription;
  /** The fields of these streams that could hold geometry. */
  geometryFields(params: { target: PipelineTarget; streams: StreamId[] }): string[];
  settings(params: { target: PipelineTarget; name: string }): StepSettings;
  fieldChanges(params: { target: PipelineTarget; name: string }): FieldChanges;
  /** Of the fields that a transform gives. Nothing connects. */
  fieldWays(params: { target: PipelineTarget; name: string }): FieldWay[];
  plan(params: { target: PipelineTarget; action: PipelineAction }): PlanFacts;
  /** Answers when the run has ended, and fails only if it may not start. `attend` tells the rest. */
  run(params: RunOrder): null;
  /** Ends the widget's run, which then gives the rows so far. */
  cancel(params: { target: PipelineTarget }): null;
  dismiss(params: { target: PipelineTarget }): null;
  choose(params: { target: PipelineTarget; choices: Partial<LoopChoices> }): null;
  received(params: { target: PipelineTarget; id: string }): null;
  /** Takes a sample anew, with every writer held. */
  sample(params: { target: PipelineTarget; action: PipelineAction }): SavedResult;
  openCache(params: { id: string }): SavedResult;
  deleteCache(params: { id: string }): null;
  /** Accepts the `offeredHop`. Any other folder is refused. */
  useHop(params: { folder: string }): null;
  distrust(params: { file: string; transform: string }): null;
}
