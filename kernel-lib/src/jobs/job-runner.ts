import { basename } from "node:path";
import { type Capture, capture } from "../capture/capture";
import { type Destination, layerTraits } from "../capture/destination";
import { Samples } from "../capture/samples";
import { pathRemedies, storiesOf } from "../capture/source-remarks";
import { chooseStreams } from "../capture/streams";
import { BUILTIN_LABEL } from "../engine/builtin-engine";
import type { Engine, HopCount, PreparedRun } from "../engine/engine";
import { Downloads } from "../engine/file-access";
import { rehearsing } from "../engine/rehearsing";
import { producerOf, type Registry, streamKey, Topology } from "../engine/topology";
import { inContext, InspectorError, messageOf, Refusal, UsageError } from "../errors";
import { faultIn } from "../pipeline/data-file";
import { startedTransforms } from "../pipeline/definition";
import { readPipeline } from "../pipeline/load";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { basisLabel, namesLabel, withLayersSources } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import { type Plan, planOf, planSentences } from "../replay/plan";
import { type Cut, Planner } from "../replay/planner";
import type { ArchiveFolder } from "../sharing/archive-folder";
import { trailOf } from "../sharing/repeating";
import { missingSecret } from "../sharing/taken-out";
import { asSpaceError } from "../store/out-of-space";
import { sourceTraits } from "../store/source-stories";
import { TrustList } from "../store/trust-list";
import { workFolder } from "../store/workspace";
import { removeFolder } from "../system/private-folder";
import { registry } from "../transforms/registry";
import { RunSeeker } from "./child-run";
import { secretsInFields } from "./field-secrets";
import { Inspection } from "./inspection";
import type { Job, JobReport, JobRequest, NormalRun } from "./job";
import { JobCaches } from "./job-caches";
import { refuseUnaskedQueries } from "./live-readers";
import { loadKeyOf, type PreparedSection } from "./made-from";
import { nextSteps } from "./next-steps";
import { rememberedNote, rememberedTrust, rememberTrust } from "./remembered-trust";
import { feedOf, givenRows, HEAD_ENDED } from "./stored-rows";

export interface JobContext {
  readonly engine: Engine;
  readonly registry: Registry;
  readonly signal: AbortSignal;
  readonly onProgress: (text: string, hops: readonly HopCount[]) => void;
  /** See `loadKeyOf`. */
  readonly onLoaded?: (loadKey: string) => void;
  /** Watches a normal run. */
  readonly conduct?: (run: NormalRun) => Promise<Capture>;
}

const SENDERS_ANSWER =
  "Answered from the archive's packed caches, as this cell was for the sender; nothing ran.";
const NO_DESTINATION: Destination = { open: () => Promise.resolve([]), close: () => Promise.resolve([]) };

