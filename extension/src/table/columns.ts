import { type Field, isNumericType, isTemporal } from "../../../kernel-lib/src/values/field";
import { clamp } from "../ui/dom";
import type { PageRow } from "./row-pager";

const MIN_WIDTH = 48;
const PADDING = 22;
/** A heading is bold, and leaves room for the sort arrow. */
const HEADING_EXTRA = 1.15;
const ARROW_WIDTH = 20;

/** The widths and places of a table's columns, to the right of the row numbers. */
export class Columns {
  /** What each column's heading and values need. */
  private readonly natural: number[];
  /** The columns whose width was fitted to values, and not only to the heading. */
  private readonly fitted = new Set<number>();
  /** By column: the most characters that it has grown for. */
  private readonly longest: number[] = [];
  private hidden: ReadonlySet<number> = new Set();
  private edges: number[] = [];
  private room = 0;

  constructor(
    private readonly fields: readonly Field[],
    private readonly chosenWidths: Map<number, number>,
    private readonly measure: (text: string) => number,
  ) {
    this.natural = fields.map((_field, column) => this.widthFor(column, []));
    this.place();
  }

  /** The positions of those that are not hidden. */
  get listed(): number[] {
    return [...this.fields.keys()].filter((column) => !this.hidden.has(column));
  }

  get totalWidth(): number {
    return this.edges[this.fields.length];
  }

  left(column: number): number {
    return this.edges[column];
  }

  width(column: number): number {
    return this.edges[column + 1] - this.edges[column];
  }

  /**
   * Widens each column for the first values that it gets. Cut text is still readable, but a cut number or time
   * is not, so those of the columns in sight keep growing. Text does so while the table has room to spare.
   */
  growFor(visible: PageRow[], nearby: () => PageRow[], shown: number[]): void {
    const grow = (column: number, rows: PageRow[]): void => {
      this.natural[column] = Math.max(this.natural[column], this.widthFor(column, rows));
    };
    let sample: PageRow[] | undefined;
    visible[0]?.cells.forEach((_cell, column) => {
      if (!this.fitted.has(column)) grow(column, (sample ??= nearby()));
      this.fitted.add(column);
    });
    for (const column of shown) {
      const { type } = this.fields[column];
      const length = Math.max(0, ...visible.map(({ cells }) => cells[column]?.length ?? 0));
      const keepsGrowing = isNumericType(type) || isTemporal(type) || this.totalWidth < this.room;
      if (length <= (this.longest[column] ?? 0) || !keepsGrowing) continue;
      this.longest[column] = length;
      grow(column, visible);
    }
    this.place();
  }

  setHidden(hidden: ReadonlySet<number>): void {
    this.hidden = hidden;
    this.place();
  }

  /** The listed column that is `step` places from this one, or as near to that as there is one. */
  step(column: number, step: number): number {
    const { listed } = this;
    const index = listed.findIndex((other) => other >= column);
    return listed[clamp((index < 0 ? listed.length - 1 : index) + step, 0, listed.length - 1)] ?? 0;
  }

  /** The width that the columns may fill before the table scrolls. */
  setRoom(room: number): void {
    if (room === this.room) return;
    this.room = room;
    this.place();
  }

  resize(column: number, width: number): void {
    this.chosenWidths.set(column, clamp(Math.round(width), MIN_WIDTH, 4000));
    this.place();
  }

  fitContent(column: number, rows: PageRow[]): void {
    this.resize(column, this.widthFor(column, rows));
  }

  /** The columns that overlap a span of pixels. */
  between(left: number, right: number): number[] {
    const columns: number[] = [];
    for (let column = 0; column < this.fields.length && this.edges[column] < right; column++) {
      if (this.edges[column + 1] > left && !this.hidden.has(column)) columns.push(column);
    }
    return columns;
  }

  private widthFor(column: number, rows: PageRow[]): number {
    const { name, type } = this.fields[column];
    const longest = rows
      .map(({ cells }) => cells[column] ?? "")
      .sort((a, b) => b.length - a.length)
      .slice(0, 5);
    // The table's digits are all as wide as a zero.
    const values = longest.map((text) => this.measure(text.replace(/\d/g, "0")));
    const heading = this.measure(name) * HEADING_EXTRA + ARROW_WIDTH;
    return Math.ceil(Math.max(heading, this.measure(type), ...values) + PADDING);
  }

  private place(): void {
    const usual = this.natural.map((width, column) => (this.hidden.has(column) ? 0 : clamp(width, 72, 280)));
    // Columns with long values share what is left over. The user's widths play no part, or a drag would
    // move the edge that it holds.
    const long = usual.filter((width, column) => width > 0 && width < this.natural[column]).length;
    const spare = Math.max(0, this.room - usual.reduce((sum, width) => sum + width, 0));
    this.edges = [0];
    usual.forEach((width, column) => {
      const isLong = width < this.natural[column];
      const shared = isLong ? Math.min(this.natural[column], width + Math.floor(spare / long)) : width;
      this.edges.push(this.edges[column] + (width === 0 ? 0 : (this.chosenWidths.get(column) ?? shared)));
    });
  }
}
