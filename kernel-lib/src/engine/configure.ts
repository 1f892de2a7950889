import { basename, join } from "node:path";
import { inContext, InspectorError, orFault, Refusal, withContext } from "../errors";
import { filesOfData } from "../formats/data-file/open";
import { callOf, variablesFromRows } from "../pipeline/children";
import { type PipelineDefinition, startedTransforms } from "../pipeline/definition";
import { offeringEnvironments } from "../pipeline/environment-files";
import { environmentOf, type LoadedPipeline } from "../pipeline/load";
import type { Metadata } from "../pipeline/metadata";
import { localPath, resultUri } from "../pipeline/paths";
import { requireLocalEngine } from "../pipeline/run-configuration";
import { xmlSettings } from "../pipeline/secrets";
import { locate } from "../pipeline/source-paths";
import { Variables } from "../pipeline/variables";
import type { XmlElement } from "../pipeline/xml";
import type { Section } from "./engine";
import { guardingTargets, readingUris, requireWritable, unwritableAmong } from "./file-access";
import { loadedSettings } from "./release-settings";
import { outermostSource } from "./resources";
import { SourceLog } from "./source-log";
import type { Topology } from "./topology";
import type { Child, ConfigureContext, Configured, Effects, Resource } from "./transform";

/** One copy of a transform with its options read. `variables` and `metadata` know what it asked for. */
export interface ConfiguredCopy {
  readonly name: string;
  readonly copy: number;
  /** Those that it was configured with, unless an input replaces it. */
  readonly settings?: XmlElement;
  readonly configured: Required<Configured>;
  readonly variables: Variables;
  readonly metadata: Metadata;
  readonly sources: SourceLog;
  readonly child?: ConfiguredChild;
}

/** The pipeline that a transform runs: all of it, as in Hop. */
export interface ConfiguredChild {
  readonly topology: Topology;
  readonly section: Section;
  readonly copies: readonly ConfiguredCopy[];
  /**
   * Set for the outline of a child that is configured anew for each run: the variables that rows give.
   * An outline lacks the copies that cannot be configured without them, and never runs.
   */
  readonly fromRows?: readonly string[];
}

export function transformContext(name: string): string {
  return `Transform "${name}"`;
}

/** Reads the options of the named transforms, upstream first. All unknown ones are refused together. */
export function configureTransforms(topology: Topology, names: ReadonlySet<string>): ConfiguredCopy[] {
  const { graph, definition } = topology.pipeline;
  requireNormalType(definition);
  const ordered = graph.order.filter((name) => names.has(name));
  const unknown = ordered.filter((name) => !topology.isBuiltin(name)).map((name) => graph.get(name));
  if (unknown.length > 0) {
    const list = unknown.map(({ name, type }) => `"${name}" (${type || "no type"})`).join(", ");
    throw new Refusal(`${list} would have to run, and ${unknown.length > 1 ? "are" : "is"} not supported.`);
  }
  return ordered.flatMap((name) =>
    Array.from({ length: topology.copies(name) }, (_, copy) => configureCopy(topology, name, copy)),
  );
}

export function requireNormalType({ type }: PipelineDefinition): void {
  if (type !== "Normal") throw new Refusal(`The pipeline's type is ${type}, and only Normal is supported.`);
}

export function configureCopy(topology: Topology, name: string, copy: number): ConfiguredCopy {
  const { type, partitioned } = topology.pipeline.graph.get(name);
  const context = copyContext(topology, name, copy);
  const { variables, metadata, sources } = context;
  return withContext(transformContext(name), () => {
    const transform = topology.declarationOf(name);
    if (!transform?.configure) throw new Refusal(`${type} is not supported.`);
    const { configure } = transform;
    const settings = loadedSettings(topology, name, context.environment);
    const input = topology.pipeline.inputs.get(name)?.content;
    if (!input) refuseResolvers(settings, topology.pipeline);
    if (partitioned && !input) throw new Refusal("Partitioning is not supported.");
    const { effects: own, open } = offeringEnvironments(topology.pipeline, () =>
      configure(settings, context),
    );
    const nature = topology.natureOf(name);
    const effects =
      nature.kind === "writer"
        ? {
            writes: [],
            ...own,
            cannotBeHeld: nature.cannotBeHeld ?? own?.cannotBeHeld,
            cannotWrite: own?.cannotWrite ?? unwritableAmong(own?.writes),
          }
        : { ...own, ...(input && "file" in input && readsData(input.file)) };
    const mayNeedUris = (): boolean => sources.hasUris || (nature.kind === "reader" && context.hasInput);
    const configured = {
      effects,
      open:
        nature.kind === "writer"
          ? guardingTargets(open, context)
          : readingUris(open, topology.pipeline, context, mayNeedUris),
    };
    return {
      name,
      copy,
      configured,
      variables,
      metadata,
      sources,
      child: context.child,
      ...(!input && { settings }),
    };
  });
}

