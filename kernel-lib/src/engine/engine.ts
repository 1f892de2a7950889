import type { Batch } from "../columns/batch";
import type { LoadedPipeline } from "../pipeline/load";
import type { MetadataObject } from "../pipeline/metadata";
import type { PathSearch } from "../pipeline/paths";
import type { StreamId } from "../protocol/result";
import type { Difference } from "../values/differences";
import type { Field } from "../values/field";
import type { Activity } from "./activity";
import type { RunResult } from "./run-result";
import type { FileDetail, GivenRows, Variation } from "./transform";

/** The part of a pipeline that runs. Its other successors become sinks, so routing stays as it is. */
export interface Section {
  readonly pipeline: LoadedPipeline;
  readonly running: ReadonlySet<string>;
  /** Recorded streams that stand in for the transforms that feed the section from outside. */
  readonly feeds: readonly Feed[];
  /** By transform: rows from outside the pipeline. */
  readonly inputs?: ReadonlyMap<string, GivenRows>;
  /** The streams that will be tapped. */
  readonly streams: readonly StreamId[];
  /** Whether the taps record caches, which must hold all that a later replay may need. */
  readonly isRecorded?: boolean;
  /** The writers that really write. All others are held. */
  readonly write: ReadonlySet<string> | "all";
  /** The transforms that the user declares free of effects. */
  readonly trust?: ReadonlySet<string>;
  /** Set when no tap takes more than this many of its stream's first rows. */
  readonly firstRows?: number;
  /** Whether the taps may be satisfied before their streams end. */
  readonly mayStopEarly?: boolean;
  /** For an engine that holds rows back: so many of each stream should come without delay. */
  readonly promptRows?: number;
}

export interface Feed {
  /** A MAIN, TARGET or ERROR stream. */
  readonly stream: StreamId;
  readonly fields: readonly Field[];
  batches(): AsyncIterable<Batch>;
  /** The same rows with null in all but these fields. Absent if a recording cannot fill in the others. */
  narrowBatches?(positions: readonly number[]): AsyncIterable<Batch>;
}

export interface Tap {
  readonly stream: StreamId;
  /** The run waits for a returned promise. */
  accept(batch: Batch): void | Promise<void>;
  /** Once true, whatever runs only for this tap is stopped. */
  readonly satisfied: boolean;
  /** An engine may call it before the run is over, once the stream has reached its natural end. */
  onEnd?(): void;
}

export interface HopCount {
  readonly from: string;
  readonly to: string;
  readonly rows: number;
}

export interface RunOutcome {
  /** "stopped" means that the taps were satisfied before the end. */
  readonly ending: "completed" | "stopped" | "aborted" | "failed";
  readonly error?: Error;
  /** The taps whose streams reached their natural end. */
  readonly ended: ReadonlySet<Tap>;
  readonly notes: readonly string[];
}

export interface RunOptions {
  readonly signal: AbortSignal;
  /** A private folder that the caller removes. */
  readonly scratchFolder: string;
  /** The built-in engine fills it. */
  readonly result?: RunResult;
}

/** What a transform's rows depended on, besides its settings and its input. */
export interface Usage {
  readonly variables: readonly string[];
  /** Those of them that only said where a source is, or how to reach it. */
  readonly addressVariables: readonly string[];
  readonly metadata: readonly MetadataObject[];
  /** Each with its `fileStamp` from before it was read. */
  readonly files: readonly { path: string; stamp: string | undefined; fromRows: boolean }[];
  readonly fileDetails: readonly FileDetail[];
  /** For the paths that are not there as they are written. */
  readonly searches?: readonly PathSearch[];
  readonly foundNoFile?: boolean;
  /** Whether its rows depend on how many hops it copies them to. */
  readonly countsHops?: boolean;
  /** Whether a row named a file by a relative path. */
  readonly usesWorkingFolder?: boolean;
  /** Sources that are no files. */
  readonly others: readonly string[];
  variation(): Promise<Variation | undefined>;
  /** From this year on, a two-digit year that it read may mean another century. */
  readonly centuryHoldsUntil?: number;
  /** Those between Hop's releases that mattered. */
  readonly differences?: readonly Difference[];
  /** Whether the Hop that is installed here ran it. */
  readonly ranOnHop?: boolean;
  /** For each copy of a mapping: by transform of the pipeline that it runs. */
  readonly children?: readonly ReadonlyMap<string, Usage>[];
}

export interface PreparedRun {
  /** For labels: what makes the rows. */
  readonly engine: string;
  readonly held: readonly string[];
  readonly written: readonly string[];
  /** Where both engines share the work: the transforms that Hop runs. */
  readonly onHop?: readonly string[];
  /**
   * For an engine that learns the fields only as it runs: starts the run, and resolves once `fieldsOf` answers.
   * If the run ends before that, it gives the outcome. Such an engine ends by itself after an abort.
   */
  start?(options: RunOptions): Promise<RunOutcome | undefined>;
  /** Ends what `start` began, whether or not `execute` was called. */
  dispose?(): Promise<void>;
  fieldsOf(stream: StreamId): readonly Field[];
  /** The fed stream whose rows this one extends, one by one. If there is one, its tap gets only the added values for sure. */
  baseOf?(stream: StreamId): StreamId | undefined;
  /** For a transform of the section, after the run. */
  usageOf(transform: string): Usage;
  /** The rows sent so far. */
  hopCounts(): HopCount[];
  /** By transform and copy, where the engine can tell. */
  activity?(): Activity[];
  /** After the run: adds the files of "Add filenames to result", or refuses if it cannot tell them. */
  addListedFiles?(result: RunResult): void;
  /** The engine's own log so far. */
  log?(): string;
  /** Runs once, and never rejects. */
  execute(taps: readonly Tap[], options: RunOptions): Promise<RunOutcome>;
}

export interface Engine {
  /** Changes whenever the rows of some pipeline change. Caches depend on it, so all engines share one. */
  readonly behaviour: string;
  /** Refuses what it cannot run exactly, or without writing, before anything runs. */
  prepare(section: Section): Promise<PreparedRun>;
}
