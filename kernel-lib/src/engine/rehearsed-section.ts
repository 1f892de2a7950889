import { unlessFaulty } from "../errors";
import { configureCopy } from "./configure";
import type { Section, Usage } from "./engine";
import { whyConsentIsNeeded } from "./holding";
import { REHEARSED_SOURCE, rehearsing } from "./rehearsing";
import type { Topology } from "./topology";
import { awaitedOutside } from "./waiting";

/** The sandbox itself watches these: it has seen each listing, and the copy of a server has its own proof. */
const WATCHED_SOURCE =
  /^the (list of files in|cause of the failure in|(PostgreSQL|MySQL|MariaDB) connection) /;

/** What runs of a section in a sandbox. Outside one, all of it. */
export function rehearsedSection(section: Section, topology: Topology): Section {
  const rehearsal = rehearsing.value;
  if (!rehearsal) return section;
  const { write, trust, feeds, pipeline } = section;
  const running = new Set(section.running);
  if (write !== "all") {
    // A rehearsed writer is of use behind a wait only if all that is waited for runs.
    const awaited = write.size > 0 && feeds.length === 0 ? awaitedOutside(topology, running) : [];
    return { ...section, running: new Set([...running, ...awaited]) };
  }
  for (const name of pipeline.graph.order.toReversed()) {
    const isLast = running.has(name) && !pipeline.graph.successors(name).some((next) => running.has(next));
    if (!isLast || trust?.has(name) || !reachesWorld(topology, name)) continue;
    running.delete(name);
    rehearsal.noteUnrehearsed(name);
  }
  return { ...section, running, streams: section.streams.filter(({ transform }) => running.has(transform)) };
}

/** Such as a mail or a POST. Unlike a held writer, it cannot even pass its rows on. */
export function reachesWorld(topology: Topology, name: string): boolean {
  if (!topology.isBuiltin(name))
    return topology.declarationOf(name) !== undefined && /writer|unknown/.test(topology.natureOf(name).kind);
  const copy = unlessFaulty(() => configureCopy(topology, name, 0));
  return copy !== undefined && !copy.child && whyConsentIsNeeded(copy) !== undefined;
}

/** After a run: tells a sandbox that is kept if the same run could give other rows. */
export async function noteSteadiness(usages: () => Usage[]): Promise<void> {
  const rehearsal = rehearsing.value;
  for (const usage of rehearsal?.isKept ? usages() : [])
    if (!(await isSteady(usage))) return rehearsal?.noteUnsteady();
}

async function isSteady({
  others,
  variation,
  children = [],
  centuryHoldsUntil = Infinity,
}: Usage): Promise<boolean> {
  if (!others.every((source) => source === REHEARSED_SOURCE || WATCHED_SOURCE.test(source))) return false;
  if (centuryHoldsUntil <= new Date().getFullYear() + 1) return false;
  for (const child of children)
    for (const usage of child.values()) if (!(await isSteady(usage))) return false;
  return !(await variation());
}
