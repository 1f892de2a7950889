import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { userEnvironment } from "../../apache-hop/server/chosen-hop";
import { installedVersion } from "../../apache-hop/server/installation";
import { mapValues, pickBy } from "../../collections";
import { UsageError, withContext } from "../../errors";
import { dataFormatOf, requireApplicable } from "../../pipeline/data-file";
import { fileInput } from "../../pipeline/inputs";
import { launchProperties } from "../../pipeline/java-properties";
import type { PipelineSource } from "../../pipeline/load";
import { ArchiveFolder } from "../../sharing/archive-folder";
import { DATA_OPTION_NAMES, type SourceOptions } from "./load-options";

/** What a pipeline takes from the process that loads it. */
export type Surroundings = Pick<
  PipelineSource,
  "workingFolder" | "hopConfigFolder" | "hopHome" | "hopVersion" | "javaProperties" | "timeZone" | "locale"
>;

export function currentSurroundings(): Surroundings {
  const environment = userEnvironment();
  const hopHome = environment.HOP_HOME ? resolve(environment.HOP_HOME) : undefined;
  const javaProperties = launchProperties(environment);
  const {
    HOP_CONFIG_FOLDER,
    "user.timezone": zone,
    "user.language": language,
    "user.country": country,
  } = javaProperties;
  // Hop starts a relative folder at its own.
  const configFolders = HOP_CONFIG_FOLDER
    ? [resolve(hopHome ?? "", HOP_CONFIG_FOLDER), resolve(HOP_CONFIG_FOLDER)]
    : [hopHome && join(hopHome, "config")];
  const usual = new Intl.DateTimeFormat().resolvedOptions();
  const timeZone = usual.timeZone && usual.timeZone !== "Etc/Unknown" ? usual.timeZone : "UTC";
  const locale = new Intl.Locale(usual.locale === "und" ? "en-US" : usual.locale);
  const javaLocale = [language || locale.language, country ?? locale.region].filter(Boolean).join("-");
  return {
    workingFolder: process.cwd(),
    hopConfigFolder: configFolders.find((folder) => folder && existsSync(folder)) ?? configFolders[0],
    hopHome,
    hopVersion: hopHome && installedVersion(hopHome),
    javaProperties,
    timeZone: zone ? withContext("-Duser.timezone", () => regional("timeZone", zone)) : timeZone,
    locale:
      language || country
        ? withContext("-Duser.language", () => regional("locale", javaLocale))
        : locale.baseName,
  };
}

export function sourceFor(
  file: string,
  options: Omit<SourceOptions, "inputs"> & { inputs?: Record<string, unknown> },
  surroundings: Surroundings,
): PipelineSource {
  const here = ArchiveFolder.around(surroundings.workingFolder);
  const locate = (path: string): string => {
    const absolute = resolve(surroundings.workingFolder, path);
    return here?.locate(absolute) ?? absolute;
  };
  const data = pickBy(options, (value, name) => DATA_OPTION_NAMES.includes(name) && value !== undefined);
  requireApplicable(file, data);
  const source: PipelineSource = {
    ...surroundings,
    ...(dataFormatOf(file) && { data }),
    file: locate(file),
    project: options.project && locate(options.project),
    environment: options.environment,
    ...(options.sandbox && { sandbox: options.sandbox }),
    ...(Object.keys(options.paths ?? {}).length > 0 && { paths: options.paths }),
    parameters: mapValues(options.parameters ?? {}, String),
    variables: mapValues(options.variables ?? {}, String),
    inputs: Object.fromEntries(
      Object.entries(options.inputs ?? {}).flatMap(([name, given]) =>
        typeof given === "string" ? [[name, fileInput(locate(given))]] : [],
      ),
    ),
  };
  return {
    ...source,
    ...ArchiveFolder.around(dirname(source.file))?.settingsFor(source),
    ...(options.hopVersion && { hopVersion: options.hopVersion }),
    ...(options.timeZone && { timeZone: regional("timeZone", options.timeZone) }),
    ...(options.locale && { locale: regional("locale", options.locale) }),
  };
}

function regional(option: "timeZone" | "locale", name: string): string {
  try {
    if (option === "locale") return new Intl.Locale(name.replaceAll("_", "-")).baseName;
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    throw new UsageError(`There is no ${option === "locale" ? "locale" : "time zone"} "${name}".`);
  }
}
