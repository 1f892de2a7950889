import { readFileSync, statSync } from "node:fs";
import { EOL, homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, parse, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { InspectorError, messageOf, withContext } from "../errors";
import { describeFileError } from "../system/file-errors";
import { valueEnvironment } from "../values/environment";
import type { ValueEnvironment } from "../values/field";
import { type DataFileOptions, dataFilePipeline, dataFormatOf } from "./data-file";
import { type Parameter, type PipelineDefinition, readDefinition } from "./definition";
import { Graph } from "./graph";
import { type PipelineInput, placeInputs } from "./inputs";
import { Metadata } from "./metadata";
import { loadProject, type Project, type ProjectRequest } from "./project";
import { runConfigurationVariables } from "./run-configuration";
import { Variables } from "./variables";
import { parseXml, type XmlElement } from "./xml";

const MAX_PIPELINE_BYTES = 64 * 1024 * 1024;

/** Everything needed to load a pipeline again, in any process. Paths are absolute. */
export interface PipelineSource extends ProjectRequest {
  /** An undeclared parameter becomes a variable, as in Hop. */
  readonly parameters: Readonly<Record<string, string>>;
  /** As a workflow or a parent pipeline would have set them. */
  readonly variables: Readonly<Record<string, string>>;
  /** The name of a run configuration, whose variables are set. */
  readonly runConfig?: string;
  readonly timeZone: string;
  readonly locale: string;
  /** For a data file that stands in for a pipeline. */
  readonly data?: DataFileOptions;
  /** By transform. */
  readonly inputs?: Readonly<Record<string, PipelineInput>>;
  /** In an opened archive: the sender's folder, and where the child pipelines from there are now. */
  readonly moved?: { readonly from: string; readonly to: string };
}

/** A pipeline file as it was at one moment, with its project. */
export interface LoadedPipeline {
  readonly source: PipelineSource;
  readonly root: XmlElement;
  readonly definition: PipelineDefinition;
  readonly graph: Graph;
  readonly project: Project;
  readonly variables: Variables;
  readonly metadata: Metadata;
  readonly inputs: ReadonlyMap<string, PipelineInput>;
  /** The pipeline whose mapping runs this one. */
  readonly parent?: LoadedPipeline;
}

/** The folder that moves with the pipeline. */
export function homeOf({ project, source, parent }: LoadedPipeline): string {
  if (parent) return homeOf(parent);
  return project.home ?? dirname(source.file);
}

/** How its values are converted and compared. */
export function environmentOf({
  variables,
  source,
}: Pick<LoadedPipeline, "variables" | "source">): ValueEnvironment {
  return valueEnvironment((name) => variables.get(name), source.timeZone, source.locale);
}

export function readPipeline(source: PipelineSource): LoadedPipeline {
  const { root, definition } = dataFormatOf(source.file)
    ? readDataFile(source)
    : readPipelineFile(source.file);
  return withContext(source.file, () => {
    const graph = new Graph(definition.transforms, definition.hops);
    const project = loadProject(source, systemProperties(source));
    const metadata = new Metadata(project.metadataFolders, project.hints.join(" "));
    const configured = source.runConfig ? runConfigurationVariables(metadata, source.runConfig) : [];
    return {
      source,
      root,
      definition,
      graph,
      project,
      variables: pipelineVariables(source, definition, [...project.variables, ...configured]),
      metadata,
      inputs: placeInputs(source.inputs ?? {}, graph),
    };
  });
}

function readDataFile({ file, data }: PipelineSource): Pick<LoadedPipeline, "root" | "definition"> {
  const root = dataFilePipeline(file, data);
  return { root, definition: readDefinition(root, parse(file).name) };
}

export function readPipelineFile(file: string): Pick<LoadedPipeline, "root" | "definition"> {
  const bytes = readPipelineBytes(file);
  return withContext(file, () => {
    const root = parsePipelineXml(bytes);
    return { root, definition: readDefinition(root, parse(file).name) };
  });
}

function readPipelineBytes(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_PIPELINE_BYTES) return readFileSync(file);
  } catch (error) {
    throw new InspectorError(`The pipeline ${describeFileError(error, file)}`);
  }
  throw new InspectorError(`${file} is larger than 64 MiB, the limit for a pipeline file.`);
}

export function xmlText(bytes: Buffer): string {
  return new TextDecoder(declaredEncoding(bytes), { fatal: true }).decode(bytes);
}

export function parsePipelineXml(bytes: Buffer): XmlElement {
  try {
    return parseXml(xmlText(bytes));
  } catch (error) {
    throw new InspectorError(`This is not readable XML: ${messageOf(error).replace(/\.?$/, ".")}`);
  }
}

/** An XML file names its own encoding, by a byte-order mark or in its declaration. */
function declaredEncoding(bytes: Buffer): string {
  const start = bytes.toString("latin1", 0, 200);
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  return /^<\?xml[^>]*encoding=["']([\w.-]+)/.exec(start)?.[1] ?? "utf-8";
}

/** Java's system properties are variables in Hop. The process's environment variables are not. */
export function systemProperties({ workingFolder, timeZone, locale }: PipelineSource): [string, string][] {
  const { language, region } = new Intl.Locale(locale);
  return Object.entries({
    // Java ignores TMPDIR on Linux.
    "java.io.tmpdir": process.platform === "linux" ? "/tmp" : tmpdir(),
    "file.separator": sep,
    "path.separator": delimiter,
    "line.separator": EOL,
    "user.home": homedir(),
    "user.dir": workingFolder,
    "user.timezone": timeZone,
    "user.language": language,
    ...(region && { "user.country": region }),
  });
}

function pipelineVariables(
  source: PipelineSource,
  definition: PipelineDefinition,
  inherited: [string, string][],
): Variables {
  const values = new Map([
    ...inherited,
    ...Object.entries(source.variables),
    ...fileVariables(source.file, definition),
  ]);
  return withParameters(values, definition.parameters, new Map(Object.entries(source.parameters)));
}

/** In Hop a variable that is set already beats a parameter's default, unless that default is empty. */
export function withParameters(
  values: ReadonlyMap<string, string>,
  declared: readonly Parameter[],
  given: ReadonlyMap<string, string>,
): Variables {
  const before = new Variables(values);
  const parameters = declared.map(({ name, defaultValue }): [string, string] => [
    name,
    given.get(name) || (defaultValue && (before.get(name) || defaultValue)),
  ]);
  return new Variables(new Map([...values, ...given, ...parameters]));
}

export function fileVariables(file: string, definition: PipelineDefinition): [string, string][] {
  return [
    ...folderVariables(file),
    ["Internal.Pipeline.Filename.Name", basename(file)],
    ["Internal.Pipeline.Name", definition.name],
  ];
}

export function folderVariables(file: string): [string, string][] {
  const folder = hopUri(dirname(file));
  return [
    ["Internal.Pipeline.Filename.Directory", folder],
    ["Internal.Entry.Current.Folder", folder],
  ];
}

/** Hop escapes only spaces and percent signs in a folder's URI. */
export function hopUri(folder: string): string {
  return decodeURIComponent(pathToFileURL(folder).href).replace(/[ %]/g, encodeURIComponent);
}
