import type { DuckDBBitValue } from "@duckdb/node-api";
import type { Criteria } from "../protocol/criteria";
import type { Page, RowNumber } from "../protocol/requests";
import type { StoreReader } from "../store/store-reader";
import { type Database, newTableName } from "../system/duckdb";
import type { RowConditions } from "./row-conditions";
import { RowSet } from "./row-set";
import { SharedWork } from "./shared-work";

/** A table's first page. The search for matches stops there, and each further one may take long to find. */
export const FIRST_MATCHES = 200;
/** A sort reads every row anyway, and keeping this many takes no longer than keeping one page. */
export const FIRST_SORTED = 2000;
/** DuckDB limits the length of a bit string. */
const BLOCK_ROWS = 2 ** 24;

export interface Slice extends Omit<Page, "rows"> {
  readonly numbers: RowNumber[];
}

/**
 * Finds the numbers of a view's rows. Its first rows come from a query that stops early. Only further rows, or
 * their count, need a bit for every row, and only further rows of a sorted view need the whole sort.
 */
export class ViewRows {
  private readonly heads = new SharedWork<RowNumber[]>(8);
  private readonly matches = new SharedWork<RowSet>(3);
  /** Tables of row numbers, in which a row's `rowid` is its position. */
  private readonly orders: SharedWork<string>;

  constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    private readonly conditions: RowConditions,
  ) {
    this.orders = new SharedWork(3, (table) => database.all(`DROP TABLE ${table}`));
  }

  async slice(
    criteria: Criteria,
    { offset, limit, provisional }: { offset: number; limit: number; provisional?: boolean },
    signal?: AbortSignal,
  ): Promise<Slice> {
    const isSorted = criteria.sort.length > 0;
    const filtering = filteringOf(criteria);
    const isCounted = !isFiltered(filtering) || this.matches.isBuilt(this.keyOf(filtering));
    const isNarrowed = Boolean(criteria.rows ?? criteria.within);
    const end = offset + limit;
    if (limit > 0 && end <= headSize(criteria) && (isSorted || !(isCounted || isNarrowed))) {
      const head = await this.head(criteria, signal);
      const numbers = head.slice(offset, end);
      if (head.length < headSize(criteria)) return { numbers, total: head.length };
      if (provisional && !isCounted) return { numbers, total: head.length, isUncounted: true };
      return { numbers, total: await this.count(criteria, signal) };
    }
    const set = await this.rowSet(criteria, signal);
    const total = set?.size ?? this.reader.rowCount;
    const length = Math.min(end, total) - offset;
    if (length <= 0) return { numbers: [], total };
    if (!isSorted)
      return { numbers: set?.slice(offset, length) ?? Array.from({ length }, (_, at) => offset + at), total };
    const numbers = await this.withOrder(criteria, signal, (table) =>
      this.numbers(
        `SELECT n FROM ${table} WHERE rowid >= ${offset} AND rowid < ${end} ORDER BY rowid`,
        signal,
      ),
    );
    return { numbers, total };
  }

  async count(criteria: Criteria, signal?: AbortSignal): Promise<number> {
    return (await this.rowSet(criteria, signal))?.size ?? this.reader.rowCount;
  }

  async position(criteria: Criteria, row: RowNumber, signal?: AbortSignal): Promise<number | null> {
    const set = await this.rowSet(criteria, signal);
    if (!Number.isInteger(row) || row < 0 || row >= this.reader.rowCount || set?.has(row) === false)
      return null;
    if (criteria.sort.length === 0) return set?.countBefore(row) ?? row;
    return this.withOrder(criteria, signal, (table) =>
      this.database.count(`SELECT rowid FROM ${table} WHERE n = ${row}`, signal),
    );
  }

  /** The rows that meet the criteria, or null for all. */
  async rowSet(criteria: Criteria, signal?: AbortSignal): Promise<RowSet | null> {
    const { rows, within } = criteria;
    const filtering = filteringOf(criteria);
    const find = (finding: AbortSignal): Promise<RowSet> => this.findMatches(filtering, finding);
    const sets = [
      isFiltered(filtering) && (await this.matches.get(this.keyOf(filtering), find, signal)),
      within && (await this.conditions.places.rowsWithin(within, signal)),
      rows && RowSet.of(rows, this.reader.rowCount),
    ].filter((set) => set instanceof RowSet);
    return sets.length > 0 ? sets.reduce((common, set) => common.and(set)) : null;
  }

  close(): void {
    for (const work of [this.heads, this.matches, this.orders]) work.clear();
  }

  private head(criteria: Criteria, signal?: AbortSignal): Promise<RowNumber[]> {
    const find = (finding: AbortSignal): Promise<RowNumber[]> =>
      this.conditions.with(criteria, finding, (where) =>
        this.numbers(`SELECT n ${this.inOrder(criteria, where)} LIMIT ${headSize(criteria)}`, finding),
      );
    return this.heads.get(this.keyOf(criteria), find, signal);
  }

  /** It goes on where the head ends. So the map and the count neither delay the first page nor repeat its search. */
  private async findMatches(filtering: Criteria, signal: AbortSignal): Promise<RowSet> {
    const { database, reader } = this;
    const head = await this.head(filtering, signal);
    const set = RowSet.of(head, reader.rowCount);
    if (head.length < FIRST_MATCHES) return set;
    const lastBit = Math.min(BLOCK_ROWS, 8 * Math.ceil(reader.rowCount / 8)) - 1;
    const blocks = await this.conditions.with(filtering, signal, (where) =>
      database.all(
        `SELECT n & ${-BLOCK_ROWS}, bitstring_agg(n & ${BLOCK_ROWS - 1}, 0, ${lastBit})
         FROM ${reader.table()} WHERE n > ${head.at(-1)} AND ${where} GROUP BY ALL`,
        signal,
      ),
    );
    // The first byte counts the bits of padding, of which whole bytes need none.
    for (const [start, bits] of blocks) set.addBits(Number(start), (bits as DuckDBBitValue).data.subarray(1));
    return set;
  }

  private withOrder<R>(
    criteria: Criteria,
    signal: AbortSignal | undefined,
    use: (table: string) => Promise<R>,
  ): Promise<R> {
    const sort = (sorting: AbortSignal): Promise<string> =>
      this.conditions.with(criteria, sorting, async (where) => {
        const table = newTableName("order");
        const query = `SELECT n::UINTEGER AS n ${this.inOrder(criteria, where)}`;
        await this.database.all(`CREATE TABLE ${table} AS ${query}`, sorting);
        return table;
      });
    return this.orders.with(this.keyOf(criteria), sort, signal, use);
  }

  private inOrder(criteria: Criteria, where: string): string {
    const keys = this.conditions.sql.orderBy(criteria);
    // Without keys DuckDB keeps the order of the files, unless a subquery makes it join.
    const order =
      keys.length > 0 || where.includes("(SELECT ") ? `ORDER BY ${[...keys, "n"].join(", ")}` : "";
    return `FROM ${this.reader.table()} WHERE ${where} ${order}`;
  }

  private keyOf(criteria: Criteria): string {
    const { sql } = this.conditions;
    return JSON.stringify([sql.where(criteria), sql.orderBy(criteria), criteria.within]);
  }

  private async numbers(sql: string, signal?: AbortSignal): Promise<RowNumber[]> {
    return (await this.database.all(sql, signal)).map(([value]) => Number(value));
  }
}

/** The filters and the search alone. */
function filteringOf({ groups, search }: Criteria): Criteria {
  return { groups, search, sort: [] };
}

function isFiltered({ groups, search }: Criteria): boolean {
  return groups.length > 0 || search !== "";
}

function headSize({ sort }: Criteria): number {
  return sort.length > 0 ? FIRST_SORTED : FIRST_MATCHES;
}
