import { InspectorError } from "../errors";
import { valueText } from "./cell-text";
import type { Field } from "./field";
import { converted, LazyValue, type Row, Unconverted, type Value } from "./value";

/** For a note or an error: what Hop does only because it read this field lazily. */
export function lazyEffect({ name }: Pick<Field, "name">, effect: string): string {
  return `With lazy conversion of "${name}", Hop ${effect}. Switch "Lazy conversion" off in the transform that reads the file.`;
}

/** The sentences of `lazyEffect` within a message. */
export function lazyEffectIn(message: string | null): string | undefined {
  return message?.match(/With lazy conversion of ".* reads the file\./)?.[0];
}

/** Hop takes the file's bytes for the value, or a value for such bytes. */
export function lazyFailure(field: Pick<Field, "name">, action: string): InspectorError {
  return new InspectorError(lazyEffect(field, `cannot ${action}`));
}

/** Where Hop tests the bytes for null, an empty cell passes for a value. */
export function isEmptyCell(cell: Value): boolean {
  return cell instanceof LazyValue && cell.value === null;
}

class Misplaced extends Unconverted {
  constructor(
    text: string,
    reason: string,
    readonly cell: Value,
  ) {
    super(text, reason);
  }
}

/** Why Hop cannot write the row to a temporary file. */
export function misplacementIn(row: Row): string | undefined {
  return row.map(converted).find((value) => value instanceof Misplaced)?.reason;
}

/** Under a lazily read field, misplaced bytes are in their place again. */
export function withBytesInPlace(row: Row, fields: readonly Field[]): Row {
  return row.map((cell, position) => (cell instanceof Misplaced && fields[position].lazy ? cell.cell : cell));
}

/** A cell that is stored otherwise than its field says. Hop passes it on, and fails where it is used. */
export function misplaced(cell: Value, field: Field, transform: string): Value {
  const what = field.lazy
    ? "a converted value among the file's bytes"
    : "the file's bytes among converted values";
  const reason = lazyEffect(field, `puts ${what} in "${transform}", and cannot read that back`);
  const value = converted(cell);
  const text = valueText(value, "UTC") ?? "";
  // The first cause is the one to report.
  const unusable = value instanceof Unconverted ? value : new Misplaced(text, reason, cell);
  return field.lazy ? new LazyValue(unusable, text) : unusable;
}

/** Marks the misplaced cells of a row. */
export function storedAs(fields: readonly Field[], transform: string): (row: Row) => Row {
  const areLazy = fields.map(({ lazy }) => lazy === true);
  return (row) => {
    let marked: Value[] | undefined;
    for (let position = 0; position < areLazy.length; position++) {
      const cell = row[position] ?? null;
      if (cell !== null && cell instanceof LazyValue !== areLazy[position])
        (marked ??= row.slice())[position] = misplaced(cell, fields[position], transform);
    }
    return marked ?? row;
  };
}
