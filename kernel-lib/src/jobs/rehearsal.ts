import { isWithin } from "../pipeline/paths";
import { portablePath } from "../pipeline/source-paths";
import { namesLabel } from "../protocol/labels";
import type { StoredLayer } from "../query/query-service";
import type { WrittenTarget } from "../sandbox/changes/target";
import { writtenTargets } from "../sandbox/changes/written-targets";
import type { Sandbox } from "../sandbox/sandbox";
import { Database } from "../system/duckdb";
import { temporaryFolder } from "../system/private-folder";
import type { Job, JobReport } from "./job";
import type { JobContext } from "./job-runner";
import { JobSandboxes } from "./job-sandboxes";
import { type RehearsedTarget, TargetKeeper } from "./target-keeper";

export type RehearsalJob = Omit<Job, "request" | "write">;

/** Its layers are the rows that a database rejected. */
export interface RehearsalReport extends JobReport {
  readonly targets: readonly RehearsedTarget[];
}

/** Does a normal run in a new sandbox, and stores what that changed. */
export async function runRehearsal(
  job: RehearsalJob,
  context: JobContext,
  run: (job: Job, context: JobContext) => Promise<JobReport>,
): Promise<RehearsalReport> {
  const sandboxes = new JobSandboxes(job, context);
  // A path that was guessed would make it differ from a run.
  const whole: Job = {
    ...job,
    source: { ...job.source, mayWrite: true },
    request: { kind: "run" },
    write: [],
  };
  const { timeZone, workingFolder } = job.source;
  const { signal } = context;
  await using scratch = await temporaryFolder(sandboxes.workFolder, "rehearsal");
  using database = await Database.open({ workFolder: scratch.path, memoryMiB: 256, threads: 1 });
  const traits = {
    capturedAt: new Date().toISOString(),
    timeZone,
    assumedSrid: job.assumedSrid,
    ranWith: sandboxes.ranWith,
  };
  const keeper = new TargetKeeper(database, sandboxes, context, traits);
  const rejected: StoredLayer[] = [];

  async function attempt(probes: boolean): Promise<RehearsalReport | undefined> {
    const sandbox = Object.assign(await sandboxes.open(true), { probes });
    try {
      const report = await sandboxes.inside(sandbox, (inner) => run(whole, inner));
      sandboxes.secrets.push(...report.secrets);
      const hasEnded = report.status.ending === "completed" || report.status.ending === "failed";
      for (const rows of hasEnded ? sandbox.rejections.values() : [])
        rejected.push(await keeper.rejected(rows));
      if (hasEnded && sandbox.isSkewed) return undefined;
      const reading = { timeZone, signal, scratchFolder: async () => scratch.path };
      const written = hasEnded ? await writtenTargets(sandbox, reading) : [];
      const targets: RehearsedTarget[] = [];
      for (const target of written) {
        const nameFrom = (folder: string): string => sandboxes.mask(nameOf(target, written, folder));
        const kept = await keeper.target(target, nameFrom(workingFolder));
        targets.push({ ...kept, nameInProject: nameFrom(sandboxes.home) });
      }
      const sentences = [
        "Rehearsed on private copies. Nothing was written.",
        ...folderSentences(sandbox, job),
      ];
      return { ...sandboxes.asRehearsed({ ...report, layers: rejected }, sandbox, sentences), targets };
    } finally {
      await sandboxes.discard(sandbox);
    }
  }

  try {
    // Finding a rejected row uses up keys. If later writes may have felt that, the tables come from a second run.
    return (await attempt(true)) ?? ((await attempt(false)) as RehearsalReport);
  } catch (error) {
    await keeper.discardAll();
    throw error;
  }
}

function shortPath(path: string, folder: string): string {
  return isWithin(path, folder) ? portablePath(folder, path) : path;
}

function nameOf(
  { kind, name, qualifier }: WrittenTarget,
  all: readonly WrittenTarget[],
  folder: string,
): string {
  const isShared = all.filter((other) => other.name === name).length > 1;
  if (kind === "table") return isShared ? `${qualifier}:${name}` : name;
  return shortPath(name, folder) + (isShared ? `:${qualifier}` : "");
}

function folderSentences({ overlay }: Sandbox, { source }: RehearsalJob): string[] {
  return Object.entries(overlay.touchedFolders()).flatMap(([fate, folders]) =>
    folders.length > 0
      ? `Folders that would be ${fate}: ${namesLabel(folders.map((path) => shortPath(path, source.workingFolder)))}.`
      : [],
  );
}
