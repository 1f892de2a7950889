import { InspectorError } from "../errors";
import type { Aggregator } from "../protocol/aggregator";
import { type Criteria, criteriaOf } from "../protocol/criteria";
import { groupsOf } from "../protocol/groups";
import { legendOf } from "../protocol/legend";
import type { LayerSource } from "../protocol/requests";
import { fieldAt } from "../protocol/row-filter";
import { type Layout, totalsOf } from "../protocol/totals";
import type { View } from "../protocol/view";
import { type RowStore, verifyPart } from "../store/parts";
import { StoreReader } from "../store/store-reader";
import type { Database } from "../system/duckdb";
import { fileStamp } from "../system/file-stamp";
import { cellText } from "../values/cell-text";
import type { Row } from "../values/value";
import { encodeRow } from "../values/wire";
import { CriteriaSql } from "./criteria-sql";
import { StoredMap } from "./map/stored-map";
import { RowConditions } from "./row-conditions";
import { SharedWork } from "./shared-work";
import { StoredAggregator } from "./stored-aggregator";
import { storedLegendValues } from "./stored-legend";
import { ViewRows } from "./view-rows";

const MAX_PAGE_ROWS = 10_000;
const MAX_PAGE_NUMBERS = 100_000;
/** Up to this many, code gets its rows as the table does. More are streamed, and sorted with all their values. */
const MAX_FETCHED_ROWS = 2000;

/** Answers the widget and code from a store of any size. */
export class StoreSource implements LayerSource {
  readonly reader: StoreReader;
  readonly conditions: RowConditions;
  readonly views: ViewRows;
  private readonly verifiedStamps = new Map<string, string | undefined>();
  private readonly verifications = new SharedWork<void>(1);
  private readonly map: StoredMap;

  constructor(
    private readonly database: Database,
    store: RowStore,
    private readonly timeZone: string,
    assumedSrid?: number,
    geometryFields?: readonly number[],
  ) {
    this.reader = new StoreReader(database, store);
    const sql = new CriteriaSql(store.fields, timeZone, geometryFields);
    this.map = new StoredMap(
      database,
      this.reader,
      sql,
      (view, signal) => this.views.rowSet(criteriaOf(view), signal),
      assumedSrid,
    );
    this.conditions = new RowConditions(database, this.reader, sql, this.map);
    this.views = new ViewRows(database, this.reader, this.conditions);
  }

  /** Checks each part that is new to us or was touched since. Call it before every request. */
  verify(signal?: AbortSignal): Promise<void> {
    const stamps = this.reader.parts.map(({ path }) => fileStamp(path));
    const verifyParts = async (building: AbortSignal): Promise<void> => {
      for (const [index, part] of this.reader.parts.entries()) {
        if (stamps[index] && this.verifiedStamps.get(part.path) === stamps[index]) continue;
        await verifyPart(part, building);
        this.verifiedStamps.set(part.path, stamps[index]);
      }
    };
    return this.verifications.get(stamps.join(), verifyParts, signal);
  }

  readonly page: LayerSource["page"] = async (request, signal) => {
    const { view, offset, limit, fields } = request;
    const most = fields?.length === 0 ? MAX_PAGE_NUMBERS : MAX_PAGE_ROWS;
    for (const field of fields ?? []) fieldAt(this.reader.store.fields, field);
    if (![offset, limit].every((value) => Number.isSafeInteger(value) && value >= 0) || limit > most) {
      throw new InspectorError(`A page has a whole-number offset and at most ${most} rows.`);
    }
    const { numbers, ...counts } = await this.views.slice(criteriaOf(view), request, signal);
    const values =
      fields?.length === 0 ? numbers.map(() => []) : await this.reader.fetch(numbers, fields, signal);
    const cells = (row: Row): (string | null)[] => row.map((value) => cellText(value, this.timeZone));
    return { ...counts, rows: numbers.map((row, index) => ({ row, cells: cells(values[index]) })) };
  };

  readonly rows: LayerSource["rows"] = async ({ rows }, signal) =>
    (await this.reader.fetch(rows, undefined, signal)).map(encodeRow);

  readonly position: LayerSource["position"] = ({ view, row }, signal) =>
    this.views.position(criteriaOf(view), row, signal);

  readonly geometry: LayerSource["geometry"] = (request, signal) => this.map.geometry(request, signal);
  readonly scene: LayerSource["scene"] = (request, signal) => this.map.scene(request, signal);
  readonly pick: LayerSource["pick"] = (request, signal) => this.map.pick(request, signal);
  readonly box: LayerSource["box"] = (request, signal) => this.map.box(request, signal);
  readonly extent: LayerSource["extent"] = (request, signal) => this.map.extent(request, signal);

  readonly legend: LayerSource["legend"] = ({ view, field }, signal) =>
    this.conditions.with(criteriaOf(view), signal, (where) => {
      const { database, reader, conditions } = this;
      const values = storedLegendValues({ database, reader, sql: conditions.sql }, field, where, signal);
      return legendOf(values, reader.store.fields[field].type, this.timeZone);
    });

  readonly totals: LayerSource["totals"] = ({ view, field }, signal) =>
    this.aggregate(view, signal, (rows, layout) => totalsOf(rows, field, layout));

  readonly groups: LayerSource["groups"] = ({ view, grouping }, signal) =>
    this.aggregate(view, signal, (rows, layout) => groupsOf(rows, grouping, layout));

  /** The rows that meet the criteria, as a stream, and how many will come. */
  async select(
    criteria: Criteria,
    { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
    signal?: AbortSignal,
  ): Promise<{ count: number; batches: AsyncGenerator<Row[]> }> {
    const { reader, conditions, views } = this;
    const orderBy = conditions.sql.orderBy(criteria);
    if (limit <= MAX_FETCHED_ROWS) {
      const { numbers } = await views.slice(criteria, { offset, limit, provisional: true }, signal);
      const fetched = async function* (): AsyncGenerator<Row[]> {
        if (numbers.length > 0) yield await reader.fetch(numbers, undefined, signal);
      };
      return { count: numbers.length, batches: fetched() };
    }
    const count = Math.max(0, Math.min(limit, (await views.count(criteria, signal)) - offset));
    const isWhole = count === reader.rowCount && orderBy.length === 0;
    async function* selected(): AsyncGenerator<Row[]> {
      using where = await conditions.lease(criteria, signal);
      yield* reader.select({ where: where.result, orderBy, offset }, count, signal);
    }
    return { count, batches: isWhole ? reader.scan(undefined, signal) : selected() };
  }

  private aggregate<R>(
    view: View,
    signal: AbortSignal | undefined,
    use: (rows: Aggregator, layout: Layout) => Promise<R>,
  ): Promise<R> {
    const { database, reader, timeZone } = this;
    return this.conditions.with(criteriaOf(view), signal, (where) =>
      use(new StoredAggregator(database, reader, where, signal), { fields: reader.store.fields, timeZone }),
    );
  }

  close(): void {
    for (const part of [this.views, this.conditions, this.map]) part.close();
  }
}
