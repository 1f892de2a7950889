import { InspectorError } from "../errors";
import type { Extent } from "../geometry/shape";
import { type Criteria, criteriaOf } from "../protocol/criteria";
import type { LayerSource, RowNumber } from "../protocol/requests";
import { fieldAt } from "../protocol/row-filter";
import type { View } from "../protocol/view";
import type { Database } from "../system/duckdb";
import { type RowStore, verifyPart } from "../store/parts";
import { StoreReader } from "../store/store-reader";
import { fileStamp } from "../system/file-stamp";
import { cellText } from "../values/cell-text";
import type { Row } from "../values/value";
import { encodeRow } from "../values/wire";
import { CriteriaSql } from "./criteria-sql";
import { MapIndex } from "./map-index";
import { SharedWork } from "./shared-work";

const MAX_PAGE_ROWS = 10_000;

/** The numbers of a view's rows. A row's `rowid` in the table is its position. */
interface RowList {
  readonly table: string;
  readonly total: number;
}

let tableCount = 0;

/** Answers the widget and code from a store of any size. */
export class StoreSource implements LayerSource {
  readonly reader: StoreReader;
  private readonly sql: CriteriaSql;
  private readonly verifiedStamps = new Map<string, string | undefined>();
  private readonly verifications = new SharedWork<void>(1, () => Promise.resolve());
  private readonly lists: SharedWork<RowList>;
  private readonly indexes: SharedWork<MapIndex>;

  constructor(
    private readonly database: Database,
    store: RowStore,
    private readonly timeZone: string,
    private readonly assumedSrid?: number,
  ) {
    this.reader = new StoreReader(database, store);
    this.sql = new CriteriaSql(store.fields, timeZone);
    const drop = ({ table }: { table: string }): Promise<unknown> => database.all(`DROP TABLE ${table}`);
    this.lists = new SharedWork<RowList>(3, drop);
    this.indexes = new SharedWork<MapIndex>(2, drop);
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
    return this.verifications.with(stamps.join(), verifyParts, signal, () => {});
  }

  readonly page: LayerSource["page"] = ({ view, offset, limit }, signal) => {
    if (
      ![offset, limit].every((value) => Number.isSafeInteger(value) && value >= 0) ||
      limit > MAX_PAGE_ROWS
    ) {
      throw new InspectorError(`A page has a whole-number offset and at most ${MAX_PAGE_ROWS} rows.`);
    }
    return this.withList(view, signal, async (list) => {
      const total = list?.total ?? this.reader.rowCount;
      const end = Math.min(total, offset + limit);
      const numbers = list
        ? await this.numbers(
            `SELECT n FROM ${list.table} WHERE rowid >= ${offset} AND rowid < ${end} ORDER BY rowid`,
            signal,
          )
        : Array.from({ length: end - offset }, (_, index) => offset + index);
      const values = await this.reader.fetch(numbers, undefined, signal);
      const cells = (row: Row): (string | null)[] => row.map((value) => cellText(value, this.timeZone));
      return { total, rows: numbers.map((row, index) => ({ row, cells: cells(values[index]) })) };
    });
  };

  readonly rows: LayerSource["rows"] = async ({ rows }, signal) =>
    (await this.reader.fetch(rows, undefined, signal)).map(encodeRow);

  readonly position: LayerSource["position"] = ({ view, row }, signal) =>
    this.withList(view, signal, async (list) => {
      if (!Number.isInteger(row) || row < 0 || row >= this.reader.rowCount) return null;
      if (!list) return row;
      return (await this.numbers(`SELECT rowid FROM ${list.table} WHERE n = ${row}`, signal))[0] ?? null;
    });

  readonly geometry: LayerSource["geometry"] = ({ field }, signal) =>
    this.withIndex(field, signal, ({ summary }) => summary);

  readonly scene: LayerSource["scene"] = ({ view, field, extent, width, height }, signal) =>
    this.withMap(view, field, extent, signal, (index, table) =>
      index.scene(table, extent, width, height, signal),
    );

  readonly pick: LayerSource["pick"] = ({ view, field, extent }, signal) =>
    this.withMap(view, field, extent, signal, (index, table) => index.pick(table, extent, signal));

  /** The rows that meet the criteria, as a stream, and how many will come. */
  async select(
    criteria: Criteria,
    { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
    signal?: AbortSignal,
  ): Promise<{ count: number; batches: AsyncGenerator<Row[]> }> {
    const { reader } = this;
    const [where, orderBy] = [this.sql.where(criteria), this.sql.orderBy(criteria)];
    const total =
      where === "true"
        ? reader.rowCount
        : await this.database.count(`SELECT count(*) FROM ${reader.table()} WHERE ${where}`, signal);
    const count = Math.max(0, Math.min(limit, total - offset));
    const isWhole = count === reader.rowCount && orderBy.length === 0;
    return {
      count,
      batches: isWhole
        ? reader.scan(undefined, signal)
        : reader.select({ where, orderBy, offset }, count, signal),
    };
  }

  close(): void {
    this.lists.clear();
    this.indexes.clear();
  }

  /** The whole layer in capture order needs no list. */
  private async withList<R>(
    view: View,
    signal: AbortSignal | undefined,
    use: (list?: RowList) => Promise<R>,
  ): Promise<R> {
    const criteria = criteriaOf(view);
    const [where, orderBy] = [this.sql.where(criteria), this.sql.orderBy(criteria)];
    if (where === "true" && orderBy.length === 0) return use();
    const order = orderBy.length > 0 ? `ORDER BY ${orderBy.join(", ")}, n` : "";
    const query = `SELECT n::UINTEGER AS n FROM ${this.reader.table()} WHERE ${where} ${order}`;
    const build = async (building: AbortSignal): Promise<RowList> => {
      const table = `list${++tableCount}`;
      return { table, total: await this.database.count(`CREATE TABLE ${table} AS ${query}`, building) };
    };
    return this.lists.with(query, build, signal, use);
  }

  private async withIndex<R>(
    field: number,
    signal: AbortSignal | undefined,
    use: (index: MapIndex) => R | Promise<R>,
  ): Promise<R> {
    fieldAt(this.reader.store.fields, field);
    const build = (building: AbortSignal): Promise<MapIndex> =>
      MapIndex.build(this.database, this.reader, field, `boxes${++tableCount}`, building, this.assumedSrid);
    return this.indexes.with(String(field), build, signal, use);
  }

  private async withMap<R>(
    view: View,
    field: number,
    extent: Extent,
    signal: AbortSignal | undefined,
    use: (index: MapIndex, rowsTable?: string) => Promise<R>,
  ): Promise<R> {
    if (!extent.every(Number.isFinite) || extent[0] > extent[2] || extent[1] > extent[3]) {
      throw new InspectorError("An extent is min x, min y, max x and max y.");
    }
    return this.withIndex(field, signal, (index) =>
      this.withList({ ...view, sort: [] }, signal, (list) => use(index, list?.table)),
    );
  }

  private async numbers(sql: string, signal?: AbortSignal): Promise<RowNumber[]> {
    return (await this.database.all(sql, signal)).map(([value]) => Number(value));
  }
}
