import { basename } from "node:path";
import { InspectorError, orFault, Refusal, withContext } from "../errors";
import { realpathSync } from "../system/disk";
import type { Parameter, TransformDefinition } from "./definition";
import { Graph, reach } from "./graph";
import { fileVariables, folderVariables, idVariables, withParameters } from "./initial-variables";
import type { LoadedPipeline } from "./load";
import { isWithin, replaceFolder } from "./paths";
import { type PipelineFile, readPipelineFile } from "./pipeline-file";
import type { Project } from "./project";
import { requireLocalEngine, runConfigurationVariables } from "./run-configuration";
import { locate, type Location } from "./source-paths";
import { isUri } from "./uris";
import { Variables } from "./variables";
import type { XmlElement } from "./xml";

/** How a transform's settings name the pipeline or workflow that it runs. */
export interface ChildCall {
  readonly isWorkflow?: boolean;
  /** Absent if it names none, or its rows do. */
  readonly file?: string;
  readonly runConfiguration?: string;
  /** The elements that each hand down a `variable` with the text `input`. */
  readonly handed?: readonly XmlElement[];
  readonly inheritsVariables?: boolean;
  /** It starts the child anew for each group of rows. A `handed` element may then name a `field`. */
  readonly runsPerGroup?: boolean;
  readonly isNamedByRows?: boolean;
}

/** What rows decide of one run of a child. */
export interface RunCall {
  readonly file?: string;
  /** Resolved, and in place of those that the settings hand down. */
  readonly parameters: ReadonlyMap<string, string>;
  readonly inherits: boolean;
  /** They count where the parent lacks them. */
  readonly jvmVariables: ReadonlyMap<string, string>;
}

/** Finds a transform's declaration by its plugin id. */
export type Callers = (type: string) => { child?(settings: XmlElement): ChildCall } | undefined;

/** A child is read once per loading of its parent, so that a run and its fingerprint see the same file. */
const loaded = new WeakMap<LoadedPipeline, Map<string, LoadedPipeline>>();

/** A pipeline shares its project with its children, and each loading has its own. */
const files = new WeakMap<Project, Map<string, PipelineFile>>();

/** The pipeline that one copy of a transform runs, with the variables that Hop hands down to it. */
export function childOf(
  parent: LoadedPipeline,
  name: string,
  copy: number,
  callers: Callers,
): LoadedPipeline {
  const children = loaded.get(parent) ?? new Map<string, LoadedPipeline>();
  const key = `${copy} ${name}`;
  const child =
    children.get(key) ?? readChild(parent, name, copy, callOf(parent.graph.get(name), callers) ?? {});
  loaded.set(parent, children.set(key, child));
  return child;
}

/** The pipeline of one run of a child that `runsPerGroup`. */
export function childOfRun(
  parent: LoadedPipeline,
  name: string,
  copy: number,
  callers: Callers,
  run: RunCall,
): LoadedPipeline {
  const call = callOf(parent.graph.get(name), callers);
  const decided = { file: run.file ?? call?.file, handed: [], inheritsVariables: run.inherits };
  return readChild(parent, name, copy, { ...call, ...decided }, run);
}

/** Those that a field gives, and those whose texts refer to them. */
export function variablesFromRows(call: ChildCall): string[] {
  const handed = call.runsPerGroup ? (call.handed ?? []) : [];
  const named = handed.flatMap((mapping) => (mapping.text("field") && mapping.text("variable")) || []);
  const users = (variable: string): string[] =>
    handedDown(call).flatMap(([name, text]) => (Variables.namesIn(text).includes(variable) ? name : []));
  return [...reach(named, users)];
}

export interface Family {
  /** The pipeline, its children, theirs, and so on. */
  readonly members: LoadedPipeline[];
  /** Why a child is not among them, as sentences. */
  readonly faults: string[];
}

/** For looking over settings that may never be used: a child that cannot be loaded is no error. */
export function familyOf(pipeline: LoadedPipeline, callers: Callers): Family {
  const family: Family = { members: [pipeline], faults: [] };
  for (const member of family.members) {
    for (const transform of member.definition.transforms) {
      const { name } = transform;
      const call = callOf(transform, callers);
      if (!call || call.isWorkflow) continue;
      const child = orFault(() => childOf(member, name, 0, callers));
      if (child instanceof InspectorError)
        family.faults.push(`What "${name}" runs cannot be loaded: ${child.message}`);
      else family.members.push(child);
    }
  }
  return family;
}

