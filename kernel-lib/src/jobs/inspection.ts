import { basename } from "node:path";
import type { Capture } from "../capture/capture";
import type { Destination } from "../capture/destination";
import { Keeping } from "../capture/keeping";
import { BUILTIN_LABEL } from "../engine/builtin-engine";
import { configureCopy, familyOfCopies, isWriter, resourcesRead } from "../engine/configure";
import type { PreparedRun } from "../engine/engine";
import { whyNotHeld } from "../engine/holding";
import { distinctStreams, producerOf, streamKey, type Topology } from "../engine/topology";
import { attempt, Refusal } from "../errors";
import type { StreamId } from "../protocol/result";
import type { JudgedCache } from "../replay/cache-finder";
import { cutAtNearestCaches } from "../replay/nearest-caches";
import { type Cut, incomingStreams } from "../replay/planner";
import type { SavedCall } from "../sharing/saved-calls";
import { cacheInfo } from "../store/cache-folder";
import { declaredFiles, inheritedPrints } from "../store/freshness";
import type { TransformPrint } from "../store/manifest";
import { sandboxDisk } from "../system/disk";
import { fileStamp } from "../system/file-stamp";
import type { InspectRequest, Job } from "./job";
import type { JobCaches } from "./job-caches";
import { liveReaders } from "./live-readers";

type Prepare = (cut: Cut, streams: StreamId[]) => Promise<PreparedRun>;

/** Starts an inspection from the nearest caches that can stand in for a run, and keeps its sources for the next one. */
export class Inspection {
  cut: Cut;
  private kept: StreamId[] = [];

  /** Undefined for a call that must really run: one that writes, seeks a child's run, or asks for a certain Hop. */
  static of(
    job: Job,
    topology: Topology,
    caches: JobCaches,
    streams: StreamId[],
    takesHeads: boolean,
  ): Inspection | undefined {
    const { request, source, write, engine } = job;
    if (request.kind !== "inspect" || request.soughtRun || write.length > 0) return undefined;
    if (caches.archive || source.data || source.runConfig || engine === "hop") return undefined;
    // A cache knows the real files and tables, not a rehearsal's.
    if (sandboxDisk.value) return undefined;
    return new Inspection(job, request, topology, caches, streams, takesHeads);
  }

  private constructor(
    private readonly job: Job,
    private readonly request: InspectRequest,
    private readonly topology: Topology,
    private readonly caches: JobCaches,
    private readonly streams: StreamId[],
    private readonly takesHeads: boolean,
  ) {
    this.cut = { running: topology.pipeline.graph.upstream(streams.map(producerOf)), inputs: [] };
  }

