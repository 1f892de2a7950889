import { userEnvironment } from "../../apache-hop/server/chosen-hop";
import type { HopCount } from "../../engine/engine";
import { InspectorError } from "../../errors";
import type { Job, JobReport } from "../../jobs/job";
import type { MadeFrom } from "../../jobs/made-from";
import type { PipelineSource } from "../../pipeline/load";
import type { Ending } from "../../protocol/result";
import { configFolder } from "../../system/user-config";
import { WorkerLost } from "../../system/worker-process";
import type { CallContext } from "../calls";
import { rememberCall } from "../layers/layer-code";
import { workflowKey } from "../pipelines/action-pipeline";
import { requireOpenInputs } from "../pipelines/inputs";
import type { Session } from "../session";
import { type RecordOptions, sridOfOption } from "./options";
import { Result, RunError } from "./result";

/** What a call asks for, without the pipeline and the session. */
export type Order = Omit<Job, "source" | "cache" | "owner"> & Pick<PipelineSource, "runConfig">;

/** How much longer than the job's own timer the parent waits. */
const BACKSTOP_MILLISECONDS = 5000;

/** Has the run process do a job, and opens its layers. For a call that has its turn. */
export async function performJob(
  session: Session,
  source: PipelineSource,
  { runConfig, ...order }: Order,
  context: CallContext,
  onReport?: (report: JobReport) => void,
): Promise<Result> {
  const { cell } = session.calls;
  const unplaced = { source: { ...source, runConfig }, ...order, ...(await session.whereabouts()) };
  const job = { ...unplaced, place: cell?.placeOf(unplaced) };
  requireOpenInputs(job.source, session);
  try {
    const report = await execute(session, job, context);
    cell?.add(job, report);
    onReport?.(report);
    return resultOf(session, job, report);
  } finally {
    if (job.request.kind !== "run") {
      await session.layers.releaseUnheld().catch(() => {});
    }
  }
}

async function execute(session: Session, job: Job, { signal, progress }: CallContext): Promise<JobReport> {
  // The child has the real timer. This one is for a child that is too busy to notice.
  // The actions before a pipeline take the time that they need.
  const backstop =
    job.timeoutSeconds && !job.source.action
      ? AbortSignal.timeout(Math.ceil(job.timeoutSeconds * 1000) + BACKSTOP_MILLISECONDS)
      : undefined;
  const { source } = job;
  const startedAt = Date.now();
  let loadKey = source.action && workflowKey(source);
  let reached: PipelineSource | undefined;
  const tell = (hops: readonly HopCount[], ending?: Ending, madeFrom?: readonly MadeFrom[]): void => {
    if (loadKey) session.runs.tell({ source, reached, loadKey, startedAt, hops, ending, madeFrom });
  };
  let hops: readonly HopCount[] = [];
  try {
    const report = await session.runner.call("job", job, {
      signal: backstop ? AbortSignal.any([signal, backstop]) : signal,
      onEvent: (event) => {
        const step = event as { text: string; hops: readonly HopCount[] } | { loadKey: string };
        if ("loadKey" in step) return void (loadKey = source.action ? loadKey : step.loadKey);
        progress(step.text);
        tell((hops = step.hops));
      },
      killIfStuck: true,
    });
    reached = report.source;
    tell(report.hops, report.status.ending, report.madeFrom?.counts);
    return report;
  } catch (error) {
    tell(hops, signal.aborted ? "cancelled" : "failed");
    if (!(error instanceof WorkerLost && backstop?.aborted)) throw error;
    throw new InspectorError(`${job.source.file}: Timeout after ${job.timeoutSeconds} s. ${error.message}`);
  }
}

function resultOf(session: Session, job: Job, report: JobReport): Result {
  const { request } = job;
  const { source = job.source } = report;
  if (report.source) session.loaded.set(source.file, source);
  for (const { info, store } of report.layers) session.layers.hold({ info, store }, "code");
  for (const [index, { info }] of report.layers.entries())
    Object.assign(session.layers.get(info.id), { source, madeFrom: report.madeFrom?.streams[index] });
  rememberCall(session, job, report);
  const result = new Result(session, source, report);
  const { ending } = report.status;
  // What a sample holds at its timeout is still a sample. A recording or a run is unfinished.
  const isUsable =
    ending === "completed" || ending === "limit" || (ending === "timeout" && request.kind === "inspect");
  if (isUsable) return result;
  throw new RunError(result);
}

export type JobPart = Pick<Job, "request" | "write" | "timeoutSeconds">;

export function orderOf(part: JobPart, { crs, engine, trust, runConfig }: RecordOptions = {}): Order {
  return {
    ...structuredClone({ ...part, engine, trust, runConfig }),
    assumedSrid: sridOfOption(crs),
    processEnvironment: userEnvironment(),
    configFolder: configFolder(),
  };
}

/** For the pipeline of an action, that pipeline with what the action gives it. For a call that has its turn. */
export async function reachedSource(
  session: Session,
  source: PipelineSource,
  options: RecordOptions,
  { signal, progress }: CallContext,
): Promise<PipelineSource> {
  if (!source.action) return source;
  const order = orderOf({ request: { kind: "run" }, write: [] }, options);
  const onEvent = (event: unknown): void => progress((event as { text: string }).text);
  return session.runner.call(
    "reach",
    { ...order, source, ...(await session.whereabouts()) },
    { signal, onEvent, killIfStuck: true },
  );
}
