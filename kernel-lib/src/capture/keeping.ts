import { rename } from "node:fs/promises";
import { totalOf } from "../collections";
import type { Batch } from "../columns/batch";
import { producerOf, streamKey } from "../engine/topology";
import type { StreamId } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { type Cache, newId, readCaches } from "../store/cache-folder";
import type { Catalog } from "../store/catalog";
import type { Fingerprinter } from "../store/fingerprint";
import { judgeCache } from "../store/freshness";
import { type Manifest, writeManifest } from "../store/manifest";
import { OutOfSpace } from "../store/out-of-space";
import { printsOfRun } from "../store/run-prints";
import { StoreWriter } from "../store/store-writer";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import type { CaptureEnd, CaptureStart, Destination } from "./destination";
import { GeometryFields } from "./geometry-fields";
import { completeManifest, manifestOf } from "./recording";
import { StoreTap } from "./store-tap";

/** A run that stops after its first rows has written nothing for this. */
const UNWRITTEN_BATCHES = 4;
const UNWRITTEN_BYTES = 64 * 1024 * 1024;

export interface KeepingPlan {
  readonly streams: readonly StreamId[];
  readonly catalog: Catalog;
  readonly fingerprinter: Fingerprinter;
  /** The caches that feed the run. */
  readonly inputs: readonly Cache[];
  /** A source that was told to give no more than this has not really ended there. */
  readonly rowLimit?: number;
  readonly signal: AbortSignal;
}

/** It neither prolongs a run nor fails it. */
class KeptTap extends StoreTap {
  isGivenUp = false;
  followers: readonly StoreTap[] = [];
  private unwritten?: Batch[] = [];

  override get satisfied(): boolean {
    return this.followers.every((tap) => tap.satisfied);
  }

  override async accept(batch: Batch): Promise<void> {
    if (!this.unwritten) await this.write([batch]);
    else if (this.unwritten.push(batch) > UNWRITTEN_BATCHES) await this.write(this.unwritten);
  }

  /** `settle` does that, once it is known whether the rows are of use. */
  override async finish(): Promise<void> {}

  async settle(isOfUse: boolean): Promise<void> {
    this.isGivenUp ||= !isOfUse;
    await this.write(this.unwritten ?? []);
    await super.finish().catch(() => (this.isGivenUp = true));
  }

  private async write(batches: readonly Batch[]): Promise<void> {
    this.unwritten = undefined;
    for (const batch of batches)
      if (!this.isGivenUp) await super.accept(batch).catch(() => (this.isGivenUp = true));
  }
}

/** Beside the samples, keeps some streams, once all that they come from was read, in the room that the budget leaves. */
export class Keeping implements Destination {
  private readonly taps: KeptTap[] = [];
  private start?: CaptureStart;
  private room?: Promise<number>;

  constructor(
    private readonly samples: Destination,
    private readonly plan: KeepingPlan,
  ) {}

  async open(start: CaptureStart): Promise<StoreTap[]> {
    this.start = start;
    const sampleTaps = await this.samples.open(start);
    const { streams, catalog, fingerprinter } = this.plan;
    for (const stream of streams) {
      const fields = start.run.fieldsOf(stream);
      const writer = new StoreWriter(
        start.database,
        await createPrivateFolder(catalog.workFolder, "kept"),
        fields,
        {
          partBytes: UNWRITTEN_BYTES / streams.length,
          onPart: () => this.requireRoom(),
        },
      );
      const tap = new KeptTap(newId("cache"), stream, writer, new GeometryFields(fields));
      const below = fingerprinter.topology.pipeline.graph.downstream([stream.transform]);
      tap.followers = sampleTaps.filter((sample) => below.has(producerOf(sample.stream)));
      this.taps.push(tap);
    }
    return [...sampleTaps, ...this.taps];
  }

  async close(end: CaptureEnd): Promise<StoredLayer[]> {
    const generation = newId("generation");
    for (const tap of this.taps) {
      const isHead = !end.outcome.ended.has(tap);
      await tap.settle(
        isHead ? end.ending === "limit" && this.hasReadAllFor(tap.stream) : end.ending !== "cancelled",
      );
      // A full disk or a source that has gone costs only the next run's head start.
      if (!tap.isGivenUp && tap.streamRowCount < (this.plan.rowLimit ?? Infinity))
        await this.keep(tap, isHead, generation, end.outcome.notes).catch(() => {});
      await removeFolder(tap.writer.folder);
    }
    return this.samples.close(end);
  }

  /** As behind a sort. The first rows of such a stream cost nearly as much as all, and so are worth keeping. */
  private hasReadAllFor({ transform }: StreamId): boolean {
    const { fingerprinter, inputs } = this.plan;
    const { graph } = fingerprinter.topology.pipeline;
    const above = graph.upstream([transform]);
    const isOrigin = (name: string): boolean =>
      graph.predecessors(name).length === 0 ||
      inputs.some(({ manifest }) => manifest.stream.transform === name);
    const origins = this.start?.run
      .activity?.()
      .filter(({ transform: name }) => above.has(name) && isOrigin(name));
    return origins?.every(({ state }) => state === "finished") ?? false;
  }

  private async requireRoom(): Promise<void> {
    const bytes = totalOf(
      this.taps.flatMap(({ writer }) => writer.parts),
      "bytes",
    );
    // The catalog counts the parts so far as temporary files.
    this.room ??= this.plan.catalog.roomForKept().then((room) => room + bytes);
    if (bytes > (await this.room)) throw new OutOfSpace("The budget has no room to keep it.");
  }

  private async keep(
    tap: KeptTap,
    isHead: boolean,
    generation: string,
    notes: readonly string[],
  ): Promise<void> {
    const { catalog, fingerprinter, inputs, signal } = this.plan;
    const start = this.start as CaptureStart;
    const above = [...fingerprinter.topology.pipeline.graph.upstream([tap.stream.transform])];
    const prints = await printsOfRun(fingerprinter, start.run, inputs, above, signal);
    const draft = manifestOf(tap, isHead ? "cancelled" : "completed", { generation, start, fingerprinter });
    const told = [...inputs.flatMap(({ manifest }) => manifest.kept?.notes ?? []), ...notes];
    const manifest: Manifest = {
      ...completeManifest(draft, fingerprinter, prints),
      kept: {
        ...(isHead && { isHead }),
        notes: told
          .filter((note) => above.some((name) => note.startsWith(`"${name}": `)))
          .map(fingerprinter.mask),
      },
    };
    const { folder } = tap.writer;
    if (!(await judgeCache({ manifest }, fingerprinter, signal)).standsIn) return;
    const roleOf = ({ pipeline, stream, ranWith }: Manifest): string =>
      JSON.stringify([pipeline.file, streamKey(stream), ranWith?.environment, ranWith?.parameters]);
    const { kept } = await readCaches(catalog.cachesFolder);
    await writeManifest(folder, manifest);
    await rename(folder, catalog.folderOf(tap.id));
    // One that is open or pinned stays.
    for (const older of kept)
      if (roleOf(older.manifest) === roleOf(manifest))
        await catalog.delete(older.manifest.id).catch(() => {});
    await catalog.tidy();
  }
}
