import { cp } from "node:fs/promises";
import { join } from "node:path";
import type { Engine } from "../engine/engine";
import { NeedsSandbox } from "../engine/rehearsing";
import { Topology } from "../engine/topology";
import { UsageError } from "../errors";
import { readPipeline } from "../pipeline/load";
import { namesLabel } from "../protocol/labels";
import type { StoredLayer } from "../query/query-service";
import type { Sandbox } from "../sandbox/sandbox";
import { newId } from "../store/cache-folder";
import { Catalog } from "../store/catalog";
import { existsSync } from "../system/disk";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import type { Job, JobReport } from "./job";
import { type JobContext, runJob } from "./job-runner";
import { JobSandboxes } from "./job-sandboxes";
import { definingFiles } from "./made-from";
import { type Prelude, RehearsedPrelude } from "./prelude";

/** A look that has met writers which cannot be held. */
class Unheld {
  constructor(
    readonly writers: readonly string[],
    /** Whether rows had begun to flow. */
    readonly hasRun: boolean,
    /** What to answer if they are not rehearsed. */
    readonly giveUp: () => JobReport,
    readonly report?: JobReport,
  ) {}
}

/** `inspect`, `record` or `replay`. The writers that cannot be held are rehearsed, and no others. */
export async function runLook(job: Job, context: JobContext): Promise<JobReport> {
  if (job.write.length > 0 || job.engine === "hop") return runJob(job, context);
  let outcome = await attemptLook(job, context);
  let write: readonly string[] = [];
  while (outcome instanceof Unheld) {
    const more = await furtherWriters(outcome, job, context, write);
    if (more.length === 0) return outcome.giveUp();
    write = [...write, ...more];
    outcome = await rehearsedLook({ ...job, write }, context);
  }
  return outcome;
}

/** A look in a sandbox of its own. An inspection's samples are kept there, to answer it again. */
async function rehearsedLook(job: Job, context: JobContext): Promise<JobReport | Unheld> {
  const sandboxes = new JobSandboxes(job, context);
  const { request, source } = job;
  if (request.kind !== "inspect" || request.soughtRun) {
    const sandbox = await sandboxes.open(false);
    return lookIn(sandboxes, sandbox, job, []).finally(() => sandboxes.discard(sandbox));
  }
  const startedAt = performance.now();
  const inputs = Object.entries(source.inputs ?? {}).map(([name, { digest, content }]) => [
    name,
    digest,
    "file" in content && content.file,
  ]);
  const keptAt = ({ folder }: Sandbox, position: number): string => join(folder, `sample-${position}`);
  const base = await RehearsedPrelude.open(sandboxes, {
    key: [
      request.selectors,
      request.sample,
      job.write,
      inputs,
      job.assumedSrid,
      job.engine,
      Boolean(job.place),
    ],
    async run(inner, sandbox) {
      sandbox.isWhole = false;
      // The sandbox watches each file that is asked for through it.
      definingFiles(new Topology(readPipeline(source), inner.registry)).forEach((file) => existsSync(file));
      const outcome = await attemptLook(job, inner);
      if (outcome instanceof Unheld) throw outcome;
      const { status, layers } = outcome;
      if (status.ending !== "completed" && status.ending !== "limit") sandbox.noteUnsteady();
      for (const [position, { store }] of sandbox.isSteady ? layers.entries() : [])
        await cp(store.folder, keptAt(sandbox, position), { recursive: true });
      return labelled(sandboxes, sandbox, job, outcome, []);
    },
  }).catch((error: unknown) => (error instanceof Unheld ? error : Promise.reject(error)));
  if (base instanceof Unheld) return base;
  try {
    const report = base.made.outcome;
    if (!base.isReused) return report;
    const layers: StoredLayer[] = [];
    for (const [position, { info, store }] of report.layers.entries()) {
      const folder = await createPrivateFolder(sandboxes.workFolder, "sample");
      await cp(keptAt(base.sandbox, position), folder, { recursive: true });
      layers.push({ info: { ...info, id: newId("sample") }, store: { ...store, folder } });
    }
    const notes = [...report.status.notes, ...base.reuseNotes(source.timeZone)];
    return {
      ...report,
      layers,
      status: { ...report.status, notes, seconds: (performance.now() - startedAt) / 1000 },
    };
  } finally {
    await base.close();
  }
}

