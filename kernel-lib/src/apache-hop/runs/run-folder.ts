import { chmod, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { Refusal } from "../../errors";
import type { LoadedPipeline } from "../../pipeline/load";
import { hopUri } from "../../pipeline/paths";
import { describeFileError } from "../../system/file-errors";
import { createPrivateFolder, PRIVATE_FILE } from "../../system/private-folder";
import type { ProcessEnvironment } from "../server/installation";
import type { Placement } from "../placement";

export const SHARED_FOLDER = "HOP_INSPECTOR_SHARED_FOLDER";
export const SHARED_FOLDER_THERE = "HOP_INSPECTOR_SHARED_FOLDER_REMOTE";
const SET_GROUP_ID = 0o2000;

/** One folder under two names. */
export interface SharedFolder {
  readonly here: string;
  /** As Hop names it. */
  readonly there: string;
}

/** Where taps and feeds lie during one run. */
export interface RunFolder extends SharedFolder {
  readonly fileMode: number;
}

/** Hop variables name it, such as those of the run configuration, or else the environment. */
export function sharedFolderOf(
  { variables, source }: LoadedPipeline,
  { label }: Placement,
  environment: ProcessEnvironment,
): SharedFolder {
  const [here, there] = [SHARED_FOLDER, SHARED_FOLDER_THERE].map(
    (name) => variables.resolve(variables.get(name)) || environment[name],
  );
  if (!here) {
    throw new Refusal(
      `Rows from ${label} need a folder that both sides reach. Set the variable ${SHARED_FOLDER} to its path on ` +
        `this machine, in the run configuration or the environment, and ${SHARED_FOLDER_THERE} if it has another there.`,
    );
  }
  const absolute = resolve(source.workingFolder, here);
  return { here: absolute, there: there?.replace(/[\\/]+$/, "") ?? hopUri(absolute) };
}

/** For its owner alone, unless the parent hands its group down: that is how a server's user gets in. */
export async function createRunFolder({ here, there }: SharedFolder): Promise<RunFolder> {
  try {
    const isForGroup = ((await stat(here)).mode & SET_GROUP_ID) !== 0;
    const folder = await createPrivateFolder(here, "hop-inspector");
    if (isForGroup) await chmod(folder, SET_GROUP_ID | 0o770);
    return {
      here: folder,
      there: `${there}/${basename(folder)}`,
      fileMode: isForGroup ? 0o640 : PRIVATE_FILE,
    };
  } catch (error) {
    throw new Refusal(`The shared folder ${describeFileError(error, here)}`);
  }
}
