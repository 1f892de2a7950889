import type { Batch } from "../columns/batch";
import type { ChildCall } from "../pipeline/children";
import type { DataFileOptions } from "../pipeline/data-file";
import type { LoadedPipeline } from "../pipeline/load";
import type { Metadata } from "../pipeline/metadata";
import type { Variables } from "../pipeline/variables";
import type { XmlElement } from "../pipeline/xml";
import type { Difference } from "../values/differences";
import type { Field, ValueEnvironment, ValueType } from "../values/field";
import type { Row } from "../values/value";
import type { Activity, LineCounter } from "./activity";
import type { Exchange } from "./exchange";
import type { Origin } from "./origin";
import type { Passage, RecordedHop } from "./passing";
import type { Presentation } from "./presentation";
import type { RunResult } from "./run-result";
import type { Consent } from "./trust";
import type { ValueWords } from "./value-words";

/**
 * All that we know of one kind of Hop transform. Only `configure` may refuse an option: the other members
 * also speak for the options, and the transforms, that only a real Hop runs.
 */
export interface Transform extends Presentation {
  /** Hop's plugin id, then its aliases. */
  readonly ids: readonly string[];
  /** What it may do besides giving rows. */
  readonly nature: DeclaredNature | ((settings: XmlElement, handlesErrors: boolean) => DeclaredNature);
  /** By tag: its settings that older releases lack, and so ignore. It does not see them with those. */
  readonly newer?: Readonly<Record<string, Difference>>;
  /** The peers that the options name. Without it, a transform that only Hop runs is judged by its tags. */
  ports?(settings: XmlElement): Ports;
  /** The pipeline or workflow that it runs. */
  child?(settings: XmlElement): ChildCall;
  /** The columns of tables and files that it fills and takes. Absent means unknown, if it touches any. */
  exchanges?(settings: XmlElement, context: ConfigureContext): Exchange;
  /** It works out its fields without asking anything outside, whatever it does when it runs. */
  readonly opensOffline?: boolean;
  /** Its rows are those that a mapping gives back. */
  readonly endsMapping?: boolean;
  /** It starts only when these have finished, if they are part of the run. */
  awaits?(settings: XmlElement): readonly { readonly transform: string; readonly copy: number }[];
  /** Its rows come from whoever starts the pipeline, unless a hop leads to it. */
  readonly takesGivenRows?: boolean;
  /** It gives the rows of the result that its pipeline was started with. */
  readonly takesResultRows?: boolean;
  /** The same for the result's files. */
  readonly takesResultFiles?: boolean;
  /** The keys of `PipelineSource.previousResult` that it reads. */
  resultFigures?(settings: XmlElement): readonly string[];
  /** What it is there to add to the run's result. */
  readonly givesResult?: "rows" | "files";
  /** For "Add filenames to result": whether it opens all the files that its effects list. Absent means unknown. */
  opensListedFiles?(settings: XmlElement, hasRows: boolean): boolean;
  /** The variables that it sets for Hop's whole JVM, which every pipeline that starts later sees. */
  jvmVariables?(settings: XmlElement): readonly string[];
  /** Those that it sets for the workflows above it. "any" if only running tells. */
  setsVariables?(settings: XmlElement): readonly string[] | "any";
  /** It exists for the case that no row comes, so a source before it may well find no file. */
  readonly expectsNoRows?: boolean;
  /** It exists to end the run. */
  readonly aborts?: boolean;
  /** Whether Hop counts no error when it `aborts`. */
  stopsWithoutError?(settings: XmlElement): boolean;
  /** Hop gives its fields comments in words of its own. */
  readonly commentsFields?: boolean;
  /** How it passes rows on, and which input fields make each output field. Absent means unknown. */
  passes?(step: StepFacts): Passage[];
  /** For a reader: where its own fields come from. */
  origin?(step: StepFacts): Origin;
  /** Each of its rows becomes one that a later pipeline reads, so `explain` goes on through it. */
  readonly storesRows?: boolean;
  readonly onHop?: OnHop;
  /**
   * Absent if only a real Hop runs it. `configure` reads the options, `open` works out the output fields, and
   * `run` handles the rows, for each copy by itself. Throw a `Refusal` for an option that we do not implement,
   * and an `InspectorError` where Hop fails. The engine adds the file, the transform and the row.
   */
  configure?(settings: XmlElement, context: ConfigureContext): Configured;
}

