import { readFile, stat } from "node:fs/promises";
import { InspectorError } from "../errors";
import { describeFileError } from "../system/file-errors";

/** Its text must fit in one JavaScript string. */
const MOST_MIB = 500;

export async function readWholeFile(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size <= MOST_MIB * 1024 * 1024) return await readFile(path);
  } catch (error) {
    throw new InspectorError(describeFileError(error, path));
  }
  throw new InspectorError(`${path} must be read whole, and is larger than the limit of ${MOST_MIB} MiB.`);
}
