import { dirname, parse } from "node:path";
import { withContext } from "../errors";
import type { SoughtAction } from "../protocol/workflow";
import type { ValueEnvironment, ValueType } from "../values/field";
import { isTrueText } from "../values/text";
import { type DataFileOptions, dataFilePipeline, dataFormatOf } from "./data-file";
import { readDefinition } from "./definition";
import { Graph } from "./graph";
import { type InitialVariables, pipelineVariables } from "./initial-variables";
import { type PipelineInput, placeInputs, withCuts } from "./inputs";
import { Metadata } from "./metadata";
import { type PathSearch, replaceFolder } from "./paths";
import { type PipelineFile, readPipelineFile } from "./pipeline-file";
import { loadProject, type Project } from "./project";
import type { ProjectRequest } from "./project-choice";
import { runConfigurationVariables } from "./run-configuration";

/** Everything needed to load a pipeline again, in any process. Paths are absolute. */
export interface PipelineSource extends ProjectRequest {
  /** An undeclared parameter becomes a variable, as in Hop. */
  readonly parameters: Readonly<Record<string, string>>;
  /** As a workflow or a parent pipeline would have set them. */
  readonly variables: Readonly<Record<string, string>>;
  /** The name of a run configuration, whose variables are set. */
  readonly runConfig?: string;
  /** The release that was asked for, or else that of HOP_HOME. */
  readonly hopVersion?: string;
  /** For a data file that stands in for a pipeline. */
  readonly data?: DataFileOptions;
  /** By transform. */
  readonly inputs?: Readonly<Record<string, PipelineInput>>;
  /** Prefixes of paths, each with what stands in its place here. A relative one starts at the working folder. */
  readonly paths?: Readonly<Record<string, string>>;
  /** Set in a call that lets a writer write. No path is guessed then. */
  readonly mayWrite?: boolean;
  readonly sandbox?: ScratchOption;
  /** What the action before it left, by Hop's words for each figure, such as "nr lines read". */
  readonly previousResult?: Readonly<Record<string, string | number | boolean | null>>;
  /** With a workflow as `file`: this stands for the pipeline of one of its actions. */
  readonly action?: SoughtAction;
  /** For that pipeline, once it is reached: the sources of the actions before it, which count as its own. */
  readonly calledAfter?: { readonly files: readonly string[]; readonly others: readonly string[] };
}

/** An empty database for rehearsals, as a connection's name or a URL: one for all, or by the connection that it stands in for. */
export type ScratchOption = string | Readonly<Record<string, string>>;

/** A pipeline file as it was at one moment, with its project. */
export interface LoadedPipeline extends PipelineFile, InitialVariables {
  readonly source: PipelineSource;
  /** That of its source, or else the one that saved it. */
  readonly hopVersion?: string;
  readonly graph: Graph;
  readonly project: Project;
  readonly metadata: Metadata;
  readonly inputs: ReadonlyMap<string, PipelineInput>;
  /** The pipeline whose transform runs this one. */
  readonly parent?: LoadedPipeline;
  /** For a child whose file was looked for in the project. */
  readonly search?: PathSearch;
  readonly soughtRun?: SoughtRun;
  /** That of the workflow which runs it, if anything there may read what transforms log. */
  readonly log?: PipelineLog;
}

export interface PipelineLog {
  writeOfTransform(subject: string, message: string, level?: string): void;
  /** Adds the lines of another log. */
  include(text: string): void;
}

/** The run of an executor's child that the user asks for. */
export interface SoughtRun {
  readonly transform: string;
  readonly copy: number;
  /** From 1. */
  readonly number: number;
  /** For each run of that copy, and with the child for the one that is sought. */
  onRun(child: LoadedPipeline | undefined): void;
}

/** The folder that moves with the pipeline. */
export function homeOf({ project, source, parent }: LoadedPipeline): string {
  if (parent) return homeOf(parent);
  // A project that Hop's configuration chose may lie anywhere.
  const { home } = project;
  const isOwn =
    home !== undefined && (home === source.project || replaceFolder(source.file, home, "") !== source.file);
  return isOwn ? home : dirname(source.file);
}

/** How its values are converted and compared. */
export function environmentOf({
  variables,
  source,
  hopVersion = source.hopVersion,
}: Pick<LoadedPipeline, "variables" | "source" | "hopVersion">): ValueEnvironment {
  return { ...valueEnvironment((name) => variables.get(name), source.timeZone, source.locale), hopVersion };
}

export function readPipeline(
  source: PipelineSource,
  { root, definition: saved } = dataFormatOf(source.file)
    ? readDataFile(source)
    : readPipelineFile(source.file),
): LoadedPipeline {
  return withContext(source.file, () => {
    const inputs = placeInputs(source.inputs ?? {}, new Graph(saved.transforms, []));
    const definition = withCuts(saved, inputs);
    const graph = new Graph(definition.transforms, definition.hops);
    const project = loadProject(dataFormatOf(source.file) ? { ...source, environment: "" } : source);
    const metadata = new Metadata(project.metadataFolders, project.hints.join(" "));
    const configured = source.runConfig ? runConfigurationVariables(metadata, source.runConfig) : [];
    const hopVersion = source.hopVersion ?? definition.savedBy;
    return {
      source,
      hopVersion,
      root,
      definition,
      graph,
      project,
      ...pipelineVariables({ ...source, hopVersion }, definition, [...project.variables, ...configured]),
      metadata,
      inputs,
    };
  });
}

function readDataFile({ file, data }: PipelineSource): PipelineFile {
  const root = dataFilePipeline(file, data);
  return { root, definition: readDefinition(root, parse(file).name) };
}

/** Reads the variables that change how Hop converts and compares. */
export function valueEnvironment(
  variable: (name: string) => string | undefined,
  timeZone: string,
  locale: string,
): ValueEnvironment {
  const defaultMasks: Partial<Record<ValueType, string>> = {};
  for (const type of MASKED_TYPES) {
    const mask = variable(`HOP_DEFAULT_${type.toUpperCase()}_FORMAT`);
    if (mask) defaultMasks[type] = mask;
  }
  return {
    timeZone,
    locale,
    emptyStringDiffersFromNull: isTrueText(variable("HOP_EMPTY_STRING_DIFFERS_FROM_NULL") ?? ""),
    lenientNumbers: isTrueText(variable("HOP_LENIENT_STRING_TO_NUMBER_CONVERSION") ?? ""),
    defaultMasks,
  };
}

const MASKED_TYPES: readonly ValueType[] = ["Integer", "Number", "BigNumber", "Date", "Timestamp"];
