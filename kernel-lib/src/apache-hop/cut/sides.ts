import { configureCopy } from "../../engine/configure";
import type { Section } from "../../engine/engine";
import { rehearsing } from "../../engine/rehearsing";
import type { Topology } from "../../engine/topology";
import { Refusal } from "../../errors";
import { reach } from "../../pipeline/graph";
import { mapPeers } from "../../pipeline/peers";
import { xmlSettings } from "../../pipeline/secrets";

/** The transforms of a section that Hop has to run, or undefined if it has to run them all in one piece. */
export function transformsForHop(section: Section, topology: Topology): Set<string> | undefined {
  const { running, write } = section;
  const { graph, definition } = topology.pipeline;
  // A normal run is logged and recorded by Hop as one, and a wait cannot reach into another engine.
  if (write === "all" || definition.type !== "Normal") return undefined;
  if ([...running].some((name) => topology.declarationOf(name)?.awaits)) return undefined;

  const lacking = [...running].filter((name) => isRefused(topology, name));
  if (lacking.some((name) => watchesOthers(topology, name))) return undefined;
  // A plugin that we have never heard of may tell its neighbours apart in ways that we cannot see.
  const neighbours = lacking
    .filter((name) => !topology.declarationOf(name))
    .flatMap((name) => [graph.predecessors(name), graph.successors(name)].filter(({ length }) => length > 1));
  const onHop = new Set([...lacking, ...neighbours.flat().filter((name) => running.has(name))]);

  const awaited = reach([...onHop], (name) => graph.predecessors(name).filter((from) => running.has(from)));
  // What it wrote would stay if a later stage failed or was refused.
  const writesEarly = !rehearsing.value && [...write].some((name) => awaited.has(name));
  // Hop's binary rows lack a field's rounding type, and the encoding and mask that a file's reader gave it.
  const losesFormats =
    [...awaited].some((name) => setsRounding(topology, name)) ||
    [...onHop].some((name) => topology.declarationOf(name)?.onHop?.lazyEncoding);
  return onHop.size === 0 || writesEarly || losesFormats ? undefined : onHop;
}

function isRefused(topology: Topology, name: string): boolean {
  try {
    for (let copy = 0; copy < topology.copies(name); copy++) configureCopy(topology, name, copy);
    return false;
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  }
}

/** Such as a transform that reports the metrics of those that it names. */
function watchesOthers({ pipeline: { graph } }: Topology, name: string): boolean {
  const near = [name, ...graph.predecessors(name), ...graph.successors(name)];
  let isFar = false;
  mapPeers(graph.get(name).settings, (peer) => {
    isFar ||= !near.includes(graph.find(peer)?.name ?? name);
    return peer;
  });
  return isFar;
}

function setsRounding({ pipeline }: Topology, name: string): boolean {
  return xmlSettings(pipeline.graph.get(name).settings).some(
    ([tag, text]) => /^roundingType$/i.test(tag) && !/^(half_even)?$/i.test(text),
  );
}
