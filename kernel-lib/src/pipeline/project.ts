import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InspectorError } from "../errors";
import { describedVariables, type HopConfig, PROJECT_CONFIG, readHopConfig } from "./hop-config";
import { member, readJsonFile, text } from "./json-file";
import { pathOfHopUri, resolvePath } from "./paths";
import { Variables } from "./variables";

export interface ProjectRequest {
  /** The pipeline file, from which the project is found unless `project` names its folder. */
  readonly file: string;
  readonly project?: string;
  /** The name of an environment that Hop knows, or the path of its file. */
  readonly environment?: string;
  readonly workingFolder: string;
  /** The folder of Hop's hop-config.json. */
  readonly hopConfigFolder?: string;
  /** In an opened archive: what the sender's environment, Hop and parent projects gave. */
  readonly inherited?: {
    readonly variables: Readonly<Record<string, string>>;
    readonly metadataFolder: string;
  };
}

export interface Project {
  readonly home?: string;
  /** The variables of Hop's configuration, parent projects, environment and project: the later wins. */
  readonly variables: Map<string, string>;
  readonly metadataFolders: string[];
  /** Sentences on what is absent here, for errors about a variable or metadata object. */
  readonly hints: string[];
}

export function loadProject(request: ProjectRequest, base: Iterable<[string, string]>): Project {
  const config = readHopConfig(request.inherited ? undefined : request.hopConfigFolder);
  const loader = new ProjectLoader(request, config, new Map([...base, ...config.variables]));
  const home = request.project ?? findProjectHome(dirname(request.file));
  if (home === undefined) {
    loader.hints.push(`No ${PROJECT_CONFIG} lies above the pipeline; the project option names its folder.`);
    loader.applyEnvironment();
  } else {
    if (!statSync(home, { throwIfNoEntry: false })?.isDirectory()) {
      throw new InspectorError(`The project folder ${home} does not exist.`);
    }
    loader.applyProject(home, []);
  }
  return { home, variables: loader.values, metadataFolders: loader.metadataFolders, hints: loader.hints };
}

function findProjectHome(folder: string): string | undefined {
  if (existsSync(join(folder, PROJECT_CONFIG))) return folder;
  return dirname(folder) === folder ? undefined : findProjectHome(dirname(folder));
}

class ProjectLoader {
  readonly metadataFolders: string[] = [];
  readonly hints: string[] = [];
  private readonly variables: Variables;

  constructor(
    private readonly request: ProjectRequest,
    private readonly config: HopConfig,
    readonly values: Map<string, string>,
  ) {
    this.variables = new Variables(values);
  }

  /** `children` are the homes of the projects that inherit from this one. */
  applyProject(home: string, children: string[]): void {
    if (children.includes(home)) throw new InspectorError(`The project in ${home} is its own ancestor.`);
    const registered = this.config.projects.find((project) => this.hopPath(project.home) === home);
    const file = join(home, registered?.configFilename ?? PROJECT_CONFIG);
    const content = existsSync(file) ? readJsonFile(file) : {};

    this.applyParent(this.variables.resolve(text(content, "parentProjectName")), [...children, home]);
    this.values.set("HOP_PROJECT_NAME", registered?.name ?? basename(home));
    this.values.set("PROJECT_HOME", home);
    const projectId = text(content, "projectId");
    if (projectId) this.values.set("HOP_PROJECT_ID", projectId);
    if (children.length === 0) this.applyEnvironment();

    const folders = this.variables.resolve(text(content, "metadataBaseFolder") ?? "${PROJECT_HOME}/metadata");
    // Hop takes a list here, but the project's own folder may have a comma in its name.
    for (const folder of folders.replaceAll(home, "\0").split(",")) {
      this.metadataFolders.push(resolve(home, folder.trim().replaceAll("\0", home).replaceAll("\\", "/")));
    }
    this.values.set("HOP_METADATA_FOLDER", this.metadataFolders.join(","));
    for (const [key, name] of [
      ["unitTestsBasePath", "HOP_UNIT_TESTS_FOLDER"],
      ["dataSetsCsvFolder", "HOP_DATASETS_FOLDER"],
    ]) {
      const value = this.variables.resolve(text(content, key));
      if (value) this.values.set(name, value);
    }
    this.setAll(describedVariables(member(content, "config")));
  }

  applyEnvironment(): void {
    const { environment, workingFolder, inherited } = this.request;
    this.values.set("HOP_ENVIRONMENT_NAME", "");
    if (inherited) {
      this.metadataFolders.push(inherited.metadataFolder);
      return this.setAll(Object.entries(inherited.variables));
    }
    if (environment === undefined) return;
    const registered = this.config.environments.find(({ name }) => name === environment);
    const asFile = resolve(workingFolder, environment);
    if (!registered && !statSync(asFile, { throwIfNoEntry: false })?.isFile()) {
      const known = this.config.environments.map(({ name }) => `"${name}"`).join(", ");
      throw new InspectorError(
        `There is no environment "${environment}". ` +
          (known ? `Hop knows ${known}. ` : "Set HOP_CONFIG_FOLDER or HOP_HOME so that Hop's are found. ") +
          "The path of an environment's JSON file works too.",
      );
    }
    this.values.set("HOP_ENVIRONMENT_NAME", registered?.name ?? basename(environment, ".json"));
    const files = registered?.files.map((file) => resolvePath(file, this.variables, this.hopFolder)) ?? [
      asFile,
    ];
    for (const file of files) this.setAll(describedVariables(readJsonFile(file)));
  }

  private applyParent(name: string | undefined, children: string[]): void {
    const registered = this.config.projects.find((project) => project.name === name);
    const home = registered && this.hopPath(registered.home);
    const present = home !== undefined && existsSync(home);
    if (present) this.applyProject(home, children);
    else if (name)
      this.hints.push(`It may belong to the parent project "${name}", which is not on this machine.`);
    this.values.set("PARENT_PROJECT_NAME", present ? (name ?? "") : "");
    this.values.set("PARENT_PROJECT_HOME", present ? home : "");
  }

  /** Hop runs in its own folder, the one above its configuration. */
  private get hopFolder(): string {
    return dirname(this.request.hopConfigFolder ?? this.request.workingFolder);
  }

  private hopPath(setting: string): string {
    const path = this.variables.resolve(setting);
    return path.startsWith("file:///")
      ? pathOfHopUri(path)
      : resolve(this.hopFolder, path.replace(/^file:\/\//, ""));
  }

  private setAll(variables: [string, string][]): void {
    for (const [name, value] of variables) this.values.set(name, value);
  }
}
