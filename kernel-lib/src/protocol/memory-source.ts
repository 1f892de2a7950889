import { ExtentUnion } from "../geometry/projection";
import type { Extent } from "../geometry/shape";
import { cellText } from "../values/cell-text";
import type { ValueType } from "../values/field";
import { compareKeys, type SortKey, sortKey } from "../values/sort-key";
import type { Row, Value } from "../values/value";
import { decodeRow, type WireRow } from "../values/wire";
import { type Aggregator, memoryAggregator } from "./aggregator";
import { groupsOf } from "./groups";
import { classifier, legendOf, type LegendValues, SAMPLE_STEP } from "./legend";
import {
  extentsMeet,
  MAX_PICKED_ROWS,
  type PlacedGeometry,
  placementTouches,
  Placer,
  savedCrs,
  worldCopies,
} from "./placement";
import type { LayerSource, RowNumber } from "./requests";
import type { LayerSnapshot } from "./result";
import { applyView, fieldAt } from "./row-filter";
import { sceneShape, Screen } from "./screen";
import { totalsOf } from "./totals";
import { isUnplacedTest, loadTraits } from "./traits";
import type { View } from "./view";

type PlacedRow = PlacedGeometry & { row: RowNumber };
type PlacedField = { placer: Placer; placements: Map<RowNumber, PlacedGeometry | null> };

/** Answers the widget from a snapshot, as the kernel would from a store of the same rows. */
export class MemorySource implements LayerSource {
  /** By row number, ascending. The snapshot of a view has gaps. */
  private readonly saved: Map<RowNumber, WireRow>;
  private readonly values: Map<RowNumber, Row>;
  private readonly placed = new Map<number, PlacedField>();
  private lastView?: { key: string; rows: RowNumber[] };

  constructor(private readonly snapshot: LayerSnapshot) {
    const { rows, viewRows, info } = snapshot;
    const numbered = rows.map((row, index) => [viewRows?.numbers[index] ?? index, row] as const);
    this.saved = new Map(numbered.sort(([a], [b]) => a - b));
    this.values = new Map(numbered.map(([number, row]) => [number, decodeRow(row, info.fields)]));
  }

  has(row: RowNumber): boolean {
    return this.saved.has(row);
  }

  readonly page: LayerSource["page"] = async ({ view, offset, limit, fields }) => {
    const shown = await this.shown(view);
    const cells = (row: RowNumber): (string | null)[] =>
      (fields?.map((field) => this.valuesOf(row)[field]) ?? this.valuesOf(row)).map((value) =>
        cellText(value, this.snapshot.info.timeZone),
      );
    return {
      total: shown.length,
      rows: shown.slice(offset, offset + limit).map((row) => ({ row, cells: cells(row) })),
    };
  };

  readonly rows: LayerSource["rows"] = async ({ rows }) => rows.map((row) => this.saved.get(row) as WireRow);

  readonly position: LayerSource["position"] = async ({ view, row }) => {
    const position = (await this.shown(view)).indexOf(row);
    return position < 0 ? null : position;
  };

  readonly geometry: LayerSource["geometry"] = async ({ field }) => this.place(field).placer.summary();

  readonly scene: LayerSource["scene"] = async (request) => {
    const { view, field, extent, colourBy } = request;
    const classOf = colourBy && classifier(colourBy.classes, this.typeOf(colourBy.field));
    const screen = Screen.forShapes(request);
    const shapes = this.drawn(await this.shown(view), field).flatMap(({ row, ...placement }) => {
      const shifts = worldCopies(extent, placement.georeferenced)
        .filter((copy) => extentsMeet(copy, placement.extent))
        .map((copy) => extent[0] - copy[0]);
      const shape = sceneShape(screen, placement.flat, shifts);
      if (!shape) return [];
      return { row, ...shape.parts, ...(classOf && { class: classOf(this.valuesOf(row)[colourBy.field]) }) };
    });
    return { shapes };
  };

  readonly extent: LayerSource["extent"] = async ({ view, field }) => {
    const union = new ExtentUnion();
    const drawn = this.drawn(await this.shown(view), field);
    for (const { extent } of drawn) union.add(extent);
    return union.extent(drawn[0]?.georeferenced);
  };

  readonly pick: LayerSource["pick"] = async ({ view, field, extent }) => {
    const area = ([minX, minY, maxX, maxY]: Extent): number => (maxX - minX) * (maxY - minY);
    return this.touching(await this.shown(view), field, extent)
      .sort((a, b) => area(a.extent) - area(b.extent) || a.row - b.row)
      .slice(0, MAX_PICKED_ROWS)
      .map(({ row }) => row);
  };

