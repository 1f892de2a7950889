import { configureTransforms, isWriter, resourcesRead } from "./configure";
import type { Engine, PreparedRun, Section } from "./engine";
import { holdWriters } from "./holding";
import { Layouts, type OpenedCopy } from "./layouts";
import { Network } from "./network";
import { checkRouting } from "./routing-check";
import { Scheduler } from "./scheduler";
import { usageOf } from "./source-log";
import type { RunState } from "./task-body";
import { type Registry, Topology } from "./topology";

/** Runs transforms that we implement ourselves, in this process. */
export class BuiltinEngine implements Engine {
  readonly behaviour = "builtin 1";

  constructor(
    private readonly registry: Registry,
    /** The memory for rows waiting on hops, beyond which they spill. */
    private readonly bufferBytes = 64 * 1024 * 1024,
  ) {}

  async prepare(section: Section): Promise<PreparedRun> {
    const topology = new Topology(section.pipeline, this.registry);
    const configured = configureTransforms(topology, section.running);
    checkRouting(section, topology);
    const { held, written } = await holdWriters(section, topology, configured);
    const heldFiles = configured.flatMap(({ name, configured: { effects } }) =>
      held.includes(name)
        ? (effects.writes ?? []).map((resource): [string, string] => [resource.name, name])
        : [],
    );
    for (const copy of configured) {
      copy.sources.start(await resourcesRead(copy), isWriter(copy) ? undefined : new Map(heldFiles));
    }
    const layouts = new Layouts(topology, section.feeds);
    const opened: OpenedCopy[] = [];
    for (const copy of configured) opened.push(await layouts.open(copy));

    let network: Network | undefined;
    return {
      held,
      written,
      fieldsOf: (stream) => layouts.of(stream),
      usageOf: (transform) => usageOf(configured.filter(({ name }) => name === transform)),
      hopCounts: () => network?.hopCounts() ?? [],
      execute: async (taps, { signal, scratchFolder }) => {
        const run: RunState = {
          layouts,
          scratchFolder,
          writes: written.length > 0,
          notes: new Set(),
          shared: new Map(),
        };
        network = new Network(topology, section, run, { freeBytes: this.bufferBytes, scratchFolder });
        for (const feed of section.feeds) network.addFeed(feed);
        for (const copy of opened) network.addStep(copy, held.includes(copy.name));
        for (const tap of taps) network.addTap(tap);
        const outcome = await new Scheduler(network.tasks, taps).run(signal);
        return { ...outcome, notes: [...run.notes] };
      },
    };
  }
}
