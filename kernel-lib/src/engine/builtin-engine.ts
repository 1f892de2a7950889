import { requireLocalEngine } from "../pipeline/run-configuration";
import { Assembly } from "./assembly";
import { findCarriages } from "./carrying";
import { configureTransforms } from "./configure";
import type { Engine, PreparedRun, Section } from "./engine";
import { heldChangesOf, holdWriters, startSources } from "./holding";
import { withoutOrigin } from "./layouts";
import { listedFiles } from "./listed-files";
import { noteSteadiness, rehearsedSection } from "./rehearsed-section";
import { checkRouting } from "./routing-check";
import { type Registry, Topology } from "./topology";
import { usageOf } from "./usage";
import { checkChildren, checkWaits, skippedWriters } from "./waiting";

export const BUILTIN_LABEL = "built-in engine";

/** Runs transforms that we implement ourselves, in this process. */
export class BuiltinEngine implements Engine {
  readonly behaviour = "builtin 3";

  constructor(
    private readonly registry: Registry,
    /** The memory for rows waiting on hops, beyond which they spill. */
    private readonly bufferBytes = 64 * 1024 * 1024,
  ) {}

  async prepare(asked: Section): Promise<PreparedRun> {
    const { metadata, source } = asked.pipeline;
    if (source.runConfig) requireLocalEngine(metadata.fork(), source.runConfig);
    const topology = new Topology(asked.pipeline, this.registry);
    const section = rehearsedSection(asked, topology);
    const configured = configureTransforms(topology, section.running);
    checkRouting(section, topology);
    checkWaits(topology, configured);
    checkChildren(configured.flatMap(({ child }) => child ?? []));
    const involved = [...configured, ...skippedWriters(topology, configured)];
    const { held, written, allowed } = await holdWriters(section, topology, involved);
    await startSources(
      configured,
      heldChangesOf(involved, held, section.pipeline),
      written,
      section.pipeline,
    );
    const assembly = await Assembly.open(topology, section, configured, this.bufferBytes, allowed);
    const carriages = findCarriages(section, topology, assembly.opened, [...written, ...allowed]);
    const conduct = { held, allowed, writes: written.length > 0, carriages };
    return {
      engine: BUILTIN_LABEL,
      held,
      written,
      fieldsOf: (stream) => assembly.layouts.of(stream).map(withoutOrigin),
      baseOf: ({ transform, kind }) =>
        carriages.find(({ transforms }) => kind === "MAIN" && transforms.includes(transform))?.feed.stream,
      usageOf: (transform) => usageOf(transform, configured),
      hopCounts: () => assembly.hopCounts(),
      activity: () => assembly.activity(),
      addListedFiles: (result) =>
        listedFiles({ topology, section, copies: configured }, held)(assembly.activity(), result),
      async execute(taps, options) {
        const outcome = await assembly.execute(taps, conduct, options);
        await noteSteadiness(() => [...section.running].map((name) => usageOf(name, configured)));
        return outcome;
      },
    };
  }
}
