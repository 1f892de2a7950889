import { basename } from "node:path";
import { inContext } from "../errors";
import type { StreamId } from "../protocol/result";
import { lazyEffect } from "../values/lazy";
import { differenceNotes } from "../values/releases";
import type { Activity } from "./activity";
import type { Carriage } from "./carrying";
import { GroupRuns } from "./child-runs";
import { type ConfiguredChild, type ConfiguredCopy, isWriter } from "./configure";
import type { HopCount, RunOptions, RunOutcome, Section, Tap } from "./engine";
import { Layouts, type OpenedCopy } from "./layouts";
import { Network } from "./network";
import { refuseUnread } from "./release-settings";
import { RunResult } from "./run-result";
import { Scheduler } from "./scheduler";
import type { RunState } from "./task-body";
import type { Topology } from "./topology";
import type { ChildPorts, GivenRows, Input, Step } from "./transform";

export interface Conduct {
  readonly held: readonly string[];
  /** The readers that may write if they find that they have to. */
  readonly allowed: readonly string[];
  /** Whether any writer really writes. */
  readonly writes: boolean;
  readonly carriages?: readonly Carriage[];
}

/** The configured transforms of a section, opened so that their fields are known, and ready to run once. */
export class Assembly {
  readonly layouts: Layouts;
  readonly opened: OpenedCopy[] = [];
  private network?: Network;

  private constructor(
    private readonly topology: Topology,
    private readonly section: Section,
    private readonly bufferBytes: number,
  ) {
    this.layouts = new Layouts(
      topology,
      section,
      (child, ports, isAllowedToWrite) => openChild(child, ports, bufferBytes, isAllowedToWrite),
      (caller) =>
        new GroupRuns(topology, section, caller, (child, allowed) =>
          Assembly.open(child.topology, child.section, child.copies, bufferBytes, allowed),
        ),
    );
  }

  static async open(
    topology: Topology,
    section: Section,
    copies: readonly ConfiguredCopy[],
    bufferBytes: number,
    allowed: readonly string[] = [],
  ): Promise<Assembly> {
    const assembly = new Assembly(topology, section, bufferBytes);
    for (const copy of copies) {
      assembly.opened.push(await assembly.layouts.open(copy, allowed.includes(copy.name)));
      refuseUnread(copy, topology.pipeline);
    }
    return assembly;
  }

  hopCounts(): HopCount[] {
    return this.network?.hopCounts() ?? [];
  }

  activity(): Activity[] {
    return this.network?.activity() ?? [];
  }

  async execute(
    taps: readonly Tap[],
    { held, carriages = [], ...conduct }: Conduct,
    { signal, scratchFolder, result = new RunResult() }: RunOptions,
  ): Promise<RunOutcome> {
    const { topology, section, layouts } = this;
    const run: RunState = { layouts, scratchFolder, result, ...conduct, notes: new Set(), shared: new Map() };
    const network = new Network(topology, section, run, { freeBytes: this.bufferBytes, scratchFolder });
    this.network = network;
    for (const feed of section.feeds)
      network.addFeed(feed, carriages.find((carriage) => carriage.feed === feed)?.positions);
    for (const copy of this.opened) network.addStep(copy, held.includes(copy.name));
    for (const copy of this.opened) network.addWaits(copy);
    for (const tap of taps) network.addTap(tap);
    const outcome = await new Scheduler(network.tasks, taps).run(signal);
    for (const { name, sources, variables } of this.opened) {
      if (variables.used.some((used) => topology.pipeline.contested.includes(used)))
        sources.differences.add("variableBeatsDefault");
      for (const note of differenceNotes(sources.differences, topology.pipeline.hopVersion))
        run.notes.add(`"${name}": ${note}`);
      for (const [field, effect] of sources.lazyEffects)
        run.notes.add(`"${name}": ${lazyEffect(field, effect)}`);
    }
    return { ...outcome, notes: [...run.notes] };
  }
}

/** A child pipeline as one step of its parent. It has its own scheduler, which rests whenever the step does. */
async function openChild(
  { topology, section, copies }: ConfiguredChild,
  { entry, entryFields, exit }: ChildPorts,
  bufferBytes: number,
  isAllowedToWrite: boolean,
): Promise<Step> {
  const allowed = copies.flatMap(({ name, configured }) =>
    isAllowedToWrite && configured.effects.mayWrite ? [name] : [],
  );
  const file = basename(topology.pipeline.source.file);
  let parentInput: Input;
  const given: GivenRows = { fields: entryFields, asTheyAre: true, batches: () => parentInput };
  const inputs = new Map([[entry, given]]);
  const assembly = await Assembly.open(topology, { ...section, inputs }, copies, bufferBytes, allowed).catch(
    (error: unknown) => Promise.reject(inContext(file, error)),
  );
  const stream: StreamId = { transform: exit, kind: "MAIN" };
  return {
    fields: assembly.layouts.of(stream),
    async run({ input, output, held, runWrites, signal, scratchFolder, note, result }) {
      parentInput = input;
      const tap: Tap = {
        stream,
        satisfied: false,
        accept(batch) {
          output.putBatch(batch);
          return output.flush();
        },
      };
      const outcome = await assembly.execute(
        [tap],
        {
          held: held ? copies.filter(isWriter).map(({ name }) => name) : [],
          allowed,
          writes: runWrites,
        },
        { signal, scratchFolder: await scratchFolder(), result: new RunResult(result.variables) },
      );
      outcome.notes.forEach(note);
      signal.throwIfAborted();
      if (outcome.error) throw inContext(file, outcome.error);
    },
  };
}
