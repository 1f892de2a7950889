// The runs of a child pipeline that a transform starts once per group of rows.
import { basename } from "node:path";
import { chunksOf } from "../collections";
import { defectFrames, inContext, InspectorError, messageOf, Refusal } from "../errors";
import { childOfRun, type RunCall } from "../pipeline/children";
import { Ambient } from "../system/ambient";
import type { Field } from "../values/field";
import { differenceNotes } from "../values/releases";
import type { Table } from "../values/value";
import type { Activity } from "./activity";
import { ChildSources } from "./child-sources";
import {
  configureChild,
  type ConfiguredChild,
  type ConfiguredCopy,
  configureTransforms,
  familyOfCopies,
} from "./configure";
import type { RunOptions, RunOutcome, Section } from "./engine";
import type { Writers } from "./holding";
import { JvmVariables } from "./jvm-variables";
import { type Layouts, withoutOrigin } from "./layouts";
import { listedFiles } from "./listed-files";
import { RunResult } from "./run-result";
import { Topology } from "./topology";
import type { ChildGroup, ChildOutcome, ChildRuns, GivenRows, RunContext } from "./transform";
import { checkChildren } from "./waiting";

/** An `Assembly`, which in turn knows this file. */
interface OpenedChild {
  readonly layouts: Layouts;
  activity(): Activity[];
  execute(
    taps: [],
    conduct: Pick<Writers, "held" | "allowed"> & { writes: boolean },
    options: RunOptions,
  ): Promise<RunOutcome>;
}

type Open = (child: ConfiguredChild, allowed: readonly string[]) => Promise<OpenedChild>;

export type Caller = Pick<ConfiguredCopy, "name" | "copy">;

export interface WatchedChild {
  readonly topology: Topology;
  activity(): Activity[];
  execute(): Promise<RunOutcome>;
}

/** Set while a run is recorded. It executes the child. */
export const childWatcher = new Ambient<(caller: Caller, child: WatchedChild) => Promise<RunOutcome>>();

const BATCH_ROWS = 1024;
const MOST_FAILURES_TOLD = 3;

export class GroupRuns implements ChildRuns {
  readonly isOnlySought: boolean;
  private readonly sources: ChildSources;
  private readonly jvm: JvmVariables;
  private count = 0;
  private failures = 0;

  constructor(
    private readonly parent: Topology,
    { running }: Section,
    private readonly caller: ConfiguredCopy,
    private readonly open: Open,
  ) {
    this.isOnlySought = parent.pipeline.soughtRun?.transform === caller.name;
    this.sources = new ChildSources(parent, caller);
    this.jvm = new JvmVariables(parent, running, caller.name);
  }

  /** Where rows give a parameter, any value will do to learn fields. 1 passes for a text, a number and a name. */
  async resultFields(fields: readonly Field[]): Promise<readonly Field[] | undefined> {
    const outline = this.caller.child;
    if (!outline?.fromRows) return undefined;
    try {
      const { variables, definition } = outline.topology.pipeline;
      const guess = (name: string): string =>
        definition.parameters.find((parameter) => parameter.name === name)?.defaultValue || "1";
      const guesses = Object.fromEntries(outline.fromRows.map((name) => [name, guess(name)]));
      const pipeline = { ...outline.topology.pipeline, variables: variables.fork(guesses) };
      const topology = new Topology(pipeline, this.parent.registry);
      const transform = [...outline.section.running].find(
        (name) => topology.declarationOf(name)?.givesResult === "rows",
      );
      if (transform === undefined) return undefined;
      const running = pipeline.graph.upstream([transform]);
      const section = { ...outline.section, pipeline, running };
      const child = { topology, section, copies: configureTransforms(topology, running) };
      const { layouts } = await this.open(withGroup(child, { fields, rows: [] }), []);
      return layouts.of({ transform, kind: "MAIN" }).map(withoutOrigin);
    } catch (error) {
      if (error instanceof InspectorError) return undefined;
      throw error;
    }
  }

  requireFile(file: string): void {
    this.load({ file, parameters: new Map(), inherits: false, jvmVariables: new Map() });
  }