  async prepare(prepare: Prepare): Promise<PreparedRun> {
    const whole = this.cut;
    this.cut = await this.nearestCut(whole);
    this.kept = await this.streamsToKeep();
    if (this.cut.inputs.length + this.kept.length === 0) return prepare(whole, this.streams);
    try {
      const tapped = new Map([...this.streams, ...this.kept].map((stream) => [streamKey(stream), stream]));
      const run = await prepare(this.cut, [...tapped.values()]);
      if (run.engine === BUILTIN_LABEL || this.kept.length === 0) return run;
      // A real Hop would have to send over every row that is kept.
      await run.dispose?.();
      this.kept = [];
      return await prepare(this.cut, this.streams);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    [this.cut, this.kept] = [whole, []];
    return prepare(whole, this.streams);
  }

  async destination(
    samples: Destination,
    firstRows: number | undefined,
    signal: AbortSignal,
  ): Promise<Destination> {
    if (this.kept.length === 0) return samples;
    return new Keeping(samples, {
      streams: this.kept,
      catalog: await this.caches.openCatalog(),
      fingerprinter: await this.caches.prints(),
      inputs: this.cut.inputs,
      rowLimit: this.cut.running.size === 1 && this.cut.inputs.length === 0 ? firstRows : undefined,
      signal,
    });
  }

  /** The samples inherit the age and the doubts of their caches, and what the runs that made those had to say. */
  inherit({ layers, status, hops }: Capture): Capture {
    const { inputs } = this.cut;
    const notes = inputs.flatMap(({ manifest }) => manifest.kept?.notes ?? []);
    return {
      hops,
      status: { ...status, notes: [...new Set([...status.notes, ...notes])] },
      layers: layers.map(({ info, store }) => {
        const above = this.topology.pipeline.graph.upstream([producerOf(info.stream)]);
        const own = inputs.filter(({ manifest }) => above.has(manifest.stream.transform));
        const reasons = [...new Set(own.flatMap(({ verdict }) => verdict.freshness.reasons))];
        const doubted = own
          .filter(({ verdict }) => verdict.freshness.state !== "fresh")
          .map((each) => cacheInfo(each));
        const [sourcesReadAt] = doubted.map((each) => each.sourcesReadAt ?? each.capturedAt).sort();
        if (doubted.length === 0) return { info, store };
        return { store, info: { ...info, sourcesReadAt, freshness: { state: "unverified", reasons } } };
      }),
    };
  }

  /** The prints of the transforms that caches stood in for. */
  get skipped(): TransformPrint[] {
    return this.cut.inputs.flatMap(inheritedPrints).filter(({ name }) => !this.cut.running.has(name));
  }

  /** What those would have read, for `share`. */
  async skippedSources(): Promise<Required<Pick<SavedCall, "outside" | "stamps">>> {
    const sourcesOf = ({ unchecked, files, children = [] }: TransformPrint): string[] => [
      ...unchecked,
      ...files.map(({ path }) => basename(path)),
      ...children.flat().flatMap(sourcesOf),
    ];
    const found: Required<Pick<SavedCall, "outside" | "stamps">> = { outside: {}, stamps: [] };
    for (const print of this.skipped) {
      const [source] = sourcesOf(print);
      if (source) found.outside[print.name] = `reads ${source}`;
      else if (print.hop) found.outside[print.name] = "ran on Apache Hop";
      const files = await declaredFiles(print.name, await this.caches.prints());
      found.stamps.push(...files.flatMap((path) => fileStamp(path) ?? []));
    }
    return found;
  }

  private async nearestCut(whole: Cut): Promise<Cut> {
    const { topology, caches, streams } = this;
    const { sources, sample } = this.request;
    const recorded = new Set(sources === "recorded" ? await liveReaders(topology, whole.running) : []);
    const mayStop =
      sample.sampling.mode === "first" && [...whole.running].every((name) => topology.isBuiltin(name));
    const finder = await caches.forInspection();
    const cutAvoiding = (writers: readonly string[]): Promise<Cut> =>
      cutAtNearestCaches(topology, finder, streams, {
        recorded,
        takesHeads: mayStop && this.takesHeads,
        admits: async (cache: JudgedCache) =>
          !inheritedPrints(cache).some(({ name }) => writers.includes(name)) && (await caches.borrow(cache)),
      });
    const cut = await cutAvoiding([]);
    if (cut.inputs.length === 0) return whole;

    // A full run is refused where a transform reads what a held writer would have changed. No cache may hide that.
    const copies = [...whole.running].flatMap(
      (name) => attempt(() => configureCopy(topology, name, 0)) ?? [],
    );
    const writers = copies.filter(isWriter);
    const section = {
      running: whole.running,
      pipeline: topology.pipeline,
      feeds: [],
      streams,
      write: new Set<string>(),
    };
    // Behind one that cannot be held, a cache has the rows of a run in which it really wrote.
    for (const writer of writers.filter(({ configured }) => !configured.effects.cannotBeHeld))
      if (await whyNotHeld(writer, section, topology, copies, "without connecting")) return whole;
    const mayRead = (name: string): boolean => {
      const family = familyOfCopies(copies.filter((copy) => copy.name === name));
      return family.length === 0 || family.some(({ configured, child }) => configured.effects.reads ?? child);
    };
    const isWriting = (name: string): boolean =>
      writers.some((writer) => writer.name === name) ||
      (!topology.isBuiltin(name) && topology.natureOf(name).kind === "writer");
    const skippedWriters = [...whole.running].filter((name) => !cut.running.has(name) && isWriting(name));
    const isSafe = skippedWriters.length === 0 || ![...cut.running].some(mayRead);
    return { ...(isSafe ? cut : await cutAvoiding([...whole.running].filter(isWriting))), isBorrowed: true };
  }

  /** The sources, and for a stream that is being edited also what enters its transform. */
  private async streamsToKeep(): Promise<StreamId[]> {
    const { topology, job } = this;
    const { graph, inputs } = topology.pipeline;
    const running = [...this.cut.running];
    if (job.trust?.length || !running.every((name) => topology.isBuiltin(name))) return [];
    const streams: StreamId[] = [];
    for (const name of running.filter((each) => graph.predecessors(each).length === 0 && !inputs.has(each))) {
      const family = familyOfCopies(attempt(() => [configureCopy(topology, name, 0)]) ?? []);
      const resources = await Promise.all(family.map((copy) => resourcesRead(copy).catch(() => [])));
      if (resources.flat().length > 0 && !family.some(isWriter))
        streams.push(...topology.outputs(name).flatMap((stream) => topology.perCopy(stream)));
    }
    const isMade = ({ transform }: StreamId): boolean =>
      this.cut.running.has(transform) && graph.predecessors(transform).length > 0;
    if (this.request.keepsInputs)
      streams.push(
        ...this.streams.flatMap((stream) => incomingStreams(topology, producerOf(stream))).filter(isMade),
      );
    return distinctStreams(streams);
  }
}
