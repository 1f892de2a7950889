import { InspectorError } from "../errors";
import { withFileAccess } from "../formats/vfs/access";
import type { LoadedPipeline } from "../pipeline/load";
import { isOnForeignDrive } from "../pipeline/paths";
import type { Project } from "../pipeline/project";
import { mappingFor } from "../pipeline/source-paths";
import { isUri, parseUri, withoutCredentials } from "../pipeline/uris";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import { rehearsing } from "./rehearsing";
import { fileOf } from "./resources";
import type { ConfigureContext, Configured, Resource } from "./transform";

/** Where a call keeps the files that its transforms fetch before they run, to learn their fields. */
export class Downloads {
  /** A pipeline shares its project with its children. */
  private static readonly open = new WeakMap<Project, Downloads>();
  private made?: Promise<string>;

  constructor(
    private readonly workFolder: string,
    readonly signal: AbortSignal,
  ) {}

  serve({ project }: LoadedPipeline): void {
    Downloads.open.set(project, this);
  }

  static of({ project }: LoadedPipeline): Downloads | undefined {
    return Downloads.open.get(project);
  }

  folder(): Promise<string> {
    return (this.made ??= createPrivateFolder(this.workFolder, "downloads"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.made?.then(removeFolder, () => {});
  }
}

/** Lets a reader open URIs, if `mayNeed` them. Outside a call it can do so only while it runs. */
export function readingUris(
  open: Configured["open"],
  pipeline: LoadedPipeline,
  { variables, metadata, environment: { timeZone } }: ConfigureContext,
  mayNeed: () => boolean,
): Configured["open"] {
  return async (opening) => {
    const own = { variables, metadata, timeZone, known: new Map<string, unknown>() };
    const downloads = Downloads.of(pipeline);
    const step = await (downloads && mayNeed()
      ? withFileAccess({ ...own, signal: downloads.signal, folder: () => downloads.folder() }, () =>
          open(opening),
        )
      : open(opening));
    if (!mayNeed()) return step;
    return {
      ...step,
      run: (running) =>
        withFileAccess({ ...own, signal: running.signal, folder: running.scratchFolder }, () =>
          step.run(running),
        ),
    };
  };
}

/** Why a writer with these targets can only be held, if so. */
export function unwritableAmong(targets: readonly Resource[] = []): string | undefined {
  return targets.map((target) => unwritable(fileOf(target) ?? "")).find(Boolean);
}

function unwritable(path: string): string | undefined {
  if (rehearsing.value && parseUri(path)?.kind === "s3") return undefined;
  if (isUri(path)) return `Only local files can be written, and ${withoutCredentials(path)} is none.`;
  return isOnForeignDrive(path) ? `${path} is not on this machine. Pass ${mappingFor(path)}.` : undefined;
}

/** For the targets that only its rows name: from when it really writes, `guard.isWriting` is set. */
export function guardingTargets(
  open: Configured["open"],
  guard: { isWriting?: boolean },
): Configured["open"] {
  return async (opening) => {
    const step = await open(opening);
    return {
      ...step,
      run(running) {
        guard.isWriting = !running.held;
        return step.run(running);
      },
    };
  };
}

export function requireWritable(path: string): void {
  const why = unwritable(path);
  if (why) throw new InspectorError(why);
}
