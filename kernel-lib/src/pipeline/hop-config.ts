import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InspectorError, unlessFaulty } from "../errors";
import { fileName } from "../protocol/labels";
import { member, readJsonFile, text } from "./json-file";

export interface RegisteredProject {
  name: string;
  /** May hold variables, and may be relative to Hop's own folder. */
  home: string;
  configFilename: string;
}

export interface RegisteredEnvironment {
  name: string;
  projectName?: string;
  /** The environment in the project's own file whose defaults come before its files. */
  embeddedName?: string;
  files: string[];
  purpose?: string;
}

/** What a Hop installation knows in its hop-config.json. */
export interface HopConfig {
  variables: [string, string][];
  projects: RegisteredProject[];
  environments: RegisteredEnvironment[];
  defaultProject?: string;
  defaultEnvironment?: string;
  defaultProjectConfigFile?: string;
}

/** Without a value, it takes the variable away. */
export type VariableSetting = [name: string, value: string | undefined];

export const PROJECT_CONFIG = "project-config.json";

export function readHopConfig(configFolder: string | undefined): HopConfig {
  const file = configFolder && join(configFolder, "hop-config.json");
  const config = file && existsSync(file) ? readJsonFile(file) : {};
  const registry = member(config, "projectsConfig");
  return {
    variables: describedVariables(config),
    defaultProject: text(registry, "defaultProject"),
    defaultEnvironment: text(registry, "defaultEnvironment"),
    defaultProjectConfigFile: text(registry, "defaultProjectConfigFile"),
    projects: list(registry, "projectConfigurations").map((project) => ({
      name: text(project, "projectName") ?? "",
      home: text(project, "projectHome") ?? "",
      configFilename: text(project, "configFilename") ?? PROJECT_CONFIG,
    })),
    environments: list(registry, "lifecycleEnvironments").map((environment) => ({
      name: text(environment, "name") ?? "",
      projectName: text(environment, "projectName"),
      purpose: text(environment, "purpose"),
      embeddedName: text(environment, "embeddedEnvironmentName"),
      files: list(environment, "configurationFiles").map(String),
    })),
  };
}

/** By Hop's configuration, or by the environment's own file. Hop saves the purpose in its user's language. */
export function isProduction(
  environment: string | undefined,
  { hopConfigFolder, workingFolder }: { hopConfigFolder?: string; workingFolder: string },
): boolean {
  if (!environment) return false;
  const file = resolve(workingFolder, environment);
  const { environments } = readHopConfig(hopConfigFolder);
  const named = environments.filter(({ name }) => name.toLowerCase() === environment.toLowerCase());
  const sharing = environments.filter(({ files }) => files.some((own) => fileName(own) === fileName(file)));
  const purposes =
    named.length > 0
      ? named.map(({ purpose }) => purpose)
      : [unlessFaulty(() => text(readJsonFile(file), "purpose")), ...sharing.map(({ purpose }) => purpose)];
  return purposes.some((purpose) => /^\s*produ/i.test(purpose ?? ""));
}

/** The `variables` list that Hop's configuration, project and environment files share. */
export function variableSettings(owner: unknown): VariableSetting[] {
  return list(owner, "variables").flatMap((variable): VariableSetting[] => {
    const [name, value] = [text(variable, "name"), member(variable, "value")];
    return name ? [[name, value === undefined || value === null ? undefined : String(value)]] : [];
  });
}

/** The variables that have a value. */
export function describedVariables(owner: unknown): [string, string][] {
  return variableSettings(owner).filter((setting): setting is [string, string] => setting[1] !== undefined);
}

/** The environments in a project's own file, by name, each with the defaults of its variables. */
export function embeddedEnvironments(project: unknown): Map<string, VariableSetting[]> {
  const defaultsOf = (environment: unknown): VariableSetting[] =>
    ["variables", "mandatoryVariables", "secretVariables"]
      .flatMap((key) => list(environment, key))
      .flatMap((variable): VariableSetting[] => {
        const name = text(variable, "name")?.trim();
        return name ? [[name, String(member(variable, "defaultValue") ?? "")]] : [];
      });
  return new Map(
    list(project, "embeddedEnvironments").flatMap((environment) => {
      const name = text(environment, "name");
      return name ? [[name, defaultsOf(environment)] as const] : [];
    }),
  );
}

function list(owner: unknown, key: string): unknown[] {
  const value = member(owner, key) ?? [];
  if (!Array.isArray(value)) throw new InspectorError(`"${key}" in Hop's configuration must be a list.`);
  return value;
}
