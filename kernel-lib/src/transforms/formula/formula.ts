import { each } from "../../engine/presentation";
import type { ConfigureContext } from "../../engine/transform";
import { InspectorError, Refusal, withContext } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import { wallTimeOf } from "../../values/dates/time-zone";
import {
  appendFields,
  type Field,
  newField,
  positionsOf,
  requireField,
  type ValueEnvironment,
  type ValueType,
  valueTypeNamed,
} from "../../values/field";
import { doubleText } from "../../values/java-numbers";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import type { Value } from "../../values/value";
import { precisionOf, putAsItIs } from "../options/added-fields";
import { textOr } from "../options/settings";
import { variationOfCode } from "../script/code-nature";
import type { Compute } from "../steps/program";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";
import {
  BAD_NUMBER,
  type Cell,
  CellError,
  DIVISION_BY_ZERO,
  LONGEST_CELL,
  NOT_AVAILABLE,
  orError,
} from "./cells";
import { fieldsNamedIn, type ParsedFormula, parseFormula, withFieldsAs } from "./parse";
import { instantOfSerial, serialOfWall } from "./serial-dates";

/** Hop starts a new workbook with every such row. */
const ROWS_PER_WORKBOOK = 10_001;

/** All other types become text. */
const CELL_TYPES: Partial<Record<ValueType, ValueType>> = {
  Integer: "Number",
  Number: "Number",
  BigNumber: "Number",
  Boolean: "Boolean",
  Date: "Date",
  Timestamp: "Date",
};

interface Line extends ParsedFormula {
  readonly name: string;
  readonly text: string;
  readonly type: ValueType;
  readonly size: Pick<Field, "length" | "precision">;
  readonly replaces?: string;
  readonly reads: readonly string[];
  readonly nullIsNotAvailable: boolean;
}

export const formula = rowByRow({
  ids: ["Formula"],
  label: "Formula",
  family: "script",
  shows: { Formulas: each("formulas/formula", "{field_name} = {formula}") },
  nature: (settings) => ({ kind: "pure", varies: variationOfCode(settings) }),
  configure(settings, context) {
    const elements = settings.children("formulas/formula");
    const lines = elements.map((element) => readLine(element, elements, context));
    return {
      effects: { varies: () => lines.find(({ varies }) => varies)?.varies },
      plan: (row) => plan(row, lines, context),
    };
  },
});

function readLine(
  element: XmlElement,
  all: readonly XmlElement[],
  { variables, environment }: ConfigureContext,
): Line {
  const [name, replaces] = [textOr(element, "field_name", ""), element.text("replace_field")];
  if (!name && !replaces) throw new Refusal("A formula without a field name is not supported.");
  return withContext(`The formula for "${name || replaces}"`, () => {
    const type = valueTypeNamed(element.text("value_type"));
    if (!type) throw new Refusal("A formula without a value type is not supported.");
    const text = variables.resolve(textOr(element, "formula", ""));
    const [length, precision] = ["value_length", "value_precision"].map((tag) => {
      const size = element.integer(tag, -1);
      return size < 0 ? undefined : size;
    });
    // The name of a formula that replaces a field stands for that field.
    const realName = (named: string): string =>
      all
        .filter((other) => other.text("field_name") === named)
        .flatMap((other) => other.text("replace_field") ?? [])
        .at(-1) ?? named;
    return {
      ...parseFormula(text, environment),
      name,
      text,
      type,
      size: { length, precision },
      replaces,
      reads: fieldsNamedIn(text).map(realName),
      nullIsNotAvailable: element.flag("set_na"),
    };
  });
}

