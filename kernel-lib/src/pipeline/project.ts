import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { InspectorError } from "../errors";
import {
  embeddedEnvironments,
  type HopConfig,
  PROJECT_CONFIG,
  readHopConfig,
  type RegisteredEnvironment,
  type VariableSetting,
  variableSettings,
} from "./hop-config";
import { startingVariables } from "./java-properties";
import { member, readJsonFile, text } from "./json-file";
import { localPath, resolvePath } from "./paths";
import { type ProjectPlace, type ProjectRequest, Projects } from "./project-choice";
import { Variables } from "./variables";

export interface Project {
  readonly home?: string;
  /** The project's settings. The file need not exist. */
  readonly configFile?: string;
  /** The files that its variables come from. They need not exist. */
  readonly files: string[];
  /** The name of the environment in use, which may be Hop's default. */
  readonly environment?: string;
  /** The names of its own environments, or of all that Hop knows if it has none. */
  readonly environments: string[];
  /** The variables of Java, Hop's configuration, parent projects, environment and project: the later wins. */
  readonly variables: Map<string, string>;
  readonly metadataFolders: string[];
  /** Sentences on what is absent here, for errors about a variable or metadata object. */
  readonly hints: string[];
}

const PROJECT_FOLDERS = [
  ["unitTestsBasePath", "HOP_UNIT_TESTS_FOLDER", "${PROJECT_HOME}"],
  ["dataSetsCsvFolder", "HOP_DATASETS_FOLDER", "${PROJECT_HOME}/datasets"],
];

export function loadProject(request: ProjectRequest): Project {
  // An archive loads as it did for its sender, whatever Hop the recipient has.
  const own = request.inherited
    ? { ...request, hopConfigFolder: undefined, javaProperties: undefined }
    : request;
  return new ProjectLoader(own, readHopConfig(own.hopConfigFolder)).load();
}

class ProjectLoader {
  private readonly metadataFolders: string[] = [];
  private readonly hints: string[] = [];
  private readonly files: string[] = [];
  private readonly values: Map<string, string>;
  private readonly variables: Variables;
  private readonly projects: Projects;

  constructor(
    private readonly request: ProjectRequest,
    private readonly config: HopConfig,
  ) {
    this.values = startingVariables(request, config.variables);
    this.variables = new Variables(this.values);
    this.projects = new Projects(request, config, this.variables);
  }

  load(): Project {
    const { project, environment } = this.projects.choose();
    const content = project && settingsOf(project);
    const embedded = embeddedEnvironments(content);
    const applyEnvironment = (): void => this.applyEnvironment(environment, embedded, project?.home);
    if (project) {
      this.applyProject(project, content, [], applyEnvironment);
    } else {
      this.hints.push(`No ${PROJECT_CONFIG} lies above the pipeline; the project option names its folder.`);
      applyEnvironment();
    }
    const { environments } = this.config;
    const registered = environments.filter(
      ({ projectName }) => project?.name && this.projects.named(projectName)?.name === project.name,
    );
    const own = new Set([...registered.map(({ name }) => name), ...embedded.keys()]);
    return {
      home: project?.home,
      configFile: project?.configFile,
      files: this.files,
      environment: environment?.name ?? (this.values.get("HOP_ENVIRONMENT_NAME") || undefined),
      environments: own.size > 0 ? [...own] : environments.map(({ name }) => name),
      variables: this.values,
      metadataFolders: this.metadataFolders,
      hints: this.hints,
    };
  }

