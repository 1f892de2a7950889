import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { InspectorError } from "../../errors";
import { crsCaveat, crsDefinition } from "../../geometry/crs-registry";
import type { Extent } from "../../geometry/shape";
import { type CrsSource, extentsMeet } from "../../protocol/placement";
import type { GeometrySummary } from "../../protocol/requests";
import { asSpaceError } from "../../store/out-of-space";
import type { StoreReader } from "../../store/store-reader";
import type { Database } from "../../system/duckdb";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../system/private-folder";
import { unlessAborted } from "../../system/unless-aborted";
import type { RowSet } from "../row-set";
import { Block } from "./block";
import { Pacer } from "./pacer";
import { PartPlacer } from "./part-placer";
import { type Segment, SegmentWriter } from "./segment-writer";

/** The least time between two provisional stages. Later ones are further apart, since each costs a scene. */
const STAGE_MILLISECONDS = 1000;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

const sweptFolders = new Set<string>();

/** The first use removes what a crashed process left. */
function mapsFolder(workFolder: string): string {
  const folder = join(workFolder, "maps");
  if (!sweptFolders.has(folder)) rmSync(folder, { recursive: true, force: true });
  sweptFolders.add(folder);
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  return folder;
}

/** The index as far as it was built at one time. */
export interface Stage {
  readonly summary: GeometrySummary;
  /** The blocks with a drawn feature that may meet one of the extents and be among the rows. */
  blocks(extents: readonly Extent[] | null, rows: RowSet | null, signal?: AbortSignal): AsyncGenerator<Block>;
}

/** A copy of one geometry field in map coordinates, in a file where neighbours lie together. It builds itself. */
export class MapIndex {
  readonly crs: CrsSource;
  private readonly path: string;
  private readonly file: number;
  private fileBytes = 0;
  private readonly segments: Segment[] = [];
  private readonly controller = new AbortController();
  private latest?: Stage;
  private next: Promise<Stage>;
  hasFailed = false;

  constructor(
    database: Database,
    readonly reader: StoreReader,
    readonly field: number,
    assumedSrid?: number,
  ) {
    this.crs = { definitionOf: crsDefinition, caveatOf: crsCaveat, assumedSrid };
    this.path = join(mapsFolder(database.workFolder), randomUUID());
    this.file = openSync(this.path, "wx+", PRIVATE_FILE);
    this.next = this.follow(this.build(database));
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
    closeSync(this.file);
    rmSync(this.path, { force: true });
  }

  private follow(stages: AsyncGenerator<Stage, Stage>): Promise<Stage> {
    const next = stages.next().then(({ value: stage }) => {
      this.latest = stage;
      if (stage.summary.progress !== undefined) this.next = this.follow(stages);
      return stage;
    });
    next.catch(() => (this.hasFailed = true));
    return next;
  }

  private async *build(database: Database): AsyncGenerator<Stage, Stage> {
    const { reader } = this;
    const writer = new SegmentWriter(
      reader.rowCount,
      (words) => this.append(words),
      (segment) => this.segments.push(segment),
    );
    const parts = new PartPlacer(database, reader, this.field, this.crs, writer);
    // Spread over the store, so that an early stage of sorted rows has nearly their whole extent.
    const turn = (index: number): number =>
      index === reader.parts.length - 1 ? 0.01 : (index * GOLDEN_RATIO) % 1;
    const order = [...reader.parts.keys()].sort((a, b) => turn(a) - turn(b));
    const started = performance.now();
    let [rows, due] = [0, 0];
    for (const index of order) {
      await parts.place(reader.parts[index], this.controller.signal);
      rows += reader.parts[index].rows;
      const now = performance.now();
      if (rows === reader.rowCount || now < due) continue;
      due = now + Math.max(STAGE_MILLISECONDS, (now - started) / 2);
      yield this.stage({ ...parts.placer.summary(), progress: rows / reader.rowCount });
    }
    return this.stage(parts.placer.summary());
  }

  private stage(summary: GeometrySummary): Stage {
    const segments = this.segments.toSorted((a, b) => a.firstRow - b.firstRow);
    const read = (target: Uint32Array, words: number, offset: number): void => {
      this.controller.signal.throwIfAborted();
      if (readSync(this.file, target, 0, 4 * words, offset) < 4 * words)
        throw new InspectorError(`${this.path} was cut short.`);
    };
    return {
      summary,
      async *blocks(extents, rows, signal) {
        const [block, pacer] = [new Block(read), new Pacer(signal)];
        for (const { firstRow, lastRow, blocks } of segments) {
          if (rows?.mayHaveAny(firstRow, lastRow) === false) continue;
          for (const entry of blocks) {
            if (entry.georeferenced !== summary.georeferenced) continue;
            if (extents && !extents.some((extent) => extentsMeet(extent, entry.extent))) continue;
            if (pacer.isDue) await pacer.rest();
            block.load(entry);
            yield block;
          }
        }
      },
    };
  }

  private append(words: Uint32Array): number {
    this.controller.signal.throwIfAborted();
    const offset = this.fileBytes;
    try {
      for (let done = 0; done < words.byteLength;)
        done += writeSync(this.file, words, done, words.byteLength - done, offset + done);
    } catch (error) {
      throw asSpaceError(error, this.path);
    }
    this.fileBytes += words.byteLength;
    return offset;
  }
}