function plan(row: RowPlan, lines: readonly Line[], context: ConfigureContext): void {
  const { environment } = context;
  row.hasIndependentRows = !lines.some(({ nullIsNotAvailable }) => nullIsNotAvailable);
  // A formula may name the field of a later one, which is still null.
  let fields = row.fields;
  const positions = lines.map(({ name, type, size, replaces }) => {
    if (!replaces) fields = appendFields(fields, [newField(name, type, environment)]);
    const position = replaces ? requireField(fields, replaces) : fields.length - 1;
    const sized = { ...fields[position], ...size, origin: undefined };
    fields[position] = { ...sized, precision: precisionOf(sized) };
    return position;
  });
  lines.forEach((line, at) => {
    const reads = withContext(`The formula for "${line.name}"`, () => positionsOf(fields, line.reads));
    const field = fields[positions[at]];
    const slots = reads.map((position) => row.outputs.at(position)?.slot ?? -1);
    const slot = row.compute(
      slots,
      computation(
        line,
        reads.map((position) => fields[position]),
        field,
        context,
      ),
    );
    row.say(slot, (of) => withFieldsAs(line.text, slots.map(of)));
    if (line.replaces) row.set(positions[at], slot, field);
    else row.add(field, slot);
  });
}

function computation(line: Line, reads: readonly Field[], target: Field, context: ConfigureContext): Compute {
  const { environment } = context;
  const readers = reads.map((field) => cellReader(field, environment));
  const store = resultWriter(line.type, target, context);
  const wasNull = new Set<number>();
  let rows = 0;
  return (_, raw, { note }) => {
    if (++rows % ROWS_PER_WORKBOOK === 0) wasNull.clear();
    const cells = readers.map((read, at) => {
      if (raw[at] === null && line.nullIsNotAvailable) wasNull.add(at);
      if (raw[at] === null) return line.nullIsNotAvailable ? NOT_AVAILABLE : null;
      const cell = read(raw[at]);
      if (cell === null && line.nullIsNotAvailable)
        environment.onLazyEffect?.(reads[at], "takes its empty cell for a blank, and not for #N/A");
      return wasNull.has(at) && hopDoes(environment, "staysNotAvailable") ? NOT_AVAILABLE : cell;
    });
    const result = orError(() => line.expression.value(cells));
    return result instanceof CellError ? null : store(result ?? 0, note);
  };
}

function cellReader(field: Field, environment: ValueEnvironment): (value: Value) => Cell | CellError {
  const type = CELL_TYPES[field.type] ?? "String";
  const read = converter(field, { name: field.name, type }, environment);
  return (cell) => {
    const value = read(cell) as Cell | Date;
    if (value === null && (type === "Number" || type === "Boolean"))
      throw lazyFailure(field, "put its empty cell into a formula");
    if (typeof value === "number" && !Number.isFinite(value))
      return Number.isNaN(value) ? BAD_NUMBER : DIVISION_BY_ZERO;
    if (typeof value === "string" && value.length > LONGEST_CELL)
      throw new InspectorError(
        `"${field.name}" has more than the ${LONGEST_CELL} characters that a formula takes.`,
      );
    return value && typeof value === "object"
      ? serialOfWall(wallTimeOf(value.getTime(), environment.timeZone))
      : value;
  };
}

/** Hop converts a result by the formula's value type, which need not be that of a field that it replaces. */
function resultWriter(
  type: ValueType,
  target: Field,
  { environment, transformName }: ConfigureContext,
): (result: NonNullable<Cell>, note: (text: string) => void) => Value {
  const [fromText, fromNumber, fromDate] = (["String", "Number", "Date"] as const).map((from) =>
    converter(newField(target.name, from, environment), target, environment),
  );
  let lastKind: string | undefined;
  return (result, note) => {
    const unconverted = (): Value => putAsItIs(result, target, transformName, note);
    if (typeof result !== "number") {
      lastKind = typeof result;
      return typeof result === "string" && type !== "String" ? fromText(result) : unconverted();
    }
    if (type === "Number") return unconverted();
    if (type === "Integer" || type === "BigNumber") return fromNumber(result);
    if (type === "Date" || type === "Timestamp") {
      if (result >= 0) return fromDate(new Date(instantOfSerial(result, environment)));
      if (type === "Date") return null;
      throw new InspectorError(`Hop cannot make a Timestamp of the day number ${result}.`);
    }
    // For the other types, Hop treats a number as it did the last result that was none.
    if (lastKind === "boolean") return unconverted();
    if (lastKind === "string" && type !== "String") return fromNumber(result);
    if (lastKind === "string") return putAsItIs(doubleText(result), target, transformName, note);
    note(
      `The formula for "${target.name}" gives a number, which Hop makes null because its value type is ${type}.`,
    );
    return null;
  };
}
