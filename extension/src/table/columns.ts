import type { Field, ValueType } from "../../../kernel-lib/src/values/field";
import { clamp } from "../ui/dom";
import type { PageRow } from "./row-pager";

const MIN_WIDTH = 48;
const CHARACTER_WIDTH = 7.6;
const PADDING = 20;

export function isNumeric(type: ValueType): boolean {
  return type === "Integer" || type === "Number" || type === "BigNumber";
}

export function isTemporal(type: ValueType): boolean {
  return type === "Date" || type === "Timestamp";
}

/** The widths and places of a table's columns, to the right of the row numbers. */
export class Columns {
  private natural: number[] = [];
  private edges: number[] = [];
  private room = 0;

  constructor(
    private readonly fields: readonly Field[],
    private readonly chosenWidths: Map<number, number>,
  ) {
    this.fitTo([]);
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

  fitTo(rows: PageRow[]): void {
    this.natural = this.fields.map((field, column) => {
      const heading = Math.max(field.name.length + 3, field.type.length);
      const longest = Math.max(heading, ...rows.map(({ cells }) => cells[column]?.length ?? 0));
      return Math.ceil(longest * CHARACTER_WIDTH + PADDING);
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
    const lengths = rows.map(({ cells }) => cells[column]?.length ?? 0);
    this.resize(
      column,
      Math.max(this.fields[column].name.length + 3, ...lengths) * CHARACTER_WIDTH + PADDING,
    );
  }

  /** The columns that overlap a span of pixels. */
  between(left: number, right: number): number[] {
    const columns: number[] = [];
    for (let column = 0; column < this.fields.length && this.edges[column] < right; column++) {
      if (this.edges[column + 1] > left) columns.push(column);
    }
    return columns;
  }

  private place(): void {
    const usual = this.natural.map((width) => clamp(width, 72, 260));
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
