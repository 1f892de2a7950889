import type { Engine, PreparedRun, Section } from "../engine/engine";
import { rehearsing } from "../engine/rehearsing";
import { Topology } from "../engine/topology";
import { Refusal } from "../errors";
import { registry } from "../transforms/registry";
import { areOtherReleases } from "../values/releases";
import { cloneMetadata, pooledReaders } from "./clone/clone-metadata";
import { checkLimits } from "./clone/limits";
import { conductOf } from "./effects/conduct";
import { judge } from "./effects/judgement";
import { placementOf } from "./placement";
import { DistributedRun } from "./runs/distributed-run";
import { sharedFolderOf } from "./runs/run-folder";
import { StreamingRun } from "./runs/streaming-run";
import type { HopSurroundings } from "./runs/venue";
import { howToAddHop } from "./server/chosen-hop";
import { findInstallation, hasHop, installedVersion } from "./server/installation";
import { launchOf } from "./server/launch";

const DISTRIBUTED_NOTE =
  "On this engine each stream is a job of its own, which reads its sources to their end. " +
  "The rows come part by part, so do not rely on their order.";
const UNTAPPED_NOTE =
  "Of a normal run on a real Hop, only the data profile of its run configuration keeps samples.";

/** All that is missing is an installation. */
export class NeedsHop extends Refusal {}

/** A real Hop knows nothing of private copies: it would write to the real ones, and read those. */
function refuseInSandbox({ write, running }: Section, topology: Topology, notes: readonly string[]): void {
  const rehearsal = rehearsing.value;
  if (!rehearsal) return;
  const reader = [...running].find((name) => /reader|unknown/.test(judge(topology, name).nature.kind));
  const why =
    write === "all" || write.size > 0
      ? "A real Hop would write for real, so only the built-in engine rehearses writers."
      : reader &&
        rehearsal.hasChanges &&
        `A real Hop would have to run "${reader}", and cannot read what a rehearsal wrote.`;
  if (why) throw new Refusal([...notes, why].join(" "));
  if (reader) rehearsal.noteUnsteady();
}

/** Runs a clone of the section on a real Apache Hop. */
export class HopEngine implements Engine {
  readonly behaviour: string;

  constructor(
    private readonly builtin: Engine,
    private readonly surroundings: HopSurroundings,
  ) {
    this.behaviour = builtin.behaviour;
  }

  /** `notes` go into the result. */
  async prepare(section: Section, notes: readonly string[] = []): Promise<PreparedRun> {
    const { builtin, surroundings } = this;
    const { environment } = surroundings;
    const { pipeline, streams, feeds, inputs } = section;
    refuseInSandbox(section, new Topology(pipeline, registry), notes);
    // A normal run is the user's own pipeline, with nothing spliced in.
    if (section.write === "all" && streams.length > 0)
      return this.prepare({ ...section, streams: [] }, [...notes, UNTAPPED_NOTE]);
    const topology = new Topology(pipeline, registry);
    const placement = placementOf(pipeline);
    checkLimits(section, topology, placement);
    const conduct = await conductOf(section, topology);
    if (!placement.server && !hasHop(environment))
      throw new NeedsHop(`There is no Apache Hop here. ${howToAddHop(environment)}`);
    const installed = placement.server ? undefined : installedVersion(environment.HOP_HOME ?? "");
    const wanted = pipeline.source.hopVersion;
    if (installed && wanted && areOtherReleases(installed, wanted)) {
      throw new Refusal(
        `The rows of Hop ${wanted} are asked for, and HOP_HOME has Hop ${installed}. ` +
          "Set it to that release, or name the installed one with the option hopVersion.",
      );
    }

    const exchangesRows = streams.length > 0 || feeds.length > 0 || Boolean(inputs?.size);
    const hasParts = placement.isDistributed && streams.length > 0;
    const pooled = await pooledReaders(section, conduct, registry);
    const metadata = cloneMetadata(section, conduct, placement, pooled);
    const traits = { isObserved: section.write === "all", isLocal: placement.engine === "Local" };
    const plan = {
      section,
      topology,
      conduct,
      placement,
      builtin,
      metadata,
      surroundings,
      launch: placement.server
        ? undefined
        : launchOf(findInstallation(environment), pipeline, metadata.all, traits),
      sharedFolder:
        placement.isElsewhere && exchangesRows ? sharedFolderOf(pipeline, placement, environment) : undefined,
      notes: [...notes, ...(hasParts ? [DISTRIBUTED_NOTE] : [])],
    };
    return hasParts ? new DistributedRun(plan) : new StreamingRun(plan);
  }
}
