// A look at the pipeline of an action, after the actions that it depends on have been rehearsed.
import { basename } from "node:path";
import { rehearsing } from "../engine/rehearsing";
import { Topology } from "../engine/topology";
import { inContext, InspectorError, Refusal } from "../errors";
import { standingAlone } from "../jobs/child-run";
import type { Job, JobReport } from "../jobs/job";
import type { JobContext } from "../jobs/job-runner";
import { JobSandboxes } from "../jobs/job-sandboxes";
import { runLookAfter } from "../jobs/look";
import { type Prelude, RehearsedPrelude } from "../jobs/prelude";
import type { PipelineInput } from "../pipeline/inputs";
import type { LoadedPipeline, PipelineSource } from "../pipeline/load";
import { secretMask } from "../pipeline/secret-text";
import { referencedMetadata } from "../pipeline/secrets";
import { type LoadedWorkflow, readWorkflow } from "../pipeline/workflow";
import { countLabel, namesLabel } from "../protocol/labels";
import { actionPathLabel, type SoughtAction } from "../protocol/workflow";
import { Sandbox } from "../sandbox/sandbox";
import { digestOf } from "../store/manifest";
import { workFolder } from "../store/workspace";
import { existsSync, sandboxDisk } from "../system/disk";
import { temporaryFolder } from "../system/private-folder";
import { registry } from "../transforms/registry";
import { convertedRow } from "../values/value";
import { encodeValue } from "../values/wire";
import { type Dependencies, dependenciesOf } from "./dependencies";
import { Log } from "./log";
import { handedRows } from "./pipeline-run";
import { ActionResult } from "./result";
import { Scope } from "./scope";
import { type SurveyedAction, WorkflowSurvey } from "./survey";
import { reportingProgress, type Watcher, WorkflowRun } from "./workflow-run";

/** The pipeline by itself, with the action's variables, parameters and rows. */
interface Reached {
  readonly source: PipelineSource;
  readonly notes: readonly string[];
}

/** Ends the run where the pipeline would start. */
class Arrival extends Error {
  constructor(readonly source: PipelineSource) {
    super();
  }
}

/** An action that was left out may be why, as where a foreign key misses its row. */
class NotReached extends InspectorError {}

export function runActionLook(job: Job, action: SoughtAction, context: JobContext): Promise<JobReport> {
  return withPrelude(job, action, async (prelude) => {
    const report = await runLookAfter(prelude, { ...job, source: prelude.workflow.source }, context);
    return {
      ...report,
      source: prelude.reached,
      secrets: [...report.secrets, ...prelude.secrets],
      trail: undefined,
    };
  });
}

/** The source of the action's pipeline, for working out what a look has to record. */
export function reachAction(job: Job, action: SoughtAction, context: JobContext): Promise<PipelineSource> {
  return withPrelude(job, action, async (prelude) => {
    const rehearsed = await RehearsedPrelude.open(
      new JobSandboxes({ ...job, source: prelude.workflow.source }, context),
      prelude,
    );
    await rehearsed.close();
    return rehearsed.made.outcome.source;
  });
}

async function withPrelude<T>(
  job: Job,
  action: SoughtAction,
  work: (prelude: EarlierActions) => Promise<T>,
): Promise<T> {
  const workflow = readWorkflow({ ...job.source, action: undefined, runConfig: undefined });
  const survey = await WorkflowSurvey.of(workflow).catch((error: unknown) =>
    Promise.reject(inContext(job.source.file, error)),
  );
  const label = actionPathLabel(action.path);
  const sought = survey.actions.find(({ path }) => actionPathLabel(path) === label);
  if (!sought) throw new InspectorError(`${job.source.file}: No enabled hop leads to "${label}".`);
  const { skipped, needed, needsItself } = await dependenciesOf(survey, sought, action.round);
  const preludeOf = (dependencies: Dependencies): EarlierActions =>
    new EarlierActions(job, workflow, survey, sought, action.round, dependencies);
  try {
    return await work(preludeOf({ skipped, needed, needsItself })).catch((error: unknown) => {
      const more = skipped.filter(
        ({ obstacles, isWriter }) => isWriter && !obstacles.some(({ isForHop }) => isForHop),
      );
      if (!(error instanceof NotReached) || more.length === 0) throw error;
      const rest = skipped.filter((entry) => !more.includes(entry));
      return work(preludeOf({ skipped: rest, needed: [...needed, ...more], needsItself: true }));
    });
  } catch (error) {
    if (error instanceof InspectorError) error.message = secretMask([...survey.secrets])(error.message);
    throw error;
  }
}

