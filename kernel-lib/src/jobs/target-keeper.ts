import { once } from "node:events";
import { PassThrough } from "node:stream";
import { writeDerivedLayer } from "../capture/derived-layer";
import { inContext, InspectorError } from "../errors";
import { isUri } from "../pipeline/uris";
import { countLabel } from "../protocol/labels";
import type { LayerInfo } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import type { TargetRows, WrittenTarget } from "../sandbox/changes/target";
import type { Rejections } from "../sandbox/sandbox";
import { OutOfSpace } from "../store/out-of-space";
import type { Database } from "../system/duckdb";
import { removeFolder } from "../system/private-folder";
import { appendFields } from "../values/field";
import type { Row } from "../values/value";
import type { JobContext } from "./job-runner";
import type { JobSandboxes } from "./job-sandboxes";

/** A table or a file, with its rows before and after. A side that is not there has none. */
export interface RehearsedTarget {
  readonly target: string;
  /** Its name from the project's folder, which two copies of a project have in common. */
  readonly nameInProject: string;
  readonly kind: "table" | "file";
  readonly aliases: readonly string[];
  readonly key: readonly string[];
  readonly before: StoredLayer;
  readonly after: StoredLayer;
  /** What its rows alone do not tell. */
  readonly fate?: "created" | "deleted" | "rewritten" | "written";
}

const BATCH_ROWS = 1000;
const CAUSE = { name: "rejected_because", type: "String" } as const;

/** Stores what a rehearsal leaves as layers, which outlast its sandbox. */
export class TargetKeeper {
  private readonly stored: StoredLayer[] = [];

  constructor(
    private readonly database: Database,
    private readonly sandboxes: JobSandboxes,
    private readonly context: JobContext,
    private readonly traits: Pick<LayerInfo, "capturedAt" | "timeZone" | "assumedSrid" | "ranWith">,
  ) {}

  async target(written: WrittenTarget, target: string): Promise<Omit<RehearsedTarget, "nameInProject">> {
    const { kind, name, qualifier, aliases = [], differs, readings } = written;
    for (let attempt = 0; ; attempt++) {
      const earlier = this.stored.length;
      try {
        const { before, after, key } = await readings[attempt]();
        const none = { fields: (after ?? before)?.fields ?? [], batches: [] };
        const sides = {
          before: await this.keep(target, `${target}, as it is`, before ?? none),
          after: await this.keep(target, `${target}, as it would be`, after ?? none),
        };
        const geometryFields = (side: StoredLayer, other: StoredLayer): number[] =>
          (side.info.rowCount === 0 && !(before && after) ? other : side).info.geometryFields;
        sides.before.info.geometryFields = geometryFields(sides.before, sides.after);
        sides.after.info.geometryFields = geometryFields(sides.after, sides.before);
        sides.after.info.isRehearsed = true;
        // What a bucket holds is not read.
        const fate = isUri(name)
          ? "written"
          : !before
            ? "created"
            : !after
              ? "deleted"
              : differs
                ? "rewritten"
                : undefined;
        const names = [name, kind === "table" ? `${qualifier}:${name}` : `${name}:${qualifier}`, ...aliases];
        return { target, kind, key, fate, ...sides, aliases: names.map(this.sandboxes.mask) };
      } catch (error) {
        this.context.signal.throwIfAborted();
        if (
          !(error instanceof InspectorError) ||
          error instanceof OutOfSpace ||
          attempt + 1 === readings.length
        )
          throw inContext(target, error);
        for (const { store } of this.stored.splice(earlier)) await removeFolder(store.folder);
      }
    }
  }

  rejected({ transform, fields, rows }: Rejections): Promise<StoredLayer> {
    const batches = new PassThrough({ objectMode: true, highWaterMark: 1 });
    const waiting: Row[] = [];
    const add = (row: Row): Promise<void> | undefined => {
      waiting.push([...row.slice(0, -1), this.sandboxes.mask(String(row.at(-1)))]);
      const isFull = waiting.length === BATCH_ROWS && !batches.write(waiting.splice(0));
      return isFull ? once(batches, "drain").then(() => {}) : undefined;
    };
    rows.drain(add).then(
      () => batches.end(waiting),
      (error: Error) => batches.destroy(error),
    );
    return this.keep(transform, `${transform}: Rejected`, { fields: appendFields(fields, [CAUSE]), batches });
  }

  async discardAll(): Promise<void> {
    for (const { store } of this.stored) await removeFolder(store.folder);
  }

  private async keep(
    transform: string,
    title: string,
    { fields, batches }: TargetRows,
  ): Promise<StoredLayer> {
    const { signal, onProgress } = this.context;
    let [count, shownAt] = [0, 0];
    async function* watched(): AsyncGenerator<readonly Row[]> {
      for await (const rows of batches) {
        signal.throwIfAborted();
        count += rows.length;
        if (performance.now() - shownAt > 250) {
          onProgress(`Reading ${title}: ${countLabel(count)}`, []);
          shownAt = performance.now();
        }
        yield rows;
      }
    }
    const description = {
      ...this.traits,
      stream: { transform, kind: "MAIN" as const },
      title,
      fields: [...fields],
    };
    const layer = await writeDerivedLayer(this.database, this.sandboxes.workFolder, description, watched());
    this.stored.push(layer);
    return layer;
  }
}
