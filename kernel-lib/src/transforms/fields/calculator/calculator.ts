import { each } from "../../../engine/presentation";
import type { ConfigureContext } from "../../../engine/transform";
import { conversionWords } from "../../../engine/value-words";
import { inContext, InspectorError, Refusal, unlessFaulty, withContext } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { converter } from "../../../values/convert";
import type { Difference } from "../../../values/differences";
import {
  appendFields,
  type Field,
  requireField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../../values/field";
import { isEmptyCell, lazyFailure } from "../../../values/lazy";
import { hopDoes, type HopRelease } from "../../../values/releases";
import { converted, type Row, type Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import { size, withoutBlanks } from "../../options/field-definition";
import { requireText } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import type { RowPlan } from "../../steps/row-plan";
import { ARITHMETIC } from "./arithmetic";
import {
  type Calculation,
  type Calculations,
  type Compiled,
  failing,
  giving,
  Operand,
  unlessNull,
} from "./calculation";
import { DATES } from "./dates";
import { FILES } from "./files";
import { PHONETICS } from "./phonetics";
import { SIMILARITY } from "./similarity";
import { TEXTS } from "./texts";

const COPIES: Calculations = {
  "-": { compile: ({ target }) => ({ type: target.type, evaluate: () => null }) },
  COPY_FIELD: {
    compile({ a, target, context }) {
      const raw = a.raw();
      if (a.field.lazy && hopDoes(context.environment, "copiesLazyBytes"))
        return { type: target.type, evaluate: raw };
      return { type: a.type, evaluate: a.type === "String" ? (row) => converted(raw(row)) : a.as(a.type) };
    },
  },
  NVL: {
    compile({ a, b }) {
      const isMixed = a.type === "Timestamp" && b.type !== a.type;
      const [raw, first] = [a.raw(), a.as(a.type)];
      const second = isMixed
        ? unlessNull([b], failing(`Hop cannot put a ${b.type} in place of a Timestamp.`))
        : b.as(a.type);
      return { type: a.type, evaluate: (row) => (raw(row) === null ? second(row) : first(row)) };
    },
  },
};

export const CALCULATIONS = new Map(
  Object.entries({ ...COPIES, ...ARITHMETIC, ...DATES, ...TEXTS, ...SIMILARITY, ...PHONETICS, ...FILES }),
);

/** A release that lacks a function takes it for none. */
const NEWER: Partial<Record<string, Difference>> = {
  FIRST_DAY_OF_MONTH: "monthEnds",
  LAST_DAY_OF_MONTH: "monthEnds",
  URL_ENCODE: "urlCoding",
  URL_DECODE: "urlCoding",
};

/** The functions that read better as arithmetic. */
const ARITHMETIC_WORDS: Record<string, string> = {
  COPY_FIELD: "A",
  ADD: "A + B",
  ADD3: "A + B + C",
  SUBTRACT: "A − B",
  MULTIPLY: "A × B",
  DIVIDE: "A / B",
  SQUARE: "A × A",
  PERCENT_1: "100 × A / B",
  PERCENT_2: "A − A × B / 100",
  PERCENT_3: "A + A × B / 100",
  COMBINATION_1: "A + B × C",
};

interface Line {
  readonly field: Field;
  /** Of the words for A, B and C, where it reads them. */
  words(operands: readonly (string | undefined)[]): string;
  readonly calculation: Calculation;
  /** The names of A, B and C. */
  readonly operands: readonly (string | undefined)[];
  readonly isTemporary: boolean;
}

export const calculator = rowByRow({
  ids: ["Calculator"],
  label: "Calculator",
  family: "script",
  shows: {
    Calculations: each("calculation", "{field_name} = {calc_type}({field_a}[, {field_b}][, {field_c}])"),
  },
  nature: (settings) =>
    settings
      .children("calculation")
      .some((line) => /FILE|CRC32|ADLER32|MD5|SHA/.test(line.text("calc_type") ?? ""))
      ? "reader"
      : "pure",
  commentsFields: true,
  configure(settings, context) {
    const lines = settings.children("calculation").map((element) => {
      const name = requireText(element, "field_name", "New field");
      return withContext(label(name), () => readLine(element, name, context.environment));
    });
    const failsWithoutFile = settings.flag("failIfNoFile");
    return (row) => plan(row, lines, context, failsWithoutFile);
  },
});

const label = (name: string): string => `The calculation of "${name}"`;

function readLine(element: XmlElement, name: string, release: HopRelease): Line {
  const sizeOf = (tag: string): number | undefined =>
    element.child(tag) || hopDoes(release, "zeroWithoutSize") ? size(element.integer(tag, 0)) : undefined;
  const chosen = element.text("calc_type") ?? "-";
  const code = NEWER[chosen] && !hopDoes(release, NEWER[chosen]) ? "-" : chosen;
  const a = requireText(element, "field_a", "Field A");
  const calculation = code === "CONSTANT" ? giving("String", () => () => a) : CALCULATIONS.get(code);
  if (!calculation) throw new Refusal(`The function ${code} is not supported.`);
  const type = valueTypeNamed(element.text("value_type")) ?? calculation.defaultType;
  if (!type) throw new InspectorError("It needs a value type.");
  return {
    field: withoutBlanks({
      name,
      type,
      length: sizeOf("value_length"),
      precision: sizeOf("value_precision"),
      mask: element.child("conversion_mask")?.content,
      decimalSymbol: element.text("decimal_symbol"),
      groupingSymbol: element.text("grouping_symbol"),
      currencySymbol: element.text("currency_symbol"),
    }),
    words: (operands) =>
      code === "CONSTANT"
        ? JSON.stringify(a)
        : (ARITHMETIC_WORDS[code]?.replace(/[ABC]/g, (letter) => operands["ABC".indexOf(letter)] ?? "null") ??
          `${code}(${operands.filter(Boolean).join(", ")})`),
    calculation,
    operands: [code === "CONSTANT" ? undefined : a, element.text("field_b"), element.text("field_c")],
    isTemporary: element.flag("remove"),
  };
}

function plan(
  row: RowPlan,
  lines: readonly Line[],
  context: ConfigureContext,
  failsWithoutFile: boolean,
): void {
  row.hasIndependentRows = true;
  const { environment } = context;
  // Each line fills one slot, so a field's position here is its slot. A later line's is still null.
  const allFields = appendFields(
    row.input,
    lines.map(({ field }) => field),
  );
  for (const { field: target, calculation, operands, isTemporary, words } of lines) {
    const fail = (error: unknown): never => {
      throw inContext(label(target.name), error);
    };
    withContext(label(target.name), () => {
      const reads: number[] = [];
      const slots: (number | undefined)[] = [];
      const [a, b, c] = operands.map((name, position) => {
        // For a blank B, Hop takes the row's first field.
        const index = name !== undefined ? requireField(allFields, name) : position === 1 ? 0 : -1;
        return new Operand(
          "ABC"[position],
          allFields[index],
          () => reads.push((slots[position] = index)) - 1,
          environment,
        );
      });
      const { type, evaluate } = calculation.compile({ a, b, c, target, context, failsWithoutFile });
      const result = { ...target, type, length: undefined, precision: undefined };
      const convert = type === target.type ? undefined : converter(result, target, environment);
      const finish = (value: Value): Value => (value === null || !convert ? value : convert(value));
      const readsLazily = reads.some((index) => allFields[index]?.lazy);
      const slot = row.compute(reads, (values, cells) => {
        try {
          const empty =
            readsLazily && cells.some(isEmptyCell) && allFields[reads[cells.findIndex(isEmptyCell)]];
          const value = empty ? withEmptyCell(empty, evaluate, values, cells, environment) : evaluate(cells);
          // It waits only where a function reads a file.
          return value instanceof Promise ? value.then(finish).catch(fail) : finish(value);
        } catch (error) {
          return fail(error);
        }
      });
      const masked = convert && target.mask && [type, target.type].includes("String");
      const conversion = masked ? ` ${conversionWords(result, target)}` : "";
      row.say(
        slot,
        (of) => words(slots.map((read) => (read === undefined ? undefined : of(read)))) + conversion,
      );
      if (!isTemporary) row.add(target, slot);
    });
  }
}

/** Tells where the result is not the one that null gives. */
function withEmptyCell(
  field: Field,
  evaluate: Compiled["evaluate"],
  values: Row,
  cells: Row,
  { onLazyEffect }: ValueEnvironment,
): ReturnType<typeof evaluate> {
  const usual = unlessFaulty(() => evaluate(values));
  try {
    const value = evaluate(cells);
    if (String(value) !== String(usual))
      onLazyEffect?.(field, "takes an empty cell for a value, not for null");
    return value;
  } catch (error) {
    throw usual !== undefined && isRejectable(error)
      ? lazyFailure(field, "calculate with an empty cell")
      : error;
  }
}
