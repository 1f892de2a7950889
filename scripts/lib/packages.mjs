import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inRoot, npm, root, run, ScriptError } from "./commands.mjs";

const RECORD = join("node_modules", ".package-lock.json");

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function checkNodeVersion() {
  const least = readJson(inRoot("package.json")).engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(least, "en", { numeric: true }) < 0) {
    throw new ScriptError(
      `Hop Inspector needs Node ${least} or later, and this is ${process.versions.node}.`,
    );
  }
}

/** Compares the lock file with npm's own record of what it has installed. */
function isInstalled() {
  const record = inRoot(RECORD);
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(inRoot("package-lock.json")).packages).every(
    ([path, { version, optional }]) =>
      !path.includes("node_modules") || (installed[path] ? installed[path].version === version : optional),
  );
}

const install = (verb, cwd) => run(npm(...verb, "--include=dev", "--no-audit", "--no-fund"), { cwd });

/** node-gyp's makefiles cannot compile sqlite3 in a path that has a space. */
async function installElsewhere() {
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-install-"));
  try {
    // npm runs scripts/prepare.mjs there.
    for (const path of ["package.json", "package-lock.json", join("extension", "package.json"), "scripts"]) {
      cpSync(inRoot(path), join(folder, path), { recursive: true });
    }
    await install(["ci"], folder);
    const record = join(folder, RECORD);
    for (const modules of [join("extension", "node_modules"), "node_modules"]) {
      const source = join(folder, modules);
      const options = { recursive: true, verbatimSymlinks: true, filter: (path) => path !== record };
      if (existsSync(source)) cpSync(source, inRoot(modules), options);
    }
    // Last, so that a copy that was broken off does not pass for an installation.
    cpSync(record, inRoot(RECORD));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function installPackages() {
  checkNodeVersion();
  if (isInstalled()) return;
  console.log("Installing npm packages. Where sqlite3 must be compiled, this takes a few minutes.");
  // `npm ci` would throw away what is compiled already.
  if (existsSync(inRoot("node_modules"))) await install(["install", "--no-save"], root);
  else if (/\s/.test(root) && process.platform !== "win32") await installElsewhere();
  else await install(["ci"], root);
}
