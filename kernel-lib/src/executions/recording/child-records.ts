import { BUILTIN_LABEL } from "../../engine/builtin-engine";
import { type Caller, childWatcher, type WatchedChild } from "../../engine/child-runs";
import type { RunOutcome } from "../../engine/engine";
import type { Topology } from "../../engine/topology";
import { messageOf } from "../../errors";
import { familyOf } from "../../pipeline/children";
import type { LoadedPipeline } from "../../pipeline/load";
import { countLabel } from "../../protocol/labels";
import { executorWatcher } from "../../workflows/executor-host";
import type { Watcher } from "../../workflows/workflow-run";
import type { Location } from "../location";
import { Reporter } from "./reporter";
import { RunRecord } from "./run-record";

/** An executor may start a run for each of a million rows. */
export const MOST_RECORDED_CHILDREN = 100;

/** How the run of a pipeline records what its executors start. */
export interface ChildRecording {
  locationFor(child: LoadedPipeline): Location | undefined;
  watcherBelow(parentId: string, secrets: ReadonlySet<string>): Watcher;
  note(text: string): void;
}

/** Records the pipelines and workflows that executors start, each below its transform. */
export class ChildRecords {
  private count = 0;

  constructor(private readonly recording: ChildRecording) {}

  during<T>({ pipeline, registry }: Topology, record: RunRecord, work: () => Promise<T>): Promise<T> {
    const transforms = familyOf(pipeline, registry).members.flatMap(
      ({ definition }) => definition.transforms,
    );
    if (!transforms.some(({ type }) => registry(type)?.child)) return work();
    // A mapping's transforms have no records of their own.
    const idOf = ({ name, copy }: Caller): string =>
      record.ownerOf({ transform: name, copy, kind: "MAIN" }).logChannelId || record.execution.id;
    return childWatcher.during(
      (caller, child) => this.recordPipeline(idOf(caller), child),
      () =>
        executorWatcher.during(
          (caller, secrets) =>
            this.admits() ? this.recording.watcherBelow(idOf(caller), secrets) : undefined,
          work,
        ),
    );
  }

  private async recordPipeline(
    parentId: string,
    { topology, activity, execute }: WatchedChild,
  ): Promise<RunOutcome> {
    const location = this.admits() && this.recording.locationFor(topology.pipeline);
    if (!location) return execute();
    const record = new RunRecord(
      topology,
      { engine: BUILTIN_LABEL, activity, hopCounts: () => [] },
      parentId,
    );
    const reporter = new Reporter(location, record, () => []);
    reporter.start();
    try {
      const outcome = await this.during(topology, record, execute);
      const { error, notes } = outcome;
      const ending = error ? "failed" : outcome.ending === "aborted" ? "cancelled" : "completed";
      record.finish({ ending, error: error && messageOf(error), notes: [...notes] });
      return outcome;
    } catch (error) {
      record.finish({ ending: "failed", error: messageOf(error), notes: [] });
      throw error;
    } finally {
      const sentence = await reporter.finish(() => {});
      if (!sentence.startsWith("Recorded")) this.recording.note(sentence);
    }
  }

  private admits(): boolean {
    if (++this.count <= MOST_RECORDED_CHILDREN) return true;
    this.recording.note(
      `Only the first ${countLabel(MOST_RECORDED_CHILDREN, "run")} of its executors are recorded.`,
    );
    return false;
  }
}
