import { existsSync } from "node:fs";
import { join } from "node:path";
import { InspectorError } from "../errors";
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
  files: string[];
}

/** What a Hop installation knows in its hop-config.json. */
export interface HopConfig {
  variables: [string, string][];
  projects: RegisteredProject[];
  environments: RegisteredEnvironment[];
}

export const PROJECT_CONFIG = "project-config.json";

export function readHopConfig(configFolder: string | undefined): HopConfig {
  const file = configFolder && join(configFolder, "hop-config.json");
  const config = file && existsSync(file) ? readJsonFile(file) : {};
  const registry = member(config, "projectsConfig");
  return {
    variables: describedVariables(config),
    projects: list(registry, "projectConfigurations").map((project) => ({
      name: text(project, "projectName") ?? "",
      home: text(project, "projectHome") ?? "",
      configFilename: text(project, "configFilename") ?? PROJECT_CONFIG,
    })),
    environments: list(registry, "lifecycleEnvironments").map((environment) => ({
      name: text(environment, "name") ?? "",
      projectName: text(environment, "projectName"),
      files: list(environment, "configurationFiles").map(String),
    })),
  };
}

/** The `variables` list that Hop's configuration, project and environment files share. */
export function describedVariables(owner: unknown): [string, string][] {
  return list(owner, "variables").flatMap((variable): [string, string][] => {
    const [name, value] = [text(variable, "name"), member(variable, "value")];
    return name && value !== undefined && value !== null ? [[name, String(value)]] : [];
  });
}

function list(owner: unknown, key: string): unknown[] {
  const value = member(owner, key) ?? [];
  if (!Array.isArray(value)) throw new InspectorError(`"${key}" in Hop's configuration must be a list.`);
  return value;
}
