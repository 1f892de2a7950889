import type { Field, ValueType } from "../../../kernel-lib/src/values/field";
import { clamp } from "../ui/dom";
import type { PageRow } from "./row-pager";

const MIN_WIDTH = 48;
const PADDING = 22;
/** A heading is bold, and leaves room for the sort arrow. */
const HEADING_EXTRA = 1.15;
const ARROW_WIDTH = 20;

export function isTemporal(type: ValueType): boolean {
  return type === "Date" || type === "Timestamp";
}

/** The widths and places of a table's columns, to the right of the row numbers. */
export class Columns {
  /** What each column's heading and values need. */
  private readonly natural: number[];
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

  get totalWidth(): number {
    return this.edges[this.fields.length];
  }

  left(column: number): number {
    return this.edges[column];
  }

  width(column: number): number {
    return this.edges[column + 1] - this.edges[column];
  }

  /** Widens the columns that `which` accepts to hold these rows. */
  growFor(rows: PageRow[], which: (field: Field, column: number) => boolean): void {
    this.fields.forEach((field, column) => {
      if (which(field, column))
        this.natural[column] = Math.max(this.natural[column], this.widthFor(column, rows));
    });
    this.place();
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
      if (this.edges[column + 1] > left) columns.push(column);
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
    const usual = this.natural.map((width) => clamp(width, 72, 280));
    // Columns with long values share what is left over. The user's widths play no part, or a drag would
    // move the edge that it holds.
    const long = usual.filter((width, column) => width < this.natural[column]).length;
    const spare = Math.max(0, this.room - usual.reduce((sum, width) => sum + width, 0));
    this.edges = [0];
    usual.forEach((width, column) => {
      const isLong = width < this.natural[column];
      const shared = isLong ? Math.min(this.natural[column], width + Math.floor(spare / long)) : width;
      this.edges.push(this.edges[column] + (this.chosenWidths.get(column) ?? shared));
    });
  }
}
