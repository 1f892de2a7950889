import type { ProcessEnvironment } from "../apache-hop/server/installation";
import { totalOf } from "../collections";
import { attempt } from "../errors";
import { type PipelineSource, readPipeline } from "../pipeline/load";
import type { ListedCache } from "../protocol/caches-panel";
import { ArchiveFolder } from "../sharing/archive-folder";
import { basisOf, type Cache, readCaches } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import { type Fingerprinter, fingerprinterOf } from "../store/fingerprint";
import { judgeCache } from "../store/freshness";
import { asRecorded } from "../store/load-options";
import type { Fingerprint } from "../store/manifest";
import { filesBehind } from "./made-from";

/** Only a complete cache is replayed, and only that has a `freshness`. */
export interface CacheEntry extends ListedCache {
  generation?: string;
  lastAccess?: string;
}

export interface ListRequest {
  /** Lists only this pipeline's caches. */
  readonly only?: PipelineSource;
  /** Lists only these. Without `only`, each is judged with the options that it was recorded with. */
  readonly ids?: readonly string[];
  /** Judges them so without `ids` too. */
  readonly asRecorded?: boolean;
  /** Also lists what inspections kept. */
  readonly withKept?: boolean;
  /** It names the real Hop. */
  readonly processEnvironment?: ProcessEnvironment;
  /** How a cache's own pipeline is loaded to judge it. */
  readonly sourceOf: (file: string) => PipelineSource;
}

/** `localKey` is the catalog's. */
export function judgeOf(
  source: PipelineSource,
  localKey: string,
  environment?: ProcessEnvironment,
): Fingerprinter {
  return fingerprinterOf(readPipeline(source), ArchiveFolder.keyFor(source.file) ?? localKey, environment);
}

export interface CacheSurvey {
  readonly entries: CacheEntry[];
  /** The files and folders in which a change can alter them. */
  readonly files: string[];
}

export async function listCaches(
  catalog: Catalog,
  archive: ArchiveFolder | undefined,
  request: ListRequest,
  signal?: AbortSignal,
): Promise<CacheSurvey> {
  const { only, ids, withKept, sourceOf, processEnvironment } = request;
  const key = await catalog.localKey();
  const judges = new Map<string, Fingerprinter | undefined>();
  const judgeFor = (source: PipelineSource): Fingerprinter => judgeOf(source, key, processEnvironment);
  const onlyJudge = only && !ids ? judgeFor(only) : undefined;
  const ownJudge = ({ manifest, packed }: Cache): Fingerprinter | string => {
    const file = packed && archive ? archive.locate(manifest.pipeline.file) : manifest.pipeline.file;
    const options = (ids ?? request.asRecorded) && !packed ? manifest.loadedWith : undefined;
    const name = JSON.stringify([file, options]);
    if (!judges.has(name))
      judges.set(
        name,
        attempt(() => judgeFor(only ?? asRecorded(sourceOf(file), options))),
      );
    return judges.get(name) ?? "its pipeline cannot be loaded from where it was";
  };

  const facts = new Map((await catalog.tidy()).map((entry) => [entry.id, entry]));
  const factsOf = (id: string): Pick<CacheEntry, "id" | "bytes" | "lastAccess" | "pinned" | "open"> => {
    const entry = facts.get(id);
    // What the catalog does not know is packed in the archive.
    if (!entry) return { id, bytes: 0, pinned: true, open: false };
    return { ...entry, lastAccess: new Date(entry.lastAccess).toISOString() };
  };
  const [own, packed] = [await readCaches(catalog.cachesFolder), await archive?.caches()];

  const entries: CacheEntry[] = [];
  const prints = new Map<Fingerprinter, Fingerprint[]>();
  const files: string[] = [];
  const kept = withKept || ids ? own.kept : [];
  const byId = new Map(
    [...own.caches, ...kept, ...(packed?.caches ?? [])].map((cache) => [cache.manifest.id, cache]),
  );
  for (const cache of byId.values()) {
    const { id, ending, pipeline, stream, generation, rowCount, capturedAt, parts } = cache.manifest;
    if (ids && !ids.includes(id)) continue;
    const judge = ending === "completed" ? (onlyJudge ?? ownJudge(cache)) : undefined;
    const verdict = typeof judge === "object" ? await judgeCache(cache, judge, signal) : undefined;
    if (onlyJudge && pipeline.file !== only?.file && !verdict?.fitsPipeline) continue;
    const { fingerprint } = cache.manifest;
    if (typeof judge === "object" && fingerprint)
      prints.set(judge, [...(prints.get(judge) ?? []), fingerprint]);
    // One without a judge may still be recording, in any kernel.
    else files.push(judge === undefined ? cache.folder : pipeline.file);
    entries.push({
      ...factsOf(id),
      ...(cache.packed && { pinned: true }),
      state: ending === "completed" ? "complete" : "incomplete",
      ...(cache.manifest.kept && { isKept: true }),
      basis: basisOf(cache),
      pipeline: pipeline.file,
      stream,
      generation,
      rowCount,
      capturedAt,
      ranWith: cache.manifest.ranWith,
      freshness: typeof judge === "string" ? { state: "unverified", reasons: [judge] } : verdict?.freshness,
      bytes: totalOf(parts, "bytes"),
    });
  }
  const damaged = [...own.unreadable, ...(packed?.unreadable ?? [])];
  entries.push(...damaged.map(({ id, fault }): CacheEntry => ({ ...factsOf(id), state: "damaged", fault })));
  const behind = [...prints].flatMap(([{ topology }, fingerprints]) => filesBehind(fingerprints, topology));
  return { entries, files: [...new Set([...behind, ...files])] };
}
