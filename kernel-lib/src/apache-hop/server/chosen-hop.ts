import { existsSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { attempt, InspectorError } from "../../errors";
import { readJsonFile, text } from "../../pipeline/json-file";
import type { FoundHop } from "../../protocol/pipeline-panel";
import { PRIVATE_FILE } from "../../system/private-folder";
import { configFolder } from "../../system/user-config";
import { writeWhole } from "../../system/whole-file";
import {
  foldersOnPath,
  HOW_TO_ADD_HOP,
  installedVersion,
  isHop,
  JAVA,
  type ProcessEnvironment,
} from "./installation";

const HOP_FOLDER = /^(apache[-_ ]?)?hop(\b|_|\d)/i;
/** Below such a folder: where Hop's archive and the package managers put it. */
const INNER = ["", "hop", "current", "libexec"];
const PROJECT_MARKS = ["project-config.json", ".git"];

const choiceFile = (): string => join(configFolder(), "hop.json");

/** This process's environment. Where it has no HOP_HOME, not even an empty one, the Hop that the user chose. */
export function userEnvironment(): ProcessEnvironment {
  if (process.env.HOP_HOME !== undefined || !existsSync(choiceFile())) return { ...process.env };
  const choice = readJsonFile(choiceFile());
  const java = text(choice, "java");
  return { ...(java && { HOP_JAVA_HOME: java }), ...process.env, HOP_HOME: text(choice, "folder") };
}

export async function chooseHop(given: string, java?: string): Promise<FoundHop> {
  const folder = [resolve(given), resolve(given, "hop")].find(isHop);
  if (!folder) throw new InspectorError(`${resolve(given)} is no Apache Hop: it has no hop-server.sh.`);
  if (java && !existsSync(join(java, "bin", JAVA)))
    throw new InspectorError(`${resolve(java)} is no Java: it has no ${join("bin", JAVA)}.`);
  const choice = { version: 1, folder, java: java && resolve(java) };
  await writeWhole(choiceFile(), JSON.stringify(choice, undefined, 2), { mode: PRIVATE_FILE });
  return { folder, version: installedVersion(folder) ?? "of an unknown version" };
}

export function forgetHop(): Promise<void> {
  return rm(choiceFile(), { force: true });
}

/** The installations in the usual places, newest first. They are only ever offered. */
export function hopsFound(environment: ProcessEnvironment, platform = process.platform): FoundHop[] {
  const named = usualPlaces(environment, platform).flatMap((place) =>
    (attempt(() => readdirSync(place)) ?? []).flatMap((name) =>
      HOP_FOLDER.test(name) ? join(place, name) : [],
    ),
  );
  const isProject = (folder: string): boolean => PROJECT_MARKS.some((mark) => existsSync(join(folder, mark)));
  const folders = [
    ...named.flatMap((folder) => (isProject(folder) ? [] : INNER.map((inner) => join(folder, inner)))),
    ...foldersOnPath(environment),
  ].filter((folder) => isHop(folder) && !isProject(folder));
  return [...new Map(folders.map((folder) => [realpathSync(folder), folder])).values()]
    .flatMap((folder) => {
      const version = installedVersion(folder);
      return version ? { folder, version } : [];
    })
    .sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));
}

export function howToAddHop(environment: ProcessEnvironment): string {
  const [found] = hopsFound(environment);
  if (!found) return HOW_TO_ADD_HOP;
  const accept = `useHop(${JSON.stringify(found.folder)})`;
  return `Apache Hop ${found.version} is on this machine. To use it from now on: ${accept}. For another one: ${HOW_TO_ADD_HOP}`;
}

function usualPlaces(environment: ProcessEnvironment, platform: NodeJS.Platform): string[] {
  const { HOME, USERPROFILE, ProgramFiles, LOCALAPPDATA, SystemDrive } = environment;
  const below = (folder: string | undefined, ...names: string[]): string[] =>
    folder ? names.map((name) => join(folder, name)) : [];
  const own = ["", "Downloads", "Desktop", "Documents", "Applications", "apps", "opt", "tools"];
  if (platform === "win32") {
    return [
      ...below(USERPROFILE, ...own, "scoop/apps"),
      ...below(ProgramFiles, "", "Apache"),
      ...below(LOCALAPPDATA, "Programs"),
      ...below(SystemDrive && `${SystemDrive}/`, "", "Apache", "apps", "tools"),
    ];
  }
  // On macOS, a look into these three makes the system ask the user for permission.
  if (platform === "darwin") {
    const open = own.filter((name) => !/^(Downloads|Desktop|Documents)$/.test(name));
    return [
      ...below(HOME, ...open),
      "/Applications",
      "/opt",
      "/opt/homebrew/opt",
      "/usr/local",
      "/usr/local/opt",
    ];
  }
  return [...below(HOME, ...own, ".local/share", ".local/opt"), "/opt", "/usr/local", "/usr/share", "/srv"];
}
