import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import { InspectorError, messageOf, UsageError } from "../errors";

/** Which Jupyter, and which of its places. With no place, the one that it prefers. */
export interface JupyterChoice {
  jupyter: string;
  user?: boolean;
  sysPrefix?: boolean;
  prefix?: string;
}

/** The data folders in which that Jupyter looks for kernels and extensions, in its order. */
export async function searchedFolders(jupyter: string, settings: NodeJS.ProcessEnv = {}): Promise<string[]> {
  try {
    const env = { ...process.env, ...settings };
    const { stdout } = await promisify(execFile)(jupyter, ["--paths", "--json"], { env });
    const { data } = z.object({ data: z.array(z.string()).min(1) }).parse(JSON.parse(stdout));
    return data.map((folder) => resolve(folder));
  } catch (error) {
    throw new InspectorError(
      (error as NodeJS.ErrnoException).code === "ENOENT"
        ? `There is no program "${jupyter}". Activate your Jupyter's environment, or give --jupyter or --prefix.`
        : `"${jupyter} --paths --json" did not list Jupyter's folders: ${messageOf(error).trim()}`,
    );
  }
}

export async function dataFolderOf({ jupyter, user, sysPrefix, prefix }: JupyterChoice): Promise<string> {
  if (prefix === "") throw new UsageError("--prefix is empty.");
  if (prefix !== undefined) return resolve(prefix, "share", "jupyter");

  // The folders of JUPYTER_PATH would come first, and are neither the user's nor the environment's.
  const first = async (settings?: NodeJS.ProcessEnv): Promise<string> =>
    (await searchedFolders(jupyter, { JUPYTER_PATH: undefined, ...settings }))[0];
  if (!user && !sysPrefix) return first();
  const users = await first({ JUPYTER_PREFER_ENV_PATH: "0" });
  if (user) return users;
  const environments = await first({ JUPYTER_PREFER_ENV_PATH: "1" });
  if (environments === users)
    throw new InspectorError(`"${jupyter}" is in no Python environment of its own. Give --user or --prefix.`);
  return environments;
}
