import { availableParallelism, endianness } from "node:os";
import { dirname, join } from "node:path";
import { InspectorError } from "../../errors";
import { registeredCrs } from "../../geometry/crs-registry";
import type { CrsSource } from "../../geometry/projection";
import type { GeometrySummary } from "../../protocol/requests";
import { mapIndexName } from "../../store/cache-folder";
import { digestOf } from "../../store/manifest";
import { totalOf } from "../../collections";
import type { StoreReader } from "../../store/store-reader";
import { cachesFolderBeside } from "../../store/workspace";
import type { Database } from "../../system/duckdb";
import { unlessAborted } from "../../system/unless-aborted";
import { buildIndex } from "./building/build-index";
import { IndexFile } from "./index-file";
import { INDEX_VERSION } from "./layout";
import { Stage, type StageContents } from "./stage";

/** A second process takes a moment to start, which a smaller store does not win back. */
const HELPED_FROM_BYTES = 48e6;

interface Contents extends StageContents {
  readonly basis: string;
}

/** A copy of one geometry field in map coordinates, in a file where neighbours lie together. It builds itself. */
export class MapIndex {
  readonly crs: CrsSource;
  private file?: IndexFile;
  private readonly controller = new AbortController();
  private latest?: Stage;
  private next: Promise<Stage>;
  hasFailed = false;

  constructor(
    private readonly database: Database,
    readonly reader: StoreReader,
    readonly field: number,
    assumedSrid?: number,
  ) {
    this.crs = registeredCrs(assumedSrid);
    this.next = this.follow(this.stages());
  }

  /** The first stage that covers more than a fraction of the rows, or the final one. */
  async stageAfter(progress: number, signal?: AbortSignal): Promise<Stage> {
    while (!this.latest || (this.latest.summary.progress ?? Infinity) <= progress)
      await unlessAborted(this.next, signal);
    return this.latest;
  }

  get progress(): number {
    return this.latest ? (this.latest.summary.progress ?? 1) : 0;
  }

  close(): void {
    this.controller.abort(new InspectorError("The layer was closed."));
    this.file?.close();
  }

  private follow(stages: AsyncGenerator<Stage, Stage>): Promise<Stage> {
    const next = stages.next().then(({ value: stage, done }) => {
      this.latest = stage;
      if (!done) this.next = this.follow(stages);
      return stage;
    });
    next.catch(() => (this.hasFailed = true));
    return next;
  }

  private async *stages(): AsyncGenerator<Stage, Stage> {
    const { database, reader, field } = this;
    const { signal } = this.controller;
    const { folder, parts } = reader.store;
    // One part is indexed in a moment, and an archive's folder is not ours to fill.
    const isWorthKeeping = parts.length > 1 && dirname(folder) === cachesFolderBeside(database.workFolder);
    const path = join(folder, mapIndexName(field));
    const kept = isWorthKeeping ? await IndexFile.open(path, signal) : null;
    const contents = kept?.contents as Contents | undefined;
    if (kept && contents?.summary && contents.basis === this.basisOf(contents.summary) && !signal.aborted)
      return new Stage((this.file = kept.file), contents);
    kept?.file.close();
    signal.throwIfAborted();

    const file = (this.file = IndexFile.create(database.workFolder));
    const isHelped = availableParallelism() > 1 && totalOf(parts, "bytes") >= HELPED_FROM_BYTES;
    const final = yield* buildIndex({ database, reader, field, crs: this.crs, file, isHelped }, signal);
    if (isWorthKeeping)
      file.keep(path, { ...final.contents, basis: this.basisOf(final.summary) } satisfies Contents);
    return final;
  }

  /** A digest of all that an index depends on. */
  private basisOf({ srids }: GeometrySummary): string {
    const systems = srids.map((srid) => srid > 0 && [this.crs.definitionOf(srid), this.crs.caveatOf(srid)]);
    const checksums = this.reader.parts.map(({ sha256 }) => sha256);
    return digestOf([INDEX_VERSION, endianness(), checksums, this.field, this.crs.assumedSrid, systems]);
  }
}
