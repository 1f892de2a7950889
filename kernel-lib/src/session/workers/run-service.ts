import { editsBetween } from "../../analysis/diff/edits";
import { chooseEngine } from "../../apache-hop/engine-choice";
import { WarmHop } from "../../apache-hop/server/warm-hop";
import { BuiltinEngine } from "../../engine/builtin-engine";
import { provideWorkflows } from "../../engine/workflow-host";
import { UsageError } from "../../errors";
import { withDefaultRunConfiguration } from "../../executions/choice";
import { RecordedRun, type RecordingRequest } from "../../executions/recording/recorded-run";
import { WorkflowRecorder } from "../../executions/recording/workflow-record";
import { type CacheSurvey, judgeOf, listCaches, type ListRequest } from "../../jobs/cache-list";
import type { Job, JobReport } from "../../jobs/job";
import { type JobContext, runJob } from "../../jobs/job-runner";
import { runLook } from "../../jobs/look";
import { changesSince, filesBehind, filesRehearsed, type MadeFrom } from "../../jobs/made-from";
import { readTable, type TableRequest } from "../../jobs/read-table";
import { type RehearsalJob, type RehearsalReport, runRehearsal } from "../../jobs/rehearsal";
import type { PipelineSource } from "../../pipeline/load";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import type { Edits } from "../../protocol/result";
import type { TestOutcome } from "../../protocol/unit-tests";
import { ArchiveFolder } from "../../sharing/archive-folder";
import { type ShareReport, type ShareRequest, writeArchive } from "../../sharing/share";
import type { Loading, SourceOf } from "../../sharing/uses";
import type { CacheSettings } from "../../store/cache-settings";
import { Catalog } from "../../store/catalog";
import type { RowStore } from "../../store/parts";
import { workFolder } from "../../store/workspace";
import { temporaryFolder } from "../../system/private-folder";
import type { CallContext } from "../../system/worker-port";
import { registry } from "../../transforms/registry";
import { runProjectTests } from "../../unit-tests/project-tests";
import { type SaveTestRequest, saveUnitTest } from "../../unit-tests/save-test";
import { reachAction, runActionLook } from "../../workflows/action-look";
import { executorHost } from "../../workflows/executor-host";
import { runWorkflowJob } from "../../workflows/workflow-job";
import { sourceFor, type Surroundings } from "../pipelines/pipeline-source";

export interface Whereabouts {
  readonly cache: CacheSettings;
  readonly owner: string;
  readonly surroundings: Surroundings;
}

const builtin = new BuiltinEngine(registry);
provideWorkflows(executorHost);

/** What the process that runs pipelines does for its parent. */
export class RunService {
  private readonly warmHop = new WarmHop();

  rehearse(job: RehearsalJob, call: CallContext): Promise<RehearsalReport> {
    if (job.source.action)
      throw new UsageError("The pipeline of an action cannot be rehearsed by itself. Rehearse its workflow.");
    return runRehearsal(job, this.contextOf(job, call), (whole, context) =>
      isWorkflowFile(whole.source.file)
        ? runWorkflowJob(whole, context)
        : runJob({ ...whole, source: withDefaultRunConfiguration(whole.source) }, context),
    );
  }

  async reach(job: Job, call: CallContext): Promise<PipelineSource> {
    const { action } = job.source;
    return action ? reachAction(job, action, this.contextOf(job, call)) : job.source;
  }

  private contextOf(job: RehearsalJob, { signal, emit }: CallContext): JobContext {
    const engine = chooseEngine(job.engine ?? "auto", builtin, {
      environment: job.processEnvironment ?? {},
      warmHop: this.warmHop,
      workFolder: workFolder(job.cache.root, job.owner),
    });
    const onProgress: JobContext["onProgress"] = (text, hops) => emit({ text, hops });
    return { engine, registry, signal, onProgress, onLoaded: (loadKey) => emit({ loadKey }) };
  }