class EarlierActions implements Prelude<Reached> {
  readonly key: unknown;
  readonly secrets: Set<string>;
  reached?: PipelineSource;
  private readonly label: string;
  private readonly skipped: ReadonlySet<string>;
  private rounds = 0;

  constructor(
    private readonly job: Job,
    readonly workflow: LoadedWorkflow,
    private readonly survey: WorkflowSurvey,
    private readonly sought: SurveyedAction,
    private readonly round: number,
    private readonly dependencies: Dependencies,
  ) {
    this.label = actionPathLabel(sought.path);
    this.secrets = survey.secrets;
    this.skipped = new Set(dependencies.skipped.map(({ path }) => actionPathLabel(path)));
    // An edit of the pipeline itself needs no new rehearsal, unless it changes what that hands over.
    const own = sought.pipelines.map(({ definition: { parameters, transforms } }) => [
      parameters,
      transforms.flatMap(({ name, type }) => (registry(type)?.takesGivenRows ? [name, type] : [])),
    ]);
    this.key = [sought.path, round, [...this.skipped], dependencies.needsItself, own];
  }

  async run({ signal, onProgress }: JobContext): Promise<Reached> {
    const { workflow, label, secrets } = this;
    const { file, timeZone } = workflow.source;
    this.requireRehearsable();
    await using scratch = await temporaryFolder(workFolder(this.job.cache.root, this.job.owner), "workflow");
    const { logsRows } = this.survey;
    const run = new WorkflowRun({
      signal,
      scratchFolder: scratch.path,
      mayWrite: true,
      trust: this.job.trust,
      logsRows,
      secrets,
      watcher: this.watcher(),
    });
    using progress = reportingProgress(run, signal, "Rehearsing", (text) =>
      onProgress(secretMask([...secrets])(text), []),
    );
    const ending = await run
      .run(new Scope(workflow), new ActionResult(), new Log(timeZone))
      .catch((error: unknown) => {
        if (error instanceof Arrival) return error;
        throw error instanceof InspectorError ? inContext(file, error) : error;
      });
    if (ending instanceof Arrival) return { source: this.withReads(ending.source), notes: this.notesOn(run) };
    const failure = [...run.outcomes.values()].findLast(({ error }) => error);
    const cause = failure
      ? ` "${actionPathLabel(failure.path)}" failed: ${failure.error}`
      : ending.isTrue
        ? ""
        : ` ${ending.cause ?? ""}`;
    const fact =
      this.rounds > 0
        ? `"${label}" runs its pipeline ${countLabel(this.rounds, "time")}, so there is no round ${this.round}.`
        : `The workflow would not start the pipeline of "${label}".`;
    throw new (failure ? NotReached : InspectorError)(`${file}: ${fact}${cause}`);
  }

  lookAt({ source, notes }: Reached): { job: Job; notes: readonly string[] } {
    this.reached = { ...source, runConfig: this.job.source.runConfig };
    return { job: { ...this.job, source: this.reached }, notes };
  }

  private requireRehearsable(): void {
    const obstacle = this.dependencies.needed
      .flatMap(({ obstacles }) => obstacles)
      .find(({ isForHop }) => isForHop);
    if (!obstacle) return;
    const own = this.sought.pipelines.map(({ source }) => basename(source.file)).join() || "its pipeline";
    throw new Refusal(
      `${this.workflow.source.file}: "${this.label}" may depend on "${obstacle.step}", which cannot be rehearsed. ` +
        `${obstacle.cause} To see it with the files and tables as they are, load ${own} by itself.`,
    );
  }

