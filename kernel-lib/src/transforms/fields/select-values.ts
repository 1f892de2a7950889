import type { OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { ConversionError } from "../../values/conversion-error";
import { converter } from "../../values/convert";
import type { Field, ValueEnvironment, ValueType } from "../../values/field";
import { appendFields, requireField } from "../../values/fields";
import { pickValues } from "../../values/source-text";
import { compareNaturally } from "../../values/text";
import { roundingTypeNamed, valueTypeNamed } from "../../values/type-names";
import { Unconverted, type Value } from "../../values/value";
import { precisionOf, retyped, uniquelyNamed } from "../options/added-fields";
import { size, withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";

export const selectValues: Transform = {
  ids: ["SelectValues"],
  configure(settings, { environment }) {
    const options = readOptions(settings);
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options {
  readonly selections: readonly Selection[];
  readonly keepsOthers: boolean;
  readonly removals: readonly string[];
  readonly changes: readonly Change[];
}

interface Selection {
  readonly name: string;
  readonly rename?: string;
  /** A key that is absent leaves the field's own value. */
  readonly sizes: Pick<Field, "length" | "precision">;
}

interface Change extends Selection {
  readonly type?: ValueType;
  /** Applies to both sides of a conversion. */
  readonly format: Partial<Field>;
}

const KEEP_SIZE = -2;

function readOptions(settings: XmlElement): Options {
  const selections = settings.children("fields/field").map((element) => readSelection(element, KEEP_SIZE));
  const removals = settings.children("fields/remove").map((element) => textOr(element, "name", ""));
  const changes = settings.children("fields/meta").map(readChange);
  if (selections.length + removals.length + changes.length === 0) {
    throw new InspectorError("It selects, removes and changes no field.");
  }
  forbidRepeats(selections.map(({ name, rename }) => rename ?? name));
  forbidRepeats(changes.map(({ name }) => name));
  return { selections, keepsOthers: settings.flag("fields/select_unspecified"), removals, changes };
}

function readSelection(element: XmlElement, missingSize: number): Selection {
  const [length, precision] = ["length", "precision"].map((tag) => element.integer(tag, missingSize));
  return {
    name: textOr(element, "name", ""),
    rename: element.text("rename"),
    sizes: {
      ...(length !== KEEP_SIZE && { length: size(length) }),
      ...(precision !== KEEP_SIZE && { precision: size(precision) }),
    },
  };
}

function readChange(element: XmlElement): Change {
  return {
    ...readSelection(element, -1),
    type: valueTypeNamed(element.text("type")),
    format: {
      ...withoutBlanks({
        mask: element.text("conversion_mask"),
        decimalSymbol: element.text("decimal_symbol"),
        groupingSymbol: element.text("grouping_symbol"),
        currencySymbol: element.text("currency_symbol"),
        encoding: element.text("encoding"),
        rounding: roundingTypeNamed(element.text("roundingType")),
      }),
      // Left blank, these go back to their defaults.
      lenientDates: element.flag("date_format_lenient") || undefined,
      lenientNumbers: element.flag("lenient_string_to_number"),
      dateLocale: element.text("date_format_locale"),
      dateTimeZone: element.text("date_format_timezone"),
    },
  };
}

function forbidRepeats(names: readonly string[]): void {
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw new InspectorError(`The field "${repeated}" is listed twice.`);
}

interface Conversion {
  readonly index: number;
  readonly convert: (value: Value) => Value;
}

function open(options: Options, context: OpenContext, environment: ValueEnvironment): Step {
  const { fields: chosen, sources } = chooseFields(options, context.inputFields);
  const fields = [...chosen];
  const conversions = options.changes.flatMap((change): Conversion[] => {
    const index = requireField(chosen, change.name);
    const from = { ...chosen[index], ...change.format };
    fields[index] = changedField(chosen[index], change, fields.toSpliced(index, 1));
    if (from.type !== fields[index].type)
      return [{ index, convert: converter(from, fields[index], environment) }];
    return from.lazy ? [{ index, convert: (value) => requireConverted(value, from) }] : [];
  });

  return {
    fields,
    run: ({ input, output }) =>
      input.forEach((row) => {
        const values = pickValues(row, sources);
        for (const { index, convert } of conversions) {
          try {
            values[index] = convert(values[index]);
          } catch (error) {
            if (!context.handlesErrors || !(error instanceof ConversionError)) throw error;
            return output.reject(row, {
              description: error.message,
              field: fields[index].name,
              code: "SELECT001",
            });
          }
        }
        output.put(values);
      }),
  };
}

/** For each output field, its position in the input. */
export function selectedSources(settings: XmlElement, input: readonly Field[]): number[] {
  return chooseFields(readOptions(settings), input).sources;
}

/** The fields left after selecting and removing, and the input position of each. */
function chooseFields(options: Options, input: readonly Field[]): { fields: Field[]; sources: number[] } {
  const selections = withUnlisted(options, input);
  const sources = selections ? selections.map(({ name }) => requireField(input, name)) : [...input.keys()];
  const selected = selections?.map(({ rename, sizes }, position) => {
    const field = input[sources[position]];
    return withoutBlanks({ ...field, ...sizes, name: rename ?? field.name });
  });
  const fields = selected ? appendFields([], selected) : [...input];
  for (const name of options.removals) {
    const index = requireField(fields, name);
    fields.splice(index, 1);
    sources.splice(index, 1);
  }
  return { fields, sources };
}

/** Undefined if nothing is selected, which keeps every field in its place. */
function withUnlisted(
  { selections, keepsOthers }: Options,
  input: readonly Field[],
): Selection[] | undefined {
  if (selections.length === 0) return undefined;
  const listed = new Set(selections.map(({ name }) => name.toLowerCase()));
  const others = keepsOthers
    ? input.map(({ name }) => name).filter((name) => !listed.has(name.toLowerCase()))
    : [];
  return [...selections, ...others.sort(compareNaturally).map((name) => ({ name, sizes: {} }))];
}

function changedField(field: Field, change: Change, others: readonly Field[]): Field {
  const { type = field.type, rename = field.name } = change;
  const isRetyped = type !== field.type;
  const changed = {
    ...retyped(field, type),
    ...(isRetyped && { precision: precisionOf(field) }),
    ...change.sizes,
    ...change.format,
    name: rename,
    lazy: undefined,
  };
  // Hop makes a new name unique only along with a new type.
  return withoutBlanks(isRetyped ? uniquelyNamed(changed, others) : changed);
}

function requireConverted(value: Value, field: Field): Value {
  if (value instanceof Unconverted) throw new ConversionError(value.reason, field.name);
  return value;
}