/** As `runLook`, after a prelude. `job.source` is the prelude's. While nothing changes, later looks do not repeat it. */
export async function runLookAfter<Outcome>(
  prelude: Prelude<Outcome>,
  job: Job,
  context: JobContext,
): Promise<JobReport> {
  if (job.write.length > 0)
    throw new UsageError(
      "The option write is not possible after a rehearsal. To really write, run the workflow.",
    );
  const sandboxes = new JobSandboxes(job, context);
  let write: readonly string[] = [];
  let base: RehearsedPrelude<Outcome> | undefined;
  try {
    for (;;) {
      base ??= await RehearsedPrelude.open(sandboxes, prelude);
      if (write.length > 0) await base.setAside();
      const { job: look, notes } = prelude.lookAt(base.made.outcome);
      const reuse = base.reuseNotes(job.source.timeZone);
      const outcome = await lookIn(sandboxes, base.sandbox, { ...look, write }, [...notes, ...reuse]);
      if (!(outcome instanceof Unheld)) return outcome;
      const more = await furtherWriters(outcome, look, context, write);
      if (more.length === 0) return outcome.giveUp();
      if (outcome.hasRun && write.length > 0) {
        await base.close();
        base = undefined;
      }
      write = [...write, ...more];
    }
  } finally {
    await base?.close();
  }
}

async function lookIn(
  sandboxes: JobSandboxes,
  sandbox: Sandbox,
  job: Job,
  notes: readonly string[],
): Promise<JobReport | Unheld> {
  sandbox.isWhole = false;
  const outcome = await sandboxes.inside(sandbox, (context) => attemptLook(job, context));
  return outcome instanceof Unheld ? outcome : labelled(sandboxes, sandbox, job, outcome, notes);
}

function labelled(
  sandboxes: JobSandboxes,
  sandbox: Sandbox,
  job: Job,
  outcome: JobReport,
  notes: readonly string[],
): JobReport {
  const own = `Rehearsed on private copies, since these rows depend on it: ${namesLabel(job.write)}. Nothing was written.`;
  const isPlain = job.write.length === 0 && !sandbox.hasChanges;
  const report = sandboxes.asRehearsed(outcome, sandbox, [...notes, ...(job.write.length > 0 ? [own] : [])]);
  return isPlain ? { ...report, layers: outcome.layers } : report;
}

async function attemptLook(job: Job, context: JobContext): Promise<JobReport | Unheld> {
  let need: NeedsSandbox | undefined;
  const engine: Engine = {
    behaviour: context.engine.behaviour,
    async prepare(section) {
      const run = await context.engine.prepare(section);
      const execute = run.execute.bind(run);
      run.execute = async (taps, options) => {
        const outcome = await execute(taps, options);
        need = NeedsSandbox.behind(outcome.error);
        return outcome;
      };
      return run;
    },
  };
  try {
    const report = await runJob(job, { ...context, engine });
    return need ? new Unheld(need.writers, true, () => report, report) : report;
  } catch (error) {
    const giveUp = (): never => {
      throw error;
    };
    return new Unheld(NeedsSandbox.behind(error)?.writers ?? giveUp(), false, giveUp);
  }
}

/** A writer in a child pipeline is rehearsed with the transform that runs it. What the attempt has stored goes. */
async function furtherWriters(
  { writers, report }: Unheld,
  job: Job,
  { registry }: JobContext,
  known: readonly string[],
): Promise<string[]> {
  const { graph } = readPipeline(job.source);
  const own = writers.filter((name) => graph.find(name));
  const above = graph.upstream(report?.layers.map(({ info }) => info.stream.transform) ?? []);
  const callers = [...above].filter((name) => registry(graph.get(name).type)?.child);
  const more = (own.length > 0 ? own : callers).filter((name) => !known.includes(name));
  if (more.length === 0 || !report) return more;
  await using catalog = await Catalog.open(job.cache, job.owner);
  for (const { info, store } of report.layers)
    await (info.kind === "cache" ? catalog.discard([info.id]) : removeFolder(store.folder));
  return more;
}
