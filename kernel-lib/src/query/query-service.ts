import { InspectorError } from "../errors";
import { secretMask } from "../pipeline/secret-text";
import type { Criteria } from "../protocol/criteria";
import type { LayerMethod } from "../protocol/requests";
import type { LayerInfo, LayerSnapshot } from "../protocol/result";
import { fieldAt } from "../protocol/row-filter";
import type { View } from "../protocol/view";
import type { RowStore } from "../store/parts";
import { Database } from "../system/duckdb";
import type { CallContext } from "../system/worker-port";
import type { Row } from "../values/value";
import { encodeRow, type WireRow } from "../values/wire";
import { exportRows } from "./export/export-rows";
import { takeSnapshots } from "./snapshot";
import { StoreSource } from "./store-source";

const MEMORY = { memoryMiB: 256, peakMiB: 2048 };

export interface StoredLayer {
  readonly info: LayerInfo;
  readonly store: RowStore;
}

/** Every request carries its layer, so a process that replaces a crashed one needs no state. */
export interface LayerParams {
  readonly layer: StoredLayer;
  readonly workFolder: string;
}

export interface SelectionParams extends LayerParams {
  readonly criteria: Criteria;
  readonly offset?: number;
  readonly limit?: number;
}

interface SnapshotParams {
  readonly layers: readonly StoredLayer[];
  readonly workFolder: string;
  readonly secrets: readonly string[];
  readonly rows?: number;
  readonly view?: View;
}

/** What the query process does for its parent. */
export class QueryService {
  #database?: Promise<Database>;
  readonly #sources = new Map<string, StoreSource>();
  readonly #cursors = new Map<string, { batches: AsyncGenerator<Row[]>; controller: AbortController }>();

  /** Fails if the layer's files are damaged. */
  async verify(params: LayerParams, { signal }: CallContext): Promise<void> {
    await this.sourceOf(params, signal);
  }

  async ask(
    params: LayerParams & { method: LayerMethod; request: unknown },
    { signal }: CallContext,
  ): Promise<unknown> {
    return (await this.sourceOf(params, signal))[params.method](params.request as never, signal);
  }

  async snapshots(
    { layers, workFolder, secrets, rows, view }: SnapshotParams,
    { signal }: CallContext,
  ): Promise<LayerSnapshot[]> {
    const opened = [];
    for (const layer of layers)
      opened.push({ info: layer.info, view, source: await this.sourceOf({ layer, workFolder }, signal) });
    return takeSnapshots(opened, secretMask(secrets), signal, rows);
  }

  /** Gives the number of rows that `read` will bring. */
  async openCursor(params: SelectionParams & { cursor: string }, { signal }: CallContext): Promise<number> {
    const controller = new AbortController();
    signal.addEventListener("abort", () => controller.abort());
    const { count, batches } = await (
      await this.sourceOf(params, signal)
    ).select(params.criteria, params, controller.signal);
    this.#cursors.set(params.cursor, { batches, controller });
    return count;
  }

  /** Null at the end. */
  async read({ cursor }: { cursor: string }, { signal }: CallContext): Promise<WireRow[] | null> {
    const open = this.#cursors.get(cursor);
    if (!open)
      throw new InspectorError("The process that answers queries was restarted while rows were being read.");
    signal.addEventListener("abort", () => open.controller.abort());
    const next = await open.batches.next();
    return next.done ? null : next.value.map(encodeRow);
  }

  async closeCursor({ cursor }: { cursor: string }): Promise<void> {
    const open = this.#cursors.get(cursor);
    this.#cursors.delete(cursor);
    open?.controller.abort();
    await open?.batches.return(undefined);
  }

  async export(
    params: SelectionParams & { path: string; fields?: readonly number[] },
    { signal }: CallContext,
  ): Promise<{ rows: number; notes: string[] }> {
    const { layer, criteria, path, fields: kept = [...layer.info.fields.keys()] } = params;
    const source = await this.sourceOf(params, signal);
    const info = {
      ...layer.info,
      fields: kept.map((field) => fieldAt(layer.info.fields, field)),
      geometryFields: layer.info.geometryFields
        .map((field) => kept.indexOf(field))
        .filter((field) => field >= 0),
    };
    let rows = 0;
    async function* batches(): AsyncGenerator<Row[]> {
      const selection = await source.select(criteria, params, signal);
      rows = selection.count;
      for await (const batch of selection.batches)
        yield params.fields ? batch.map((row) => kept.map((field) => row[field])) : batch;
    }
    const count = async (): Promise<number> => (await source.select(criteria, params, signal)).count;
    const database = await this.databaseIn(params.workFolder);
    const notes = await exportRows({ info, batches, count, path, database, signal });
    return { rows, notes };
  }

  /** Frees the layer's indexes. */
  forget({ id }: { id: string }): void {
    this.#sources.get(id)?.close();
    this.#sources.delete(id);
  }

  protected databaseIn(workFolder: string): Promise<Database> {
    return (this.#database ??= Database.open({ workFolder, ...MEMORY }));
  }

  protected async sourceOf(
    { layer: { info, store }, workFolder }: LayerParams,
    signal: AbortSignal,
  ): Promise<StoreSource> {
    const database = await this.databaseIn(workFolder);
    // A cache that is still being recorded grows.
    if (this.#sources.get(info.id)?.reader.rowCount !== info.rowCount) {
      this.forget(info);
      this.#sources.set(
        info.id,
        new StoreSource(database, store, info.timeZone, info.assumedSrid, info.geometryFields),
      );
    }
    const source = this.#sources.get(info.id) as StoreSource;
    await source.verify(signal);
    return source;
  }
}