export interface Ports {
  /** Transforms that get rows through `putTo`. */
  targets?: readonly string[];
  /** Transforms that are read through `inputFrom`, and are no part of the main input. */
  infos?: readonly string[];
  /** The rows of the infos are not passed on. They only lend values to others. */
  looksUp?: boolean;
  /** MAIN is copied to the hops that are no targets, even if the transform is set to distribute. */
  copiesMain?: boolean;
}

/** What the clone that a real Hop runs must know of a transform. */
export interface OnHop {
  /** Why no Hop can run it. */
  readonly refusal?: string;
  /** It sends every row to a target or none, so targets never take turns with its other hops. */
  readonly targetsAllOrNone?: boolean;
  /** For a held writer: what gives the rows that it would. It may write `file`. A Dummy by default. */
  held?(settings: XmlElement, file: string): XmlElement | undefined;
  /** Its settings, changed so that it leaves files only in the run's folders, and waits only for what runs. */
  confined?(settings: XmlElement, run: Confinement): XmlElement;
  /** The SQL that it reads with. */
  query?(settings: XmlElement, context: ConfigureContext): string;
  /** If it reads lazily: the setting for its file's encoding, which may be empty. */
  lazyEncoding?(settings: XmlElement): string | undefined;
}

export interface Confinement {
  readonly folder: string;
  readonly spillFolder: string;
  isRunning(transform: string): boolean;
}

export interface ConfigureContext {
  readonly transformName: string;
  /** For starting a workflow in its surroundings, and for its log. */
  readonly pipeline: LoadedPipeline;
  /** Whether an enabled hop leads to it. */
  readonly hasInput: boolean;
  /** Whether an error hop takes rejected rows. */
  readonly handlesErrors: boolean;
  readonly variables: Variables;
  readonly metadata: Metadata;
  readonly environment: ValueEnvironment;
  /** The absolute path for a file setting, or a URI that formats/vfs opens. A reader's may be a guess in the project. */
  resolvePath(setting: string): string;
  /** Hop's URI for a file name that is only handed on, and not opened. */
  uriOf(name: string): string;
  /** For a source that goes on without any file. It becomes the result's headline. */
  foundNoFile(): void;
  /** For a mapping: reads the options of the pipeline that it runs. */
  configureChild(): Child;
  /** For a transform whose child `runsPerGroup`: reads what no row decides, and gives the effects to declare. */
  configureRuns(): Effects;
}

/** What one run of a child is started with. */
export interface ChildGroup {
  /** If the rows name it. */
  readonly file?: string;
  /** Resolved. An empty one means the default. */
  readonly parameters: ReadonlyMap<string, string>;
  /** Whether the child's other parameters take the parent's variables. */
  readonly inherits: boolean;
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
  readonly wantsFiles: boolean;
}

export interface ChildOutcome {
  readonly id: string;
  /** For the caller to dispose of. */
  readonly result: RunResult;
  readonly activity: readonly Activity[];
  readonly hasHeld: boolean;
  /** As Hop counts them. */
  readonly errors: number;
  readonly failure?: string;
  /** Not if it failed while Hop prepares its transforms. */
  readonly hasStarted: boolean;
}

export interface ChildRuns {
  /** The user looks for one run, and for none of the results. */
  readonly isOnlySought: boolean;
  /** The fields of the child's result rows, if they can be told before it runs. */
  resultFields(inputFields: readonly Field[]): Promise<readonly Field[] | undefined>;
  /** Fails if that is no readable pipeline. */
  requireFile(file: string): void;
  /** "found" is the run that is sought, whose rows go to MAIN. One before it may be skipped. */
  run(group: ChildGroup, run: RunContext): Promise<ChildOutcome | "found" | undefined>;
  finish(run: RunContext): void;
}