export function callOf({ type, settings }: TransformDefinition, callers: Callers): ChildCall | undefined {
  return callers(type)?.child?.(settings);
}

/** The variables that a transform sets for its child, with their unresolved texts. */
export function handedDown({ handed = [] }: ChildCall = {}): [name: string, text: string][] {
  return handed.flatMap((mapping): [string, string][] => {
    const name = mapping.text("variable");
    return name ? [[name, mapping.text("input") ?? ""]] : [];
  });
}

function readChild(
  parent: LoadedPipeline,
  name: string,
  copy: number,
  call: ChildCall,
  run?: RunCall,
): LoadedPipeline {
  if (call.isWorkflow) throw new Refusal("It runs a workflow, not a pipeline.");
  if (call.isNamedByRows && !run) throw new InspectorError("Its rows name the pipelines that it runs.");
  const outer = parent.variables.fork({
    "Internal.Transform.Name": name,
    "Internal.Transform.CopyNr": String(copy),
  });
  const { path: file, search } = childFile(
    parent,
    call.file,
    outer.fork(Object.fromEntries(folderVariables(parent.source.file))),
  );
  const known = files.get(parent.project) ?? new Map<string, PipelineFile>();
  const { root, definition } = known.get(file) ?? readPipelineFile(file);
  files.set(parent.project, known.set(file, { root, definition }));
  refuseRecursion(parent, file);

  const runConfig = outer.resolve(call.runConfiguration);
  if (runConfig) requireLocalEngine(parent.metadata.fork(), runConfig);
  // Without a run configuration, the child's internal variables go on describing its parent's file.
  const own = runConfig
    ? [...runConfigurationVariables(parent.metadata.fork(), runConfig), ...fileVariables(file, definition)]
    : [];
  const values = new Map([...(run?.jvmVariables ?? []), ...outer.entries(), ...own, ...idVariables(outer)]);
  const given = givenValues(
    handedDown(call),
    outer,
    (call.inheritsVariables ?? true) ? definition.parameters : [],
  );
  for (const [variable, value] of run?.parameters ?? []) {
    given.set(variable, value);
    values.delete(variable);
  }
  const { variables, contested } = withParameters(values, definition.parameters, given, parent);
  const unknown = variablesFromRows(call);
  return {
    ...parent,
    parent,
    search,
    hopVersion: parent.hopVersion ?? definition.savedBy,
    source: { ...parent.source, file, inputs: undefined },
    root,
    definition,
    graph: withContext(file, () => new Graph(definition.transforms, definition.hops)),
    variables: new Variables(
      new Map(variables.entries().filter(([variable]) => !unknown.includes(variable))),
    ),
    contested,
    soughtRun: undefined,
    inputs: new Map(),
  };
}

export function childFile(
  parent: LoadedPipeline,
  setting: string | undefined,
  variables: Variables,
): Location {
  if (!setting) throw new InspectorError("It names no pipeline to run.");
  const { moved } = parent.source;
  const { path } = locate(setting, variables, parent, { isSource: false });
  if (isUri(path)) throw new Refusal(`The pipeline "${setting}" is no local file, which is not supported.`);
  if (moved && !isWithin(path, moved.to) && isWithin(path, moved.from))
    return { path: replaceFolder(path, moved.from, moved.to), isMoved: true };
  return locate(setting, variables, parent, { isSource: true });
}

function refuseRecursion(parent: LoadedPipeline, file: string): void {
  const chain = [file];
  for (let ancestor: LoadedPipeline | undefined = parent; ancestor; ancestor = ancestor.parent) {
    chain.unshift(ancestor.source.file);
    if (realpathSync(chain[0]) !== realpathSync(file)) continue;
    throw new Refusal(`A pipeline cannot run itself: ${chain.map((link) => basename(link)).join(" → ")}.`);
  }
}

/** Each text sees the ones before it, and a blank one leaves a value that the parent has. */
export function givenValues(
  handed: readonly (readonly [name: string, text: string])[],
  outer: Variables,
  inherited: readonly Parameter[],
): Map<string, string> {
  const known = new Map(outer.entries());
  const given = new Map(inherited.map(({ name }) => [name, ""]));
  const variables = new Variables(known);
  for (const [name, text] of handed) {
    const value = variables.resolveKnown(text);
    given.set(name, value);
    if (value.trim()) known.set(name, value);
  }
  return new Map([...given].map(([name, value]) => [name, variables.get(name) ?? value]));
}
