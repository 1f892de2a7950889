import { readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InspectorError } from "../../errors";
import { describeFileError, errorCode } from "../../system/file-errors";
import { createPrivateFolder, removeFolder } from "../../system/private-folder";

/**
 * Lets `write` make the target, and files beside it, in a private folder, and moves them into place only
 * after success. `obsolete` names the files that then go unless they were replaced.
 */
export async function writeStaged<T>(
  target: string,
  write: (path: string) => Promise<T>,
  obsolete: readonly string[] = [],
): Promise<T> {
  const parent = dirname(target);
  const folder = await createPrivateFolder(parent, ".writing").catch((error: unknown) => {
    throw new InspectorError(`The folder ${describeFileError(error, parent)}`);
  });
  try {
    const result = await write(join(folder, basename(target)));
    const written = await readdir(folder);
    for (const name of written) await rename(join(folder, name), join(parent, name));
    for (const path of obsolete) if (!written.includes(basename(path))) await rm(path, { force: true });
    return result;
  } catch (error) {
    const isFileError =
      errorCode(error) && !(error instanceof InspectorError) && "syscall" in (error as object);
    throw isFileError ? new InspectorError(describeFileError(error, target)) : error;
  } finally {
    await removeFolder(folder);
  }
}
