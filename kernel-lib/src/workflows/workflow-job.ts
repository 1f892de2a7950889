import { dirname } from "node:path";
import { runWorkflowOnHop } from "../apache-hop/runs/workflow-run";
import { howToAddHop } from "../apache-hop/server/chosen-hop";
import { hasHop } from "../apache-hop/server/installation";
import { rehearsing } from "../engine/rehearsing";
import { defectFrames, inContext, InspectorError, messageOf, orFault, Refusal, UsageError } from "../errors";
import type { Job, JobReport } from "../jobs/job";
import { type JobContext, refuseInArchive } from "../jobs/job-runner";
import { secretMask } from "../pipeline/secret-text";
import { type LoadedWorkflow, readWorkflow } from "../pipeline/workflow";
import type { RunStatus } from "../protocol/result";
import { type ActionOutcome, actionPathLabel, withOutcomes } from "../protocol/workflow";
import { ArchiveFolder } from "../sharing/archive-folder";
import { workFolder } from "../store/workspace";
import { sandboxDisk } from "../system/disk";
import { temporaryFolder } from "../system/private-folder";
import { workflowGraph } from "./graph";
import { Log } from "./log";
import { actionOf } from "./registry";
import { ActionResult } from "./result";
import { defaultWorkflowConfiguration, requireLocalRun } from "./run-configuration";
import { Scope } from "./scope";
import { type SurveyedAction, WorkflowSurvey } from "./survey";
import { reportingProgress, type Watcher, WorkflowRun } from "./workflow-run";

const TOLD_OBSTACLES = 5;

type Context = Pick<JobContext, "signal" | "onProgress">;
/** It is given the secrets, to which the run adds. */
export type WatcherOf = (secrets: ReadonlySet<string>) => Watcher & { readonly notes?: Iterable<string> };

/** Loads the workflow as it is now and runs it, for real or in the sandbox that is around. No secret leaves here. */
export async function runWorkflowJob(job: Job, context: Context, watcherOf?: WatcherOf): Promise<JobReport> {
  const isReal = sandboxDisk.value === undefined;
  const { file } = job.source;
  if (isReal) refuseInArchive(ArchiveFolder.around(dirname(file)), "run and write");
  const loaded = readWorkflow({ ...job.source, mayWrite: isReal || job.source.mayWrite });
  const runConfig = job.source.runConfig ?? defaultWorkflowConfiguration(loaded.metadata);
  const workflow = { ...loaded, source: { ...loaded.source, runConfig } };
  const survey = await WorkflowSurvey.of(workflow, { opensTransforms: isReal }).catch((error: unknown) =>
    Promise.reject(inContext(file, error)),
  );
  const { secrets } = survey;
  const mask = (text: string): string => secretMask([...secrets])(text);
  const watcher = isReal ? watcherOf?.(secrets) : withoutTheWorld(survey);

  const lacking = lackingIn(workflow, survey, watcher);
  const isForHop = job.engine === "hop" || lacking !== undefined;
  const canUseHop = isReal && job.engine !== "builtin" && hasHop(job.processEnvironment ?? {});
  if (isForHop && !canUseHop) throw new Refusal(mask(`${file}: ${refusalOf(lacking, job, isReal)}`));

  await using scratch = await temporaryFolder(workFolder(job.cache.root, job.owner), "workflow");
  const timeout = job.timeoutSeconds ? [AbortSignal.timeout(Math.ceil(job.timeoutSeconds * 1000))] : [];
  const signal = AbortSignal.any([context.signal, ...timeout]);
  const { logsRows } = survey;
  const run = new WorkflowRun({
    signal,
    scratchFolder: scratch.path,
    mayWrite: true,
    trust: job.trust,
    logsRows,
    secrets,
    watcher,
  });
  const log = new Log(workflow.source.timeZone);
  const startedAt = performance.now();
  const seconds = (): number => (performance.now() - startedAt) / 1000;
  using progress = reportingProgress(run, signal, "Running", (text) => context.onProgress(mask(text), []));

  async function onHop(): Promise<ActionResult> {
    const onEnd = watcher?.onWorkflow?.(workflow, log);
    const result = new ActionResult();
    if (lacking)
      run.notes.add(`Your Hop ran the whole workflow, since the built-in engine cannot: ${lacking}`);
    try {
      const { output, failure } = await runWorkflowOnHop(
        workflow,
        job.processEnvironment ?? {},
        scratch.path,
        signal,
      );
      log.include(output, true);
      result.end(failure === undefined, failure === undefined ? [] : [failure]);
      return result;
    } finally {
      await onEnd?.(signal.aborted ? undefined : result);
    }
  }

  let end: Pick<RunStatus, "ending" | "error">;
  try {
    const { isTrue, cause } = await (isForHop
      ? onHop()
      : run.run(new Scope(workflow), new ActionResult(), log));
    end = isTrue
      ? { ending: "completed" }
      : { ending: "failed", error: `The workflow ended in failure. ${cause ?? ""}`.trim() };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    end = signal.aborted
      ? { ending: context.signal.aborted ? "cancelled" : "timeout" }
      : { ending: "failed", error: messageOf(error) + defectFrames(error) };
  }
  const actions = [...run.outcomes.values()].map((each): ActionOutcome => ({
    ...each,
    error: each.error && mask(each.error),
  }));
  return {
    status: {
      ending: end.ending,
      ...(end.error && { error: mask(end.error) }),
      held: [],
      written: [...run.written],
      notes: [...run.notes, ...(watcher?.notes ?? [])].map(mask),
      seconds: seconds(),
    },
    actions,
    graph: withOutcomes(workflowGraph(workflow.root, mask), actions),
    layers: [],
    hops: [],
    secrets: [...secrets],
  };
}

