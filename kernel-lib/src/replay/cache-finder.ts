import { streamKey } from "../engine/topology";
import type { StreamId } from "../protocol/result";
import { type Cache, newestFirst } from "../store/cache-folder";
import type { Fingerprinter } from "../store/fingerprint";
import { judgeCache, type Verdict } from "../store/freshness";

export interface JudgedCache extends Cache {
  readonly verdict: Verdict;
}

/** The complete caches of one run that can stand in for streams of the pipeline, by `streamKey`. */
export type Generation = ReadonlyMap<string, JudgedCache>;

/** Finds the caches of a pipeline's streams. A cache belongs to any pipeline that its fingerprint fits. */
export class CacheFinder {
  private readonly caches: Cache[];
  private readonly judged = new Map<Cache, JudgedCache>();

  constructor(
    caches: readonly Cache[],
    private readonly fingerprinter: Fingerprinter,
    private readonly signal?: AbortSignal,
  ) {
    this.caches = caches.toSorted(newestFirst);
  }

  /** Newest first, with only the caches of these streams that serve. */
  async generations(streams: readonly StreamId[]): Promise<Generation[]> {
    const generations = new Map<string, Map<string, JudgedCache>>();
    for (const cache of this.of(streams)) {
      const judged = cache.manifest.ending === "completed" ? await this.judge(cache) : undefined;
      if (!judged?.verdict.serves) continue;
      const generation = generations.get(cache.manifest.generation) ?? new Map<string, JudgedCache>();
      generations.set(cache.manifest.generation, generation.set(streamKey(cache.manifest.stream), judged));
    }
    return [...generations.values()];
  }

  /** Why no cache serves a stream, or undefined if one does. */
  async obstacle(stream: StreamId): Promise<string | undefined> {
    if ((await this.generations([stream])).length > 0) return undefined;
    const { definition, source } = this.fingerprinter.topology.pipeline;
    const candidates = this.of([stream]);
    const nearest =
      candidates.find(({ manifest }) => manifest.pipeline.file === source.file) ??
      candidates.find(({ manifest }) => manifest.pipeline.name === definition.name);
    if (!nearest) return "it has no cache";
    const { id, ending } = nearest.manifest;
    if (ending !== "completed") return `its cache ${id} is incomplete`;
    return `its cache ${id} is stale: ${(await this.judge(nearest)).verdict.freshness.reasons.join("; ")}`;
  }

  withId(id: string): Cache | undefined {
    return this.caches.find(({ manifest }) => manifest.id === id);
  }

  async judge(cache: Cache): Promise<JudgedCache> {
    const judged = this.judged.get(cache) ?? {
      ...cache,
      verdict: await judgeCache(cache, this.fingerprinter, this.signal),
    };
    this.judged.set(cache, judged);
    return judged;
  }

  /** Newest first. */
  of(streams: readonly StreamId[]): Cache[] {
    const keys = new Set(streams.map(streamKey));
    return this.caches.filter(({ manifest }) => keys.has(streamKey(manifest.stream)));
  }
}
