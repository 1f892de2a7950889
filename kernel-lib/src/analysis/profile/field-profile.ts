import { extentOrNull, growExtent, noExtent } from "../../geometry/shape";
import { binEdges } from "../../protocol/bin-edges";
import type { FieldProfile, Figure, GeometryProfile, ValueFigure } from "../../protocol/profile";
import type { LayerInfo } from "../../protocol/result";
import { fieldAt, LONGEST_OPERAND, valueFilter } from "../../protocol/row-filter";
import type { Filter } from "../../protocol/view";
import { CriteriaSql } from "../../query/criteria-sql";
import type { TraitClass } from "../../query/geometry-traits";
import type { StoreReader } from "../../store/store-reader";
import type { Database } from "../../system/duckdb";
import { cellText } from "../../values/cell-text";
import type { ValueType } from "../../values/field";
import type { Value } from "../../values/value";
import { distinctValues, type Tally } from "./distinct-values";

type Filters = Omit<Filter, "field">[];

const is = (value: string): Filters => [{ operator: "is", value }];

/** Profiles one field of a store. Every figure is counted by the same SQL that its filters become. */
export class FieldProfiler {
  private readonly type: ValueType;
  private readonly sql: CriteriaSql;
  /** By row: the values that the figures cite. */
  private values = new Map<number, Value>();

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
    const [empty, unconverted] = [[{ operator: "eq", value: "" }] satisfies Filters, is("unconverted")];
    const keepsEmpty = isText && info.emptyDiffersFromNull;
    const [nulls, nonNulls, ...oddities] = await this.counted([
      { label: "null", filters: keepsEmpty ? [{ operator: "isNull" }] : is("null or empty") },
      { label: "not null", filters: keepsEmpty ? [{ operator: "notNull" }] : is("filled") },
      ...(isText ? [{ label: "empty text", filters: empty }] : []),
      { label: "unconverted", filters: unconverted },
    ]);
    const { database, reader, signal } = this;
    const found = await distinctValues({ database, reader }, field, this.condition(nonNulls.filters), signal);
    const cited = [...found.extremes, ...found.finiteExtremes, ...found.top].map(({ row }) => row);
    const rows = await reader.fetch(cited, [field], signal);
    this.values = new Map(cited.map((row, index) => [row, rows[index][0]]));
    const [min, max] = found.extremes.map(this.figureOf);
    return {
      field,
      nulls,
      nonNulls,
      oddities: oddities.filter(({ count }) => count > 0),
      distinct: found.distinct,
      ...(min && { min, max }),
      top: found.top.map(this.figureOf),
      ...(found.lengths.length > 0 && (await this.lengths(found.lengths))),
      histogram: await this.histogram(found.finiteExtremes.map(this.figureOf)),
    };
  }

  /** For the row of one of the profile's figures. */
  readonly valueAt = (row: number): Value => this.values.get(row) ?? null;

  private readonly figureOf = ({ row, count }: Tally): ValueFigure => {
    const label = cellText(this.valueAt(row), this.info.timeZone) ?? "";
    const filter = this.filterOf(this.valueAt(row));
    return {
      label,
      count,
      row,
      ...((filter.value ?? "").length <= LONGEST_OPERAND && { filters: [filter] }),
    };
  };

  private filterOf(value: Value): Filters[number] {
    return valueFilter(value, this.info.fields[this.field], this.info.timeZone);
  }

  private async lengths(lengths: number[]): Promise<Pick<FieldProfile, "minLength" | "maxLength">> {
    const [minLength, maxLength] = await this.counted(
      lengths.map((length) => ({ label: String(length), length, filters: is(`length ${length}`) })),
    );
    return { minLength, maxLength };
  }

  private async histogram(ends: ValueFigure[]): Promise<Figure[]> {
    if (ends.length === 0) return [];
    const [min, max] = ends.map(({ row }) => this.valueAt(row));
    const edges = binEdges(min, max, this.type, this.info.timeZone);
    if (edges.length === 0) return [];
    const starts = [{ label: ends[0].label, operand: this.filterOf(min).value }, ...edges];
    return this.counted(
      starts.map((start, index) => {
        const end = edges.at(index);
        return {
          label: `${start.label} to ${end ? `< ${end.label}` : ends[1].label}`,
          filters: [
            { operator: "ge", value: start.operand },
            end
              ? { operator: "lt", value: end.operand }
              : { operator: "le", value: this.filterOf(max).value },
          ],
        };
      }),
    );
  }

  private async counted<T extends { label: string; filters: Filters }>(
    figures: T[],
  ): Promise<(T & Figure)[]> {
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
}

const MOST_FIGURES = 50;
const STATES = ["valid", "invalid", "empty", "malformed"];

export function geometryProfile(classes: readonly TraitClass[]): GeometryProfile {
  const counts = new Map<string, number>();
  for (const { traits, count } of classes)
    for (const trait of traits) counts.set(trait, (counts.get(trait) ?? 0) + count);
  const figure = (label: string): Figure => ({
    label,
    count: counts.get(label) ?? 0,
    filters: [{ operator: "is", value: label }],
  });
  const commonest = (pattern: RegExp): Figure[] =>
    [...counts.keys()]
      .filter((trait) => pattern.test(trait))
      .map(figure)
      .sort((a, b) => b.count - a.count)
      .slice(0, MOST_FIGURES);
  return {
    types: commonest(/^[A-Z][a-z]/),
    dimensions: commonest(/^XY/),
    srids: commonest(/^(no )?SRID/).map((srid) => {
      const whole = noExtent();
      for (const { traits, extent } of classes)
        if (traits.includes(srid.label)) growExtent(whole, extentOrNull(extent) ?? [], 2);
      return { ...srid, extent: extentOrNull(whole) };
    }),
    states: STATES.map(figure),
    reasons: commonest(/^(invalid|malformed): /),
  };
}
