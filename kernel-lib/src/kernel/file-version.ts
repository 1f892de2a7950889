import { existsSync, statSync } from "node:fs";

/** Changes when the file is edited; undefined if there is no such file. */
export function versionOf(path: string): string | undefined {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats?.isFile() ? `${stats.mtimeMs} ${stats.size}` : undefined;
}
