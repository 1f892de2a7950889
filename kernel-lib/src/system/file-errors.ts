import { InspectorError, messageOf } from "../errors";
import { readFileSync } from "./disk";

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EISDIR: "is a folder, not a file",
  EACCES: "may not be accessed",
  EPERM: "may not be accessed",
  EEXIST: "exists already",
  EROFS: "is on a read-only disk",
  ENOSPC: "cannot be written: the disk is full",
  EDQUOT: "cannot be written: the disk quota is used up",
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** A sentence for a failed file operation. */
export function describeFileError(error: unknown, path: string): string {
  const cause = CAUSES[errorCode(error) ?? ""];
  return cause ? `${path} ${cause}.` : `${path}: ${messageOf(error)}`;
}

/** For the `catch` of a file operation. */
export function fileFailure(path: string): (error: unknown) => never {
  return (error) => {
    throw new InspectorError(describeFileError(error, path));
  };
}

export function readFileOrFail(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InspectorError(describeFileError(error, path));
  }
}
