import type { DuckDBValue } from "@duckdb/node-api";
import { addSums, type Aggregator, type Dimension, type Sum } from "../protocol/aggregator";
import { decimalPartsSql, keySql, numberSql, valueColumn } from "../store/column-sql";
import type { StoreReader } from "../store/store-reader";
import { type Database, newTableName } from "../system/duckdb";
import { BigDecimal } from "../values/big-decimal";
import type { ValueType } from "../values/field";
import { keyLiteral } from "./criteria-sql";

/** A double that is a whole number of millionths, with 15 digits at most, prints as just those digits. */
const QUICK = { scale: 6, below: 1e9 };
/** Four billion numbers of this many digits add up in 128 bits. */
const SHORT_DIGITS = 28;

/** Sums up the rows of a store that meet the SQL condition `where`. */
export class StoredAggregator implements Aggregator {
  private readonly rows: string;

  constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    where: string,
    private readonly signal?: AbortSignal,
  ) {
    this.rows = `(FROM ${reader.table()} WHERE ${where})`;
  }

  readonly range: Aggregator["range"] = async (field, finiteOnly) => {
    const key = this.key(field);
    const isKept = finiteOnly && this.typeOf(field) === "Number" ? `isfinite(${key})` : `${key} IS NOT NULL`;
    const [[count, ...ends]] = await this.all(
      `SELECT any_value(count), min(n) FILTER (${key} = low), min(n) FILTER (${key} = high) FROM ${this.rows},
       (SELECT count(*) AS count, min(${key}) AS low, max(${key}) AS high FROM ${this.rows} WHERE ${isKept})`,
    );
    if (!count) return null;
    const [[min], [max]] = await this.reader.fetch(ends.map(Number), [field], this.signal);
    return { count: Number(count), min, max };
  };

  readonly sum: Aggregator["sum"] = async (field) => (await this.sums(field, this.rows, "0")).get(0) ?? null;

  readonly tally: Aggregator["tally"] = async (by, sum, limit) => {
    const keys = by.flatMap((dimension) => this.groupKeys(dimension));
    const keyed = `(SELECT *, ${keys.map((key, index) => `${key} AS g${index}`).join(", ")} FROM ${this.rows})`;
    const names = keys.map((_, index) => `g${index}`);
    // Fewer digits than the sum has right, so that the order of adding leaves equal sums equal.
    const size =
      sum === undefined
        ? "count(*)"
        : `coalesce(TRY_CAST(abs(sum(${valueColumn(sum)}::DOUBLE)) AS FLOAT), CASE WHEN count(${valueColumn(sum)}) > 0 THEN 'inf'::FLOAT END)`;
    const grouped = `(SELECT ${names.join(", ")}, min(n) AS first, count(*) AS count, ${size} AS size FROM ${keyed} GROUP BY ALL)`;
    if (limit === 0)
      return {
        tallies: [],
        total: await this.database.count(`SELECT count(*) FROM ${grouped}`, this.signal),
      };
    const top = newTableName("groups");
    try {
      await this.all(
        `CREATE TABLE ${top} AS SELECT *, count(*) OVER () AS total FROM ${grouped} ORDER BY size DESC NULLS LAST, first LIMIT ${limit}`,
      );
      const found = (await this.all(`SELECT first, count, total FROM ${top}`)).map((row) => row.map(Number));
      const isMember = names.map((name) => `keyed.${name} IS NOT DISTINCT FROM ${top}.${name}`).join(" AND ");
      const sums =
        sum === undefined
          ? undefined
          : await this.sums(sum, `${keyed} AS keyed JOIN ${top} ON ${isMember}`, "first");
      const values = await this.reader.fetch(
        found.map(([first]) => first),
        by.map(({ field }) => field),
        this.signal,
      );
      const tallies = found.map(([first, count], index) => ({
        values: values[index],
        count,
        sum: sums?.get(first) ?? null,
      }));
      return { tallies, total: found[0]?.[2] ?? 0 };
    } finally {
      await this.database.all(`DROP TABLE IF EXISTS ${top}`);
    }
  };

  /** By the number that `group` gives. Numbers of one scale add up as whole numbers, which is exact. */
  private async sums(field: number, rows: string, group: string): Promise<Map<number, Sum | null>> {
    const [type, column] = [this.typeOf(field), valueColumn(field)];
    const sums = new Map<number, Sum | null>();
    const add = (id: DuckDBValue, part: Sum): void =>
      void sums.set(Number(id), addSums(sums.get(Number(id)) ?? null, part));
    const decimal = (digits: DuckDBValue, scale: DuckDBValue): Sum =>
      new BigDecimal(BigInt(String(digits)), Number(scale));
    let isLeft = `${column} IS NOT NULL`;
    if (type !== "BigNumber") {
      const units = type === "Integer" ? column : `round(${column} * 1e${QUICK.scale})`;
      const isQuick =
        type === "Integer"
          ? "true"
          : `(abs(${column}) < ${QUICK.below} AND ${units} / 1e${QUICK.scale} = ${column})`;
      isLeft = `isfinite(${column}) AND NOT ${isQuick}`;
      const found = await this.all(
        `SELECT ${group}::BIGINT, sum(CASE WHEN ${isQuick} THEN ${units}::BIGINT END), sum(CASE WHEN NOT isfinite(${column}) THEN ${column} END),
         bool_or(${isLeft}) FROM ${rows} GROUP BY 1`,
      );
      for (const [id, digits, notFinite] of found) {
        if (digits !== null) add(id, decimal(digits, type === "Integer" ? 0 : QUICK.scale));
        if (notFinite !== null) add(id, Number(notFinite));
      }
      if (!found.some((row) => row[3])) return sums;
    }
    const parts = decimalPartsSql("text", type === "Number" ? "e" : "E");
    const texts = `SELECT ${group}::BIGINT AS id, ${column}::VARCHAR AS text FROM ${rows} WHERE ${isLeft}`;
    const found = await this.all(
      `SELECT id, scale, sum(CASE WHEN strlen(digits) <= ${SHORT_DIGITS} THEN digits::HUGEINT END),
         sum(CASE WHEN strlen(digits) > ${SHORT_DIGITS} THEN digits::BIGNUM END)::VARCHAR
       FROM (SELECT id, ${parts.digits} AS digits, ${parts.scale} AS scale FROM (${texts}))
       GROUP BY ALL`,
    );
    for (const [id, scale, ...sizes] of found)
      for (const digits of sizes) if (digits !== null) add(id, decimal(digits, scale));
    return sums;
  }

  /** As `placeAmong` gives it. */
  private groupKeys({ field, edges }: Dimension): string[] {
    const key = this.key(field);
    if (!edges) return [key];
    const search = (low: number, high: number): string => {
      const middle = (low + high) >> 1;
      return low === high
        ? String(low)
        : `CASE WHEN ${key} < ${keyLiteral(edges[middle])} THEN ${search(low, middle)} ELSE ${search(middle + 1, high)} END`;
    };
    const isFinite = this.typeOf(field) === "Number" ? `isfinite(${key})` : `${key} IS NOT NULL`;
    return [
      `CASE WHEN ${isFinite} THEN ${search(0, edges.length)} END`,
      `CASE WHEN NOT ${isFinite} THEN ${key} END`,
    ];
  }

  private typeOf(field: number): ValueType {
    return this.reader.store.fields[field].type;
  }

  private key(field: number): string {
    return this.typeOf(field) === "Number" ? numberSql(field) : keySql(this.typeOf(field), field);
  }

  private all(sql: string): Promise<DuckDBValue[][]> {
    return this.database.all(sql, this.signal);
  }
}
