import { Refusal } from "../errors";
import type { Section } from "./engine";
import type { Topology } from "./topology";

/** Refuses routing that we cannot reproduce, but only on hops whose rows are used. */
export function checkRouting({ running, streams }: Section, topology: Topology): void {
  const { graph } = topology.pipeline;
  const usedHops = [
    ...[...running].flatMap((to) => graph.predecessors(to).map((from) => [from, to])),
    ...streams.flatMap(({ transform, kind, peer }) => (kind === "INPUT" && peer ? [[peer, transform]] : [])),
  ];
  for (const [from, to] of usedHops) {
    const kind = topology.hopKind(from, to);
    if (kind === "MAIN") checkDistribution(from, topology);
    else if (topology.receivers(from, 0, to).length > 1) {
      throw new Refusal(
        `The ${kind} hop from "${from}" leads to several copies of "${to}", which is not supported.`,
      );
    }
  }
}

function checkDistribution(from: string, topology: Topology): void {
  const { graph } = topology.pipeline;
  const successors = graph.successors(from).filter((to) => topology.hopKind(from, to) !== "ERROR");
  const partitioned = successors.find((to) => graph.get(to).partitioned);
  if (partitioned) {
    throw new Refusal(`"${from}" feeds the partitioned "${partitioned}", and partitioning is not supported.`);
  }
  const { distributes, customDistribution } = graph.get(from);
  const receivers = successors.flatMap((to) => topology.receivers(from, 0, to));
  if (distributes && customDistribution && receivers.length > 1) {
    throw new Refusal(`"${from}" distributes its rows by ${customDistribution}, which is not supported.`);
  }
}
