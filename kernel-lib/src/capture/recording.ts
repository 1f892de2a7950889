import { totalOf } from "../collections";
import type { HopCount } from "../engine/engine";
import { producerOf, streamKey } from "../engine/topology";
import type { StreamId } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { type Cache, cacheInfo, newId, storeOf } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import type { Fingerprinter } from "../store/fingerprint";
import { judgeCache } from "../store/freshness";
import { loadOptionsOf } from "../store/load-options";
import { CACHE_FORMAT_VERSION, type Manifest, writeManifest, writeManifests } from "../store/manifest";
import { asSpaceError, OutOfSpace } from "../store/out-of-space";
import { type Prints, printsOfRun } from "../store/run-prints";
import { StoreReader } from "../store/store-reader";
import { StoreWriter } from "../store/store-writer";
import {
  type CaptureEnd,
  type CaptureStart,
  type Destination,
  layerTraits,
  streamNotes,
} from "./destination";
import { GeometryFields } from "./geometry-fields";
import { StoreTap } from "./store-tap";

/** The memory for unwritten rows, over all streams. */
const UNWRITTEN_BYTES = 64 * 1024 * 1024;

/** Records each stream as a cache, all of one generation. */
export class Recording implements Destination {
  private readonly generation = newId("generation");
  private readonly taps: StoreTap[] = [];
  private start?: CaptureStart;

  constructor(
    private readonly streams: readonly StreamId[],
    private readonly catalog: Catalog,
    private readonly fingerprinter: Fingerprinter,
    /** The caches that feed the run. The new ones depend on all that those depended on. */
    private readonly inputs: readonly Cache[],
    private readonly signal: AbortSignal,
    private readonly assumedSrid?: number,
  ) {}

  async open(start: CaptureStart): Promise<StoreTap[]> {
    this.start = start;
    const partBytes = UNWRITTEN_BYTES / Math.max(2, this.streams.length);
    for (const stream of this.streams) {
      const [id, fields] = [newId("cache"), start.run.fieldsOf(stream)];
      const base = this.baseOf(stream);
      const writer = new StoreWriter(start.database, this.catalog.folderOf(id), fields, {
        partBytes,
        base: base && storeOf(base),
        onPart: async (parts) => {
          await this.catalog.account(id, totalOf(parts, "bytes"));
          await writeManifest(writer.folder, this.manifest(tap, "recording"));
        },
      });
      const geometry = new GeometryFields(fields);
      if (base)
        await geometry.inherit(new StoreReader(start.database, storeOf(base)), base.manifest.geometryFields);
      const tap: StoreTap = new StoreTap(id, stream, writer, geometry);
      this.taps.push(tap);
    }
    await this.orDiscard(async () => {
      await this.catalog.create(this.taps.map(({ id }) => id));
      for (const tap of this.taps) await writeManifest(tap.writer.folder, this.manifest(tap, "recording"));
    });
    return this.taps;
  }

  async close({ ending, error }: CaptureEnd): Promise<StoredLayer[]> {
    const layers = await this.orDiscard(async () => {
      // Its rows would take the room of older caches, and could never be replayed.
      if (error instanceof OutOfSpace) throw error;
      const prints = ending === "completed" ? await this.prints() : undefined;
      const hops = this.start?.run.hopCounts();
      const caches = this.taps.map((tap) => {
        const manifest = this.manifest(tap, ending === "limit" ? "cancelled" : ending, hops);
        return {
          folder: tap.writer.folder,
          manifest: prints ? completeManifest(manifest, this.fingerprinter, prints) : manifest,
        };
      });
      await writeManifests(caches);
      const closed: StoredLayer[] = [];
      for (const cache of caches) {
        const verdict = prints && (await judgeCache(cache, this.fingerprinter));
        closed.push({ info: cacheInfo(cache, verdict?.freshness), store: storeOf(cache) });
      }
      return closed;
    });
    await this.catalog.tidy();
    return layers;
  }

  private baseOf(stream: StreamId): Cache | undefined {
    const fed = this.start?.run.baseOf?.(stream);
    return fed && this.inputs.find(({ manifest }) => streamKey(manifest.stream) === streamKey(fed));
  }

  private async orDiscard<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      await this.catalog.discard(this.taps.map(({ id }) => id)).catch(() => {});
      throw asSpaceError(error, this.catalog.settings.root);
    }
  }

  private prints(): Promise<Prints> {
    const above = this.fingerprinter.topology.pipeline.graph.upstream(this.streams.map(producerOf));
    return printsOfRun(this.fingerprinter, (this.start as CaptureStart).run, this.inputs, above, this.signal);
  }

  private manifest(tap: StoreTap, ending: Manifest["ending"], hops: readonly HopCount[] = []): Manifest {
    const { generation, fingerprinter, assumedSrid } = this;
    return manifestOf(tap, ending, {
      generation,
      start: this.start as CaptureStart,
      fingerprinter,
      assumedSrid,
      hops,
    });
  }
}

interface Occasion {
  readonly generation: string;
  readonly start: CaptureStart;
  readonly fingerprinter: Fingerprinter;
  readonly assumedSrid?: number;
  /** For a run of many streams, which counts them once. */
  readonly hops?: readonly HopCount[];
}

export function manifestOf(
  tap: StoreTap,
  ending: Manifest["ending"],
  { generation, start, fingerprinter, assumedSrid, hops = start.run.hopCounts() }: Occasion,
): Manifest {
  const { definition, source } = fingerprinter.topology.pipeline;
  const { fields, parts } = tap.writer;
  return {
    version: CACHE_FORMAT_VERSION,
    id: tap.id,
    generation,
    capturedAt: start.capturedAt,
    pipeline: { name: definition.name, file: source.file },
    stream: tap.stream,
    ending,
    rowCount: totalOf(parts, "rows"),
    ...layerTraits(start.run, fingerprinter.topology),
    timeZone: source.timeZone,
    fields: fields.map((field) => ({ ...field })),
    geometryFields: tap.geometry.positions,
    assumedSrid: tap.geometry.positions.length > 0 ? assumedSrid : undefined,
    unconvertedCount: tap.unconverted?.count,
    notes: streamNotes(tap, hops).map(fingerprinter.mask),
    parts: [...parts],
  };
}

/** With what its rows depended on. */
export function completeManifest(manifest: Manifest, fingerprinter: Fingerprinter, prints: Prints): Manifest {
  const fingerprint = fingerprinter.ofStream(manifest.stream, prints);
  return { ...manifest, fingerprint, loadedWith: loadOptionsOf(fingerprinter, fingerprint) };
}
