import { judge } from "../apache-hop/effects/judgement";
import { familyOfCopies, isWriter, resourcesRead } from "../engine/configure";
import type { Topology } from "../engine/topology";
import { Refusal, unlessFaulty } from "../errors";
import { namesLabel } from "../protocol/labels";
import { recording } from "../protocol/next-step";
import type { JobRequest } from "./job";

/** A run that only follows an edit asks no server, unless its sources are live. */
export async function refuseUnaskedQueries(
  request: JobRequest,
  topology: Topology,
  running: Iterable<string>,
): Promise<void> {
  if (request.kind !== "inspect" || !request.isUnasked || request.sources !== "recorded") return;
  const live = await liveReaders(topology, running);
  if (live.length === 0) return;
  throw new Refusal(
    `It was not run again, since it would query ${namesLabel(live)}, and no recording fits. ` +
      `Click the hop to query once, choose "Live", or use ${recording(live)}.`,
  );
}

/** Those of the transforms that ask a database server or a service, or may do so. It connects to none. */
export async function liveReaders(topology: Topology, among: Iterable<string>): Promise<string[]> {
  const found: string[] = [];
  for (const name of among) if (await readsLive(topology, name)) found.push(name);
  return found;
}

async function readsLive(topology: Topology, name: string): Promise<boolean> {
  const { builtin, nature, references } = unlessFaulty(() => judge(topology, name)) ?? {};
  if (!builtin) {
    const isOnlyForHop = !topology.isBuiltin(name) || topology.natureOf(name).kind === "reader";
    const namesOnlyFiles = references?.metadata.length === 0 && references.paths.length > 0;
    return isOnlyForHop && (nature?.kind === "unknown" || (nature?.kind === "reader" && !namesOnlyFiles));
  }
  const copies = familyOfCopies(builtin);
  const readers = copies.filter((copy) => !isWriter(copy));
  // What cannot be listed cannot run either.
  const resources = await Promise.all(readers.map((copy) => resourcesRead(copy).catch(() => [])));
  // A writer that cannot be held is rehearsed, on a copy of what the server has.
  const rehearsed = copies.flatMap(
    ({ configured: { effects } }) => (effects.cannotBeHeld && effects.writes) || [],
  );
  return [...resources.flat(), ...rehearsed].some(
    (each) => each.kind === "service" || (each.kind === "table" && !each.file),
  );
}
