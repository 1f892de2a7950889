import { existsSync, readFileSync } from "node:fs";
import { inRoot, npm, run, ScriptError } from "./commands.mjs";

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
  const record = inRoot("node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(inRoot("package-lock.json")).packages).every(
    ([path, { version, optional }]) =>
      !path.includes("node_modules") || (installed[path] ? installed[path].version === version : optional),
  );
}

export async function installPackages() {
  checkNodeVersion();
  if (isInstalled()) return;
  console.log("Installing npm packages. Where sqlite3 must be compiled, this takes a few minutes.");
  // `npm ci` would throw away what is compiled already.
  const verb = existsSync(inRoot("node_modules")) ? ["install", "--no-save"] : ["ci"];
  await run(npm(...verb, "--include=dev", "--no-audit", "--no-fund"));
}
