/** The streams and sections of a pipeline, as far as its graph alone tells them. */
import type { GraphHop, PipelineGraph } from "./graph";
import type { StreamId } from "./result";

export type Selector = string | { transform: string; target?: string; error?: boolean; input?: string };

function enabledHops({ hops }: PipelineGraph): GraphHop[] {
  return hops.filter(({ kind }) => kind !== "disabled");
}

/** The producer's stream that a hop carries all or a share of. */
function outputOn({ from: transform, to: peer, kind }: GraphHop): StreamId {
  if (kind === "target" || kind === "error")
    return { transform, kind: kind === "error" ? "ERROR" : "TARGET", peer };
  return { transform, kind: "MAIN" };
}

/** The stream with exactly a hop's rows. Where several hops share MAIN, that is the receiver's input. */
export function streamOnHop(graph: PipelineGraph, hop: GraphHop): StreamId {
  const output = outputOn(hop);
  const sharers = enabledHops(graph).filter(
    (other) => other.from === hop.from && outputOn(other).kind === "MAIN",
  );
  return output.kind === "MAIN" && sharers.length > 1
    ? { transform: hop.to, kind: "INPUT", peer: hop.from }
    : output;
}

/** Every stream that a transform offers: MAIN, its other outputs, and its inputs. */
export function streamsOf(graph: PipelineGraph, transform: string): StreamId[] {
  const hops = enabledHops(graph);
  return [
    { transform, kind: "MAIN" },
    ...hops
      .filter(({ from }) => from === transform)
      .map(outputOn)
      .filter(({ kind }) => kind !== "MAIN"),
    ...hops
      .filter(({ to }) => to === transform)
      .map(({ from }): StreamId => ({ transform, kind: "INPUT", peer: from })),
  ];
}

/** The outputs that a transform uses. A writer's ERROR stream is left out, since it is unknown while that is held. */
export function usedOutputs(graph: PipelineGraph, transform: string): StreamId[] {
  const kinds = enabledHops(graph).flatMap((hop) => (hop.from === transform ? [outputOn(hop).kind] : []));
  const isUsed = {
    MAIN: kinds.includes("MAIN") || !kinds.includes("TARGET"),
    TARGET: true,
    ERROR: !graph.transforms.find(({ name }) => name === transform)?.writes,
    INPUT: false,
  };
  return streamsOf(graph, transform).filter(({ kind }) => isUsed[kind]);
}

export function isSameStream(a: StreamId, b: StreamId): boolean {
  return a.transform === b.transform && a.kind === b.kind && a.peer === b.peer;
}

/** As a person would write them: a bare name wherever that means the same. */
export function selectorsOf(graph: PipelineGraph, streams: readonly StreamId[]): Selector[] {
  return [...new Set(streams.map(({ transform }) => transform))].flatMap((transform): Selector[] => {
    const own = streams.filter((stream) => stream.transform === transform);
    const used = usedOutputs(graph, transform);
    // For a writer that is let write, the bare name would bring its ERROR stream too.
    const hasOtherError = streamsOf(graph, transform).some(
      (stream) => stream.kind === "ERROR" && !used.some((other) => isSameStream(other, stream)),
    );
    const isAll =
      own.length === used.length && used.every((stream) => own.some((other) => isSameStream(other, stream)));
    return isAll && !hasOtherError ? [transform] : own.map(selectorOf);
  });
}

export function selectorOf({ transform, kind, peer }: StreamId): Selector {
  return {
    transform,
    ...{ MAIN: {}, TARGET: { target: peer }, ERROR: { error: true }, INPUT: { input: peer } }[kind],
  };
}

/** The names and all that enabled hops lead to from them, in one direction. */
export function reachable(
  graph: PipelineGraph,
  names: Iterable<string>,
  way: "upstream" | "downstream",
): Set<string> {
  const [near, far] = way === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const hops = enabledHops(graph);
  const reached = new Set(names);
  for (const name of reached) for (const hop of hops) if (hop[near] === name) reached.add(hop[far]);
  return reached;
}

/** What runs to give these streams. */
export function sectionFor(graph: PipelineGraph, streams: readonly StreamId[]): Set<string> {
  const producers = streams.map(({ transform, kind, peer = transform }) =>
    kind === "INPUT" ? peer : transform,
  );
  return reachable(graph, producers, "upstream");
}

/** The most that a replay runs. With only `to`, caches may spare some of it. */
export function sectionBetween(
  graph: PipelineGraph,
  { from, to }: { from?: string; to?: string },
): Set<string> {
  const after = from === undefined ? undefined : reachable(graph, [from], "downstream");
  const before = to === undefined ? undefined : reachable(graph, [to], "upstream");
  const names = graph.transforms.map(({ name }) => name);
  return new Set(names.filter((name) => (after?.has(name) ?? true) && (before?.has(name) ?? true)));
}

/** The streams that enter a section from outside. */
export function boundariesOf(graph: PipelineGraph, section: ReadonlySet<string>): StreamId[] {
  const streams = enabledHops(graph)
    .filter(({ from, to }) => section.has(to) && !section.has(from))
    .map(outputOn);
  return streams.filter(
    (stream, index) => streams.findIndex((other) => isSameStream(other, stream)) === index,
  );
}