  readonly box: LayerSource["box"] = async ({ view, field, extent, limit }) => {
    const rows = this.touching(await this.shown(view), field, extent).map(({ row }) => row);
    return { rows: rows.slice(0, limit), total: rows.length };
  };

  readonly legend: LayerSource["legend"] = async ({ view, field }) => {
    const type = this.typeOf(field);
    const rows = await this.shown({ ...view, sort: [] });
    const valueOf = (row: RowNumber): Value => this.valuesOf(row)[field];
    const keyed = rows.flatMap((row) => {
      const key = sortKey(valueOf(row));
      return key === null ? [] : { row, key };
    });
    const turn = (row: RowNumber): number => Math.imul(row, SAMPLE_STEP) >>> 0;
    const values: LegendValues = {
      sample: async (limit) =>
        keyed
          .toSorted((a, b) => turn(a.row) - turn(b.row))
          .slice(0, limit)
          .map(({ row }) => valueOf(row)),
      async commonest(limit) {
        const groups = new Map<SortKey, { row: RowNumber; key: SortKey; count: number }>();
        for (const { row, key } of keyed) {
          const group = groups.get(key) ?? { row, key, count: 0 };
          group.count++;
          groups.set(key, group);
        }
        return [...groups.values()]
          .sort((a, b) => b.count - a.count || compareKeys(a.key, b.key))
          .slice(0, limit)
          .map(({ row }) => valueOf(row));
      },
      async count(rules) {
        const classes = rows.map(valueOf).map(classifier(rules, type));
        return rules.map((_, index) => classes.filter((one) => one === index).length);
      },
    };
    return legendOf(values, type, this.snapshot.info.timeZone);
  };

  readonly totals: LayerSource["totals"] = async ({ view, field }) =>
    totalsOf(await this.aggregator(view), field, this.snapshot.info);

  readonly groups: LayerSource["groups"] = async ({ view, grouping }) =>
    groupsOf(await this.aggregator(view), grouping, this.snapshot.info);

  private async aggregator(view: View): Promise<Aggregator> {
    const rows = await this.shown({ ...view, sort: [] });
    return memoryAggregator(rows.map((row) => this.valuesOf(row)));
  }

  private valuesOf(row: RowNumber): Row {
    return this.values.get(row) as Row;
  }

  private typeOf(field: number): ValueType {
    return fieldAt(this.snapshot.info.fields, field).type;
  }

  private async shown(view: View): Promise<RowNumber[]> {
    const filters = view.filters.filter((filter) => !isUnplacedTest(filter));
    const traitsOf = await loadTraits(filters);
    const key = JSON.stringify(view);
    const { fields, timeZone, geometryFields } = this.snapshot.info;
    if (this.lastView?.key !== key) {
      const numbers = [...this.values.keys()];
      const unplaced = view.filters.filter(isUnplacedTest).map(({ field }) => this.unplaced(field));
      const listed = view.rows && new Set(view.rows);
      const rows = applyView(
        { ...view, filters, rows: undefined },
        [...this.values.values()],
        fields,
        timeZone,
        traitsOf,
        geometryFields,
      )
        .map((index) => numbers[index])
        .filter((row) => listed?.has(row) !== false && unplaced.every((test) => test(row)));
      const { within } = view;
      const kept = within && new Set(this.touching(rows, within.field, within.extent).map(({ row }) => row));
      this.lastView = { key, rows: kept ? rows.filter((row) => kept.has(row)) : rows };
    }
    return this.lastView.rows;
  }

  private place(field: number): PlacedField {
    let placed = this.placed.get(field);
    if (!placed) {
      const placer = new Placer(savedCrs(this.snapshot));
      placed = {
        placer,
        placements: new Map([...this.values].map(([row, values]) => [row, placer.add(values[field])])),
      };
      this.placed.set(field, placed);
    }
    return placed;
  }

  private unplaced(field: number): (row: RowNumber) => boolean {
    const { placer, placements } = this.place(field);
    const { georeferenced } = placer.summary();
    return (row) => georeferenced && placements.get(row)?.georeferenced === false;
  }

  private touching(rows: RowNumber[], field: number, extent: Extent): PlacedRow[] {
    return this.drawn(rows, field).filter((placement) => placementTouches(placement, extent));
  }

  /** Those of the rows that are on the map, in capture order. */
  private drawn(rows: RowNumber[], field: number): PlacedRow[] {
    const { placer, placements } = this.place(field);
    const { georeferenced } = placer.summary();
    return rows
      .toSorted((a, b) => a - b)
      .flatMap((row) => {
        const placement = placements.get(row);
        return placement?.georeferenced === georeferenced ? { row, ...placement } : [];
      });
  }
}
