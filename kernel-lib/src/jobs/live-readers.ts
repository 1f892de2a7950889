import { judge } from "../apache-hop/effects/judgement";
import { familyOfCopies, isWriter, resourcesRead } from "../engine/configure";
import type { Topology } from "../engine/topology";
import { unlessFaulty } from "../errors";

/** Those of the transforms that ask a database server or a service, or may do so. It connects to none. */
export async function liveReaders(topology: Topology, among: Iterable<string>): Promise<string[]> {
  const found: string[] = [];
  for (const name of among) if (await readsLive(topology, name)) found.push(name);
  return found;
}

async function readsLive(topology: Topology, name: string): Promise<boolean> {
  const { builtin, nature } = unlessFaulty(() => judge(topology, name)) ?? {};
  if (!builtin) {
    const isOnlyForHop = !topology.isBuiltin(name) || topology.natureOf(name).kind === "reader";
    return isOnlyForHop && (nature?.kind === "reader" || nature?.kind === "unknown");
  }
  const readers = familyOfCopies(builtin).filter((copy) => !isWriter(copy));
  // What cannot be listed cannot run either.
  const resources = await Promise.all(readers.map((copy) => resourcesRead(copy).catch(() => [])));
  return resources.flat().some((each) => each.kind === "service" || (each.kind === "table" && !each.file));
}