/** What only a real Hop can run, as sentences. */
function lackingIn(
  { source, metadata }: LoadedWorkflow,
  survey: WorkflowSurvey,
  watcher?: Watcher,
): string | undefined {
  const configuration =
    source.runConfig && orFault(() => requireLocalRun(metadata.fork(), "workflow", source.runConfig));
  if (configuration instanceof Refusal) return configuration.message;
  if (configuration instanceof InspectorError) throw configuration;
  const obstacles = survey.actions
    .filter(({ path }) => !watcher?.skips?.(path))
    .flatMap(({ obstacles }) => obstacles)
    .filter(({ isForHop }) => isForHop);
  const sentences = obstacles.slice(0, TOLD_OBSTACLES).map(({ step, cause }) => `"${step}": ${cause}`);
  if (obstacles.length > TOLD_OBSTACLES)
    sentences.push(`There are ${obstacles.length - TOLD_OBSTACLES} more, which check lists.`);
  return sentences.length > 0 ? sentences.join(" ") : undefined;
}

function refusalOf(lacking: string | undefined, job: Job, isReal: boolean): string {
  if (!isReal) return `${lacking ?? ""} A real Hop cannot rehearse, so nothing has run.`.trim();
  const step =
    job.engine === "builtin" ? 'Leave out the engine "builtin".' : howToAddHop(job.processEnvironment ?? {});
  return lacking
    ? `${lacking} Nothing has run. A real Apache Hop can run it. ${step}`
    : `There is no Apache Hop here. ${step}`;
}

/** A rehearsal leaves out the actions that have no private copy, unless other work follows from them. */
function withoutTheWorld(survey: WorkflowSurvey): ReturnType<WatcherOf> {
  const { actions } = survey;
  const isWork = ({ isWriter, pipelines, reads, action }: SurveyedAction): boolean =>
    actionOf(action.type)?.configure !== undefined && (isWriter || pipelines.length > 0 || reads.length > 0);
  const leftOut = actions.flatMap((entry) => {
    const { configure, nature = "pure", onlyTells } = actionOf(entry.action.type) ?? {};
    if (configure || nature === "pure" || nature === "reader") return [];
    const isLast = !actions.some((other) => isWork(other) && survey.leadsOn(entry, other));
    return onlyTells || isLast ? actionPathLabel(entry.path) : [];
  });
  return {
    skips: (path) => leftOut.includes(actionPathLabel(path)),
    onSkipped: (path) => rehearsing.value?.noteUnrehearsed(actionPathLabel(path)),
  };
}
