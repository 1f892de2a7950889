import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { UsageError } from "../../errors";
import { secretMask } from "../../pipeline/secret-text";
import { type Criteria, criteriaLabel, criteriaOf, filterGroups } from "../../protocol/criteria";
import { countLabel, countText, layerLabel } from "../../protocol/labels";
import type { WidgetState } from "../../protocol/requests";
import type { LayerInfo, StreamId } from "../../protocol/result";
import { type View, WHOLE_VIEW } from "../../protocol/view";
import type { LayerParams, SelectionParams } from "../../query/query-service";
import { type Field, requireField } from "../../values/field";
import { fieldKeys } from "../../values/json-row";
import { converted, type ConvertedValue, type Row } from "../../values/value";
import { decodeRow, type WireRow } from "../../values/wire";
import { type Displayable, type Report, reportOf, toMimeBundle } from "../display";
import type { Session } from "../session";
import {
  checkQueryOptions,
  checkRowsOptions,
  groupingOf,
  type QueryOptions,
  type RowsOptions,
  type ShowOptions,
} from "./query-options";
import { viewOf } from "./table-states";
import { conditionsOf } from "./where";

const MAX_AWAITED_ROWS = 1_000_000;

/** A row by field name. An Integer is a `bigint`. */
export type RowObject = Record<string, ConvertedValue>;

/** `await` gives an array. `for await` gives one row at a time, in bounded memory. */
export interface Rows<Row = RowObject> extends Promise<Row[]>, AsyncIterable<Row> {}

type Display = (layer: Layer, view?: View) => ReturnType<Displayable[typeof toMimeBundle]>;

/** Lets go of a cache when no variable holds its layer any more. */
const unreachable = new FinalizationRegistry<() => void>((letGo) => letGo());

/** The rows of one stream: a sample, or a cache. `Fields` types its rows for the compiler, as in `{ amount: number }`. */
export class Layer<Fields extends object = RowObject> implements Displayable {
  readonly #session: Session;
  readonly #display: Display;
  readonly [toMimeBundle]: Displayable[typeof toMimeBundle];

  /** @internal The session holds the layer for code already. */
  constructor(
    session: Session,
    /** What it is: sample or cache, how it ended, when it was captured, and the stream's totals. */
    readonly info: LayerInfo,
    display: Display,
  ) {
    this.#session = session;
    this.#display = display;
    this[toMimeBundle] = () => display(this);
    unreachable.register(this, releaser(session, info.id), this);
  }

  get id(): string {
    return this.info.id;
  }

  get stream(): StreamId {
    return this.info.stream;
  }

  get fields(): readonly Field[] {
    return this.info.fields;
  }

  get rowCount(): number {
    return this.info.rowCount;
  }

  get label(): string {
    return layerLabel(this.info);
  }

  /** All rows in capture order, whatever the table shows. */
  rows<Typed extends object = Fields>(options?: RowsOptions): Rows<Typed> {
    return this.#select(() => ({ criteria: criteriaOf(WHOLE_VIEW), ...checkRowsOptions(options) }));
  }

  /** The rows that match, in the order asked. Without options: the rows that the table shows now. */
  query<Typed extends object = Fields>(options?: QueryOptions): Rows<Typed> {
    return this.#select(() => this.#selection(options));
  }

  /** As a cell's value: the layer's map and table, opened with these filters, this search, this sort and this chart. */
  show({ chart, ...options }: ShowOptions = {}): Displayable & { layer: Layer<Fields> } {
    const { criteria, offset, limit } = this.#selection(options);
    if (offset !== undefined || limit !== undefined)
      throw new UsageError("The table pages by itself, so show takes no offset and no limit.");
    if (criteria.rows) throw new UsageError('show takes no selection. Choose "Selected only" in the table.');
    const view = { ...viewOf(criteria, this.info), ...(chart && { chart: groupingOf(chart, this.fields) }) };
    return {
      layer: this,
      [toMimeBundle]: () => this.#display(this, view),
    };
  }

