import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";

/** Rows can be sensitive, so what holds them is for its owner alone. */
export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

/** A new folder below `parent`. `mkdtemp` gives it `PRIVATE_FOLDER`'s mode. */
export function createPrivateFolder(parent: string, prefix: string): Promise<string> {
  return mkdtemp(join(parent, `${prefix}-`));
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
