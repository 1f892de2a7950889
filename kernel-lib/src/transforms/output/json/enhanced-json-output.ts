import { grouped, makingLast, namedBy } from "../../../engine/passage";
import type { ConfigureContext, RunContext, Step, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { valueComparator } from "../../../values/compare";
import { textFormatter } from "../../../values/convert";
import { appendFields, type Field, newField, requireField } from "../../../values/field";
import { jsonMembers, jsonOfDouble, jsonOfText, parseJson, prettyJson } from "../../../values/json";
import { hopDoes } from "../../../values/releases";
import { type Row, Unconverted, usable, type Value } from "../../../values/value";
import { fillingOnlyAField, withOwnSettings } from "../../hop-only/stand-ins";
import { columnFields, textOr, writingFiles } from "../../options/settings";
import { dotted, FileNames } from "../output-files";
import { type JsonFileWriter, jsonFileWriter } from "./json-files";
import { isWrittenAsText, jsonFormatter, type JsonSpelling } from "./json-values";

/** An object's members as JSON. A list collects the values of a group's rows. */
type Item = Map<string, string | string[]>;

const SPELLING: JsonSpelling = { text: jsonOfText, number: jsonOfDouble };

const writesFile = (settings: XmlElement): boolean =>
  !/^(outputvalue|OUTPUT_VALUE)$/.test(settings.text("operation_type") ?? "");
const rowsPerFile = (settings: XmlElement): number =>
  Math.max(settings.integer("file/split_output_after", 0), 0);

export const enhancedJsonOutput: Transform = {
  ids: ["EnhancedJsonOutput"],
  label: "Enhanced JSON output",
  family: "output",
  exchanges: (settings) =>
    writesFile(settings) ? writingFiles(columnFields(settings, "fields/field", "element", "name")) : {},
  opensListedFiles: (settings, hasRows) => hasRows || !settings.flag("file/doNotOpenNewFileInit"),
  nature: (settings) => (writesFile(settings) ? "writer" : "pure"),
  passes(step) {
    const keys = namedBy(step, "key_fields/key_field/key_field_name");
    const made = step.outputFields.slice(keys.length).map(() => namedBy(step, "fields/field/name"));
    return [{ ...grouped(step, keys), makes: makingLast(step, made) }];
  },
  onHop: {
    confined: (settings, run) => (writesFile(settings) ? settings : fillingOnlyAField(settings, run)),
    held: (settings, name) =>
      withOwnSettings(settings, { file: { name, split_output_after: rowsPerFile(settings) } }),
  },
  configure(settings, context) {
    if (!context.variables.resolve(textOr(settings, "outputValue", "outputValue")))
      throw new InspectorError('The setting "Output value" is empty.');
    if (!writesFile(settings) && rowsPerFile(settings) > 0)
      throw new InspectorError(
        'Hop fails on "Split JSON after n rows" where no file is written. Set it to 0.',
      );
    const names = writesFile(settings) ? fileNames(settings, context) : undefined;
    const writeFile =
      names &&
      jsonFileWriter(settings, context, {
        names,
        appends: settings.flag("file/append"),
        createsFolder: settings.flag("file/create_parent_folder"),
      });
    return {
      effects: { writes: names?.resources() },
      open: ({ inputFields }) => open(settings, context, inputFields, writeFile),
    };
  },
};

function fileNames(settings: XmlElement, context: ConfigureContext): FileNames {
  // The time comes only with the date.
  const mask = settings.flag("file/add_date")
    ? `_yyyyMMdd${settings.flag("file/add_time") ? "_HHmmss" : ""}`
    : "";
  const extension = settings.text(settings.child("file/extention") ? "file/extention" : "file/extension");
  return new FileNames(
    context,
    settings.text("file/name"),
    ({ part, time }) =>
      time(mask) +
      (rowsPerFile(settings) > 0 ? `_${part}` : "") +
      dotted(context.variables.resolve(extension)),
  );
}

function open(
  settings: XmlElement,
  context: ConfigureContext,
  input: readonly Field[],
  writeFile: JsonFileWriter | undefined,
): Step {
  const { environment } = context;
  const keys = settings.children("key_fields/key_field").map((key) => readKey(key, context, input));
  const isSingle = settings.flag("use_single_item_per_group");
  const fillers = settings.children("fields/field").map((field) => {
    const isKey = keys.some(({ name }) => name === field.text("name"));
    return filler(field, context, input, isSingle && !isKey);
  });
  const valueName = textOr(settings, "outputValue", "outputValue");
  const sizeName = settings.text("additional_fields/json_size_field") ?? settings.text("json_size_field");
  const added: Field[] = [{ name: valueName, type: "String" }];
  if (sizeName) added.push(newField(sizeName, "Integer", environment));
  const [split, documentOf] = [rowsPerFile(settings), documentFormatter(settings)];

  async function run(running: RunContext): Promise<void> {
    const write = running.held ? undefined : writeFile;
    let [group, unwritten]: Item[][] = [[], []];
    let previous: Row | undefined;
    let [rowCount, groupCount, part, lastGroup] = [0, 0, 0, ""];

    function closeGroup(row: Row): void {
      lastGroup = documentOf(group);
      group = [];
      groupCount++;
      if (split > 0) {
        const labels = keys.map(({ label, jsonOf }): [string, string] => [label, jsonOf(row)]);
        unwritten.push(new Map([...labels, [valueName, parseJson(lastGroup)]]));
      }
      running.count("Output");
      const size = sizeName ? [BigInt(lastGroup.length)] : [];
      running.output.put([...keys.map(({ valueOf }) => valueOf(row)), lastGroup, ...size]);
    }
    const writeUnwritten = (): Promise<void> | undefined => {
      const items = unwritten;
      unwritten = [];
      return write?.(running, part++, [documentOf(items)]);
    };

    await running.input.forEach((row) => {
      const before = previous;
      if (before && keys.some(({ differs }) => differs(before, row))) closeGroup(before);
      previous = row;
      if (!isSingle || group.length === 0) group.push(new Map());
      const item = group[group.length - 1];
      for (const fill of fillers) fill(item, row);
      if (split === 0) return undefined;
      unwritten.push(item);
      return ++rowCount % split === 0 ? writeUnwritten() : undefined;
    });

    if (!previous) {
      if (!settings.flag("file/doNotOpenNewFileInit")) await write?.(running, 0, []);
    } else if (split > 0) {
      if (unwritten.length > 0 && hopDoes(environment, "dropsLastJsonGroup")) await writeUnwritten();
      else closeGroup(previous);
    } else {
      closeGroup(previous);
      if (!write) return;

      if (groupCount > 1)
        running.note(`As in Hop, the file holds only the last of the ${groupCount} groups.`);
      await write(running, 0, [lastGroup]);
    }
  }
  return { fields: appendFields([], [...keys.map(({ field }) => field), ...added]), run };
}

interface Key {
  readonly name: string;
  readonly field: Field;
  readonly label: string;
  differs(a: Row, b: Row): boolean;
  jsonOf(row: Row): string;
  valueOf(row: Row): Value;
}

function readKey(
  key: XmlElement,
  { variables, environment }: ConfigureContext,
  input: readonly Field[],
): Key {
  const name = textOr(key, "key_field_name", "");
  const at = requireField(input, name);
  const field = input[at];
  const [compare, textOf] = [valueComparator(field, environment), textFormatter(field, environment)];
  const jsonOf = jsonFormatter(field, environment, SPELLING);
  return {
    name,
    field,
    label: variables.resolve(key.text("key_field_element")) || name,
    differs: (a, b) => compare(a[at], b[at]) !== 0,
    jsonOf: (row) => jsonOf(row[at]) ?? "null",
    valueOf(row) {
      if (!isWrittenAsText(field)) return usable(row[at], field);
      const text = textOf(row[at]);
      if (text === null || field.type === "String") return text;
      return new Unconverted(
        text,
        `Enhanced JSON output puts a text into the ${field.type} "${name}", as in Hop.`,
      );
    },
  };
}

/** Puts a field's value into an item, or with `collects` at the end of its list there. */
function filler(
  settings: XmlElement,
  { variables, environment }: ConfigureContext,
  input: readonly Field[],
  collects: boolean,
): (item: Item, row: Row) => void {
  const name = textOr(settings, "name", "");
  const at = requireField(input, name);
  const label = variables.resolve(settings.text("element")) || name;
  const isFragment = settings.flag("json_fragment") && isWrittenAsText(input[at]);
  const isSpread = isFragment && settings.flag("is_without_enclosing");
  const keepsNull = !settings.flag("remove_if_blank") && !collects && !isFragment;
  const jsonOf = jsonFormatter(
    input[at],
    environment,
    isFragment ? { ...SPELLING, text: parseJson } : SPELLING,
  );
  return (item, row) => {
    if (collects && !item.has(label)) item.set(label, []);
    const json = jsonOf(row[at]);
    if (json === null && !keepsNull) return;
    if (isSpread) {
      const members = jsonMembers(json ?? "null");
      if (!members)
        throw new InspectorError(`"${name}" must hold a JSON object to go without its enclosing.`);
      for (const [member, value] of members) item.set(member, value);
    } else if (collects) {
      const list = item.get(label);
      if (!Array.isArray(list))
        throw new InspectorError(`The element "${label}" is both a list and a value.`);
      list.push(json ?? "null");
    } else item.set(label, json ?? "null");
  };
}

function documentFormatter(settings: XmlElement): (items: readonly Item[]) => string {
  // Hop replaces no variables in it.
  const block = settings.text("jsonBloc");
  const [alwaysLists, isPretty] = ["use_arrays_with_single_instance", "json_prittified"].map((flag) =>
    settings.flag(flag),
  );
  const list = (values: readonly string[]): string => `[${values.join(",")}]`;
  const objectOf = (item: Item): string =>
    `{${[...item].map(([name, value]) => `${jsonOfText(name)}:${Array.isArray(value) ? list(value) : value}`).join(",")}}`;
  return (items) => {
    const content = items.length > 1 || alwaysLists ? list(items.map(objectOf)) : objectOf(items[0]);
    // A block's content is read again, which makes doubles of its decimals.
    const document = block ? `{${jsonOfText(block)}:${parseJson(content)}}` : content;
    return isPretty ? prettyJson(document) : document;
  };
}
