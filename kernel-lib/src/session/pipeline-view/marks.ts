import { judge } from "../../apache-hop/effects/judgement";
import { HOW_TO_ADD_HOP } from "../../apache-hop/server/installation";
import { describeGraph, obstacleOf } from "../../engine/graph-description";
import type { Topology } from "../../engine/topology";
import { unlessFaulty } from "../../errors";
import { NEEDS_HOP } from "../../protocol/graph";
import type { PipelineDescription } from "../../protocol/pipeline-panel";

/** The graph with what only a real Hop's rules, or a look at the files, can tell. `faults` are by transform. */
export function markedGraph(
  topology: Topology,
  faults: ReadonlyMap<string, unknown>,
  hasHop: boolean,
  mask: (text: string) => string,
): Pick<PipelineDescription, "graph" | "doubts"> {
  const graph = describeGraph(topology);
  const doubts: PipelineDescription["doubts"] = [];
  for (const transform of graph.transforms) {
    const { name } = transform;
    if (faults.has(name)) transform.obstacle ??= obstacleOf(name, faults.get(name), mask);
    const nature = unlessFaulty(() => judge(topology, name))?.nature;
    if (nature?.kind === "unknown") doubts.push({ transform: name, why: mask(nature.why) });
    if (transform.obstacle && nature?.kind === "writer") transform.writes = true;
    if (transform.obstacle?.label === NEEDS_HOP && !hasHop) transform.obstacle.reason += ` ${HOW_TO_ADD_HOP}`;
  }
  return { graph, doubts };
}
