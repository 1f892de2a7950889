import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const KERNEL_NAME = "hop-inspector";

/** Registers the kernel in one of Jupyter's data folders, such as `.venv/share/jupyter`. Returns its folder. */
export function writeKernelspec(jupyterDataFolder: string): string {
  const folder = join(jupyterDataFolder, "kernels", KERNEL_NAME);
  const spec = {
    argv: [process.execPath, join(__dirname, "main.js"), "{connection_file}"],
    display_name: "Hop Inspector",
    language: "typescript",
    // A signal would also hit our child processes, and on Windows Node could not receive it.
    interrupt_mode: "message",
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "kernel.json"), `${JSON.stringify(spec, null, 2)}\n`);
  return folder;
}
