import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { exitCodeOf, isRoot, run, ScriptError, succeeds, tool } from "./commands.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

function findOnPath() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

async function installFromDebian() {
  if (!isRoot || !succeeds(["apt-get", "--version"])) return undefined;
  console.log("Installing Debian's Chromium.");
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await exitCodeOf(["apt-get", "update", "-qq"], { env });
  await exitCodeOf(["apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium"], { env });
  return findOnPath();
}

/** The path of a Chromium, installed first if there is none. */
export async function findChromium() {
  const setting = process.env.HOP_INSPECTOR_CHROMIUM;
  if (setting && !existsSync(setting))
    throw new ScriptError(`HOP_INSPECTOR_CHROMIUM names no file: ${setting}`);
  const found = setting || findOnPath();
  if (found) return found;

  const { chromium } = await import("@playwright/test");
  const playwrights = chromium.executablePath();
  if (existsSync(playwrights)) return playwrights;
  const debians = await installFromDebian();
  if (debians) return debians;
  await run(tool("@playwright/test/cli.js", "install", "--no-shell", "chromium"));
  return playwrights;
}