  job(job: Job, call: CallContext): Promise<JobReport> {
    const context = this.contextOf(job, call);
    const { onProgress } = context;
    const { action } = job.source;
    if (action && job.request.kind === "run")
      throw new UsageError("The pipeline of an action cannot really run by itself. Run its workflow.");
    if (action) return runActionLook(job, action, context);
    if (job.request.kind !== "run" && isWorkflowFile(job.source.file))
      throw new UsageError('This is a workflow. Name one of its actions, as in workflow.pipeline("Report").');
    if (job.request.kind !== "run") return runLook(job, context);
    const recording: RecordingRequest = {
      ...{ ...job.request, cacheRoot: job.cache.root, onProgress },
      recorderOf: (request, secrets) => new WorkflowRecorder(request, secrets),
    };
    if (isWorkflowFile(job.source.file))
      return runWorkflowJob(job, context, (secrets) => new WorkflowRecorder(recording, secrets));
    return runJob(
      { ...job, source: withDefaultRunConfiguration(job.source) },
      { ...context, conduct: (steps) => new RecordedRun(steps, recording).run() },
    );
  }

  async test(
    { source, cache, owner }: Omit<Whereabouts, "surroundings"> & { source: PipelineSource },
    { signal, emit }: CallContext,
  ): Promise<TestOutcome[]> {
    await using scratch = await temporaryFolder(workFolder(cache.root, owner), "test");
    return await runProjectTests(source, { signal, scratchFolder: scratch.path }, emit);
  }

  async saveTest(
    { cache, owner, ...request }: Omit<Whereabouts, "surroundings"> & SaveTestRequest,
    { signal }: CallContext,
  ): Promise<string[]> {
    await using scratch = await temporaryFolder(workFolder(cache.root, owner), "test");
    return await saveUnitTest(request, { signal, scratchFolder: scratch.path });
  }

  readTable(request: TableRequest, { signal, emit }: CallContext): ReturnType<typeof readTable> {
    return readTable(request, signal, emit);
  }

  async listCaches(
    params: Whereabouts & Omit<ListRequest, "sourceOf"> & { loaded: readonly PipelineSource[] },
    { signal }: CallContext,
  ): Promise<CacheSurvey> {
    const { surroundings, loaded } = params;
    const sourceOf = (file: string): PipelineSource =>
      loaded.find((source) => source.file === file) ?? sourceFor(file, {}, surroundings);
    const archive = ArchiveFolder.around(surroundings.workingFolder);
    await using catalog = await Catalog.open(params.cache, params.owner);
    return await listCaches(catalog, archive, { ...params, sourceOf }, signal);
  }

  async changesSince(
    params: Whereabouts &
      Pick<ListRequest, "processEnvironment"> & { made: readonly MadeFrom[]; source: PipelineSource },
    { signal }: CallContext,
  ): Promise<{ changes: string[]; files: string[] }> {
    const { made, source, processEnvironment } = params;
    await using catalog = await Catalog.open(params.cache, params.owner);
    const now = judgeOf(source, await catalog.localKey(), processEnvironment);
    const files = filesBehind(
      made.map(({ fingerprint }) => fingerprint),
      now.topology,
    );
    return {
      changes: (await changesSince(made, now, signal)).map(now.mask),
      files: [...new Set([...files, ...filesRehearsed(made)])],
    };
  }

  edits(stores: { before: RowStore; after: RowStore; workFolder: string }): Promise<Edits | undefined> {
    return editsBetween(stores.before, stores.after, stores.workFolder);
  }

  async share(
    params: Whereabouts & Pick<ShareRequest, "notebook" | "output" | "secrets">,
    { signal }: CallContext,
  ): Promise<ShareReport> {
    const sourceOf: SourceOf = (loading, workingFolder) =>
      sourceOfLoading(loading, { ...params.surroundings, workingFolder });
    await using catalog = await Catalog.open(params.cache, params.owner);
    return await writeArchive({ ...params, sourceOf }, catalog, signal);
  }
}

/** For judging caches, not for a run: of its inputs it has only the digests. */
function sourceOfLoading(loading: Loading, surroundings: Surroundings): PipelineSource {
  const {
    file,
    options,
    inputs = {},
    runConfig,
    timeZone = surroundings.timeZone,
    locale = surroundings.locale,
  } = loading;
  // A call that was made with no release known stays so.
  const { hopVersion } = loading.timeZone ? loading : surroundings;
  const given = Object.entries(inputs).map(([name, digest]) => [
    name,
    { digest, fields: [], content: { rows: [] } },
  ]);
  const source = sourceFor(file, options, { ...surroundings, timeZone, locale, hopVersion });
  return { ...source, runConfig, inputs: { ...Object.fromEntries(given), ...source.inputs } };
}
