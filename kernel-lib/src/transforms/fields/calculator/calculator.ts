import type { ConfigureContext, Step, Transform } from "../../../engine/transform";
import { inContext, InspectorError, Refusal, withContext } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { converter } from "../../../values/convert";
import type { Field } from "../../../values/field";
import { appendFields, requireField } from "../../../values/fields";
import { pickValues, sourceTexts, withSourceTexts } from "../../../values/source-text";
import { valueTypeNamed } from "../../../values/type-names";
import type { Value } from "../../../values/value";
import { size, withoutBlanks } from "../../options/field-definition";
import { requireText } from "../../options/settings";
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
    compile: ({ a }) => ({
      type: a.type,
      evaluate: a.type === "String" ? (row) => a.valueIn(row) : a.as(a.type),
    }),
  },
  NVL: {
    compile({ a, b }) {
      const isMixed = a.type === "Timestamp" && b.type !== a.type;
      const first = a.as(a.type);
      const second = isMixed
        ? unlessNull([b], failing(`Hop cannot put a ${b.type} in place of a Timestamp.`))
        : b.as(a.type);
      return { type: a.type, evaluate: (row) => (a.valueIn(row) === null ? second(row) : first(row)) };
    },
  },
};

const CALCULATIONS = new Map(
  Object.entries({ ...COPIES, ...ARITHMETIC, ...DATES, ...TEXTS, ...SIMILARITY, ...PHONETICS, ...FILES }),
);

interface Line {
  readonly field: Field;
  readonly calculation: Calculation;
  /** The names of A, B and C. */
  readonly operands: readonly (string | undefined)[];
  readonly isTemporary: boolean;
}

export const calculator: Transform = {
  ids: ["Calculator"],
  configure(settings, context) {
    const lines = settings.children("calculation").map((element) => {
      const name = requireText(element, "field_name", "New field");
      return withContext(label(name), () => readLine(element, name));
    });
    const failsWithoutFile = settings.flag("failIfNoFile");
    return { effects: {}, open: ({ inputFields }) => open(lines, inputFields, context, failsWithoutFile) };
  },
};

const label = (name: string): string => `The calculation of "${name}"`;

function readLine(element: XmlElement, name: string): Line {
  const code = element.text("calc_type") ?? "-";
  const a = requireText(element, "field_a", "Field A");
  const calculation = code === "CONSTANT" ? giving("String", () => () => a) : CALCULATIONS.get(code);
  if (!calculation) throw new Refusal(`The function ${code} is not supported.`);
  const type = valueTypeNamed(element.text("value_type")) ?? calculation.defaultType;
  if (!type) throw new InspectorError("It needs a value type.");
  return {
    field: withoutBlanks({
      name,
      type,
      length: size(element.integer("value_length", 0)),
      precision: size(element.integer("value_precision", 0)),
      mask: element.child("conversion_mask")?.content,
      decimalSymbol: element.text("decimal_symbol"),
      groupingSymbol: element.text("grouping_symbol"),
      currencySymbol: element.text("currency_symbol"),
    }),
    calculation,
    operands: [code === "CONSTANT" ? undefined : a, element.text("field_b"), element.text("field_c")],
    isTemporary: element.flag("remove"),
  };
}

function open(
  lines: readonly Line[],
  inputFields: readonly Field[],
  context: ConfigureContext,
  failsWithoutFile: boolean,
): Step {
  const { environment } = context;
  const allFields = appendFields(
    inputFields,
    lines.map(({ field }) => field),
  );
  const lookingAt: number[] = [];
  const compile = ({
    field: target,
    calculation,
    operands,
  }: Line): Compiled & { convert: (value: Value) => Value } => {
    const [a, b, c] = operands.map((name, position) => {
      // For a blank B, Hop takes the row's first field.
      const index = name !== undefined ? requireField(allFields, name) : position === 1 ? 0 : -1;
      lookingAt.push(index);
      return new Operand("ABC"[position], allFields, index, environment);
    });
    const { type, evaluate } = calculation.compile({ a, b, c, target, context, failsWithoutFile });
    const result = { ...target, type, length: undefined, precision: undefined };
    return {
      type,
      evaluate,
      convert: type === target.type ? (value) => value : converter(result, target, environment),
    };
  };
  const steps = lines.map((line) => withContext(label(line.field.name), () => compile(line)));
  const kept = [...allFields.keys()].filter((index) => !lines[index - inputFields.length]?.isTemporary);

  return {
    fields: appendFields(
      inputFields,
      lines.flatMap(({ field, isTemporary }) => (isTemporary ? [] : field)),
    ),
    onlyAdds: { lookingAt },
    run({ input, output }) {
      /** Adds the remaining results to `values`. It waits only where a function reads a file. */
      const complete = (values: Value[]): void | Promise<void> => {
        while (values.length < allFields.length) {
          const position = values.length - inputFields.length;
          const { evaluate, convert } = steps[position];
          try {
            const result = evaluate(values);
            if (result instanceof Promise) {
              return result
                .then((value) => (value === null ? null : convert(value)))
                .then(
                  (value) => (values.push(value), complete(values)),
                  (error) => Promise.reject(inContext(label(lines[position].field.name), error)),
                );
            }
            values.push(result === null ? null : convert(result));
          } catch (error) {
            throw inContext(label(lines[position].field.name), error);
          }
        }
        output.put(kept.length === values.length ? values : pickValues(values, kept));
      };
      return input.forEach((row) => {
        const values = row.slice();
        withSourceTexts(values, sourceTexts(row));
        return complete(values);
      });
    },
  };
}
