import { statSync } from "node:fs";
import { resolve } from "node:path";
import { mapValues } from "../../collections";
import { readHopConfig } from "../../pipeline/hop-config";
import { inputFiles } from "../../pipeline/inputs";
import type { PipelineSource } from "../../pipeline/load";
import { TAKEN_OUT } from "../../pipeline/secret-names";
import { secretMask } from "../../pipeline/secret-text";
import { portablePath } from "../../pipeline/source-paths";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { type Code, literal } from "../../protocol/cell-code";
import type { SourceOptions } from "./load-options";
import { currentSurroundings, sourceFor } from "./pipeline-source";

/** The options of `loadPipeline` that give this source, but for inputs that are no files. Defaults are left out. */
export function optionsOf(source: PipelineSource): SourceOptions {
  const { project, environment, parameters, variables, timeZone, locale, hopVersion } = source;
  const usual = sourceFor(source.file, {}, currentSurroundings());
  const unlessEmpty = <T extends object>(values: T): T | undefined =>
    Object.keys(values).length > 0 ? values : undefined;
  return {
    project,
    environment,
    parameters: unlessEmpty(parameters),
    variables: unlessEmpty(variables),
    paths: source.paths,
    timeZone: timeZone === usual.timeZone ? undefined : timeZone,
    locale: locale === usual.locale ? undefined : locale,
    hopVersion: hopVersion === usual.hopVersion ? undefined : hopVersion,
    inputs: unlessEmpty(
      mapValues(inputFiles(source.inputs), (file) => portablePath(source.workingFolder, file)),
    ),
    ...source.data,
  };
}

/** The option `paths` without the credentials that an address in it may hold. */
export function savedPaths({ paths }: PipelineSource): SourceOptions["paths"] {
  const mask = secretMask([], TAKEN_OUT);
  return paths && Object.fromEntries(Object.entries(paths).map((pair) => pair.map(mask)));
}

/** Whether it was given layers or rows, which no options can spell. */
export function hasInputs({ inputs = {} }: PipelineSource): boolean {
  return Object.values(inputs).some(({ content }) => !("file" in content));
}

/** The file of an environment that Hop does not know by name. */
export function environmentFile(source: PipelineSource): string | undefined {
  const file = source.environment && resolve(source.workingFolder, source.environment);
  const isNamed = readHopConfig(source.hopConfigFolder).environments.some(
    ({ name }) => name === source.environment,
  );
  return file && !isNamed && statSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}

/**
 * The first argument of a call on this source, with paths from its working folder.
 * A secret is taken from the process's environment instead.
 */
export function loadCode(source: PipelineSource, isSecret: (name: string, value: string) => boolean): Code {
  const pathCode = (file: string): Code => [{ path: portablePath(source.workingFolder, file) }];
  const textsCode = (texts: Record<string, string>): string => {
    const members = Object.entries(texts).map(([name, value]) => {
      const member = literal({ [name]: value }).slice(2, -2);
      // Unset, it fails the cell, where an empty text would quietly mean the default.
      return isSecret(name, value)
        ? `${member.slice(0, -literal(value).length)}process.env[${literal(name)}]!`
        : member;
    });
    return `{ ${members.join(", ")} }`;
  };
  const saved: SourceOptions = { ...optionsOf(source), paths: savedPaths(source) };
  const members = Object.entries(saved).flatMap(([name, value]): Code[] => {
    if (value === undefined || name === "inputs") return [];
    const file = name === "project" ? source.project : name === "environment" && environmentFile(source);
    const isTexts = name === "parameters" || name === "variables";
    return [[`${name}: `, file ? pathCode(file) : isTexts ? textsCode(value) : literal(value)].flat()];
  });
  const files = Object.entries(inputFiles(source.inputs)).flatMap(([name, file]) =>
    [`${literal(name)}: `, pathCode(file), ", "].flat(),
  );
  if (hasInputs(source)) members.push("inputs /* as in the cell that loaded it */");
  else if (files.length > 0) members.push(["inputs: { ", ...files.slice(0, -1), " }"]);
  const { action } = source;
  if (members.length === 0 && !action) return pathCode(source.file);
  const options = members.flatMap((member, index) => [index === 0 ? ", { " : ", ", member]);
  const given = [pathCode(source.file), ...options, members.length > 0 ? " }" : ""].flat();
  if (!action)
    return [isWorkflowFile(source.file) ? "await loadWorkflow(" : "await loadPipeline(", ...given, ")"];
  const { path, round } = action;
  const sought = [path.length > 1 ? path : path[0], ...(round > 1 ? [{ round }] : [])]
    .map(literal)
    .join(", ");
  return ["(await loadWorkflow(", ...given, `)).pipeline(${sought})`];
}
