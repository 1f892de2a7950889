import { InspectorError } from "../errors";
import { childOf } from "../pipeline/children";
import type { Graph } from "../pipeline/graph";
import { GIVEN_ROWS_TRANSFORM } from "../pipeline/inputs";
import { member } from "../pipeline/json-file";
import type { LoadedPipeline } from "../pipeline/load";
import { namedPeers } from "../pipeline/peers";
import type { StreamId } from "../protocol/result";
import type { Field } from "../values/field";
import type { Activity } from "./activity";
import { mayWriteSince, type Nature, type Neighbours, type Ports, type Transform } from "./transform";

const MAX_COPIES = 1000;
/** What a pipeline for Beam has in place of a number. */
const BEAM_COPIES = /BEAM_SINGLE|SINGLE_BEAM|OUTPUT|BATCH/;

/** Finds a transform by its plugin id. */
export type Registry = (id: string) => Transform | undefined;

export type OutputKind = Exclude<StreamId["kind"], "INPUT">;

/** What each hop of a pipeline is for. For a transform that we do not know, its settings' tags tell. */
export class Topology {
  private readonly ports = new Map<string, Required<Ports>>();

  constructor(
    readonly pipeline: LoadedPipeline,
    readonly registry: Registry,
  ) {}

  /** Undefined for a type that we have never heard of. */
  declarationOf(name: string): Transform | undefined {
    return this.registry(this.isReplaced(name) ? GIVEN_ROWS_TRANSFORM : this.pipeline.graph.get(name).type);
  }

  /** Whether given rows stand in for a transform that would not take any by itself. */
  isReplaced(name: string): boolean {
    const { inputs, graph } = this.pipeline;
    return inputs.has(name) && !this.registry(graph.get(name).type)?.takesGivenRows;
  }

  /** The targets of a replaced transform. Each gets all of the given rows. */
  bypassedTargets(name: string): string[] {
    const { graph } = this.pipeline;
    const named = (this.isReplaced(name) && namedPorts(graph, name, this.registry)?.targets) || [];
    return graph.successors(name).filter((to) => named.some((peer) => graph.find(peer)?.name === to));
  }

  /** Whether the built-in engine has its type, so that we know where it sends rows. */
  isBuiltin(name: string): boolean {
    return this.declarationOf(name)?.configure !== undefined;
  }

  natureOf(name: string): Nature {
    const { settings, errorHandling } = this.pipeline.graph.get(name);
    const { nature = mayWriteSince("we do not know its effects") } = this.declarationOf(name) ?? {};
    const declared = typeof nature === "function" ? nature(settings, errorHandling !== undefined) : nature;
    return typeof declared === "string" ? { kind: declared } : declared;
  }

  /** Whether a failed run was only stopped, which Hop counts as no error. */
  stopsWithoutError(activity: readonly Activity[]): boolean {
    return activity.some(
      ({ state, transform }) =>
        state === "failed" &&
        this.declarationOf(transform)?.stopsWithoutError?.(this.pipeline.graph.get(transform).settings),
    );
  }

  /** The transforms that it waits for, as far as they exist. */
  awaitedBy(name: string): string[] {
    const { graph } = this.pipeline;
    const awaited = this.declarationOf(name)?.awaits?.(graph.get(name).settings) ?? [];
    return awaited.flatMap(({ transform }) => graph.find(transform)?.name ?? []);
  }

  /** For the pipeline that one copy of a transform runs. */
  child(name: string, copy: number): Topology {
    return new Topology(childOf(this.pipeline, name, copy, this.registry), this.registry);
  }

  /** `fieldsOnHop` gives the fields that come from a source. */
  neighbours(name: string, fieldsOnHop: (source: string) => readonly Field[]): Neighbours {
    const { graph } = this.pipeline;
    const { errorHandling } = graph.get(name);
    const sources = graph.predecessors(name);
    const mainSources = sources.filter((source) => !this.isInfoHop(source, name));
    return {
      inputFields: mainSources.length > 0 ? fieldsOnHop(mainSources[0]) : [],
      sources,
      mainSources,
      successors: graph.successors(name).filter((to) => to !== errorHandling?.target),
      transforms: graph.order,
      fieldsFrom: (source) => fieldsOnHop(requireSource(sources, source)),
      distributes: (source) => graph.get(requireSource(sources, source)).distributes,
      copiesOf: (source) => this.copies(source),
      handlesErrors: errorHandling !== undefined,
    };
  }

