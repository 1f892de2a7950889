import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { InspectorError } from "../../errors";

export type ProcessEnvironment = Readonly<Record<string, string | undefined>>;

export const HOW_TO_ADD_HOP =
  "Set HOP_HOME to the folder of an Apache Hop 2.15 or later, and HOP_JAVA_HOME if its Java is not the default.";

export const JAVA = process.platform === "win32" ? "java.exe" : "java";
const LAUNCHER = "hop-server.sh";
/** The launcher hands these from the environment to Java. */
const PASSED_ON = ["HOP_PASSWORD_ENCODER_PLUGIN", "HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE"];

/** How to start an installation's Java. */
export interface Installation {
  readonly java: string;
  /** They may hold a key, so they belong in a private file. */
  readonly options: readonly string[];
  /** Java expands its wildcards only on the command line. */
  readonly classPath: string;
  readonly environment: ProcessEnvironment;
}

export function hasHop({ HOP_HOME }: ProcessEnvironment): boolean {
  return Boolean(HOP_HOME);
}

export function isHop(folder: string): boolean {
  return existsSync(join(folder, LAUNCHER));
}

/**
 * Takes the class path and the module options from Hop's launcher, without running it. That would put the
 * AES key on a command line, start in Hop's folder, and let hop-env.sh point it at the user's configuration.
 */
export function findInstallation(environment: ProcessEnvironment): Installation {
  const home = resolve(environment.HOP_HOME ?? "");
  if (!isHop(home))
    throw new InspectorError(`HOP_HOME is ${home}, which is no Apache Hop: it has no ${LAUNCHER}.`);
  const launcher = readFileSync(join(home, LAUNCHER), "utf8").replace(/^\s*#.*/gm, "");
  const modules = [...launcher.matchAll(/(--add-(?:opens|exports))[ =]([\w./]+=[\w-]+)/g)];
  const sparkPack =
    environment.HOP_SPARK_CLIENT_VERSION && `lib/spark-clients/${environment.HOP_SPARK_CLIENT_VERSION}`;
  const libraries = [...new Set(launcher.match(/\blib\/[\w-]+(?=\/\*)/g))].map((library) =>
    library === "lib/spark-client" && sparkPack && existsSync(join(home, sparkPack)) ? sparkPack : library,
  );
  const system = process.platform === "win32" ? "win64" : process.platform === "darwin" ? "osx" : "linux";
  const swt = join(
    "lib/swt",
    system,
    system === "win64" ? "" : process.arch === "arm64" ? "arm64" : "x86_64",
  );
  const inHome = (folders: string): string =>
    folders
      .split(",")
      .map((folder) => resolve(home, folder.trim()))
      .join(",");
  const javaHome = environment.HOP_JAVA_HOME || environment.JAVA_HOME;
  return {
    java: javaHome ? resolve(javaHome, "bin", JAVA) : javaOnPath(environment),
    environment,
    classPath: [...libraries, swt].map((library) => join(home, library, "*")).join(delimiter),
    options: [
      ...(environment.HOP_OPTIONS || "-Xmx2048m").split(/\s+/).filter(Boolean),
      ...modules.map(([, option, value]) => `${option}=${value}`),
      ...PASSED_ON.flatMap((name) => (environment[name] ? `-D${name}=${environment[name]}` : [])),
      `-DHOP_PLUGIN_BASE_FOLDERS=${inHome(environment.HOP_PLUGIN_BASE_FOLDERS || "plugins")}`,
      `-DHOP_SHARED_JDBC_FOLDERS=${inHome(environment.HOP_SHARED_JDBC_FOLDERS || "lib/jdbc")}`,
    ],
  };
}

/** The folders of the PATH, without those that are relative, and so might be a project's. */
export function foldersOnPath({ PATH, Path }: ProcessEnvironment): string[] {
  return (PATH ?? Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

/** By its full path, since Windows would look in the working folder first. */
function javaOnPath(environment: ProcessEnvironment): string {
  const candidates = foldersOnPath(environment).map((folder) => join(folder, JAVA));
  return candidates.find((path) => existsSync(path)) ?? join(dirname(process.execPath), JAVA);
}

/** The code of an installation: all that tells one release of Hop, a plugin or a driver from another. */
export interface Release {
  /** Such as "2.19.0". */
  readonly version: string;
  /** Each library's path, size and time. */
  readonly libraries: readonly string[];
  /** The -D options of HOP_OPTIONS, which may hold secrets. */
  readonly properties: readonly string[];
}

/** Undefined without an installation. */
export function releaseOf(environment: ProcessEnvironment): Release | undefined {
  if (!hasHop(environment)) return undefined;
  const { HOP_HOME = "", HOP_PLUGIN_BASE_FOLDERS, HOP_SHARED_JDBC_FOLDERS, HOP_OPTIONS = "" } = environment;
  const folders = ["lib", HOP_PLUGIN_BASE_FOLDERS || "plugins", HOP_SHARED_JDBC_FOLDERS || "lib"]
    .flatMap((list) => list.split(","))
    .map((folder) => resolve(HOP_HOME, folder.trim()));
  const libraries = [...new Set(folders)].flatMap(librariesIn);
  return {
    version: installedVersion(HOP_HOME) ?? "of an unknown version",
    libraries,
    properties: HOP_OPTIONS.split(/\s+(?=-)/).filter((option) => option.startsWith("-D")),
  };
}

export function installedVersion(home: string): string | undefined {
  const folder = join(home, "lib", "core");
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  return /^hop-(?:engine|core)-(\d+\.\d\S*)\.jar$/m.exec(names.join("\n"))?.[1];
}

function librariesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /(\.jar|\bversion\.xml)$/.test(path))
    .sort()
    .map((path) => {
      const stats = statSync(join(folder, path), { throwIfNoEntry: false });
      return `${path} ${stats?.size} ${stats?.mtimeMs}`;
    });
}
