import type { FieldProfile, Figure, ValueFigure } from "../../protocol/profile";
import type { LayerInfo } from "../../protocol/result";
import { fieldAt, filterOperand, isSearchable, isTextType } from "../../protocol/row-filter";
import type { Filter } from "../../protocol/view";
import { CriteriaSql } from "../../query/criteria-sql";
import { utf16Length } from "../../query/text-sql";
import { keySql, RowCodec } from "../../store/columns";
import type { StoreReader } from "../../store/store-reader";
import type { Database } from "../../system/duckdb";
import { cellText, valueText } from "../../values/cell-text";
import type { ValueType } from "../../values/field";
import { portableText } from "../../values/json-row";
import { sortKey } from "../../values/sort-key";
import type { Value } from "../../values/value";
import { binEdges } from "./bin-edges";

const TOP_VALUES = 10;
/** A filter travels with every request, and is shown. */
const LONGEST_OPERAND = 1000;

type Filters = Omit<Filter, "field">[];

let tableCount = 0;

/** Profiles one field of a store. Every figure is counted by the same SQL that its filters become. */
export class FieldProfiler {
  private readonly type: ValueType;
  private readonly sql: CriteriaSql;
  /** Each distinct value once, with its `count` and its `first` row. */
  private readonly values = `profile${++tableCount}`;

  constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    private readonly info: LayerInfo,
    private readonly field: number,
    private readonly signal: AbortSignal,
  ) {
    this.type = fieldAt(info.fields, field).type;
    this.sql = new CriteriaSql(info.fields, info.timeZone);
  }

  async profile(): Promise<FieldProfile> {
    const { type, field, info } = this;
    const isText = type === "String";
    const is = (value: string): Filters => [{ operator: "is", value }];
    const [empty, unconverted] = [[{ operator: "eq", value: "" }] satisfies Filters, is("unconverted")];
    const keepsEmpty = isText && info.emptyDiffersFromNull;
    const [nulls, nonNulls, ...oddities] = await this.counted([
      { label: "null", filters: keepsEmpty ? [{ operator: "isNull" }] : is("null or empty") },
      { label: "not null", filters: keepsEmpty ? [{ operator: "notNull" }] : is("filled") },
      ...(isText ? [{ label: "empty text", filters: empty }] : []),
      { label: "unconverted", filters: unconverted },
    ]);
    const columns = isSearchable(type)
      ? [keySql(type, field)]
      : new RowCodec(info.fields, [field]).columns.map(({ name }) => name).slice(0, -1);
    const distinct = await this.database.count(
      `CREATE TABLE ${this.values} AS SELECT ${columns.join(", ")}, count(*) AS count, min(n) AS first
       FROM ${this.reader.table()} WHERE c${field} IS NOT NULL AND ${this.condition(nonNulls.filters)} GROUP BY ALL`,
      this.signal,
    );
    try {
      const counts = {
        field,
        nulls,
        nonNulls,
        oddities: oddities.filter(({ count }) => count > 0),
        distinct,
      };
      if (distinct === 0 || !isSearchable(type)) return { ...counts, top: [], histogram: [] };
      const [[min], [max]] = [await this.first(`${columns[0]} ASC`), await this.first(`${columns[0]} DESC`)];
      const top = await this.first(
        `count DESC, ${columns[0]}`,
        TOP_VALUES,
        distinct > TOP_VALUES ? "count > 1" : "true",
      );
      return {
        ...counts,
        min,
        max,
        top,
        ...(isText && (await this.lengths())),
        histogram: await this.histogram(min, max),
      };
    } finally {
      await this.database.all(`DROP TABLE ${this.values}`);
    }
  }

  private async first(order: string, limit = 1, where = "true"): Promise<ValueFigure[]> {
    const sql = `SELECT first, count FROM ${this.values} WHERE ${where} ORDER BY ${order} LIMIT ${limit}`;
    const found = (await this.database.all(sql, this.signal)).map((cells) => cells.map(Number));
    const values = await this.valuesAt(found.map(([row]) => row));
    return found.map(([row, count], index) => {
      const label = cellText(values[index], this.info.timeZone) ?? "";
      const value = this.operandOf(values[index]);
      const filters: Filters = [{ operator: "eq", value, ...(isTextType(this.type) && { matchCase: true }) }];
      return { label, count, row, ...(value.length <= LONGEST_OPERAND && { filters }) };
    });
  }

  /** As the table shows it, unless that is an hour which the clocks had twice. */
  private operandOf(value: Value): string {
    const { timeZone } = this.info;
    const text = valueText(value, timeZone) ?? "";
    const isTime = this.type === "Date" || this.type === "Timestamp";
    return isTime && !this.readsBack(text, value) ? portableText(value ?? "") : text;
  }

  private readsBack(text: string, value: Value): boolean {
    const filter = { field: this.field, operator: "eq", value: text } as const;
    return filterOperand(filter, this.info.fields, this.info.timeZone) === sortKey(value);
  }

  private async lengths(): Promise<Pick<FieldProfile, "minLength" | "maxLength">> {
    const sql = `SELECT ${utf16Length(`c${this.field}`)} AS size, sum(count) FROM ${this.values} GROUP BY size ORDER BY size`;
    const sizes = (await this.database.all(sql, this.signal)).map((cells) => cells.map(Number));
    const [minLength, maxLength] = [sizes[0], sizes[sizes.length - 1]].map(([length, count]) => ({
      label: String(length),
      length,
      count,
      filters: [{ operator: "is" as const, value: `length ${length}` }],
    }));
    return { minLength, maxLength };
  }

  private async histogram(...extremes: ValueFigure[]): Promise<Figure[]> {
    const key = `c${this.field}`;
    const ends =
      this.type === "Number"
        ? [
            ...(await this.first(`${key} ASC`, 1, `isfinite(${key})`)),
            ...(await this.first(`${key} DESC`, 1, `isfinite(${key})`)),
          ]
        : extremes;
    if (ends.length === 0) return [];
    const [min, max] = await this.valuesAt(ends.map(({ row }) => row));
    const edges = binEdges(min, max, this.type, this.info.timeZone);
    if (edges.length === 0) return [];
    const starts = [{ label: ends[0].label, operand: this.operandOf(min) }, ...edges];
    return this.counted(
      starts.map((start, index) => {
        const end = edges.at(index);
        return {
          label: `${start.label} to ${end ? `< ${end.label}` : ends[1].label}`,
          filters: [
            { operator: "ge", value: start.operand },
            end ? { operator: "lt", value: end.operand } : { operator: "le", value: this.operandOf(max) },
          ],
        };
      }),
    );
  }

  private async counted(figures: { label: string; filters: Filters }[]): Promise<Required<Figure>[]> {
    const counts = figures.map(({ filters }) => `count_if(${this.condition(filters)})`);
    const [found] = await this.database.all(
      `SELECT ${counts.join(", ")} FROM ${this.reader.table()}`,
      this.signal,
    );
    return figures.map((figure, index) => ({ ...figure, count: Number(found[index] ?? 0) }));
  }

  private condition(filters: Filters): string {
    return this.sql.where({
      groups: filters.map((filter) => [{ ...filter, field: this.field }]),
      search: "",
      sort: [],
    });
  }

  private async valuesAt(rows: number[]): Promise<Value[]> {
    return (await this.reader.fetch(rows, [this.field], this.signal)).map(([value]) => value);
  }
}