  copies(name: string): number {
    const { variables, graph } = this.pipeline;
    const text = variables.resolve(partitionCount(this.pipeline, name) ?? graph.get(name).copies).trim();
    if (BEAM_COPIES.test(text) && this.pipeline.source.runConfig) return 1;
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_COPIES) return Number(text);
    throw new InspectorError(
      `"${name}" is to run in "${text}" copies, which is no number from 1 to ${MAX_COPIES}.`,
    );
  }

  hopKind(from: string, to: string): OutputKind {
    if (this.pipeline.graph.get(from).errorHandling?.target === to) return "ERROR";
    return this.portsOf(from).targets.includes(to) ? "TARGET" : "MAIN";
  }

  copiesMain(name: string): boolean {
    return this.portsOf(name).copiesMain;
  }

  isInfoHop(from: string, to: string): boolean {
    return this.portsOf(to).infos.includes(from);
  }

  isLookupHop(from: string, to: string): boolean {
    return this.isInfoHop(from, to) && this.portsOf(to).looksUp;
  }

  /** The producer's stream that a hop carries all or a share of. */
  streamOnHop(from: string, to: string): StreamId {
    const kind = this.hopKind(from, to);
    return kind === "MAIN" ? { transform: from, kind } : { transform: from, kind, peer: to };
  }

  /** The outputs that a transform uses. One that has targets uses MAIN only if a hop needs it. */
  outputs(name: string): StreamId[] {
    const streams = this.pipeline.graph.successors(name).map((to) => this.streamOnHop(name, to));
    const ofKind = (kind: OutputKind): StreamId[] => streams.filter((stream) => stream.kind === kind);
    const usesMain = ofKind("MAIN").length > 0 || ofKind("TARGET").length === 0;
    const main: StreamId[] = usesMain ? [{ transform: name, kind: "MAIN" }] : [];
    return [...main, ...ofKind("TARGET"), ...ofKind("ERROR")];
  }

  /** One stream per copy of its transform. */
  perCopy(stream: StreamId): StreamId[] {
    const copies = this.copies(stream.transform);
    return copies === 1 ? [stream] : Array.from({ length: copies }, (_, copy) => ({ ...stream, copy }));
  }

  /** The output streams that a stream's rows come from. */
  carriers(stream: StreamId): StreamId[] {
    if (stream.kind !== "INPUT") return [stream];
    return this.perCopy(this.streamOnHop(producerOf(stream), stream.transform));
  }

  /** The copies of `to` that one copy of `from` sends to: its twin if there are as many, otherwise all. */
  receivers(from: string, copy: number, to: string): number[] {
    const copies = this.copies(to);
    return copies === this.copies(from) ? [copy] : Array.from({ length: copies }, (_, receiver) => receiver);
  }

  private portsOf(name: string): Required<Ports> {
    let ports = this.ports.get(name);
    if (!ports) {
      const { graph } = this.pipeline;
      const named: Ports | undefined = this.isReplaced(name)
        ? { copiesMain: this.bypassedTargets(name).length > 0 }
        : namedPorts(graph, name, this.registry);
      const known = (peers: readonly string[] = []): string[] =>
        peers.flatMap((peer) => graph.find(peer)?.name ?? []);
      ports = {
        targets: known(named?.targets),
        infos: known(named?.infos),
        looksUp: named?.looksUp ?? false,
        copiesMain: named?.copiesMain ?? false,
      };
      this.ports.set(name, ports);
    }
    return ports;
  }
}

/** The peers as a transform's settings spell them. */
export function namedPorts(graph: Graph, name: string, registry: Registry): Ports | undefined {
  const { type, settings } = graph.get(name);
  const transform = registry(type);
  return transform?.ports || transform?.configure ? transform.ports?.(settings) : namedPeers(graph, name);
}

/** The source's own spelling of a name that a transform's options give. */
export function requireSource(sources: readonly string[], name: string): string {
  const source = sources.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  if (source === undefined)
    throw new InspectorError(`It reads from "${name}", but no enabled hop comes from there.`);
  return source;
}

/** The transform that makes a stream's rows. */
export function producerOf(stream: StreamId): string {
  return stream.kind === "INPUT" && stream.peer !== undefined ? stream.peer : stream.transform;
}

export function streamKey({ transform, kind, peer, copy }: StreamId): string {
  return JSON.stringify([transform, kind, peer ?? null, copy ?? 0]);
}

export function distinctStreams(streams: readonly StreamId[]): StreamId[] {
  return [...new Map(streams.map((stream) => [streamKey(stream), stream])).values()];
}

/** A partitioned transform runs in a copy per partition of its schema. The text may hold variables. */
function partitionCount({ graph, metadata }: LoadedPipeline, name: string): string | undefined {
  const { partitioned, settings } = graph.get(name);
  const schemaName = partitioned && settings.text("partitioning/schema_name");
  if (!schemaName || !metadata.names("partition").includes(schemaName)) return undefined;
  const schema = metadata.fork().get("partition", schemaName);
  if (member(schema, "dynamicallyDefined")) return String(member(schema, "numberOfPartitions"));
  const ids = member(schema, "partitionIDs");
  return String(Array.isArray(ids) ? ids.length : 0);
}
