// What the writers of files share: names with a time and numbers, parts, and safe writing.
import { dirname } from "node:path";
import type { ConfigureContext, FileResource, Input, RunContext } from "../../engine/transform";
import { InspectorError, unlessFaulty } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { access, chmod, constants, makeFolder, realpath, sandboxDisk, stat } from "../../system/disk";
import { fileFailure } from "../../system/file-errors";
import { writeStaged } from "../../system/staging";
import { textFormatter } from "../../values/convert";
import { escapeRegExp } from "../../values/text";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";

/** Of private use, so no file name has them. */
const [ANY_NUMBER, ANY_TIME] = ["\ue000", "\ue001"];

interface NameParts {
  readonly copy: number | string;
  readonly part: number | string;
  /** The time in a date mask. An empty mask gives no text. */
  time(mask: string): string;
}

/** The paths of a writer's files. Creating it touches nothing. */
export class FileNames {
  constructor(
    private readonly context: ConfigureContext,
    private readonly stem: string | undefined,
    private readonly ending: (parts: NameParts) => string,
  ) {}

  path(copy: number, part: number, now = new Date(), stem = this.stem): string {
    const time = (mask: string): string =>
      (mask && textFormatter({ name: "time", type: "Date", mask }, this.context.environment)(now)) ?? "";
    return this.pathWith({ copy, part, time }, stem);
  }

  /** The first file, with a pattern for all. A path that cannot be resolved matters only once it is written. */
  resources(): FileResource[] {
    const resource = (): FileResource[] => {
      const name = this.path(0, 0);
      const any = this.pathWith({ copy: ANY_NUMBER, part: ANY_NUMBER, time: (mask) => mask && ANY_TIME });
      if (any === name) return [{ kind: "file", name }];
      const pattern = escapeRegExp(any)
        .replace(new RegExp(`0*${ANY_NUMBER}`, "g"), "\\d+")
        .replaceAll(ANY_TIME, ".+");
      return [{ kind: "file", name, pattern: new RegExp(`^${pattern}$`) }];
    };
    return unlessFaulty(resource) ?? [];
  }

  private pathWith(parts: NameParts, stem = this.stem): string {
    if (!stem) throw new InspectorError("The file name is empty.");
    return this.context.resolvePath(stem + this.ending(parts));
  }
}

/** The mask for the time in a file's name, as Text file output and the Excel writer save it. */
export function timeMaskOf(settings: XmlElement): string {
  const when = (flag: string, mask: string): string => (settings.flag(`file/${flag}`) ? mask : "");
  const custom = when("SpecifyFormat", textOr(settings, "file/date_time_format", ""));
  return custom || when("add_date", "_yyyyMMdd") + when("add_time", "_HHmmss");
}

export function dotted(extension: string | undefined): string {
  return extension ? `.${extension}` : "";
}

/** `write` makes a draft, which takes the file's place only after success. */
export async function replaceFile(
  path: string,
  createsFolder: boolean,
  run: RunContext,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  if (createsFolder) await makeFolder(dirname(path)).catch(fileFailure(path));
  // As if it were written in place: a link is followed, and the file's permissions hold and stay.
  const old = await stat(path).catch(() => undefined);
  if (old && !sandboxDisk.value) await access(path, constants.W_OK).catch(fileFailure(path));
  await writeStaged(
    { path: old ? await realpath(path) : path, workFolder: await run.scratchFolder() },
    async (draft) => {
      await write(draft);
      if (old) await chmod(draft, old.mode);
    },
  );
}

/** The input in runs of `size` rows, or in one if that is not positive. Read each to its end. None is empty. */
export async function* partsOf(input: Input, size: number): AsyncGenerator<AsyncIterable<readonly Row[]>> {
  let waiting: readonly Row[] | null = [];
  async function hasMore(): Promise<boolean> {
    if (waiting?.length === 0) waiting = await input.read();
    return waiting !== null;
  }
  async function* part(): AsyncGenerator<readonly Row[]> {
    for (let left = size > 0 ? size : Infinity; left > 0 && (await hasMore()) && waiting;) {
      const taken: readonly Row[] = waiting.slice(0, left);
      waiting = waiting.slice(taken.length);
      left -= taken.length;
      yield taken;
    }
  }
  while (await hasMore()) yield part();
}