  /** `children` are the files of the projects that inherit from this one. */
  private applyProject(
    { name, home, configFile }: ProjectPlace,
    content: unknown,
    children: string[],
    applyEnvironment?: () => void,
  ): void {
    if (children.includes(configFile))
      throw new InspectorError(`The project in ${home} is its own ancestor.`);
    this.files.push(configFile);
    this.applyParent(this.variables.resolve(text(content, "parentProjectName")), [...children, configFile]);
    this.values.set("HOP_PROJECT_NAME", name ?? basename(home));
    this.values.set("PROJECT_HOME", home);
    const projectId = text(content, "projectId");
    if (projectId) this.values.set("HOP_PROJECT_ID", projectId);
    applyEnvironment?.();

    const folders = this.variables.resolve(text(content, "metadataBaseFolder") ?? "${PROJECT_HOME}/metadata");
    // Hop takes a list here, but the project's own folder may have a comma in its name.
    for (const folder of folders.replaceAll(home, "\0").split(",")) {
      const path = folder.trim().replaceAll("\0", home);
      this.metadataFolders.push(localPath(path, home, this.variables) ?? path);
    }
    this.values.set("HOP_METADATA_FOLDER", this.metadataFolders.join(","));
    for (const [key, variable, usual] of PROJECT_FOLDERS) {
      const value = this.variables.resolve(member(content, key) === undefined ? usual : text(content, key));
      if (value) this.values.set(variable, value);
    }
    this.setAll(variableSettings(member(content, "config")));
  }

  private applyEnvironment(
    registered: RegisteredEnvironment | undefined,
    embedded: ReadonlyMap<string, VariableSetting[]>,
    home: string | undefined,
  ): void {
    const { environment, workingFolder, inherited } = this.request;
    this.values.set("HOP_ENVIRONMENT_NAME", "");
    if (inherited) {
      this.metadataFolders.push(inherited.metadataFolder);
      return this.setAll(Object.entries(inherited.variables));
    }
    if (registered) {
      this.values.set("HOP_ENVIRONMENT_NAME", registered.name);
      this.setAll(embedded.get(registered.embeddedName ?? "") ?? []);
      return this.applyFiles(registered, home);
    }
    if (!environment) return;
    const defaults = embedded.get(environment);
    if (defaults) return this.setAll([["HOP_ENVIRONMENT_NAME", environment], ...defaults]);
    const file = resolve(workingFolder, environment);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
      const names = new Set([...this.config.environments.map(({ name }) => name), ...embedded.keys()]);
      const known = [...names].map((name) => `"${name}"`).join(", ");
      throw new InspectorError(
        `There is no environment "${environment}". ` +
          (known ? `Hop knows ${known}. ` : "Set HOP_CONFIG_FOLDER or HOP_HOME so that Hop's are found. ") +
          "The path of an environment's JSON file works too.",
      );
    }
    this.files.push(file);
    this.setAll([["HOP_ENVIRONMENT_NAME", basename(file, ".json")], ...variableSettings(readJsonFile(file))]);
  }

  /** Hop goes on without a file that is missing. A file's path may use the variables of those before it. */
  private applyFiles({ name, files }: RegisteredEnvironment, home: string | undefined): void {
    const { hopFolder } = this.projects;
    const missing: string[] = [];
    for (const setting of files) {
      const isSet = Variables.namesIn(this.variables.resolve(setting)).length === 0;
      // A relative path starts at Hop's folder up to 2.19, and at the project's from 2.20.
      const paths = isSet
        ? [hopFolder, home ?? hopFolder].map((from) => resolvePath(setting, this.variables, from))
        : [];
      this.files.push(...paths);
      const file = paths.find(existsSync);
      if (file) this.setAll(variableSettings(readJsonFile(file)));
      else missing.push(paths.at(-1) ?? setting);
    }
    if (missing.length === 0) return;
    const absence = `The environment "${name}" lacks ${missing.join(" and ")}.`;
    if (missing.length < files.length) return void this.hints.push(absence);
    throw new InspectorError(`${absence} Name another environment, or "" for none.`);
  }

  private applyParent(name: string | undefined, children: string[]): void {
    const parent = this.projects.named(name);
    if (parent) this.applyProject(parent, settingsOf(parent), children);
    else if (name)
      this.hints.push(`It may belong to the parent project "${name}", which is not on this machine.`);
    this.values.set("PARENT_PROJECT_NAME", parent ? (name ?? "") : "");
    this.values.set("PARENT_PROJECT_HOME", parent?.home ?? "");
  }

  private setAll(variables: VariableSetting[]): void {
    for (const [name, value] of variables) {
      if (value === undefined) this.values.delete(name);
      else this.values.set(name, value);
    }
  }
}

function settingsOf({ configFile }: ProjectPlace): unknown {
  return existsSync(configFile) ? readJsonFile(configFile) : {};
}
