import { groupBy } from "../../collections";
import { streamKey } from "../../engine/topology";
import { InspectorError, UsageError } from "../../errors";
import { dataFormatOf } from "../../pipeline/data-file";
import type { PipelineSource } from "../../pipeline/load";
import { isWhole } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { ArchiveFolder } from "../../sharing/archive-folder";
import { CACHE_ID, readCaches } from "../../store/cache-folder";
import { removeFolder } from "../../system/private-folder";
import { readNow } from "../calls";
import type { CacheHandle } from "../runs/cache-list";
import { Inspector } from "../runs/inspector";
import { Result } from "../runs/result";
import type { Session } from "../session";
import { Layer } from "./layer";

const GENERATION_ID = /^generation-[\da-f]{16}$/;

/** A layer, the result of a run, a cache, the id of a cache or of a generation, or the path of a data file. */
export type LayersLike = Layer | Result | Promise<Layer | Result> | CacheHandle | string;

/** @internal The rows that an analysis is given. What it opens stays protected until it is disposed. */
export class GivenLayers {
  private readonly given: Promise<LayersLike>;
  private readonly opened: string[] = [];
  private readonly joined: StoredLayer[] = [];

  /** A data file's recording takes its turn before the analysis does. */
  constructor(
    private readonly session: Session,
    given: LayersLike,
  ) {
    const isFile = typeof given === "string" && dataFormatOf(given) !== undefined;
    this.given = readNow<LayersLike>(() => (isFile ? new Inspector(session).record(given) : given));
  }

  /** One layer per stream: which copy of a transform got a row is chance, so the copies are joined. */
  async open(signal: AbortSignal): Promise<StoredLayer[]> {
    const present = await withPresentFreshness(this.session, await this.layers(), signal);
    const streams = groupBy(present, ({ info: { id, title, stream } }) =>
      title === undefined && stream.copy !== undefined ? streamKey({ ...stream, copy: 0 }) : id,
    );
    const layers: StoredLayer[] = [];
    for (const copies of streams.values())
      layers.push(copies.length === 1 ? copies[0] : await this.join(copies, signal));
    return layers;
  }

  /** A joined layer stays if the analysis has taken hold of it. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const id of this.opened) await this.session.layers.letGo(id, "code");
    for (const { info, store } of this.joined)
      if (!this.session.layers.has(info.id)) await removeFolder(store.folder);
  }

  private async join(layers: StoredLayer[], signal: AbortSignal): Promise<StoredLayer> {
    const copies = layers.toSorted((a, b) => Number(a.info.stream.copy) - Number(b.info.stream.copy));
    const request = {
      copies,
      isWhole: copies.every(({ info }, copy) => isWhole(info) && info.stream.copy === copy),
      workFolder: (await this.session.workspace()).folder,
    };
    const joined = await this.session.querier.call("joinCopies", request, { signal });
    this.joined.push(joined);
    return joined;
  }

  private async layers(): Promise<StoredLayer[]> {
    const given = await this.given;
    const layers = given instanceof Layer ? [given] : given instanceof Result ? given.layers : undefined;
    if (layers?.length === 0)
      throw new UsageError("That result holds no rows. Give one of inspect, record or replay.");
    if (layers) return layers.map(({ info }) => this.session.layers.stored(info));
    const id: unknown = typeof given === "string" ? given : (given as CacheHandle | null)?.id;
    if (typeof id === "string" && CACHE_ID.test(id)) return [await this.cache(id)];
    if (typeof id === "string" && GENERATION_ID.test(id)) return this.generation(id);
    throw new UsageError(
      `${typeof given === "string" ? `"${given}"` : "That"} is no layer, result, cache, generation or data file.`,
    );
  }

  private async cache(id: string): Promise<StoredLayer> {
    const layer = await this.session.layers.open(id, "code");
    if (!layer) throw new InspectorError(`There is no cache "${id}".`);
    this.opened.push(id);
    this.session.calls.cell?.noteOpened(id);
    return layer;
  }

  private async generation(id: string): Promise<StoredLayer[]> {
    const own = await readCaches((await this.session.catalog()).cachesFolder);
    const packed = await ArchiveFolder.around(process.cwd())?.caches();
    const caches = packed?.caches.some(({ manifest }) => manifest.generation === id)
      ? packed.caches
      : own.caches;
    const layers: StoredLayer[] = [];
    for (const { manifest } of caches)
      if (manifest.generation === id) layers.push(await this.cache(manifest.id));
    if (layers.length === 0) throw new InspectorError(`There is no cache of "${id}".`);
    return layers;
  }
}

/** @internal */
export function namesCaches(text: string): boolean {
  return CACHE_ID.test(text) || GENERATION_ID.test(text);
}

/** The layers with their caches' freshness judged again, since a layer keeps the verdict from when it was opened. */
export async function withPresentFreshness(
  session: Session,
  layers: readonly StoredLayer[],
  signal: AbortSignal,
): Promise<StoredLayer[]> {
  const caches = layers.filter(({ info }) => info.kind === "cache" && info.ending === "completed");
  const sourceOf = ({ info: { id } }: StoredLayer): PipelineSource | undefined =>
    session.layers.has(id) ? session.layers.get(id).source : undefined;
  const judged = new Map<string, StoredLayer["info"]["freshness"]>();
  for (const source of new Set(caches.map(sourceOf))) {
    const ids = caches.filter((cache) => sourceOf(cache) === source).map(({ info }) => info.id);
    for (const { id, freshness } of await session.listCaches({ ids, only: source }, signal))
      judged.set(id, freshness);
  }
  return layers.map(({ info, store }) => ({
    store,
    info: judged.has(info.id) ? { ...info, freshness: judged.get(info.id) } : info,
  }));
}
