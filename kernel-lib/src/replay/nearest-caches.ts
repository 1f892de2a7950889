import { REHEARSED_SOURCE } from "../engine/rehearsing";
import { streamKey, type Topology } from "../engine/topology";
import type { StreamId } from "../protocol/result";
import type { Cache } from "../store/cache-folder";
import { inheritedPrints } from "../store/freshness";
import type { TransformPrint } from "../store/manifest";
import type { CacheFinder, JudgedCache } from "./cache-finder";
import { type Cut, incomingStreams } from "./planner";

export interface CacheDemands {
  /** The transforms whose recordings may stand in for asking their servers. */
  readonly recorded: ReadonlySet<string>;
  /** Whether the kept first rows of a stream may do. A run that needs more of them fails with `HEAD_ENDED`. */
  readonly takesHeads: boolean;
  /** Asked last, and only of a cache that would be read. */
  admits(cache: JudgedCache): Promise<boolean>;
}

/**
 * The least that must run for these streams when nobody has named a cache. Fresh caches mix freely, since each
 * is what a run would give now. Of a database, all rows come from one reading: the newest.
 */
export async function cutAtNearestCaches(
  topology: Topology,
  finder: CacheFinder,
  wanted: readonly StreamId[],
  { recorded, takesHeads, admits }: CacheDemands,
): Promise<Cut> {
  const outputs = wanted.flatMap((stream) => topology.carriers(stream));
  const section = topology.pipeline.graph.upstream(outputs.map(({ transform }) => transform));
  const candidates = finder
    .of([...outputs, ...[...section].flatMap((name) => incomingStreams(topology, name))])
    .filter(({ manifest }) => manifest.ending === "completed" || (takesHeads && manifest.kept?.isHead))
    .filter(
      ({ manifest }) =>
        !manifest.fingerprint?.transforms.some(({ unchecked }) => unchecked.includes(REHEARSED_SOURCE)),
    )
    .filter((cache) => [...readingsOf(cache).keys()].every((name) => recorded.has(name)))
    .sort((a, b) => Number(a.manifest.ending !== "completed") - Number(b.manifest.ending !== "completed"));
  const recordings = candidates.filter((cache) => readingsOf(cache).size > 0);
  const outruled = new Set(await allButNewest(recordings, finder));

  async function bestOf(stream: StreamId): Promise<JudgedCache | undefined> {
    for (const cache of candidates) {
      if (outruled.has(cache) || streamKey(cache.manifest.stream) !== streamKey(stream)) continue;
      const judged = await finder.judge(cache);
      if (judged.verdict.standsIn && (await admits(judged))) return judged;
    }
    return undefined;
  }

  for (;;) {
    const [running, chosen] = [new Set<string>(), new Map<string, JudgedCache>()];
    const needed = [...outputs];
    for (const stream of needed) {
      if (running.has(stream.transform) || chosen.has(streamKey(stream))) continue;
      const cache = await bestOf(stream);
      if (cache) chosen.set(streamKey(stream), cache);
      else needed.push(...incomingStreams(topology, stream.transform));
      if (!cache) running.add(stream.transform);
    }
    const inputs = [...chosen.values()].filter(({ manifest }) => !running.has(manifest.stream.transform));
    const readAgain = inputs.find((cache) => [...readingsOf(cache).keys()].some((name) => running.has(name)));
    if (!readAgain) return { running, inputs };
    outruled.add(finder.withId(readAgain.manifest.id) as Cache);
  }
}

async function allButNewest(recordings: readonly Cache[], finder: CacheFinder): Promise<Cache[]> {
  const newest = new Map<string, string>();
  for (const cache of recordings) {
    if (!(await finder.judge(cache)).verdict.standsIn) continue;
    for (const [name, time] of readingsOf(cache)) if (time > (newest.get(name) ?? "")) newest.set(name, time);
  }
  return recordings.filter((cache) =>
    [...readingsOf(cache)].some(([name, time]) => time !== newest.get(name)),
  );
}

/** By transform: when it read a source that cannot be checked. */
function readingsOf(cache: Cache): Map<string, string> {
  const isUnchecked = ({ unchecked, children = [] }: TransformPrint): boolean =>
    unchecked.length > 0 || children.flat().some(isUnchecked);
  return new Map(
    inheritedPrints(cache)
      .filter(isUnchecked)
      .map(({ name, origin }) => [name, origin?.capturedAt ?? ""]),
  );
}
