import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { readHopConfig } from "../../pipeline/hop-config";
import type { PipelineSource } from "../../pipeline/load";
import { type Code, literal } from "../../protocol/cell-code";
import type { PipelineSettings } from "../../protocol/pipeline-panel";
import { currentSurroundings, type LoadOptions, sourceFor } from "../pipeline-source";

/** The options of `loadPipeline` that give this source, but for its inputs. Defaults are left out. */
export function optionsOf(source: PipelineSource): LoadOptions {
  const { project, environment, parameters, variables, timeZone, locale } = source;
  const usual = sourceFor(source.file, {}, currentSurroundings());
  const unlessEmpty = <T extends object>(values: T): T | undefined =>
    Object.keys(values).length > 0 ? values : undefined;
  return {
    project,
    environment,
    parameters: unlessEmpty(parameters),
    variables: unlessEmpty(variables),
    timeZone: timeZone === usual.timeZone ? undefined : timeZone,
    locale: locale === usual.locale ? undefined : locale,
    ...source.data,
  };
}

export function hasInputs({ inputs = {} }: PipelineSource): boolean {
  return Object.keys(inputs).length > 0;
}

export function withSettings(
  source: PipelineSource,
  { environment = source.environment, parameters = {} }: PipelineSettings,
): PipelineSource {
  const kept = Object.entries(source.parameters).filter(([name]) => !Object.hasOwn(parameters, name));
  const options = {
    ...optionsOf(source),
    environment: environment || undefined,
    parameters: Object.fromEntries([
      ...kept,
      ...Object.entries(parameters).filter(([, value]) => value !== ""),
    ]),
  };
  const surroundings = { ...currentSurroundings(), workingFolder: source.workingFolder };
  return { ...sourceFor(source.file, options, surroundings), inputs: source.inputs };
}

/** The file of an environment that Hop does not know by name. */
export function environmentFile({
  environment,
  hopConfigFolder,
  workingFolder,
}: PipelineSource): string | undefined {
  const isNamed = readHopConfig(hopConfigFolder).environments.some(({ name }) => name === environment);
  return environment === undefined || isNamed ? undefined : resolve(workingFolder, environment);
}

/**
 * The expression that loads a source. A secret is taken from the process's environment instead.
 * `folder` is the source's working folder, from the Jupyter server's root.
 */
export function loadCode(source: PipelineSource, secretNames: readonly string[], folder: string): Code {
  const pathCode = (file: string): Code => {
    const near = relative(source.workingFolder, file);
    const path = posix.join(folder, near.replaceAll(sep, "/"));
    return isAbsolute(near) || path.split("/")[0] === ".." ? literal(file) : [{ path }];
  };
  const textsCode = (texts: object): string => {
    const members = Object.entries(texts).map(([name, value]) => {
      if (!secretNames.includes(name)) return literal({ [name]: value }).slice(2, -2);
      // Unset, it fails the cell, where an empty text would quietly mean the default.
      return `${literal({ [name]: 0 }).slice(2, -3)}process.env[${literal(name)}]!`;
    });
    return `{ ${members.join(", ")} }`;
  };
  const members = Object.entries(optionsOf(source)).flatMap(([name, value]): Code[] => {
    if (value === undefined) return [];
    const file = name === "project" ? source.project : name === "environment" && environmentFile(source);
    const isTexts = name === "parameters" || name === "variables";
    return [[`${name}: `, file ? pathCode(file) : isTexts ? textsCode(value) : literal(value)].flat()];
  });
  if (hasInputs(source)) members.push("inputs /* as in the cell that loaded it */");
  const options = members.flatMap((member, index) => [index === 0 ? ", { " : ", ", member]);
  return ["loadPipeline(", pathCode(source.file), ...options, options.length > 0 ? " })" : ")"].flat();
}
