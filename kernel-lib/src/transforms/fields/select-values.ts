import { each } from "../../engine/presentation";
import { conversionWords } from "../../engine/value-words";
import { InspectorError, Refusal } from "../../errors";
import { reformatter } from "../../formats/stored-text";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import {
  type Field,
  requireField,
  roundingTypeNamed,
  type ValueEnvironment,
  type ValueType,
  valueTypeNamed,
} from "../../values/field";
import { compareNaturally } from "../../values/text";
import { usable, type Value } from "../../values/value";
import { precisionOf, retyped, uniquelyNamed } from "../options/added-fields";
import { size, withoutBlanks } from "../options/field-definition";
import { listedNames, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";

export const selectValues = rowByRow({
  ids: ["SelectValues"],
  label: "Select values",
  family: "fields",
  shows: {
    Selects: each("fields/field", "{name}[ as {rename}]"),
    Removes: each("fields/remove"),
    Changes: each("fields/meta", "{name}[ as {rename}][: {type}][ {conversion_mask}]"),
  },
  nature: "pure",
  configure(settings, { environment }) {
    const options = readOptions(settings);
    return (row) => plan(row, options, environment);
  },
});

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
  /** "Binary to Normal". */
  readonly converts: boolean;
  /** Applies to both sides of a conversion. */
  readonly format: Partial<Field>;
}

const KEEP_SIZE = -2;

function readOptions(settings: XmlElement): Options {
  const selections = settings.children("fields/field").map((element) => readSelection(element, KEEP_SIZE));
  const removals = listedNames(settings, "fields/remove");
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
  if (element.text("type") === "-")
    throw new Refusal(
      `With the type "-", Hop leaves "${element.text("name")}" without any, and fails where it is used. Choose "None".`,
    );
  return {
    ...readSelection(element, -1),
    type: valueTypeNamed(element.text("type")),
    converts: element.text("storage_type") === "normal",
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

function plan(row: RowPlan, options: Options, environment: ValueEnvironment): void {
  row.hasIndependentRows = true;
  const selected = withUnlisted(options, row.input)?.map(({ name, rename, sizes }) => {
    const slot = requireField(row.input, name);
    const field = { ...row.input[slot], ...sizes, name: rename ?? row.input[slot].name };
    const isChanged = field.name !== row.input[slot].name || Object.keys(sizes).length > 0;
    return { field: withoutBlanks(isChanged ? { ...field, origin: undefined } : field), slot };
  });
  if (selected) row.outputs = [];
  for (const { field, slot } of selected ?? []) row.add(field, slot, slot);
  for (const name of options.removals) row.remove([requireField(row.fields, name)]);

  const chosen = row.fields;
  for (const change of options.changes) {
    const index = requireField(chosen, change.name);
    const from = { ...chosen[index], ...change.format };
    const to = changedField(chosen[index], change, row.fields.toSpliced(index, 1));
    const isRetyped = from.type !== to.type;
    const convert = isRetyped ? converter(from, to, environment) : (value: Value) => usable(value, from);
    const slot = row.slotOf(index);
    // Without a new type or the storage type, Hop calls the field converted and leaves its bytes.
    const converts = isRetyped || (from.lazy && change.converts);
    const reread = reformatter(chosen[index], from, environment);
    const result = converts ? row.compute([slot], (_, cells) => convert(reread(cells[0]))) : slot;
    if (converts)
      row.say(result, (of) => (isRetyped ? `${of(slot)} ${conversionWords(from, to)}` : of(slot)));
    row.set(index, result, to);
  }
  row.failures = { code: "SELECT001", field: true };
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
    origin: undefined,
    name: rename,
    lazy: undefined,
  };
  // Hop makes a new name unique only along with a new type.
  const unique = isRetyped ? uniquelyNamed(changed, others) : changed;
  return withoutBlanks(unique.name === rename ? unique : { ...unique, lazy: field.lazy });
}