export interface Child {
  readonly file: string;
  /** Those that run, once per copy. */
  readonly transforms: readonly { readonly name: string; readonly type: string }[];
  /** What to declare for it. Its sources count by themselves. */
  readonly effects: Effects;
}

/** The transforms of a child pipeline that get the main input, and that give the output. */
export interface ChildPorts {
  readonly entry: string;
  readonly entryFields: readonly Field[];
  readonly exit: string;
}

/** Rows from outside the pipeline. */
export interface GivenRows {
  readonly fields: readonly Field[];
  /** They are not fitted to the fields that a transform declares for the rows that it takes. */
  readonly asTheyAre?: boolean;
  /** Their types were stated, and not judged from their values. */
  readonly hasOwnTypes?: boolean;
  /** Each value of a data file has its field's type, or is marked as unconverted. */
  readonly isFile?: boolean;
  /** `wanted` are the types that the values will become, so that a file's text is not judged otherwise first. */
  batches(
    run: Pick<RunContext, "signal" | "scratchFolder" | "note">,
    wanted?: readonly (ValueType | undefined)[],
  ): AsyncIterable<readonly Row[]>;
}

export interface Configured {
  readonly effects?: Effects;
  open(context: OpenContext): Step | Promise<Step>;
}

/** Something outside the pipeline. */
export type Resource = FileResource | TableResource | ServiceResource;

/** What a server gives, and we cannot prove to stay the same. */
export interface ServiceResource {
  readonly kind: "service";
  /** For manifests and messages, so it holds no credentials. */
  readonly name: string;
}

export interface FileResource {
  readonly kind: "file";
  /** From `resolvePath`. */
  readonly name: string;
  /** For a writer that adds a date or a number to the name: the paths that it may write. */
  readonly pattern?: RegExp;
  /** For a writer: what its files do not say of themselves. */
  readonly layout?: DataFileOptions;
  /** For a reader: it gives no file, and the reader fails for that even if it finds others. */
  readonly isLacking?: boolean;
  /** For a reader's folder, whose present matches are listed beside it: the files that it would take. */
  matches?(path: string): boolean;
}

export interface TableResource {
  readonly kind: "table";
  /** For manifests and messages, so it holds no credentials. */
  readonly name: string;
  /** The same for two connections to one database. Absent for a writer that may reach any. */
  readonly database?: string;
  /** If the database is a file. A reader lists that too, which then decides on freshness. */
  readonly file?: string;
  /** For a writer: the table's bare name. Absent if it cannot be told. */
  readonly table?: string;
  /** For a writer: its schema as it is spelled, and the columns by which it finds a row. */
  readonly schema?: string;
  readonly key?: readonly string[];
  /** For a reader: whether its SQL names that table. */
  mentions?(table: string): boolean;
  /** For a reader: whether its rows may change with a table, which its database may have to tell. Absent means always. */
  dependsOn?(table: string): Promise<boolean>;
  /** For a reader: all its rows are as the database was before it gave the first one. */
  readonly isSnapshot?: boolean;
}

/** What rows can show of a file besides its name and content: where it lies, its time, who may use it. */
export type FileDetail = "path" | "time" | "access";