/** Loads the pipeline as it is now and does the job. No secret leaves here in a message. */
export async function runJob(job: Job, context: JobContext): Promise<JobReport> {
  const loaded = readPipeline({
    ...job.source,
    mayWrite: job.request.kind === "run" || job.write.length > 0,
  });
  const sought = job.request.kind === "inspect" && job.request.soughtRun;
  const soughtRun = sought ? new RunSeeker(sought, loaded, context.registry) : undefined;
  const pipeline = { ...loaded, soughtRun };
  await using downloads = new Downloads(workFolder(job.cache.root, job.owner), context.signal);
  downloads.serve(pipeline);
  const secrets = findSecrets(pipeline, registry);
  const mask = secretMask(secrets.values);
  const topology = new Topology(pipeline, context.registry);
  context.onLoaded?.(loadKeyOf(topology));
  await using caches = new JobCaches(job, topology, context.engine.behaviour, context.signal);
  const runner = new JobRunner(job, topology, caches, {
    ...context,
    onProgress: (text, hops) => context.onProgress(mask(text), hops),
  });
  try {
    const { status, layers, ...rest } = await runner.run();
    const basisOf = (stream: StreamId): string | undefined => {
      const remarks = [...pipeline.graph.upstream([producerOf(stream)])].map(
        (name) => pipeline.inputs.get(name)?.remark,
      );
      return basisLabel(remarks.map((remark) => remark && mask(remark)));
    };
    return {
      ...rest,
      ...(soughtRun && status.ending === "completed" && { childRun: soughtRun.found(job.source) }),
      secrets: [
        ...secrets.values,
        ...(await secretsInFields(layers, secrets, workFolder(job.cache.root, job.owner))),
      ],
      madeFrom: runner.prepared && (await caches.madeFrom(runner.prepared, layers)),
      trail:
        job.place &&
        (await trailOf(
          pipeline,
          layers,
          caches.read,
          runner.prepared,
          mask,
          await runner.inspection?.skippedSources(),
        )),
      status: {
        ...withLayersSources(status, layers),
        ...(status.error !== undefined && { error: mask(faultIn(job.source.file, status.error)) }),
        notes: [...inputNotes(topology), ...status.notes, ...caches.notes].map(mask),
      },
      layers: layers.map(({ info, store }) => ({
        store,
        info: {
          ...info,
          ...(job.assumedSrid && info.geometryFields.length > 0 && { assumedSrid: job.assumedSrid }),
          ...(info.kind === "sample" && { basis: basisOf(info.stream) }),
          notes: info.notes.map(mask),
          ...(info.sampling?.condition && {
            sampling: { ...info.sampling, condition: mask(info.sampling.condition) },
          }),
        },
      })),
    };
  } catch (thrown) {
    const cause = asSpaceError(thrown, job.cache.root);
    const error = inContext(job.source.file, cause);
    error.message = mask(faultIn(job.source.file, messageOf(cause)));
    throw error;
  }
}

class JobRunner {
  prepared?: PreparedSection;
  inspection?: Inspection;
  private trustNotes: string[] = [];

  constructor(
    private readonly job: Job,
    private readonly topology: Topology,
    private readonly caches: JobCaches,
    private readonly context: JobContext,
  ) {}

  async run(): Promise<Capture & { plan?: Plan }> {
    const { request } = this.job;
    const { graph, definition } = this.topology.pipeline;
    const write = new Set(this.job.write.map((name) => graph.get(name).name));
    if ((request.kind === "run" || write.size > 0) && !rehearsing.value)
      refuseInArchive(this.caches.archive, "run and write");
    if (request.kind === "run") {
      const steps: NormalRun = {
        topology: this.topology,
        prepare: (streams) =>
          this.prepare({ running: startedTransforms(definition), inputs: [] }, streams, "all"),
        capture: (run) => this.capture(run, NO_DESTINATION, []),
      };
      return this.context.conduct?.(steps) ?? steps.capture(await steps.prepare([]));
    }
    const senders = await this.caches.sendersAnswer();
    if (senders) return { ...idle([SENDERS_ANSWER], senders.layers), plan: senders.plan };
    return request.kind === "replay" ? this.replay(request, write) : this.tap(request, write);
  }

