import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { exitCodeOf, inRoot, run, ScriptError, succeeds } from "./commands.mjs";
import { BUILT_EXTENSION } from "./compile.mjs";
import { readJson } from "./packages.mjs";
import { step } from "./steps.mjs";

export const programsIn = (venv) => join(venv, process.platform === "win32" ? "Scripts" : "bin");

const venv = inRoot(".venv");
const programs = programsIn(venv);

export const python = (...args) => [join(programs, "python"), ...args];

/** The environment of an activated `.venv`, whose kernel and extension come before the user's own. */
export function venvEnvironment() {
  const pathName = Object.keys(process.env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  return {
    ...process.env,
    [pathName]: `${programs}${delimiter}${process.env[pathName] ?? ""}`,
    VIRTUAL_ENV: venv,
    JUPYTER_PREFER_ENV_PATH: "1",
  };
}

export function findPython() {
  const candidates = process.env.PYTHON ? [[process.env.PYTHON]] : [["python3"], ["python"], ["py", "-3"]];
  const found = candidates.find((command) =>
    succeeds([...command, "-c", "import sys; sys.exit(sys.version_info < (3, 10))"]),
  );
  if (found) return found;
  const tried = candidates.map((command) => command.join(" ")).join(", ");
  throw new ScriptError(
    `JupyterLab needs Python 3.10 or later (tried: ${tried}). Install it, or set PYTHON to its path.`,
  );
}

export async function createVenv() {
  if (succeeds(python("-c", "import pip"))) return;
  console.log("Creating .venv.");
  if ((await exitCodeOf([...findPython(), "-m", "venv", "--clear", venv])) !== 0) {
    throw new ScriptError("Python could not create .venv. On Debian and Ubuntu, install python3-venv.");
  }
}

/** Installs the packages of a requirements file in `scripts/`. */
export async function installPythonPackages(name) {
  await createVenv();
  const file = join("scripts", name);
  await step(
    { title: `Installing ${file} into .venv.`, stamp: join(".venv", `${name}.stamp`), inputs: [file] },
    () =>
      run(python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", file)),
  );
}

/** Registers kernel and extension in `.venv`. The extension is linked, so a build takes effect at once. */
export async function register() {
  const data = join(venv, "share", "jupyter");
  const { writeKernelspec } = await import("../../dist/kernel/kernelspec.js");
  writeKernelspec(data);
  const link = join(data, "labextensions", readJson(inRoot("extension", "package.json")).name);
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { recursive: true, force: true });
  // On Windows a junction needs no privilege.
  symlinkSync(inRoot(BUILT_EXTENSION), link, "junction");
}
