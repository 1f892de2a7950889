import type { Section } from "../../engine/engine";
import { distinctStreams, type Topology } from "../../engine/topology";
import { reach } from "../../pipeline/graph";
import type { StreamId } from "../../protocol/result";

/** A part of a section that one engine runs. */
export interface Stage {
  readonly isOnHop: boolean;
  readonly running: ReadonlySet<string>;
  /** The streams that come from earlier stages, or from the section's own feeds. */
  readonly inputs: readonly StreamId[];
  /** The streams that later stages take. */
  readonly outputs: readonly StreamId[];
}

/**
 * The engines take turns. The last stage is always built in, even if it has no transform: the section's taps sit
 * there, and it has all that Hop does not wait for.
 */
export function stagesOf(section: Section, topology: Topology, onHop: ReadonlySet<string>): Stage[] {
  const { graph } = topology.pipeline;
  const sourcesOf = (name: string): string[] =>
    graph.predecessors(name).filter((source) => section.running.has(source));
  const awaited = reach([...onHop], sourcesOf);
  // Hop has the odd turns.
  const turns = new Map<string, number>();
  for (const name of graph.order.filter((each) => awaited.has(each))) {
    const earliest = Math.max(0, ...sourcesOf(name).map((source) => turns.get(source) ?? 0));
    turns.set(name, earliest % 2 === Number(onHop.has(name)) ? earliest : earliest + 1);
  }
  const last = Math.max(...turns.values()) + 1;

  const parts = Array.from({ length: last + 1 }, (_, turn) => {
    const running = new Set([...section.running].filter((name) => (turns.get(name) ?? last) === turn));
    const incoming = [...running].flatMap((transform) =>
      graph.predecessors(transform).map((peer): StreamId => ({ transform, kind: "INPUT", peer })),
    );
    const inputs = [...incoming, ...(turn === last ? section.streams : [])]
      .flatMap((stream) => topology.carriers(stream))
      .filter(({ transform }) => !running.has(transform));
    return { isOnHop: turn % 2 === 1, running, inputs: distinctStreams(inputs) };
  });
  const crossing = distinctStreams(parts.flatMap(({ inputs }) => inputs));
  return parts
    .filter(({ running }, turn) => running.size > 0 || turn === last)
    .map((part) => ({ ...part, outputs: crossing.filter(({ transform }) => part.running.has(transform)) }));
}