  private async tap(
    request: Extract<JobRequest, { kind: "inspect" | "record" }>,
    write: Set<string>,
    takesHeads = true,
  ): Promise<Capture> {
    const { streams, notes } = chooseStreams(this.topology, request.selectors, write);
    let cut: Cut = {
      running: this.topology.pipeline.graph.upstream([...streams.map(producerOf), ...write]),
      inputs: [],
    };
    const { caches } = this;
    if (caches.archive) {
      const finder = await caches.packed();
      // In an opened archive, a recording that the sender made is not made again.
      const packed =
        request.kind === "record" && write.size === 0 && (await caches.layersOf(finder, streams));
      if (packed) return idle(["Answered from the archive's packed caches; nothing ran.", ...notes], packed);
      cut = await new Planner(this.topology, finder).nearestCut(write, streams);
    }
    const reused = request.kind === "record" && request.reuses && (await caches.freshLayersOf(streams));
    if (reused) return idle(["Reused fresh caches; nothing ran.", ...notes], reused);
    const isWhole = cut.inputs.length === 0 && !this.job.source.data;
    const inspection = (this.inspection = Inspection.of(
      this.job,
      this.topology,
      caches,
      streams,
      takesHeads,
    ));
    const stepsAfter = async (message: string, hasStarted: boolean): Promise<string[]> =>
      isWhole ? nextSteps(this.topology, cut.running, message, hasStarted) : [];
    const prepare = (chosen: Cut, tapped: StreamId[]): Promise<PreparedRun> =>
      this.prepare(chosen, tapped, write);
    const run = await (inspection?.prepare(prepare) ?? prepare(cut, streams)).catch(
      async (error: unknown) => {
        if (error instanceof InspectorError && !(error instanceof UsageError))
          error.message = [error.message, ...(await stepsAfter(error.message, false))].join(" ");
        throw error;
      },
    );
    cut = inspection?.cut ?? cut;
    const destination =
      request.kind === "inspect"
        ? new Samples(streams, request.sample, this.job.source.timeZone, this.workFolder)
        : await this.caches.recording(streams, cut.inputs);
    const captured = await this.capture(
      run,
      (await inspection?.destination(destination, firstRowsOf(request), this.context.signal)) ?? destination,
      [...(cut.inputs.length > 0 ? this.sentences(cut, run) : []), ...notes],
    );
    if (captured.status.error?.includes(HEAD_ENDED) && takesHeads) {
      for (const { store } of captured.layers) await removeFolder(store.folder);
      return this.tap(request, write, false);
    }
    const plan = cut.isBorrowed && planOf(cut, this.topology.pipeline.graph.order, run);
    const done = { ...(inspection?.inherit(captured) ?? captured), ...(plan && { plan }) };
    const { status } = done;
    if (status.ending !== "failed" || status.error === undefined) return done;
    return {
      ...done,
      status: { ...status, error: [status.error, ...(await stepsAfter(status.error, true))].join(" ") },
    };
  }

  private async replay(
    request: Extract<JobRequest, { kind: "replay" }>,
    write: Set<string>,
  ): Promise<Capture & { plan: Plan }> {
    const { graph } = this.topology.pipeline;
    const { finder, faults } = await this.caches.all();
    const cut = await new Planner(this.topology, finder).replay(request, write).catch((error: unknown) => {
      if (error instanceof InspectorError && faults.length > 0) error.message += ` Also: ${faults[0]}`;
      throw error;
    });

    // The end of the section comes first: it is what was asked for, whichever caches served.
    const executed = graph.order.filter((name) => cut.running.has(name)).reverse();
    const { streams, notes } = chooseStreams(this.topology, [...executed, ...(request.also ?? [])], write);
    const fed = new Set(cut.inputs.map(({ manifest }) => streamKey(manifest.stream)));
    const outsider = streams.find(
      (stream) => !cut.running.has(producerOf(stream)) && !fed.has(streamKey(stream)),
    );
    if (outsider) throw new InspectorError(`"${outsider.transform}" is no part of this replay.`);

    const run = await this.prepare(cut, streams, write);
    const plan = planOf(cut, graph.order, run);
    const sentences = [...this.sentences(cut, run), ...notes];
    if (request.planOnly) return { ...idle(["This is only the plan; nothing ran.", ...sentences]), plan };
    return {
      ...(await this.capture(run, await this.caches.recording(streams, cut.inputs), sentences)),
      plan,
    };
  }

  private async prepare(
    { running, inputs, isBorrowed }: Cut,
    streams: StreamId[],
    write: Set<string> | "all",
  ): Promise<PreparedRun> {
    await refuseUnaskedQueries(this.job.request, this.topology, running);
    await this.caches.requireSources(running);
    const missing = missingSecret(this.topology, running, write);
    if (missing) throw new Refusal(`${missing.need} ${missing.remedy}`);
    await this.caches.secure(inputs, isBorrowed);
    const feeds = inputs.map((cache) => feedOf(cache, this.workFolder, this.caches.verify));
    const { pipeline } = this.topology;
    const given = await givenRows(pipeline, running, this.workFolder);
    const { request, source, configFolder } = this.job;
    const named = this.job.trust?.map((name) => pipeline.graph.get(name).name) ?? [];
    // What came in an archive is another's work, and is trusted only call by call.
    const list =
      configFolder && !this.caches.archive && (write !== "all" || rehearsing.value)
        ? new TrustList(configFolder)
        : undefined;
    const remembered = list ? rememberedTrust(list, this.topology, running) : [];
    const trust = new Set([...named, ...remembered]);
    const run = await this.context.engine.prepare({
      ...{ pipeline, running, feeds, inputs: given, streams, write, trust },
      isRecorded: request.kind === "record" || request.kind === "replay",
      mayStopEarly: request.kind === "inspect" && request.sample.sampling.mode === "first",
      firstRows: firstRowsOf(request),
    });
    if (run.engine !== BUILTIN_LABEL && (trust.size > 0 || source.runConfig))
      refuseInArchive(this.caches.archive, "trust and runConfig on a real Hop");
    this.prepared = { run, running, inputs };
    const isNew = (name: string): boolean => running.has(name) && !remembered.includes(name);
    const isOnlyPlan = request.kind === "replay" && request.planOnly;
    this.trustNotes = [
      ...rememberedNote(remembered.filter((name) => !named.includes(name))),
      ...(list && !isOnlyPlan ? await rememberTrust(list, this.topology, named.filter(isNew)) : []),
    ];
    return run;
  }

