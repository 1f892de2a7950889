import { endianness } from "node:os";
import { dirname, join } from "node:path";
import { InspectorError } from "../../errors";
import { crsCaveat, crsDefinition } from "../../geometry/crs-registry";
import type { CrsSource } from "../../protocol/placement";
import type { GeometrySummary } from "../../protocol/requests";
import { mapIndexName } from "../../store/cache-folder";
import { digestOf } from "../../store/manifest";
import type { StoreReader } from "../../store/store-reader";
import { cachesFolderBeside } from "../../store/workspace";
import type { Database } from "../../system/duckdb";
import { unlessAborted } from "../../system/unless-aborted";
import { IndexFile } from "./index-file";
import { PartPlacer } from "./part-placer";
import { type Segment, SegmentWriter } from "./segment-writer";
import { Stage } from "./stage";

/** Raise it when the file's layout, or where a geometry is placed, changes. Kept indexes are then built anew. */
const INDEX_VERSION = 1;
/** The least time between two provisional stages. Later ones are further apart, since each costs a scene. */
const STAGE_MILLISECONDS = 1000;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

interface Contents {
  readonly basis: string;
  readonly summary: GeometrySummary;
  readonly segments: Segment[];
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
    this.crs = { definitionOf: crsDefinition, caveatOf: crsCaveat, assumedSrid };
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
      return new Stage((this.file = kept.file), contents.segments, contents.summary);
    kept?.file.close();
    signal.throwIfAborted();

    const file = (this.file = IndexFile.create(database.workFolder));
    const final = yield* this.build(file);
    const { summary, segments } = final;
    if (isWorthKeeping)
      file.keep(path, { basis: this.basisOf(summary), summary, segments } satisfies Contents);
    return final;
  }

  /** A digest of all that an index depends on. */
  private basisOf({ srids }: GeometrySummary): string {
    const systems = srids.map((srid) => srid > 0 && [crsDefinition(srid), crsCaveat(srid)]);
    const checksums = this.reader.parts.map(({ sha256 }) => sha256);
    return digestOf([INDEX_VERSION, endianness(), checksums, this.field, this.crs.assumedSrid, systems]);
  }

  private async *build(file: IndexFile): AsyncGenerator<Stage, Stage> {
    const { parts, rowCount } = this.reader;
    const segments: Segment[] = [];
    const writer = new SegmentWriter(rowCount, file, (segment) => segments.push(segment));
    const source = new PartPlacer(this.database, this.reader, this.field, this.crs, writer);
    // Spread over the store, so that an early stage of sorted rows has nearly their whole extent.
    const turn = (index: number): number => (index === parts.length - 1 ? 0.01 : (index * GOLDEN_RATIO) % 1);
    const started = performance.now();
    let [rows, due] = [0, 0];
    for (const index of [...parts.keys()].sort((a, b) => turn(a) - turn(b))) {
      await source.place(parts[index], this.controller.signal);
      rows += parts[index].rows;
      const now = performance.now();
      if (rows === rowCount || now < due) continue;
      due = now + Math.max(STAGE_MILLISECONDS, (now - started) / 2);
      yield new Stage(file, segments, { ...source.placer.summary(), progress: rows / rowCount });
    }
    return new Stage(file, segments, source.placer.summary());
  }
}