  async run(group: ChildGroup, run: RunContext): Promise<ChildOutcome | "found" | undefined> {
    const topology = this.load({ ...group, jvmVariables: run.result.jvmVariables() });
    const number = ++this.count;
    const sought = this.isOnlySought ? this.parent.pipeline.soughtRun : undefined;
    if (sought && sought.copy !== run.copy) return "found";
    sought?.onRun(number === sought.number ? topology.pipeline : undefined);
    if (number === sought?.number) return "found";
    if (sought && !JvmVariables.areSetIn(topology)) return undefined;

    const file = basename(topology.pipeline.source.file);
    const place = `Run ${number} of ${file}`;
    const result = new RunResult(run.result.variables, run.scratchFolder);
    const id = topology.pipeline.variables.given("Internal.Pipeline.ID") ?? "";
    let [activity, held]: [Activity[], string[]] = [[], []];
    let isConfigured = false;
    try {
      const child = withGroup(configureChild(topology), group);
      isConfigured = true;
      checkChildren([child]);
      const writers = await this.sources.start(child, run);
      const addFiles = group.wantsFiles ? listedFiles(child, writers.held) : undefined;
      held = writers.held;
      for (const name of held) run.note(`The writer "${name}" in ${file} is held.`);
      try {
        const opened = await this.open(child, writers.allowed);
        this.jvm.check(child, group, run.result);
        const conduct = { ...writers, writes: run.runWrites || writers.written.length > 0 };
        const options = { signal: run.signal, scratchFolder: await run.scratchFolder(), result };
        const execute = (): Promise<RunOutcome> => opened.execute([], conduct, options);
        const watched = { topology, activity: () => opened.activity(), execute };
        const { notes, error } = await (childWatcher.value?.(this.caller, watched) ?? execute());
        activity = opened.activity().map((each) => withRowsTaken(each, topology, group));
        addFiles?.(activity, result);
        // The caller takes on the differences between releases, and tells them itself.
        const told = familyOfCopies(child.copies).flatMap(({ sources }) =>
          differenceNotes(sources.differences, topology.pipeline.hopVersion),
        );
        for (const note of notes)
          if (!told.some((text) => note.endsWith(text))) run.note(`In ${file}, ${note}`);
        if (error) throw error;
      } finally {
        await this.sources.end(child);
        this.jvm.check(child, group, run.result);
      }
      run.signal.throwIfAborted();
      return { id, result, activity, hasHeld: held.length > 0, errors: 0, hasStarted: true };
    } catch (error) {
      // Hop's parent goes on after a failure. What only we cannot do must not pass for one.
      const isHops = error instanceof InspectorError && !(error instanceof Refusal) && !defectFrames(error);
      if (!isHops || run.signal.aborted) {
        await result[Symbol.asyncDispose]();
        throw inContext(place, error);
      }
      const failure = messageOf(error);
      if (++this.failures <= MOST_FAILURES_TOLD) run.note(`${place} failed, and Hop goes on. ${failure}`);
      this.caller.sources.others.add(`the cause of the failure in ${file}`);
      // Hop reads settings and connects while it prepares, and meets fields and files with the first row.
      const hasStarted = isConfigured && !failure.includes(': Connection "');
      const isQuiet = topology.stopsWithoutError(activity);
      return { id, result, activity, hasHeld: held.length > 0, errors: isQuiet ? 0 : 1, failure, hasStarted };
    }
  }

  finish(run: RunContext): void {
    if (this.failures > MOST_FAILURES_TOLD) run.note(`${this.failures} of its ${this.count} runs failed.`);
    this.jvm.checkAtEnd(run.result);
  }

  private load(call: RunCall): Topology {
    const { pipeline, registry } = this.parent;
    const child = childOfRun(pipeline, this.caller.name, this.caller.copy, registry, call);
    if (call.file !== undefined) this.sources.addPipeline(call.file, child);
    return new Topology(child, registry);
  }
}

function withGroup(child: ConfiguredChild, group: Table): ConfiguredChild {
  const given = givenAsTheyAre(group);
  const { topology, section } = child;
  const takers = [...section.running].filter((name) => topology.declarationOf(name)?.takesResultRows);
  return { ...child, section: { ...section, inputs: new Map(takers.map((name) => [name, given])) } };
}

/** Hop counts the rows that are taken from a result as read. */
function withRowsTaken(activity: Activity, topology: Topology, { rows }: ChildGroup): Activity {
  if (!topology.declarationOf(activity.transform)?.takesResultRows) return activity;
  return { ...activity, counts: { ...activity.counts, Read: rows.length } };
}

export function givenAsTheyAre({ fields, rows }: Table): GivenRows {
  return {
    fields,
    asTheyAre: true,
    async *batches() {
      yield* chunksOf(rows, BATCH_ROWS);
    },
  };
}