  private async capture(run: PreparedRun, destination: Destination, notes: string[]): Promise<Capture> {
    const { signal, onProgress } = this.context;
    const { timeoutSeconds } = this.job;
    const report = (text: string, hops: readonly HopCount[]): void =>
      onProgress([...notes, text].join("\n"), hops);
    if (notes.length > 0) report("Starting", []);
    const done = await capture(run, destination, {
      signal,
      timeoutSeconds,
      workFolder: this.workFolder,
      onProgress: report,
    });
    const { topology } = this;
    const running = [...(this.prepared?.running ?? [])];
    const stories = [...storiesOf(run, running, topology), ...(this.inspection?.skipped ?? [])];
    const { withoutFile } = sourceTraits(stories);
    const remedies = pathRemedies(run, running, done.status.ending === "failed");
    return {
      ...done,
      layers: done.layers.map(({ info, store }) => {
        const above = topology.pipeline.graph.upstream([producerOf(info.stream)]);
        // A cache has these from its fingerprint.
        const traits = info.kind === "sample" && sourceTraits(stories.filter(({ name }) => above.has(name)));
        const sources = traits && { ...traits, notes: [...traits.notes, ...info.notes] };
        return { store, info: { ...info, ...layerTraits(run, topology), ...sources } };
      }),
      status: {
        ...done.status,
        ...(withoutFile && { withoutFile }),
        notes: [...notes, ...this.trustNotes, ...done.status.notes, ...remedies],
      },
    };
  }

  private sentences(cut: Cut, run: PreparedRun): string[] {
    return planSentences(planOf(cut, this.topology.pipeline.graph.order, run), this.job.source.timeZone);
  }

  private get workFolder(): string {
    return workFolder(this.job.cache.root, this.job.owner);
  }
}

function inputNotes(topology: Topology): string[] {
  return [...topology.pipeline.inputs].flatMap(([name, { remark, content }]) => {
    const targets = topology.bypassedTargets(name);
    const what = "file" in content ? basename(content.file) : "layer" in content ? "a layer" : "given rows";
    return [
      topology.isReplaced(name) && `The output of "${name}" is replaced by ${what}.`,
      targets.length > 1 && `Its targets ${namesLabel(targets)} each get all of those rows.`,
      remark && `The input of "${name}" is ${remark}, so what follows from it covers only those rows.`,
    ].filter((note): note is string => Boolean(note));
  });
}

function firstRowsOf(request: JobRequest): number | undefined {
  if (request.kind !== "inspect") return undefined;
  const { sampling, where, bbox } = request.sample;
  return sampling.mode === "first" && where.length === 0 && !bbox ? sampling.size : undefined;
}

function idle(notes: string[], layers: Capture["layers"] = []): Capture {
  return { status: { ending: "completed", held: [], written: [], notes, seconds: 0 }, layers, hops: [] };
}

/** `archive` is the opened one that the file lies in, if any. */
export function refuseInArchive(archive: ArchiveFolder | undefined, what: string): void {
  if (!archive || archive.allowsWrites) return;
  throw new Refusal(
    `It came in a shared archive, so ${what} are refused. If you trust it, allow them with: ` +
      `hop-inspector open ${JSON.stringify(archive.folder)} --allow-writes`,
  );
}
