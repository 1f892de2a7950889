import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inRoot, run } from "./commands.mjs";
import { BUILT_EXTENSION } from "./compile.mjs";
import { createVenv, python } from "./jupyter.mjs";

/** Writes a wheel with the built extension alone into that folder. */
export async function buildWheel(destination) {
  await createVenv();
  const stage = mkdtempSync(join(tmpdir(), "hop-inspector-wheel-"));
  try {
    cpSync(inRoot(BUILT_EXTENSION), join(stage, "labextension"), { recursive: true });
    cpSync(inRoot("scripts", "wheel", "install.json"), join(stage, "labextension", "install.json"));
    cpSync(inRoot("scripts", "wheel", "pyproject.toml"), join(stage, "pyproject.toml"));
    for (const name of ["LICENSE", "NOTICE"]) cpSync(inRoot(name), join(stage, name));
    await run(python("-m", "pip", "wheel", "--disable-pip-version-check", "--wheel-dir", destination, stage));
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
