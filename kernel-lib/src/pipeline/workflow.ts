import { randomUUID } from "node:crypto";
import { basename, dirname, parse } from "node:path";
import { withContext } from "../errors";
import { readParameters, savingRelease } from "./definition";
import { Graph } from "./graph";
import { withParameters } from "./initial-variables";
import { type LoadedPipeline, type PipelineSource, readPipeline } from "./load";
import { hopUri } from "./paths";
import { type PipelineFile, readHopXml } from "./pipeline-file";
import { Variables } from "./variables";
import { isWorkflowFile, readActions, type WorkflowDefinition } from "./workflow-definition";

/** A workflow has a pipeline's surroundings: project, variables, metadata and paths. It has no transforms. */
export interface LoadedWorkflow extends LoadedPipeline, WorkflowDefinition {
  /** The parameters that were given a value. */
  readonly parameters: ReadonlyMap<string, string>;
}

function readWorkflowFile(file: string): PipelineFile & WorkflowDefinition {
  const root = readHopXml(file, "workflow");
  const stem = parse(file).name;
  return {
    root,
    ...withContext(file, () => readActions(root)),
    definition: {
      name: root.flag("name_sync_with_filename") ? stem : (root.text("name") ?? stem),
      type: "Normal",
      savedBy: savingRelease(root),
      parameters: readParameters(root),
      transforms: [],
      hops: [],
    },
  };
}

export function readWorkflow(source: PipelineSource): LoadedWorkflow {
  const file = readWorkflowFile(source.file);
  const loaded = readPipeline({ ...source, runConfig: undefined, inputs: undefined }, file);
  const values = loaded.variables.entries().filter(([name]) => !name.startsWith("Internal.Pipeline."));
  return {
    ...loaded,
    ...file,
    source,
    variables: new Variables(new Map([...values, ...ownVariables(source.file, file)])),
    parameters: declaredAmong(new Map(Object.entries(source.parameters)), file),
  };
}

/** One that an action or a transform runs. Of `given`, only the parameters that it declares count. */
export function readChildWorkflow(
  caller: LoadedPipeline,
  path: string,
  inherited: Variables,
  given: ReadonlyMap<string, string>,
  parentId: string,
): LoadedWorkflow {
  const file = readWorkflowFile(path);
  const values = new Map([
    ...inherited.entries(),
    ...ownVariables(path, file),
    ["Internal.Workflow.ParentID", parentId] as const,
  ]);
  const parameters = declaredAmong(given, file);
  return {
    ...calledBy(caller, path, file),
    ...file,
    ...withParameters(values, file.definition.parameters, parameters, caller),
    parameters,
  };
}

/** A file in the surroundings of the one that runs it, still with that one's variables. */
export function calledBy(
  caller: LoadedPipeline,
  path: string,
  { root, definition }: PipelineFile,
): LoadedPipeline {
  const { source, project, metadata, variables, hopVersion = definition.savedBy } = caller;
  return {
    source: { ...source, file: path, inputs: undefined, runConfig: undefined },
    hopVersion,
    root,
    definition,
    graph: withContext(path, () => new Graph(definition.transforms, definition.hops)),
    // An earlier action may have changed the project's files, which are remembered for each such object.
    project: { ...project },
    metadata,
    variables,
    contested: [],
    inputs: new Map(),
  };
}

function declaredAmong(
  given: ReadonlyMap<string, string>,
  { definition }: PipelineFile,
): Map<string, string> {
  return new Map([...given].filter(([key]) => definition.parameters.some(({ name }) => name === key)));
}

function ownVariables(path: string, { definition }: PipelineFile): [string, string][] {
  const folder = hopUri(dirname(path));
  return [
    ["Internal.Workflow.Filename.Folder", folder],
    ["Internal.Entry.Current.Folder", folder],
    ["Internal.Workflow.Filename.Name", basename(path)],
    ["Internal.Workflow.Name", definition.name],
    ["Internal.Workflow.ID", randomUUID()],
  ];
}

export function readPipelineOrWorkflow(source: PipelineSource): LoadedPipeline {
  return isWorkflowFile(source.file) ? readWorkflow(source) : readPipeline(source);
}
