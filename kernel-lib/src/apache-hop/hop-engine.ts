import type { Engine, PreparedRun, Section } from "../engine/engine";
import { type Registry, Topology } from "../engine/topology";
import { Refusal } from "../errors";
import { cloneMetadata } from "./clone-metadata";
import { conductOf } from "./conduct";
import { findInstallation, hasHop, HOW_TO_ADD_HOP, type ProcessEnvironment } from "./installation";
import { checkLimits } from "./limits";
import { placementOf, SPARK_ENGINE } from "./placement";
import { sharedFolderOf } from "./run-folder";
import { SparkRun } from "./spark-run";
import { StreamingRun } from "./streaming-run";

const SPARK_NOTE =
  "On Spark each stream is a job of its own, which reads its sources to their end. Rows come partition by " +
  "partition, so their order is the pipeline's only after a sort.";

/** All that is missing is an installation. */
export class NeedsHop extends Refusal {}

/** Runs a clone of the section on a real Apache Hop. */
export class HopEngine implements Engine {
  readonly behaviour: string;

  constructor(
    private readonly builtin: Engine,
    private readonly registry: Registry,
    private readonly environment: ProcessEnvironment,
  ) {
    this.behaviour = builtin.behaviour;
  }

  /** `notes` go into the result. */
  async prepare(section: Section, notes: readonly string[] = []): Promise<PreparedRun> {
    const { builtin, environment } = this;
    const { pipeline, streams, feeds, inputs } = section;
    const topology = new Topology(pipeline, this.registry);
    const placement = placementOf(pipeline);
    checkLimits(section, topology, placement);
    const conduct = await conductOf(section, topology);
    if (!placement.server && !hasHop(environment))
      throw new NeedsHop(`There is no Apache Hop here. ${HOW_TO_ADD_HOP}`);

    const exchangesRows = streams.length > 0 || feeds.length > 0 || Boolean(inputs?.size);
    const isOnSpark = placement.engine === SPARK_ENGINE && streams.length > 0;
    const plan = {
      ...{ section, topology, conduct, placement, builtin },
      metadata: cloneMetadata(section, conduct, placement.configuration),
      installation: placement.server ? undefined : findInstallation(environment),
      sharedFolder:
        placement.isElsewhere && exchangesRows ? sharedFolderOf(pipeline, placement, environment) : undefined,
      notes: [...notes, ...(isOnSpark ? [SPARK_NOTE] : [])],
    };
    return isOnSpark ? new SparkRun(plan) : new StreamingRun(plan);
  }
}