/** What exactly a transform touches besides its rows, with these options and variables. */
export interface Effects {
  /** Every source, with wildcard matches and sidecar files: a cache's freshness depends on them. */
  reads?(): readonly Resource[] | Promise<readonly Resource[]>;
  /** The details of those files, and of the files that its rows name, that become values. */
  readonly fileDetails?: readonly FileDetail[];
  /** Its rows depend on how many hops it copies them to. */
  readonly countsHops?: boolean;
  /** Asked after the run, since a script tells only by running. Rows that vary are never fresh. */
  varies?(): Variation | undefined | Promise<Variation | undefined>;
  /** The unset variables for which it will fail once it has a row. */
  readonly lacksVariables?: readonly string[];
  /** What it changes. A writer is held unless the user allows it. */
  readonly writes?: readonly Resource[];
  /** Why this writer cannot be held, where its nature does not say so. */
  readonly cannotBeHeld?: string;
  /** The refusal for a writer that we can only hold. */
  readonly cannotWrite?: string;
  /** Whether that is a fault on which Hop fails too, such as a connection that is not there. */
  readonly failsToWrite?: boolean;
  /** For one that `cannotWrite`: a rehearsal holds it and goes on, since its target has no private copy. */
  readonly hasNoCopy?: boolean;
  /** For a reader that learns only as it runs whether it has to write. `write` may name it. */
  readonly mayWrite?: boolean;
  /** For one that `mayWrite`, and for which `trust` will do as well. */
  readonly consent?: Consent;
}

/** A transform's place in its pipeline. */
export interface Neighbours {
  /** The fields of the main input; none without one. */
  readonly inputFields: readonly Field[];
  /** The transforms on the enabled incoming hops, info streams included, in hop order. */
  readonly sources: readonly string[];
  /** Those of them that make up the main input. */
  readonly mainSources: readonly string[];
  /** The transforms on the enabled outgoing hops, without the error hop, in hop order. */
  readonly successors: readonly string[];
  /** Every transform of the pipeline, connected or not. */
  readonly transforms: readonly string[];
  fieldsFrom(source: string): readonly Field[];
  copiesOf(source: string): number;
  /** Whether that source deals its rows out in turn, instead of copying them. */
  distributes(source: string): boolean;
  /** Whether an error hop takes rejected rows. */
  readonly handlesErrors: boolean;
}

/** A transform with the fields and rows that were recorded around it. */
export interface StepFacts extends Neighbours {
  readonly name: string;
  readonly settings: XmlElement;
  readonly context: ConfigureContext;
  readonly outputFields: readonly Field[];
  readonly outputCount: number;
  readonly words: ValueWords;
  readonly signal: AbortSignal;
  /** What the actions before its pipeline wrote to private copies, which only the run saw. */
  readonly staged?: readonly Resource[];
  /** Every hop that leaves a source, also to other transforms. */
  hopsFrom(source: string): readonly RecordedHop[];
  /** The SQL for the field at a position. */
  column(position: number): string;
}

export interface OpenContext extends Neighbours {
  /** For a transform that `mayWrite`. */
  readonly isAllowedToWrite: boolean;
  /** The rows that the user or a parent pipeline hands to this transform. */
  readonly given?: GivenRows;
  /** Set when it runs alone, and is stopped once it has put this many rows. */
  readonly firstRows?: number;
  /** After `configureChild`: the child as a step from the main input to MAIN. */
  openChild(ports: ChildPorts): Promise<Step>;
  /** After `configureRuns`. */
  childRuns(): ChildRuns;
}

export interface Step {
  readonly fields: readonly Field[];
  /** Those of a target that gets other fields than `fields`. */
  fieldsTo?(target: string): readonly Field[] | undefined;
  /** The fields of rejected rows, before the error fields. By default those of the input. */
  readonly rejectedFields?: readonly Field[];
  /** It has its first turn before all others, like what Hop does while a pipeline starts. */
  readonly startsFirst?: boolean;
  /** Derived by `RowPlan`: each row comes out in turn with fields added, and no other input field is read. */
  readonly onlyAdds?: { readonly lookingAt: readonly number[] };
  /** A stopped run throws from any `await`, so release things in `finally`. */
  run(context: RunContext): Promise<void>;
}

