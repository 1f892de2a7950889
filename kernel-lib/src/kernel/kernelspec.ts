import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withContext } from "../errors";

export const KERNEL_NAME = "hop-inspector";

export const kernelspecFolder = (jupyterDataFolder: string): string =>
  join(jupyterDataFolder, "kernels", KERNEL_NAME);

/** Users set variables such as HOP_HOME there, and an upgrade must not lose them. */
function variablesIn(file: string): unknown {
  if (!existsSync(file)) return undefined;
  return withContext(file, () => (JSON.parse(readFileSync(file, "utf8")) as { env?: unknown }).env);
}

/** Registers the kernel in one of Jupyter's data folders, such as `.venv/share/jupyter`. Returns its folder. */
export function writeKernelspec(jupyterDataFolder: string): string {
  const folder = kernelspecFolder(jupyterDataFolder);
  const file = join(folder, "kernel.json");
  const spec = {
    argv: [process.execPath, join(__dirname, "main.js"), "{connection_file}"],
    display_name: "Hop Inspector",
    language: "typescript",
    // A signal would also hit our child processes, and on Windows Node could not receive it.
    interrupt_mode: "message",
    env: variablesIn(file),
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `${JSON.stringify(spec, null, 2)}\n`);
  return folder;
}
