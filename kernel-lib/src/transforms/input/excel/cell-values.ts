import { InspectorError } from "../../../errors";
import { wallMillisOfSerial } from "../../../formats/workbook/serial-dates";
import type { Cell, Cells } from "../../../formats/workbook/sheet";
import { converter } from "../../../values/convert";
import { DAY_MILLIS } from "../../../values/dates/calendar";
import { type TimeZone, timeZoneNamed } from "../../../values/dates/time-zone";
import type { ValueEnvironment, ValueType } from "../../../values/field";
import { trimText } from "../../../values/text";
import type { Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import type { Doubts } from "../files/doubts";
import type { ExcelOptions } from "./excel-options";

type CellType = "String" | "Number" | "Boolean" | "Date";

/** What "Strict types" lets each kind of cell become. */
const IS_STRICTLY_FIT: Record<CellType, (type: ValueType) => boolean> = {
  String: (type) => !["Boolean", "Date", "Integer", "Number"].includes(type),
  Number: (type) => ["String", "Integer", "BigNumber", "Number"].includes(type),
  Boolean: (type) => type === "String" || type === "Boolean",
  Date: (type) => type === "String" || type === "Date",
};

/** Turns the cells of a row into the values of the fields. */
export class CellReader {
  private readonly zone: TimeZone;
  private readonly converters: Partial<Record<CellType, (value: Value) => Value>>[];

  constructor(
    private readonly options: ExcelOptions,
    private readonly environment: ValueEnvironment,
    private readonly doubts: Doubts,
  ) {
    this.zone = timeZoneNamed(environment.timeZone);
    this.converters = options.columns.map(() => ({}));
  }

  /** Undefined for a row that is skipped for an error. */
  read(cells: Cells, firstColumn: number, place: () => string): Value[] | undefined {
    const { columns, strictTypes, ignoresErrors, skipsBadRows } = this.options;
    const values: Value[] = columns.map(() => null);
    for (const [column, { field, trim }] of columns.entries()) {
      const cell = cells[firstColumn + column];
      const typed = cell && this.typed(cell, place);
      if (!typed) continue;
      const [type, given] = typed;
      const value = typeof given === "string" ? trimText(given, trim) : given;
      try {
        if (strictTypes && !IS_STRICTLY_FIT[type](field.type) && (!ignoresErrors || skipsBadRows)) {
          throw new InspectorError(
            `Field "${field.name}" is ${field.type}, but the cell is ${type}, and "Strict types" is on.`,
          );
        }
        values[column] = type === field.type ? value : this.converterFor(column, type)(value);
        if (typeof value === "string") this.doubts.checkNumber(value, field, place);
        else if (type === "Number" && (field.type === "Date" || field.type === "Timestamp")) {
          this.doubts.once(
            `serial ${field.name}`,
            () =>
              `${place()}: the cell of "${field.name}" has no date format, so Hop takes ${String(value)} for a moment in 1970.`,
          );
        }
      } catch (error) {
        if (!isRejectable(error)) throw error;
        const reason = `${place()}: ${error.message}`;
        // Hop does not catch the failure of a negative number as a Timestamp.
        const isNegativeTimestamp = field.type === "Timestamp" && typeof value === "number" && value < 0;
        const isUncaught = isNegativeTimestamp && !(strictTypes && skipsBadRows);
        if (!ignoresErrors || isUncaught) throw new InspectorError(reason);
        this.doubts.once("ignored", () => `${reason} This is the first error that Hop ignores.`);
        if (skipsBadRows) return undefined;
      }
    }
    return values;
  }

  private converterFor(column: number, type: CellType): (value: Value) => Value {
    const { field } = this.options.columns[column];
    const { name, mask, decimalSymbol, groupingSymbol, currencySymbol } = field;
    const from = { name, type, mask, decimalSymbol, groupingSymbol, currencySymbol };
    return (this.converters[column][type] ??= converter(from, field, this.environment));
  }

  private typed(cell: Cell, place: () => string): [CellType, Value] | undefined {
    switch (cell.type) {
      case "text":
        return ["String", cell.value];
      case "number":
        return ["Number", cell.value];
      case "boolean":
        return ["Boolean", cell.value];
      case "date":
        return ["Date", this.dateOf(cell, place)];
      case "error":
        this.doubts.once(
          "error cell",
          () => `${place()} is the first with an error such as ${cell.value}, which Hop reads as null.`,
        );
        return undefined;
      case "uncomputed":
        this.doubts.once(
          "uncomputed",
          () =>
            `${place()} is the first with a formula that was saved without its result, and Hop computes none.`,
        );
        return this.options.engine === "POI" ? ["Number", 0] : undefined;
    }
  }

  private dateOf({ value, serial }: Cell & { type: "date" }, place: () => string): Date {
    const { zone, doubts } = this;
    const { engine } = this.options;
    let wall = value;
    if (engine === "SAX_POI" && serial !== undefined) {
      wall = wallMillisOfSerial(serial, false);
      if (wall !== value)
        doubts.once(
          "1904",
          () => `${place()}: the workbook counts days from 1904, but Hop's streaming reader from 1900.`,
        );
    } else {
      if (engine === "ODS") wall = Math.floor(value / DAY_MILLIS) * DAY_MILLIS;
      if (wall !== value)
        doubts.once("time", () => `${place()} is the first where Hop drops the time of an ods date.`);
      // A time that the zone skips moves forward.
      const instant = wall - zone.offsetAtWall(wall);
      wall = instant + zone.offsetAt(instant);
    }
    // Hop takes the offset at the wall time read as UTC, which is wrong in the hours before the clocks change.
    return new Date(wall - zone.offsetAt(wall));
  }
}
