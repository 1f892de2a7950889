import { InspectorError } from "../errors";
import type { LoadedPipeline } from "../pipeline/load";
import { partitionCount } from "../pipeline/partitions";
import { namedPeers } from "../pipeline/peers";
import type { StreamId } from "../protocol/result";
import type { Ports, Transform } from "./transform";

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

  /** The copies of `to` that one copy of `from` sends to: its twin if there are as many, otherwise all. */
  receivers(from: string, copy: number, to: string): number[] {
    const copies = this.copies(to);
    return copies === this.copies(from) ? [copy] : Array.from({ length: copies }, (_, receiver) => receiver);
  }

  private portsOf(name: string): Required<Ports> {
    let ports = this.ports.get(name);
    if (!ports) {
      const { graph } = this.pipeline;
      const { type, settings } = graph.get(name);
      const transform = this.registry(type);
      const named: Ports | undefined = transform ? transform.ports?.(settings) : namedPeers(graph, name);
      const known = (peers: readonly string[] = []): string[] =>
        peers.flatMap((peer) => graph.find(peer)?.name ?? []);
      ports = {
        targets: known(named?.targets),
        infos: known(named?.infos),
        copiesMain: named?.copiesMain ?? false,
      };
      this.ports.set(name, ports);
    }
    return ports;
  }
}

/** The transform that makes a stream's rows. */
export function producerOf(stream: StreamId): string {
  return stream.kind === "INPUT" && stream.peer !== undefined ? stream.peer : stream.transform;
}

export function streamKey({ transform, kind, peer, copy }: StreamId): string {
  return JSON.stringify([transform, kind, peer ?? null, copy ?? 0]);
}
