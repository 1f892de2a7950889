import { dirname } from "node:path";
import { Recording } from "../capture/recording";
import { BUILTIN_LABEL } from "../engine/builtin-engine";
import { REHEARSED_SOURCE, rehearsing } from "../engine/rehearsing";
import { producerOf, streamKey, type Topology } from "../engine/topology";
import { InspectorError, Refusal } from "../errors";
import { familyOf } from "../pipeline/children";
import { streamLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { CacheFinder, type JudgedCache } from "../replay/cache-finder";
import type { Plan } from "../replay/plan";
import { ArchiveFolder } from "../sharing/archive-folder";
import { type Cache, cacheInfo, readCaches, storeOf } from "../store/cache-folder";
import { Catalog } from "../store/catalog";
import { Fingerprinter } from "../store/fingerprint";
import { absentSources, judgeCache, releaseNotes, usesSameValues } from "../store/freshness";
import { DamagedCache, type PlacedPart, placedParts, verifyPart } from "../store/parts";
import type { Job, JobReport } from "./job";
import { madeFromOf, type PreparedSection } from "./made-from";

/** The first rows of a large cache need not wait for all its parts to be checked. */
const CHECKED_AT_ONCE_BYTES = 64 * 1024 * 1024;

/** The caches that one job finds, reads and records. */
export class JobCaches {
  /** The opened archive that the pipeline lies in. */
  readonly archive: ArchiveFolder | undefined;
  /** The ids of those that it has secured. */
  readonly read: string[] = [];
  /** Where their rows depend on the release of Hop. */
  readonly notes = new Set<string>();
  private readonly verified = new Set<string>();
  private catalog?: Catalog;
  private fingerprinter?: Fingerprinter;

  constructor(
    private readonly job: Job,
    private readonly topology: Topology,
    private readonly behaviour: string,
    private readonly signal: AbortSignal,
  ) {
    this.archive = ArchiveFolder.around(dirname(job.source.file));
  }

  async packed(): Promise<CacheFinder> {
    return this.finderOf((await this.archive?.caches())?.caches ?? []);
  }

  /** The packed ones first. `faults` say why others cannot be read. */
  async all(): Promise<{ finder: CacheFinder; faults: string[] }> {
    const own = await readCaches((await this.openCatalog()).cachesFolder);
    const packed = await this.archive?.caches();
    return {
      finder: await this.finderOf([...(packed?.caches ?? []), ...own.caches]),
      faults: [...own.unreadable, ...(packed?.unreadable ?? [])].map(({ fault }) => fault),
    };
  }

  /** From the first generation that has every stream, in caches that are `usable`. */
  async layersOf(
    finder: CacheFinder,
    streams: StreamId[],
    usable: (cache: JudgedCache) => boolean = () => true,
  ): Promise<StoredLayer[] | undefined> {
    const generation = (await finder.generations(streams)).find(
      (found) => found.size === streams.length && [...found.values()].every(usable),
    );
    if (!generation) return undefined;
    return this.asLayers(streams.map((stream) => generation.get(streamKey(stream)) as JudgedCache));
  }

  /** In an opened archive: what the same call of the same cell gave the sender, if that is packed. */
  async sendersAnswer(): Promise<{ layers: StoredLayer[]; plan?: Plan } | undefined> {
    const { place, source } = this.job;
    if (!place || !this.archive) return undefined;
    const family = familyOf(this.topology.pipeline, this.topology.registry).members.map(
      (member) => member.source.file,
    );
    const { call, hasOwnValues } = (await this.archive.callAt(place, source, family)) ?? {};
    if (!call?.isComplete || call.kind === "write" || call.made.length === 0) return undefined;
    const finder = await this.packed();
    const caches: JudgedCache[] = [];
    for (const id of call.made) {
      const cache = finder.withId(id);
      if (!cache || (hasOwnValues && !usesSameValues(cache, await this.prints()))) return undefined;
      caches.push(await finder.judge(cache));
    }
    // Following rows reads the pipeline as it is now.
    if (call.kind === "follow" && caches.some(({ verdict }) => !verdict.fitsPipeline)) return undefined;
    return { layers: await this.asLayers(caches), plan: call.plan as Plan | undefined };
  }

  private async asLayers(caches: readonly JudgedCache[]): Promise<StoredLayer[]> {
    await this.secure(caches);
    return caches.map((cache) => ({
      info: cacheInfo(cache, cache.verdict.freshness),
      store: storeOf(cache),
    }));
  }

  async freshLayersOf(streams: StreamId[]): Promise<StoredLayer[] | undefined> {
    const { caches } = await readCaches((await this.openCatalog()).cachesFolder);
    return this.layersOf(
      await this.finderOf(this.ofEngine(caches)),
      streams,
      ({ verdict }) => verdict.freshness.state === "fresh",
    );
  }

  /** With those that earlier inspections kept. */
  async forInspection(): Promise<CacheFinder> {
    const { caches, kept } = await readCaches((await this.openCatalog()).cachesFolder);
    return this.finderOf(this.ofEngine([...caches, ...kept]));
  }

  /** Leases a cache that nobody asked for. False if it has gone, or if the parts that are checked at once are damaged. */
  async borrow(cache: Cache): Promise<boolean> {
    if (!(await this.catalog?.lease(cache.manifest.id))) return false;
    let bytes = 0;
    const first = placedParts(storeOf(cache)).filter(
      (part) => (bytes += part.bytes) <= CHECKED_AT_ONCE_BYTES,
    );
    try {
      for (const part of first) await this.verify(part);
      return true;
    } catch (error) {
      if (error instanceof DamagedCache) return false;
      throw error;
    }
  }

  /** Reads a part only once for that. */
  readonly verify = async (part: PlacedPart): Promise<void> => {
    if (!this.verified.has(part.path)) await verifyPart(part, this.signal);
    this.verified.add(part.path);
  };

  /** In an opened archive: refuses to make anew what a packed cache holds, where its sources did not come along. */
  async requireSources(running: ReadonlySet<string>): Promise<void> {
    const packed = (await this.archive?.caches())?.caches ?? [];
    for (const cache of packed.filter(
      ({ manifest }) => manifest.fingerprint && running.has(producerOf(manifest.stream)),
    )) {
      const prints = await this.prints();
      const [absent] = await absentSources(cache, prints, running);
      const verdict = absent === undefined ? undefined : await judgeCache(cache, prints, this.signal);
      if (!verdict || verdict.serves) continue;
      throw new Refusal(
        `The archive's cache of ${streamLabel(cache.manifest.stream)} does not fit: ${verdict.freshness.reasons.join("; ")}. ` +
          `Its rows cannot be made anew, since ${absent}. Use the sender's values, or put the source in its place.`,
      );
    }
  }

  /** Leases and checks them, unless `borrow` has. */
  async secure(caches: readonly JudgedCache[], isBorrowed = false): Promise<void> {
    for (const cache of caches) {
      const { id } = cache.manifest;
      if (!isBorrowed) {
        if (!cache.packed && !(await this.catalog?.lease(id)))
          throw new InspectorError(`${id} was deleted just now.`);
        for (const part of placedParts(storeOf(cache))) await this.verify(part);
        this.read.push(id);
      }
      for (const note of releaseNotes(cache.manifest.fingerprint?.transforms, this.topology.pipeline))
        this.notes.add(note);
    }
  }

  async recording(streams: StreamId[], inputs: readonly Cache[]): Promise<Recording> {
    const [catalog, prints] = [await this.openCatalog(), await this.prints()];
    return new Recording(streams, catalog, prints, inputs, this.signal, this.job.assumedSrid);
  }

  /** Undefined for a run that ended before its transforms had opened. */
  async madeFrom(prepared: PreparedSection, layers: readonly StoredLayer[]): Promise<JobReport["madeFrom"]> {
    const streams = layers.map(({ info }) => info.stream);
    return this.newFingerprinter()
      .then((fingerprinter) => madeFromOf(fingerprinter, prepared, streams))
      .catch(() => undefined);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.catalog?.close();
  }

  private async finderOf(caches: readonly Cache[]): Promise<CacheFinder> {
    // The real files tell nothing of what a transform would read in a sandbox.
    const fitting = rehearsing.value?.hasChanges ? caches.filter(isRehearsed) : caches;
    return new CacheFinder(fitting, await this.prints(), this.signal);
  }

  /** Caches of an engine that the caller has ruled out do not count. */
  private ofEngine(caches: readonly Cache[]): Cache[] {
    const { engine = "auto" } = this.job;
    return caches.filter(
      ({ manifest: { engine: maker = BUILTIN_LABEL } }) =>
        engine === "auto" ||
        (engine === "builtin" ? maker === BUILTIN_LABEL : !maker.includes(BUILTIN_LABEL)),
    );
  }

  async openCatalog(): Promise<Catalog> {
    return (this.catalog ??= await Catalog.open(this.job.cache, this.job.owner));
  }

  async prints(): Promise<Fingerprinter> {
    return (this.fingerprinter ??= await this.newFingerprinter());
  }

  private async newFingerprinter(): Promise<Fingerprinter> {
    return new Fingerprinter(
      this.topology,
      this.behaviour,
      ArchiveFolder.keyFor(this.job.source.file) ?? (await (await this.openCatalog()).localKey()),
      this.job.processEnvironment,
    );
  }
}

function isRehearsed({ manifest }: Cache): boolean {
  return (
    manifest.fingerprint?.transforms.some(({ unchecked }) => unchecked?.includes(REHEARSED_SOURCE)) === true
  );
}