  private watcher(): Watcher {
    // The sandbox watches each file that is asked for through it.
    const watch = (loaded: LoadedPipeline): void =>
      [loaded.source, ...referencedMetadata(loaded)].forEach(({ file }) => existsSync(file));
    return {
      skips: (path) => this.skipped.has(actionPathLabel(path)),
      onWorkflow: (workflow) => (watch(workflow), async () => {}),
      onEffects: (_, { varies }) => varies && rehearsing.value?.noteUnsteady(),
      beforePipeline: ({ path }, pipeline, previous) => {
        const isSought = actionPathLabel(path) === this.label;
        if (isSought && ++this.rounds === this.round)
          throw new Arrival(sandboxDisk.without(() => this.sourceOf(pipeline, previous)));
        if (isSought && !this.dependencies.needsItself) return "skipped";
        watch(pipeline);
        return undefined;
      },
    };
  }

  private sourceOf(pipeline: LoadedPipeline, previous: ActionResult): PipelineSource {
    const inputs = [...handedRows(previous, new Topology(pipeline, registry))].map(
      ([name, given]): [string, PipelineInput] => {
        const fields = given.fields.map((field) => ({ ...field, lazy: undefined }));
        const rows = given.rows
          .map((row) => convertedRow(row))
          .map((row) => fields.map(({ type }, at) => [type, encodeValue(row[at] ?? null)] as const));
        return [name, { digest: digestOf([fields, rows]), fields, typed: true, content: { rows } }];
      },
    );
    return {
      ...standingAlone(pipeline, this.workflow.source),
      inputs: Object.fromEntries(inputs),
      previousResult: pipeline.source.previousResult,
    };
  }

  /** Its rows are as fresh as all that the rehearsal has read. */
  private withReads(source: PipelineSource): PipelineSource {
    const sandbox = rehearsing.value;
    if (!(sandbox instanceof Sandbox)) return source;
    const runsToo = this.dependencies.needed.some(({ pipelines }) =>
      pipelines.some((other) => other.source.file === source.file),
    );
    if (!runsToo && !this.dependencies.needsItself && this.sought.pipelines.length > 0)
      sandbox.sightings.forget(source.file);
    const { files, listings } = sandbox.sightings.saved;
    const others = [
      ...Object.keys(listings).map((folder) => `the list of files in ${folder}`),
      ...[...sandbox.servers.values()].map(({ connection }) => `the connection "${connection.name}"`),
      ...(sandbox.isSteady ? [] : [`the actions before "${this.label}"`]),
    ];
    const paths = Object.keys(files).filter((path) => !files[path].startsWith("folder"));
    return { ...source, calledAfter: { files: paths, others } };
  }

  private notesOn({ outcomes, notes }: WorkflowRun): string[] {
    const isWork = ({ isWriter, pipelines }: SurveyedAction): boolean => isWriter || pipelines.length > 0;
    const labels = (entries: readonly SurveyedAction[]): string[] =>
      entries.map(({ path }) => actionPathLabel(path));
    const ran = labels(this.dependencies.needed.filter(isWork)).filter((label) => outcomes.has(label));
    const rounds =
      this.round > 1 && this.dependencies.needsItself
        ? [`its ${countLabel(this.round - 1, "earlier round")}`]
        : [];
    const rehearsed = [...(ran.length > 0 ? [namesLabel(ran)] : []), ...rounds].join(" and ");
    return [
      `As "${this.label}" of ${basename(this.workflow.source.file)} would run it${this.round > 1 ? ` in round ${this.round}` : ""}.`,
      ...(rehearsed ? [`Rehearsed first, since it depends on them: ${rehearsed}. Nothing was written.`] : []),
      ...(this.skipped.size > 0 ? [`Left out, and taken to succeed: ${namesLabel([...this.skipped])}.`] : []),
      ...notes,
    ];
  }
}
