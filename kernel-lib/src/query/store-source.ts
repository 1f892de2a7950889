import { InspectorError } from "../errors";
import { type Criteria, criteriaOf } from "../protocol/criteria";
import { legendOf } from "../protocol/legend";
import type { LayerSource, RowNumber } from "../protocol/requests";
import { fieldAt } from "../protocol/row-filter";
import { isGeometryTrait } from "../protocol/traits";
import type { View } from "../protocol/view";
import type { Database } from "../system/duckdb";
import { type RowStore, verifyPart } from "../store/parts";
import { StoreReader } from "../store/store-reader";
import { fileStamp } from "../system/file-stamp";
import { rawIntegers } from "../system/raw-vectors";
import { cellText } from "../values/cell-text";
import type { Row } from "../values/value";
import { encodeRow } from "../values/wire";
import { CriteriaSql } from "./criteria-sql";
import { GeometryTraits } from "./geometry-traits";
import { StoredMap } from "./map/stored-map";
import { RowSet } from "./row-set";
import { type Lease, SharedWork } from "./shared-work";
import { storedLegendValues } from "./stored-legend";

const MAX_PAGE_ROWS = 10_000;
const MAX_PAGE_NUMBERS = 100_000;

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
  private readonly traits: SharedWork<GeometryTraits>;
  private readonly rowSets = new SharedWork<RowSet>(2, () => Promise.resolve());
  private readonly map: StoredMap;

  constructor(
    private readonly database: Database,
    store: RowStore,
    private readonly timeZone: string,
    assumedSrid?: number,
  ) {
    this.reader = new StoreReader(database, store);
    this.sql = new CriteriaSql(store.fields, timeZone);
    const drop = ({ table }: { table: string }): Promise<unknown> => database.all(`DROP TABLE ${table}`);
    this.lists = new SharedWork<RowList>(3, drop);
    this.traits = new SharedWork<GeometryTraits>(4, drop);
    this.map = new StoredMap(
      database,
      this.reader,
      this.sql,
      (view, signal) => this.rowsOf(view, signal),
      assumedSrid,
    );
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

  readonly page: LayerSource["page"] = ({ view, offset, limit, fields }, signal) => {
    const most = fields?.length === 0 ? MAX_PAGE_NUMBERS : MAX_PAGE_ROWS;
    for (const field of fields ?? []) fieldAt(this.reader.store.fields, field);
    if (![offset, limit].every((value) => Number.isSafeInteger(value) && value >= 0) || limit > most) {
      throw new InspectorError(`A page has a whole-number offset and at most ${most} rows.`);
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
      const values =
        fields?.length === 0 ? numbers.map(() => []) : await this.reader.fetch(numbers, fields, signal);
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

  readonly geometry: LayerSource["geometry"] = (request, signal) => this.map.geometry(request, signal);
  readonly scene: LayerSource["scene"] = (request, signal) => this.map.scene(request, signal);
  readonly pick: LayerSource["pick"] = (request, signal) => this.map.pick(request, signal);
  readonly box: LayerSource["box"] = (request, signal) => this.map.box(request, signal);
  readonly extent: LayerSource["extent"] = (request, signal) => this.map.extent(request, signal);

  readonly legend: LayerSource["legend"] = ({ view, field }, signal) =>
    this.withWhere(criteriaOf(view), signal, (where) => {
      const { database, reader, sql } = this;
      const values = storedLegendValues({ database, reader, sql }, field, where, signal);
      return legendOf(values, reader.store.fields[field].type, this.timeZone);
    });

  /** The rows that meet the criteria, as a stream, and how many will come. */
  async select(
    criteria: Criteria,
    { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
    signal?: AbortSignal,
  ): Promise<{ count: number; batches: AsyncGenerator<Row[]> }> {
    const { reader } = this;
    const orderBy = this.sql.orderBy(criteria);
    const total = await this.withWhere(criteria, signal, async (where) =>
      where === "true"
        ? reader.rowCount
        : this.database.count(`SELECT count(*) FROM ${reader.table()} WHERE ${where}`, signal),
    );
    const count = Math.max(0, Math.min(limit, total - offset));
    const isWhole = count === reader.rowCount && orderBy.length === 0;
    const leaseWhere = (): Promise<Lease<string>> => this.leaseWhere(criteria, signal);
    async function* selected(): AsyncGenerator<Row[]> {
      const { result: where, release } = await leaseWhere();
      try {
        yield* reader.select({ where, orderBy, offset }, count, signal);
      } finally {
        release();
      }
    }
    return { count, batches: isWhole ? reader.scan(undefined, signal) : selected() };
  }

  close(): void {
    this.lists.clear();
    this.rowSets.clear();
    this.traits.clear();
    this.map.close();
  }

  /** The whole layer in capture order needs no list. */
  private async withList<R>(
    view: View,
    signal: AbortSignal | undefined,
    use: (list?: RowList) => Promise<R>,
  ): Promise<R> {
    const criteria = criteriaOf(view);
    const [where, orderBy] = [this.sql.where(criteria), this.sql.orderBy(criteria)];
    if (where === "true" && orderBy.length === 0 && !view.within) return use();
    const order = orderBy.length > 0 ? `ORDER BY ${orderBy.join(", ")}, n` : "";
    // A join does not keep the order of the files.
    const byNumber = view.rows || view.filters.some(({ operator }) => operator === "is") ? "ORDER BY n" : "";
    const build = (building: AbortSignal): Promise<RowList> =>
      this.withWhere(criteria, building, (all) =>
        this.list(
          `SELECT n::UINTEGER AS n FROM ${this.reader.table()} WHERE ${all} ${order || byNumber}`,
          building,
        ),
      );
    return this.lists.with(JSON.stringify([where, order, view.within]), build, signal, use);
  }

  private async list(query: string, signal: AbortSignal): Promise<RowList> {
    const table = `list${++tableCount}`;
    return { table, total: await this.database.count(`CREATE TABLE ${table} AS ${query}`, signal) };
  }

  private async withWhere<R>(
    criteria: Criteria,
    signal: AbortSignal | undefined,
    use: (where: string) => Promise<R>,
  ): Promise<R> {
    const { result, release } = await this.leaseWhere(criteria, signal);
    return (async () => use(result))().finally(release);
  }

  /** The criteria as an SQL condition, which holds until it is released. */
  private async leaseWhere(criteria: Criteria, signal?: AbortSignal): Promise<Lease<string>> {
    const leases: Lease<unknown>[] = [];
    const release = (): void => leases.forEach((lease) => lease.release());
    const held = <T>(lease: Lease<T>): T => (leases.push(lease), lease.result);
    try {
      const traits = new Map<number, GeometryTraits>();
      for (const { field, operator, value = "" } of criteria.groups.flat()) {
        if (operator === "is" && isGeometryTrait(value))
          traits.set(field, held(await this.leaseTraits(field, signal)));
      }
      const where = this.sql.where(
        criteria,
        (field, trait) => traits.get(field)?.condition(trait) ?? "false",
      );
      const within = criteria.within && (await this.map.rowsWithin(criteria.within, signal)).sql;
      return { result: within ? `${where} AND ${within}` : where, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  leaseTraits(field: number, signal?: AbortSignal): Promise<Lease<GeometryTraits>> {
    fieldAt(this.reader.store.fields, field);
    const build = (building: AbortSignal): Promise<GeometryTraits> =>
      GeometryTraits.build(this.database, this.reader, field, `traits${++tableCount}`, building);
    return this.traits.lease(String(field), build, signal);
  }

  /** The rows of a view in any order, or null for all. */
  private async rowsOf({ rows, within, ...rest }: View, signal?: AbortSignal): Promise<RowSet | null> {
    const { rowCount } = this.reader;
    const filtering = { ...rest, sort: [] };
    const where = this.sql.where(criteriaOf(filtering));
    const read = (reading: AbortSignal): Promise<RowSet> =>
      this.withList(filtering, reading, async (list) => {
        const { table, total } = list as RowList;
        const set = new RowSet(rowCount);
        await this.database.eachChunk(`SELECT n FROM ${table}`, total, reading, (chunk) =>
          rawIntegers(chunk, 0).forEach((row) => set.add(row)),
        );
        return set;
      });
    const sets = [
      where !== "true" && (await this.rowSets.with(where, read, signal, (set) => set)),
      within && (await this.map.rowsWithin(within, signal)),
      rows && RowSet.of(rows, rowCount),
    ].filter((set) => set instanceof RowSet);
    return sets.length > 0 ? sets.reduce((common, set) => common.and(set)) : null;
  }

  private async numbers(sql: string, signal?: AbortSignal): Promise<RowNumber[]> {
    return (await this.database.all(sql, signal)).map(([value]) => Number(value));
  }
}
