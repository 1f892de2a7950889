import { cpSync, existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InspectorError, withContext } from "../errors";
import { kernelspecFolder, writeKernelspec } from "./kernelspec";

const BUILT_EXTENSION = join(__dirname, "..", "..", "extension", "labextension");

const extensionFolder = (dataFolder: string): string =>
  join(dataFolder, "labextensions", "jupyterlab-hop-inspector");

/** The wheel's files are pip's to replace and to remove. */
function isFromWheel(extension: string): boolean {
  const note = join(extension, "install.json");
  return existsSync(note) && /"packageManager":\s*"python"/.test(readFileSync(note, "utf8"));
}

/** The folders of our kernel and extension that one of Jupyter's data folders has. */
export function registeredIn(dataFolder: string): string[] {
  return [kernelspecFolder(dataFolder), extensionFolder(dataFolder)].filter((path) => existsSync(path));
}

/** The kernel runs from this package, and the extension is copied. */
export function register(dataFolder: string): { written: string[]; kept: string[] } {
  if (!existsSync(join(BUILT_EXTENSION, "package.json")))
    throw new InspectorError(`The extension is not built: ${BUILT_EXTENSION}. Run "npm run build".`);
  return withContext(`Cannot install into ${dataFolder}`, () => {
    const [kernel, extension] = [writeKernelspec(dataFolder), extensionFolder(dataFolder)];
    if (isFromWheel(extension)) return { written: [kernel], kept: [extension] };
    rmSync(extension, { recursive: true, force: true });
    cpSync(BUILT_EXTENSION, extension, { recursive: true });
    return { written: [kernel, extension], kept: [] };
  });
}

/** Gives the folders that it has removed. */
export function unregister(dataFolder: string): string[] {
  return withContext(`Cannot uninstall from ${dataFolder}`, () => {
    const ours = [kernelspecFolder(dataFolder), extensionFolder(dataFolder)].filter(
      (path) => lstatSync(path, { throwIfNoEntry: false }) && !isFromWheel(path),
    );
    for (const path of ours) rmSync(path, { recursive: true });
    return ours;
  });
}
