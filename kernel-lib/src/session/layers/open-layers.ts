import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InspectorError } from "../../errors";
import type { MadeFrom } from "../../jobs/made-from";
import type { PipelineSource } from "../../pipeline/load";
import type { Provenance } from "../../protocol/caches-panel";
import type { Viewer } from "../../protocol/requests";
import type { LayerInfo } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { ArchiveFolder, CACHES_PATH } from "../../sharing/archive-folder";
import { type Cache, CACHE_ID, cacheInfo, ownFiles, storeOf } from "../../store/cache-folder";
import type { Catalog } from "../../store/catalog";
import { readManifest } from "../../store/manifest";
import { collectGarbage } from "../../system/memory-guard";
import { removeFolder } from "../../system/private-folder";
import { TableStates } from "./table-states";

/** How long a layer that was made for a widget waits for it. */
const HAND_OVER_MS = 30_000;
/** How long such a sample outlasts its last widget, since a page that is reloaded asks for it again. */
const UNSHOWN_SAMPLE_MS = 600_000;
const FINALIZER_TURNS = 20;

interface OpenLayer {
  readonly layer: StoredLayer;
  readonly states: TableStates;
  /** The `Layer` objects and the widgets that use it. */
  readonly holders: { code: number; widget: number };
  readonly widgets: Set<string>;
  provenance?: Provenance;
  /** How its pipeline was loaded, if this process made it or was told. */
  source?: PipelineSource;
  /** How the widget that asked for it loads the pipeline now. */
  wantedSource?: () => PipelineSource;
  madeFrom?: MadeFrom;
  /** No cell and no variable knows of it. */
  isForWidgets?: boolean;
  expiry?: NodeJS.Timeout;
}

type Holder = keyof OpenLayer["holders"];

/**
 * The layers that this process has open. A cache is leased while code or a widget holds it. A sample stays
 * until it is closed or the process ends, since a notebook that is opened again asks for it.
 */
export class OpenLayers {
  private readonly layers = new Map<string, OpenLayer>();
  /** The layers being closed. Opening one waits for that, or its new lease would be released with the old one. */
  private readonly closing = new Map<string, Promise<unknown>>();

  constructor(
    private readonly catalog: () => Promise<Catalog>,
    private readonly forgetIndexes: (id: string) => Promise<void>,
  ) {}

  has(id: string): boolean {
    return this.layers.has(id);
  }

  uses(folder: string): boolean {
    return [...this.layers.values()].some(({ layer }) => layer.store.folder === folder);
  }

  get(id: string): OpenLayer {
    const open = this.layers.get(id);
    if (!open) throw new InspectorError("The layer is closed. Run its cell again.");
    return open;
  }

  /** The store of an open layer, with the caller's `info`, which may know more, such as its freshness. */
  stored(info: LayerInfo): StoredLayer {
    return { ...this.get(info.id).layer, info };
  }

  /** For a layer whose cache is leased already. */
  hold(layer: StoredLayer, holder: Holder): void {
    const open = this.layers.get(layer.info.id) ?? {
      layer,
      states: new TableStates(),
      holders: { code: 0, widget: 0 },
      widgets: new Set<string>(),
    };
    open.holders[holder]++;
    clearTimeout(open.expiry);
    this.layers.set(layer.info.id, open);
  }

  /** Opens a layer of this process, or a cache on disk. Undefined if there is neither. */
  async open(id: string, holder: Holder): Promise<StoredLayer | undefined> {
    await this.closing.get(id);
    const layer = this.layers.get(id)?.layer ?? (await this.findCache(id));
    if (layer) this.hold(layer, holder);
    return layer;
  }

  async letGo(id: string, holder: Holder): Promise<void> {
    const open = this.layers.get(id);
    if (!open) return;
    open.holders[holder] = Math.max(0, open.holders[holder] - 1);
    if (open.holders.code + open.holders.widget > 0) return;
    if (open.layer.info.kind === "cache") await this.close(id);
    else if (open.isForWidgets) this.closeAfter(open, UNSHOWN_SAMPLE_MS);
  }

  /** After a widget's `open`. It holds the layer once, however often it asks. */
  async admit(id: string, viewer: Viewer | undefined): Promise<void> {
    const { widgets } = this.get(id);
    if (viewer && widgets.has(viewer.widget)) await this.letGo(id, "widget");
    else if (viewer) widgets.add(viewer.widget);
  }

  /** Ends a widget's hold, if it has one, and its view. */
  async dismiss(id: string, viewer: Viewer | undefined): Promise<void> {
    const open = this.layers.get(id);
    open?.states.forget(viewer);
    if (!viewer || open?.widgets.delete(viewer.widget)) await this.letGo(id, "widget");
  }

  /** A `Layer` that no variable has any more holds on until it is collected. This does not wait for that. */
  async letGoIfUnreachable(id: string): Promise<void> {
    const isHeld = (): boolean => Boolean(this.layers.get(id)?.holders.code);
    if (isHeld()) collectGarbage();
    // Finalizers run in later turns of the event loop.
    for (let turn = 0; turn < FINALIZER_TURNS && isHeld(); turn++) await sleep(1);
    await this.closing.get(id);
  }

  /** Ends one hold of code, but leaves a widget the time to open the layer. */
  handOver(id: string): void {
    const open = this.layers.get(id);
    if (!open) return;
    open.isForWidgets = true;
    open.holders.code = Math.max(0, open.holders.code - 1);
    if (open.holders.code + open.holders.widget === 0) this.closeAfter(open, HAND_OVER_MS);
  }

  /** Whoever holds it. A widget falls back to its snapshot. */
  async close(id: string): Promise<void> {
    const open = this.layers.get(id);
    if (!open) return;
    this.layers.delete(id);
    clearTimeout(open.expiry);
    const released = this.release(open.layer);
    this.closing.set(id, Promise.allSettled([released]));
    await released.finally(() => this.closing.delete(id));
  }

  /** A run leases its inputs and its recordings in our name. This lets go of those that no layer came of. */
  async releaseUnheld(): Promise<void> {
    await (await this.catalog()).releaseAll((id) => this.layers.has(id));
  }

  /** For when their files and leases are gone. */
  forgetAll(): void {
    for (const { expiry } of this.layers.values()) clearTimeout(expiry);
    this.layers.clear();
  }

  private closeAfter(open: OpenLayer, milliseconds: number): void {
    clearTimeout(open.expiry);
    open.expiry = setTimeout(() => void this.close(open.layer.info.id).catch(() => {}), milliseconds).unref();
  }

  private async release({ info, store }: StoredLayer): Promise<void> {
    if (info.kind !== "cache") await removeFolder(store.folder);
    else await (await this.catalog()).release(info.id);
    await this.forgetIndexes(info.id);
  }

  private async findCache(id: string): Promise<StoredLayer | undefined> {
    if (!CACHE_ID.test(id)) return undefined;
    const catalog = await this.catalog();
    const archive = ArchiveFolder.around(process.cwd());
    let folder = archive && join(archive.folder, CACHES_PATH, id);
    if (!folder || (await ownFiles(folder)).length === 0) {
      if (!(await catalog.lease(id))) return undefined;
      folder = catalog.folderOf(id);
    }
    try {
      const cache: Cache = { folder, manifest: await readManifest(folder) };
      return { info: cacheInfo(cache), store: storeOf(cache) };
    } catch (error) {
      await catalog.release(id);
      throw error;
    }
  }
}