export interface RunContext {
  /** The main input: the rows of each incoming hop, one hop after the other. */
  readonly input: Input;
  /** The rows of one peer, from all of its copies. */
  inputFrom(source: string): Input;
  /** One input per incoming hop and copy, for transforms that merge them. */
  separateInputs(): Input[];
  readonly output: Output;
  readonly copy: number;
  readonly copies: number;
  /** A held writer does no I/O, and passes on the rows that it would pass on. */
  readonly held: boolean;
  /** For a transform that `mayWrite`. */
  readonly isAllowedToWrite: boolean;
  /** Whether any writer of this run really writes. */
  readonly runWrites: boolean;
  /** Aborted when this transform is to stop. Pass it to timers and slow I/O. */
  readonly signal: AbortSignal;
  /** A private folder for spills, removed after the run. */
  scratchFolder(): Promise<string>;
  readonly result: RunResult;
  /** One value per key for the whole run, such as a named counter. */
  shared<T>(key: string, create: () => T): T;
  /** Adds a sentence to the result, such as the likely cause of odd rows. Repeats are dropped. */
  note(text: string): void;
  /** Counts lines of a file or a table as Hop does, one by default. */
  count(counter: LineCounter, lines?: number): void;
  /** Present if only the places of a reader's rows are wanted. It is told of each row for MAIN, in turn. */
  placeRow?(file: string, line: number, sheet?: string): void;
}

/** Reading also passes on what was put so far. */
export interface Input extends AsyncIterable<readonly Row[]> {
  /** The next batch, never empty, or null at the end. */
  readBatch(): Promise<Batch | null>;
  /** The same as rows, which decodes every value. */
  read(): Promise<readonly Row[] | null>;
  /** Visits the remaining rows, and adds the row's number to an error. Return a promise only to wait. */
  forEach(visit: (row: Row) => void | Promise<void>): Promise<void>;
  /** The same for a step that decodes only the columns that it needs. */
  walk(enter: (batch: Batch) => Walk): Promise<void>;
}

/** How a step goes through one batch. */
export interface Walk {
  visit(place: number): void | Promise<void>;
  /** After the last row, or the one that failed. */
  leave?(): void;
}

export interface Output {
  /** To MAIN, and from there copied or distributed. */
  put(row: Row): void;
  /** To one of the `targets`, which must be among the `successors`. */
  putTo(target: string, row: Row): void;
  /** To MAIN, or to a target. */
  putBatch(batch: Batch, target?: string): void;
  /** To the error hop. Only when the context `handlesErrors`. */
  reject(row: Row, rejection: Rejection): void;
  /** A transform that makes many rows between two reads must `flush` whenever this is true. */
  readonly full: boolean;
  /** Passes the rows on, and waits until more are wanted. */
  flush(): Promise<void>;
}

export interface Rejection {
  /** 1 by default. */
  readonly count?: number;
  readonly description: string | null;
  readonly field: string | null;
  readonly code: string | null;
}

/** Why a run on the same sources may give other rows. "machine" is a fact of the computer or the process. */
export type Variation = "clock" | "chance" | "machine";

/** What a transform may do besides giving rows, as far as its settings alone tell. */
export type Nature =
  /** Its rows depend on its input and settings alone, unless it `varies`. */
  | { readonly kind: "pure"; readonly varies?: Variation }
  /** It reads files, or its connections. */
  | { readonly kind: "reader" }
  /** Without `cannotBeHeld`, the rows that it passes on do not depend on its effect. */
  | { readonly kind: "writer"; readonly cannotBeHeld?: string }
  /** On a real Hop it may do anything. `why` ends the sentence "It may write, since …". */
  | { readonly kind: "unknown"; readonly why: string; readonly varies?: Variation };

/** A kind that needs no details may stand alone. */
export type DeclaredNature = Nature | "pure" | "reader" | "writer";

/** A writer, which cannot be held if a reason is given. */
export function writer(cannotBeHeld: string | false | undefined): Nature {
  return { kind: "writer", cannotBeHeld: cannotBeHeld || undefined };
}

export function mayWriteSince(why: string): Nature {
  return { kind: "unknown", why };
}
