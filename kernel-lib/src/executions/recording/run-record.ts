import { randomUUID } from "node:crypto";
import { availableParallelism, hostname } from "node:os";
import { ranWithOf } from "../../capture/ran-with";
import type { Activity } from "../../engine/activity";
import type { PreparedRun } from "../../engine/engine";
import type { Topology } from "../../engine/topology";
import { startedTransforms } from "../../pipeline/definition";
import { referencedMetadata } from "../../pipeline/secrets";
import { toXml } from "../../pipeline/xml-writer";
import type { StreamId } from "../../protocol/result";
import {
  type ComponentMetrics,
  detailsOf,
  type Execution,
  type ExecutionState,
  newExecution,
  newState,
} from "../documents";
import type { SetOwner } from "../sampling/set-names";
import { type RunEnd, runLog } from "./run-log";

const STATE_WORDS = { running: "Running", finished: "Finished", failed: "Stopped", stopped: "Stopped" };

/** One run as Hop's documents describe it. */
export class RunRecord {
  readonly execution: Execution;
  /** One for each copy of a transform. */
  readonly parts: readonly Execution[];
  private readonly startedAt = Date.now();
  private end?: RunEnd;

  /** There is no `run` if it failed while it was prepared. */
  constructor(
    private readonly topology: Topology,
    private readonly run: Pick<PreparedRun, "engine" | "activity" | "hopCounts" | "log"> | undefined,
    parentId?: string,
  ) {
    const { pipeline } = topology;
    const metadata: Record<string, unknown[]> = {};
    for (const { kind, content } of referencedMetadata(pipeline)) (metadata[kind] ??= []).push(content);
    this.execution = newExecution({
      id: randomUUID(),
      parentId,
      name: pipeline.definition.name,
      executionType: "Pipeline",
      filename: pipeline.source.file,
      executorXml: toXml(pipeline.root),
      metadataJson: JSON.stringify(metadata),
      runConfigurationName: pipeline.source.runConfig,
      executionStartDate: this.startedAt,
      environmentDetails: {
        HostName: hostname(),
        AvailableProcessors: String(availableParallelism()),
        ...(run && { Engine: `Hop Inspector, ${run.engine}` }),
        ...detailsOf(ranWithOf(topology)),
      },
    });
    const started = startedTransforms(pipeline.definition);
    this.parts = pipeline.graph.order
      .filter((name) => run && started.has(name))
      .flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }))
      .map(({ transform: name, copy = 0 }) =>
        newExecution({
          id: randomUUID(),
          parentId: this.execution.id,
          name,
          copyNr: String(copy),
          executionType: "Transform",
          executionStartDate: this.startedAt,
        }),
      );
  }

  get hasEnded(): boolean {
    return this.end !== undefined;
  }

  ownerOf({ transform: name, copy = 0 }: StreamId): SetOwner {
    return { name, copyNr: String(copy), logChannelId: this.partOf(name, copy)?.id ?? "" };
  }

  finish(end: Omit<RunEnd, "at">): void {
    this.end = { ...end, at: Date.now() };
  }

  states(): { run: ExecutionState; parts: ExecutionState[] } {
    const { end } = this;
    const activities = this.run?.activity?.() ?? [];
    const failed = end?.ending === "failed";
    const finished = failed ? "Finished (with errors)" : end?.ending === "completed" ? "Finished" : "Stopped";
    const metrics = activities.length > 0 ? activities.map((one) => this.metricsOf(one)) : this.hopMetrics();
    const run = newState(this.execution, {
      statusDescription: end ? finished : "Running",
      executionEndDate: end?.at,
      loggingText: runLog({
        name: this.topology.pipeline.definition.name,
        timeZone: this.topology.pipeline.source.timeZone,
        startedAt: this.startedAt,
        engineLog: this.run?.log?.(),
        activities,
        end,
      }),
      childIds: this.parts.map(({ id }) => id),
      failed,
      metrics,
    });
    const parts = this.parts.map((part) => {
      const own = activities.find(
        ({ transform, copy }) => transform === part.name && String(copy) === part.copyNr,
      );
      const atEnd = end?.ending === "completed" ? "finished" : "stopped";
      const state = own && own.state !== "running" ? own.state : end ? atEnd : "running";
      return newState(part, {
        statusDescription: STATE_WORDS[state],
        failed: state === "failed",
        executionEndDate: state === "running" ? null : (own?.endedAt ?? end?.at),
      });
    });
    return { run, parts };
  }

  private partOf(transform: string, copy: number): Execution | undefined {
    return this.parts.find(({ name, copyNr }) => name === transform && copyNr === String(copy));
  }

  private metricsOf({ transform, copy, state, endedAt, counts }: Activity): ComponentMetrics {
    const { Input = 0, Read = 0, Output = 0, Updated = 0, Written = 0, Rejected = 0 } = counts;
    const Duration = Math.max(1, (endedAt ?? this.end?.at ?? Date.now()) - this.startedAt);
    const rows = Math.max(Input, Read, Output + Updated, Written + Rejected);
    return {
      componentName: transform,
      componentCopy: String(copy),
      metrics: {
        ...counts,
        Errors: Number(state === "failed"),
        Duration,
        Speed: Math.round((rows * 1000) / Duration),
      },
    };
  }

  /** Where an engine tells only what its hops carried. Copies count as one. */
  private hopMetrics(): ComponentMetrics[] {
    const metrics = new Map<string, Record<string, number>>();
    const add = (transform: string, name: string, rows: number): void => {
      const own = metrics.get(transform) ?? {};
      metrics.set(transform, { ...own, [name]: (own[name] ?? 0) + rows });
    };
    for (const { from, to, rows } of this.run?.hopCounts() ?? []) {
      add(from, this.topology.hopKind(from, to) === "ERROR" ? "Rejected" : "Written", rows);
      add(to, "Read", rows);
    }
    return [...metrics].map(([componentName, own]) => ({ componentName, componentCopy: "0", metrics: own }));
  }
}
