import { closest } from "fastest-levenshtein";
import { configureCopy, isWriter } from "../engine/configure";
import { distinctStreams, type Topology } from "../engine/topology";
import { InspectorError, Refusal, UsageError } from "../errors";
import { startedTransforms } from "../pipeline/definition";
import { namesLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";

/**
 * A transform's name stands for each output that it uses. An object names one stream: MAIN unless it
 * has `target`, `error` or `input`. Without `copy` it stands for every copy.
 */
export type StreamSelector =
  string | { transform: string; target?: string; error?: boolean; input?: string; copy?: number };

export interface StreamChoice {
  readonly streams: StreamId[];
  /** Sentences on streams that were left out. */
  readonly notes: string[];
}

/** Without selectors: every output of every transform that Hop would start. `write` are the writers that are not held. */
export function chooseStreams(
  topology: Topology,
  selectors: readonly StreamSelector[] | undefined,
  write: ReadonlySet<string>,
): StreamChoice {
  const { graph, definition } = topology.pipeline;
  const started = startedTransforms(definition);
  const notes: string[] = [];
  const heldErrorTarget = (name: string): string[] => {
    const { errorHandling } = graph.get(name);
    if (!errorHandling || write.has(name) || !topology.isBuiltin(name)) return [];
    try {
      return isWriter(configureCopy(topology, name, 0)) ? [errorHandling.target] : [];
    } catch (error) {
      // A real Hop may run what we refuse. The engine decides.
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
  const usedOutputs = (name: string): StreamId[] => {
    const isErrorUnknown = heldErrorTarget(name).length > 0;
    if (isErrorUnknown) notes.push(`The ERROR stream of "${name}" is unknown, because that writer is held.`);
    const outputs = topology.outputs(name).filter(({ kind }) => !(isErrorUnknown && kind === "ERROR"));
    return outputs.flatMap((stream) => topology.perCopy(stream));
  };

  const unknowable = graph.downstream(selectors ? [] : graph.order.flatMap(heldErrorTarget));
  if (unknowable.size > 0) notes.push(`Left out, because they depend on it: ${namesLabel([...unknowable])}.`);
  const streams = (
    selectors ?? graph.order.filter((name) => started.has(name) && !unknowable.has(name))
  ).flatMap((selector) =>
    typeof selector === "string" ? usedOutputs(graph.get(selector).name) : namedStream(topology, selector),
  );
  if (streams.length === 0) throw new InspectorError("The pipeline has no transforms.");
  return {
    streams: distinctStreams(streams),
    notes: notes.reverse(),
  };
}

function namedStream(topology: Topology, selector: Exclude<StreamSelector, string>): StreamId[] {
  const { graph } = topology.pipeline;
  const { target, error, input, copy } = selector;
  const { name: transform, errorHandling } = graph.get(selector.transform);
  if ([target, error || undefined, input].filter((kind) => kind !== undefined).length > 1) {
    throw new UsageError("A stream has at most one of target, error and input.");
  }
  let stream: StreamId = { transform, kind: "MAIN" };
  if (input !== undefined) {
    stream = {
      transform,
      kind: "INPUT",
      peer: choosePeer(transform, "input", input, graph.predecessors(transform)),
    };
  } else if (error) {
    if (!errorHandling)
      throw new InspectorError(`"${transform}" has no enabled error hop, so it has no ERROR stream.`);
    stream = { transform, kind: "ERROR", peer: errorHandling.target };
  } else if (target !== undefined) {
    // The targets of a transform that we do not know are unknown too; its refusal says more.
    const isKnown = topology.isBuiltin(transform);
    const targets = graph
      .successors(transform)
      .filter((to) => !isKnown || topology.hopKind(transform, to) === "TARGET");
    stream = { transform, kind: "TARGET", peer: choosePeer(transform, "target", target, targets) };
  }
  const copies = topology.perCopy(stream);
  if (copy === undefined) return copies;
  if (copy < copies.length) return [copies[copy]];
  throw new InspectorError(`"${transform}" has no copy ${copy}: its copies are 0 to ${copies.length - 1}.`);
}

function choosePeer(
  transform: string,
  role: "input" | "target",
  name: string,
  peers: readonly string[],
): string {
  const peer = peers.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  if (peer !== undefined) return peer;
  const hint =
    peers.length > 0
      ? `Did you mean "${closest(name, peers)}"? Its ${role}s are ${namesLabel(peers)}.`
      : `It has no ${role} on an enabled hop.`;
  throw new InspectorError(`"${transform}" has no ${role} "${name}". ${hint}`);
}