  /** The rows that are selected in the table or on the map. */
  selection<Typed extends object = Fields>(): Promise<Typed[]> {
    const session = this.#session;
    return session.calls.add(async ({ signal }) => {
      const params = { rows: this.#state.selection.toSorted((a, b) => a - b) };
      const rows = (await session.answerLayer(
        { layer: this.id, method: "rows", params },
        signal,
      )) as WireRow[];
      return this.#objects<Typed>(rows.map((row) => decodeRow(row, this.fields)));
    });
  }

  /**
   * Writes the rows that the table shows now, or those of a query. The name's ending chooses the format:
   * .csv, .xlsx, .jsonl, .parquet, .gpkg, .geojson or .fgb. A file of that name is replaced, but only after success.
   */
  export(
    file: string,
    options?: QueryOptions,
  ): Promise<Report<{ file: string; rows: number; filter: string; notes: string[] }>> {
    const session = this.#session;
    const path = resolve(String(file));
    return session.calls.add(async ({ signal }) => {
      const selection = this.#selection(options);
      const { rows, notes } = await exportLayer(
        session,
        this.id,
        { ...selection, path },
        this.#state.geometryField,
        signal,
      );
      const filter = secretMask([...session.secrets])(criteriaLabel(selection.criteria, this.fields));
      const count =
        rows < this.rowCount ? `${countText(rows)} of ${countLabel(this.rowCount)}` : countLabel(rows);
      return reportOf({ file: path, rows, filter, notes }, [
        `Wrote ${count} to ${path}.`,
        ...(filter ? [`${options ? "As asked" : "As the table shows"}: ${filter}.`] : []),
        ...notes,
      ]);
    });
  }

  /** Deletes a sample, or ends a cache's protection. */
  close(): Promise<void> {
    unreachable.unregister(this);
    return this.#session.calls.add(() => this.#session.layers.close(this.id));
  }

  /** @internal Whether "Insert as cell" knows how to get it. A closed layer needs no code. */
  get hasCode(): boolean {
    const { layers } = this.#session;
    return !layers.has(this.id) || layers.get(this.id).provenance?.code !== undefined;
  }

  /** @internal */
  noteCode(code: string): void {
    if (this.hasCode || secretMask([...this.#session.secrets])(code) !== code) return;
    const open = this.#session.layers.get(this.id);
    open.provenance = { ...open.provenance, code };
  }

  /** @internal For a layer that a panel made: from now on, only widgets keep it open. */
  handOver(): void {
    if (unreachable.unregister(this)) this.#session.layers.handOver(this.id);
  }

  /** @internal The rows as arrays. */
  batches(signal?: AbortSignal, where?: QueryOptions["where"]): AsyncGenerator<Row[]> {
    return this.#batches(this.#selection({ where }), Infinity, signal);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Layer <${this.label}>`;
  }

  get #state(): WidgetState {
    return this.#session.layers.get(this.id).states.current;
  }

  #selection(options: QueryOptions | undefined): RowsOptions & { criteria: Criteria } {
    if (options === undefined) return { criteria: criteriaOf(this.#state.view) };
    const { where, search = "", sort = [], selected, offset, limit } = checkQueryOptions(options);
    const keys = [sort]
      .flat()
      .map((key) => (typeof key === "string" ? { field: key, descending: false } : key));
    const criteria = {
      groups: filterGroups(conditionsOf(where), this.fields),
      search,
      ...(selected && { rows: this.#state.selection }),
      sort: keys.map(({ field, descending = false }) => ({
        field: requireField(this.fields, field),
        descending,
      })),
    };
    return { criteria, offset, limit };
  }

  /** Nothing is read until it is awaited or iterated. */
  #select<Typed>(selection: () => RowsOptions & { criteria: Criteria }): Rows<Typed> {
    let all: Promise<Typed[]> | undefined;
    const collect = (): Promise<Typed[]> =>
      (all ??= this.#session.calls.add(async ({ signal }) => {
        const rows: Typed[] = [];
        for await (const batch of this.#batches(selection(), MAX_AWAITED_ROWS, signal))
          rows.push(...this.#objects<Typed>(batch));
        return rows;
      }));
    const batches = (): AsyncGenerator<Row[]> => this.#batches(selection(), Infinity);
    const objects = (rows: Row[]): Typed[] => this.#objects(rows);
    return {
      then: (fulfilled, rejected) => collect().then(fulfilled, rejected),
      catch: (rejected) => collect().catch(rejected),
      finally: (settled) => collect().finally(settled),
      [Symbol.toStringTag]: "Rows",
      async *[Symbol.asyncIterator]() {
        for await (const batch of batches()) yield* objects(batch);
      },
    };
  }

  async *#batches(
    selection: RowsOptions & { criteria: Criteria },
    maxRows: number,
    signal?: AbortSignal,
  ): AsyncGenerator<Row[]> {
    const { querier } = this.#session;
    const cursor = randomUUID();
    try {
      const count = await querier.call(
        "openCursor",
        { ...(await this.#session.paramsOf(this.id)), ...selection, cursor },
        { signal },
      );
      if (count > maxRows && selection.limit === undefined) {
        throw new UsageError(
          `${countLabel(count)} are too many for one array. Use "for await (const row of …)", or give a limit.`,
        );
      }
      const read = (): Promise<WireRow[] | null> => querier.call("read", { cursor }, { signal });
      for (let rows = await read(); rows; rows = await read())
        yield rows.map((row) => decodeRow(row, this.fields));
    } finally {
      await querier.call("closeCursor", { cursor }).catch(() => {});
    }
  }

  #objects<Typed>(rows: readonly Row[]): Typed[] {
    const keys = fieldKeys(this.fields);
    return rows.map(
      (row) => Object.fromEntries(keys.map((key, field) => [key, converted(row[field])])) as Typed,
    );
  }
}

/** Made outside the class, so that it does not hold the layer that it waits to see unreachable. */
function releaser(session: Session, id: string): () => void {
  return () => void session.layers.letGo(id, "code").catch(() => {});
}

/** `onMap` is the field that a format with one geometry column takes. */
export async function exportLayer(
  session: Session,
  id: string,
  wish: Omit<SelectionParams, keyof LayerParams> & { path: string; fields?: number[] },
  onMap: number | undefined,
  signal: AbortSignal,
): Promise<{ rows: number; notes: string[] }> {
  const { layer, workFolder } = await session.paramsOf(id);
  const geometryFields = layer.info.geometryFields.toSorted(
    (a, b) => Number(b === onMap) - Number(a === onMap),
  );
  const params = { layer: { ...layer, info: { ...layer.info, geometryFields } }, workFolder, ...wish };
  return session.querier.call("export", params, { signal });
}
