import { existsSync } from "node:fs";
import { join } from "node:path";
import { pickBy } from "../../collections";
import { readJsonFile } from "../../pipeline/json-file";
import type { LoadedPipeline } from "../../pipeline/load";
import type { CloneObject } from "../clone/clone-metadata";
import { type Installation, releaseOf } from "./installation";

/** They would lead Hop back to the user's own folders. */
const NOT_INHERITED = /^HOP_(PROJECT_NAME|ENVIRONMENT_NAME|(METADATA|CONFIG|AUDIT)_FOLDER)$/;
/** A project may not choose the code that Java loads, and its other folders travel with each run. */
export const NOT_FROM_PROJECT =
  /^HOP_((JAVA_)?HOME|OPTIONS|PLUGIN_(BASE_FOLDERS|CLASSES)|SHARED_JDBC_FOLDERS?|(DATASETS|UNIT_TESTS)_FOLDER)$/;
const LINEAGE = "HOP_LINEAGE_ENABLED";
/** Databases that live on in the JVM, with their tables or their locks, after the last connection. */
const LASTING_DATABASE = /DB_CLOSE_DELAY|hsqldb|hypersonic|derby|cache=shared|:memory:\w/i;
const FILE_SYSTEM_KIND = /ConnectionDefinition$|vfs/i;

/** All that a JVM cannot change once it has started. It holds secrets. */
export interface Launch extends Installation {
  readonly workingFolder: string;
  /** A copy of the user's hop-config.json, for the plugins' settings, without its projects. */
  readonly configuration: object;
  /** What it loads once: its libraries, and the connections to file systems. */
  readonly loaded: unknown;
  /** Whether a run leaves nothing in it that a sweep cannot remove. */
  readonly isReusable: boolean;
}

export function launchOf(
  { java, classPath, options, environment }: Installation,
  { source, variables }: LoadedPipeline,
  metadata: readonly CloneObject[],
  /** A normal run is observed: it may report to the user's lineage sinks. */
  { isObserved, isLocal }: { isObserved: boolean; isLocal: boolean },
): Launch {
  const { language, region = "" } = new Intl.Locale(source.locale);
  const original = source.hopConfigFolder && join(source.hopConfigFolder, "hop-config.json");
  const reports = isObserved && variables.get(LINEAGE)?.toUpperCase() === "Y";
  // Hop reads some of its own variables only as system properties, which these become.
  const own = new Map(
    variables
      .entries()
      .filter(([name]) => /^HOP_/.test(name) && !NOT_INHERITED.test(name) && !NOT_FROM_PROJECT.test(name)),
  ).set(LINEAGE, reports ? "Y" : "N");
  const resolved = (isOfKind: (kind: string) => boolean): string[] =>
    metadata.flatMap(({ kind, content }) =>
      isOfKind(kind) ? variables.fork().resolveIfPossible(JSON.stringify(content)) : [],
    );
  return {
    java,
    classPath,
    options: [
      ...options,
      `-Duser.timezone=${source.timeZone}`,
      `-Duser.language=${language}`,
      `-Duser.country=${region}`,
    ],
    environment: pickBy(environment, (_, name) => !NOT_INHERITED.test(name)),
    // So a relative path means the same on both engines.
    workingFolder: source.workingFolder,
    configuration: {
      ...(original && existsSync(original) ? (readJsonFile(original) as object) : {}),
      projectsConfig: { enabled: false },
      variables: [...own.keys()].sort().map((name) => ({ name, value: own.get(name) })),
    },
    loaded: [releaseOf(environment), resolved((kind) => FILE_SYSTEM_KIND.test(kind))],
    isReusable:
      isLocal &&
      !reports &&
      !resolved((kind) => kind === "rdbms").some((text) => LASTING_DATABASE.test(text)),
  };
}
