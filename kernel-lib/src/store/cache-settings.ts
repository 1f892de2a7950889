import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "../errors";

export interface CacheSettings {
  readonly root: string;
  readonly budgetBytes: number;
  /** Since the last access. */
  readonly maxDays: number;
}

export function cacheSettings(environment: NodeJS.ProcessEnv): CacheSettings {
  const amount = (name: string, fallback: number): number => {
    const text = environment[name]?.trim();
    if (!text) return fallback;
    if (Number(text) >= 0) return Number(text);
    throw new UsageError(`${name} is "${text}", and must be a plain number such as ${fallback}.`);
  };
  return {
    root: resolve(environment.HOP_INSPECTOR_CACHE || join(userCacheFolder(environment), "hop-inspector")),
    budgetBytes: amount("HOP_INSPECTOR_CACHE_BYTES", 10 * 1024 ** 3),
    maxDays: amount("HOP_INSPECTOR_CACHE_DAYS", 7),
  };
}

function userCacheFolder(environment: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return environment.LOCALAPPDATA ?? join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Caches");
  return environment.XDG_CACHE_HOME || join(homedir(), ".cache");
}