function readsData(file: string): Effects {
  return { reads: () => filesOfData(file).map((name) => ({ kind: "file", name })) };
}

/** It remembers what the transform has asked it for. */
type CopyContext = ConfigureContext & {
  readonly sources: SourceLog;
  child?: ConfiguredChild;
  isWriting?: boolean;
};

export function copyContext(topology: Topology, name: string, copy: number): CopyContext {
  const { pipeline } = topology;
  const { workingFolder } = pipeline.source;
  const isFirst = !pipeline.parent && pipeline.graph.predecessors(name).length === 0;
  const sources = new SourceLog(isFirst ? pipeline.source.calledAfter : undefined);
  const variables = pipeline.variables.fork({
    "Internal.Transform.Name": name,
    "Internal.Transform.CopyNr": String(copy),
  });
  let isSource: boolean | undefined;
  const context: CopyContext = {
    transformName: name,
    pipeline,
    hasInput: pipeline.graph.predecessors(name).length > 0,
    handlesErrors: pipeline.graph.get(name).errorHandling !== undefined,
    variables,
    metadata: pipeline.metadata.fork(),
    sources,
    environment: {
      ...environmentOf({ ...pipeline, variables }),
      onDifference: (difference) => sources.differences.add(difference),
      onLazyEffect: (field, effect) => sources.lazyEffects.set(field, effect),
      onShortYear: (until) => (sources.centuryHoldsUntil = Math.min(sources.centuryHoldsUntil, until)),
    },
    resolvePath(setting) {
      isSource ??= topology.natureOf(name).kind !== "writer" && !pipeline.source.data;
      const location = locate(setting, variables, pipeline, { isSource });
      const from = (folder: string): string =>
        locate(setting, variables, pipeline, { isSource: false, workingFolder: folder }).path;
      sources.resolved(location, () => from(join(workingFolder, "elsewhere")) !== from(workingFolder));
      if (context.isWriting) requireWritable(location.path);
      return location.path;
    },
    uriOf(file) {
      const [path, elsewhere] = [workingFolder, join(workingFolder, "elsewhere")].map((folder) =>
        localPath(file, folder, variables),
      );
      sources.usesWorkingFolder ||= path !== elsewhere;
      return path === undefined ? file : resultUri(path);
    },
    foundNoFile: () => void (sources.foundNoFile = true),
    configureChild() {
      context.child = configureChild(topology.child(name, copy));
      const { search } = context.child.topology.pipeline;
      if (search) sources.searches.set(search.written, search);
      return describeChild(context.child);
    },
    configureRuns() {
      const call = callOf(pipeline.graph.get(name), topology.registry) ?? {};
      const runConfig = variables.resolve(call.runConfiguration);
      if (runConfig) requireLocalEngine(context.metadata, runConfig);
      const own = { fileDetails: sources.fileDetails, varies: () => sources.variation };
      if (call.isNamedByRows || pipeline.soughtRun?.transform === name) return { ...own, mayWrite: true };
      const child = (context.child = outlineChild(topology.child(name, copy), variablesFromRows(call)));
      const { search } = child.topology.pipeline;
      if (search) sources.searches.set(search.written, search);
      const { effects } = describeChild(child);
      const lacking = lackingIn(child).map((inner) => child.topology.natureOf(inner).kind);
      // What rows give may make a writer of it, as with SQL from a parameter.
      const isOpen = lacking.length > 0 || variablesFromRows(call).length > 0;
      const writes = effects.writes ?? (lacking.includes("writer") ? [] : undefined);
      return {
        ...own,
        ...effects,
        writes,
        mayWrite: effects.mayWrite || writes !== undefined || isOpen,
      };
    },
  };
  return context;
}

