import type { Exchange } from "../engine/exchange";
import type { Presentation } from "../engine/presentation";
import type { DeclaredNature, Resource, Variation } from "../engine/transform";
import type { Connection } from "../formats/database/dialect";
import type { LoadedPipeline } from "../pipeline/load";
import type { Metadata } from "../pipeline/metadata";
import type { Variables } from "../pipeline/variables";
import type { LoadedWorkflow } from "../pipeline/workflow";
import type { XmlElement } from "../pipeline/xml";
import type { GraphAction } from "../protocol/workflow";
import type { ValueEnvironment } from "../values/field";
import type { Log } from "./log";
import type { ActionResult } from "./result";
import type { Scope } from "./scope";

/** All that we know of one kind of Hop action. */
export interface Action extends Presentation {
  /** Hop's plugin id, then its aliases. */
  readonly ids: readonly string[];
  /** What it may do by itself. What it runs counts apart. */
  readonly nature: DeclaredNature;
  /** It sees the errors of the action before it. For all others Hop sets them to 0. */
  readonly keepsErrors?: boolean;
  /** Hop follows only its unconditional hops. */
  readonly hasNoVerdict?: boolean;
  /** It writes the cause of its failure to the log by itself. */
  readonly logsItsFailure?: boolean;
  /** It only sends a message, which changes nothing that later actions read. */
  readonly onlyTells?: boolean;
  /** It mostly waits, and parallel branches go on meanwhile. */
  readonly waits?: boolean;
  /** The columns of tables that it fills and takes. */
  exchanges?(settings: XmlElement, context: ActionContext): Exchange;
  /** The pipeline or workflow that it runs. */
  child?(settings: XmlElement): NonNullable<GraphAction["runs"]>;
  /**
   * Absent if only a real Hop runs it. It reads the options before the workflow starts, and anew for each round.
   * Throw a `Refusal` for an option that we do not implement. An `InspectorError`, here or in `run`, fails the
   * action, and a `FatalError` its workflow.
   */
  configure?(settings: XmlElement, context: ActionContext): ConfiguredAction | Promise<ConfiguredAction>;
}

export interface ActionContext {
  readonly name: string;
  readonly workflowName: string;
  readonly scope: Scope;
  /** A copy of the workflow's, as they are when it starts. */
  readonly variables: Variables;
  readonly metadata: Metadata;
  readonly environment: ValueEnvironment;
  /** The absolute path for a file setting. Only local files are supported. */
  resolvePath(setting: string): string;
  /** The same for a pipeline or workflow, which may be a guess in the project. */
  childPath(setting: string | undefined): string;
  connection(name: string | undefined): Connection;
}

export type ResultPart = "rows" | "files" | "lines" | "log";

/** What exactly an action touches, with these options and variables. */
export interface ActionEffects {
  /** A folder stands for all that is in it. */
  readonly reads?: readonly Resource[];
  readonly writes?: readonly Resource[];
  readonly varies?: Variation;
  /** The variables that it sets, each with its value and levels as for `Scope.set`. "any" if only running tells. */
  readonly sets?: readonly (readonly [name: string, value: string | undefined, levels: number])[] | "any";
  /** With "any": those that it is known to name. Whatever value they have now tells nothing. */
  readonly maySet?: readonly string[];
  /** The parts of the result that it looks at, and that it changes. */
  readonly takes?: readonly ResultPart[];
  readonly gives?: readonly ResultPart[];
}

/** What an action runs, as far as its settings tell. */
export type Called = ({ readonly pipeline: LoadedPipeline } | { readonly workflow: LoadedWorkflow }) & {
  /** The variables that result rows give it. */
  readonly fromRows?: readonly { readonly variable: string; readonly field: string }[];
};

export interface ConfiguredAction {
  readonly effects?: ActionEffects;
  /** Loads them. */
  calls?(): readonly Called[];
  run(result: ActionResult, run: ActionRun): void | Promise<void>;
}

export interface ActionRun {
  /** Aborted when the whole run is cancelled. */
  readonly signal: AbortSignal;
  readonly scratchFolder: string;
  readonly log: Log;
  /** Not in a workflow that runs only for a look at its results. */
  readonly mayWrite: boolean;
  /** Adds a sentence to the result. */
  note(text: string): void;
  /** Waits, unless the workflow is stopped. */
  pause(milliseconds: number): Promise<void>;
  /** `previous` has the rows and files that it starts with. */
  runPipeline(pipeline: LoadedPipeline, previous: ActionResult, log: Log): Promise<ActionResult>;
  runWorkflow(workflow: LoadedWorkflow, previous: ActionResult, log: Log): Promise<ActionResult>;
  /** For a pipeline that runs in its own way: makes it one of this run, and gives what is to run. */
  adopt(pipeline: LoadedPipeline): LoadedPipeline;
  /** For work that the action does not wait for. The whole run does. */
  leave(work: Promise<unknown>): void;
}

/** Stands for whatever files the result rows name. */
export const ANY_FILE: Resource = { kind: "file", name: "" };