function wholeSection({ pipeline }: Topology): Section {
  return { pipeline, running: startedTransforms(pipeline.definition), feeds: [], streams: [], write: "all" };
}

export function configureChild(topology: Topology): ConfiguredChild {
  const section = wholeSection(topology);
  const file = basename(topology.pipeline.source.file);
  return {
    topology,
    section,
    copies: withContext(file, () => configureTransforms(topology, section.running)),
  };
}

/** What we refuse is refused now. What fails, fails in each run, where Hop's parent goes on. */
function outlineChild(topology: Topology, fromRows: readonly string[]): ConfiguredChild {
  const section = wholeSection(topology);
  const { graph, source } = topology.pipeline;
  const copiesOf = (name: string): ConfiguredCopy[] => {
    const texts = xmlSettings(graph.get(name).settings).map(([, text]) => text);
    const needsRows = texts.flatMap(Variables.namesIn).some((variable) => fromRows.includes(variable));
    const copies = orFault(() => configureTransforms(topology, new Set([name])));
    if (copies instanceof Refusal && !(needsRows && topology.isBuiltin(name))) throw copies;
    return copies instanceof InspectorError ? [] : copies.map((copy) => withoutRowsReads(copy, fromRows));
  };
  const names = graph.order.filter((name) => section.running.has(name));
  return {
    topology,
    section,
    fromRows,
    copies: withContext(basename(source.file), () => names.flatMap(copiesOf)),
  };
}

/** An outline lists no sources where it cannot tell them. Each run lists its own. */
function withoutRowsReads(copy: ConfiguredCopy, fromRows: readonly string[]): ConfiguredCopy {
  const { effects, open } = copy.configured;
  const reads = async (): Promise<readonly Resource[]> => {
    try {
      return (await effects.reads?.()) ?? [];
    } catch (error) {
      const needsRows = copy.variables.used.some((variable) => fromRows.includes(variable));
      if (error instanceof InspectorError && (needsRows || !(error instanceof Refusal))) return [];
      throw error;
    }
  };
  return effects.reads ? { ...copy, configured: { open, effects: { ...effects, reads } } } : copy;
}

/** The transforms that an outline has no copies of. */
export function lackingIn({ section, copies }: ConfiguredChild): string[] {
  return [...section.running].filter((name) => !copies.some((copy) => copy.name === name));
}

function describeChild({ topology: { pipeline }, copies }: ConfiguredChild): Child {
  const writers = copies.filter(isWriter).map(({ configured }) => configured.effects);
  return {
    file: pipeline.source.file,
    transforms: copies.map(({ name }) => pipeline.graph.get(name)),
    effects: {
      writes: writers.length > 0 ? writers.flatMap(({ writes = [] }) => writes) : undefined,
      cannotBeHeld: writers.find(({ cannotBeHeld }) => cannotBeHeld)?.cannotBeHeld,
      cannotWrite: writers.find(({ cannotWrite }) => cannotWrite)?.cannotWrite,
      hasNoCopy: writers.length > 0 && writers.every(({ hasNoCopy }) => hasNoCopy),
      mayWrite: copies.some(({ configured }) => configured.effects.mayWrite),
    },
  };
}

/** The copies, and those of their child pipelines at any depth. */
export function familyOfCopies(copies: readonly ConfiguredCopy[]): ConfiguredCopy[] {
  return copies.flatMap((copy) => [copy, ...familyOfCopies(copy.child?.copies ?? [])]);
}

/** Hop would fetch `#{vault:…}` from elsewhere, and we would take it for text. */
function refuseResolvers(settings: XmlElement, { variables, metadata }: LoadedPipeline): void {
  for (const [, text] of xmlSettings(settings)) {
    const name = /#\{([^:}]+):/.exec(variables.resolveIfPossible(text))?.[1];
    if (
      name &&
      metadata.list().some((object) => object.kind === "variable-resolver" && object.name === name)
    ) {
      throw new Refusal(`The variable resolver "${name}" is not supported. Give its value as a parameter.`);
    }
  }
}

export function isWriter({ configured }: ConfiguredCopy): boolean {
  return configured.effects.writes !== undefined;
}

export async function resourcesRead({ name, configured }: ConfiguredCopy): Promise<readonly Resource[]> {
  try {
    return ((await configured.effects.reads?.()) ?? []).map(outermostSource);
  } catch (error) {
    throw inContext(transformContext(name), error);
  }
}
