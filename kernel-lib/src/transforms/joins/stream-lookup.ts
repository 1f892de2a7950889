import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { LargeMap, type MapKey } from "../../system/large-map";
import { MemoryGuard } from "../../system/memory-guard";
import { compatibleFormatter, converter } from "../../values/convert";
import type { Field, ValueEnvironment } from "../../values/field";
import { appendFields, requireField } from "../../values/fields";
import { rowGroupingKey } from "../../values/grouping-key";
import { concatRows, pickValues } from "../../values/source-text";
import type { Row, Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { exactKey, hashTableKey } from "../rows/row-keys";
import { defaultsFor, readReturned, type Returned } from "./lookup-defaults";
import { sideFields } from "./side-inputs";

export const streamLookup: Transform = {
  ids: ["StreamLookup"],
  ports: (settings) => ({ infos: [textOr(settings, "from", "").trim()] }),
  configure(settings, { variables, environment }) {
    const options = readLookup(settings, variables, environment);
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options {
  readonly source: string;
  readonly keys: readonly { readonly own: string; readonly theirs: string }[];
  readonly returned: readonly Returned[];
  /** How Hop keeps the rows, which decides when two keys are the same. */
  readonly index: "hashed" | "sorted" | "integers" | "bytes";
}

export function readLookup(
  settings: XmlElement,
  variables: Variables,
  environment: ValueEnvironment,
): Options {
  return {
    source: requireText(settings, "from", "Lookup transform").trim(),
    keys: settings
      .children("lookup/key")
      .map((key) => ({ own: textOr(key, "name", ""), theirs: textOr(key, "field", "") })),
    returned: settings
      .children("lookup/value")
      .map((element) => readReturned(element, variables, environment)),
    index: readIndex(settings),
  };
}

function readIndex(settings: XmlElement): Options["index"] {
  if (!settings.flag("preserve_memory")) return "hashed";
  return settings.flag("sorted_list") ? "sorted" : settings.flag("integer_pair") ? "integers" : "bytes";
}

function open(options: Options, context: OpenContext, environment: ValueEnvironment): Step {
  const { source, keys, returned } = options;
  const { inputFields } = context;
  const theirFields = sideFields(context, source);
  const theirIndex = (name: string): number =>
    withContext(`The rows from "${source}"`, () => requireField(theirFields, name));
  const [keyIndexes, valueIndexes] = [
    keys.map(({ theirs }) => theirIndex(theirs)),
    returned.map(({ source: name }) => theirIndex(name)),
  ];
  const keyFields = keyIndexes.map((index) => theirFields[index]);
  const added = returned.map(({ name }, position) => ({ ...theirFields[valueIndexes[position]], name }));
  const keyOf = keyMaker(options.index, keyFields, added, environment);
  const readers = keys.map(({ own }, position) =>
    keyReader(inputFields, own, keyFields[position], environment),
  );
  const defaults = defaultsFor(returned, added);

  async function run({ input, inputFrom, output }: RunContext): Promise<void> {
    const table = new LargeMap<Row>();
    const guard = new MemoryGuard("its lookup rows");
    let isEmpty = true;
    await inputFrom(source).forEach((row) => {
      guard.hold(row);
      if (options.index === "integers" && row[valueIndexes[0]] === null) throw nullInPair();
      table.set(keyOf(keyIndexes.map((index) => row[index])), pickValues(row, valueIndexes));
      isEmpty = false;
    });
    await input.forEach((row) => {
      if (!isEmpty && keys.length === 0) throw new InspectorError("It has no keys to look up.");
      const found = isEmpty ? undefined : table.get(keyOf(readers.map((read) => read(row))));
      output.put(concatRows(row, found ?? defaults()));
    });
  }
  const lookingAt = keys.map(({ own }) => requireField(inputFields, own));
  return { fields: appendFields(inputFields, added), onlyAdds: { lookingAt }, run };
}

/** Gives one map key for the keys that the lookup takes for the same. */
export function keyMaker(
  index: Options["index"],
  fields: readonly Field[],
  returned: readonly Field[],
  environment: ValueEnvironment,
): (key: Row) => MapKey {
  const keys = { fields, indexes: [...fields.keys()] };
  if (index === "hashed") return hashTableKey(keys, environment);
  if (index === "sorted") return rowGroupingKey(fields, keys.indexes, environment);
  const exact = exactKey(keys, environment);
  if (index === "bytes") return exact;
  const fits = [fields, returned].every((side) => side.length === 1 && side[0].type === "Integer");
  return (key) => {
    if (!fits)
      throw new InspectorError('"Key and value are exactly one integer field" is set, and they are not.');
    if (key[0] === null) throw nullInPair();
    return exact(key);
  };
}

function nullInPair(): InspectorError {
  return new InspectorError('"Key and value are exactly one integer field" is set, which allows no null.');
}

/** A main row's key, in the type that the lookup rows have it in. */
export function keyReader(
  fields: readonly Field[],
  name: string,
  theirs: Field,
  environment: ValueEnvironment,
): (row: Row) => Value {
  const index = requireField(fields, name);
  const own = fields[index];
  if (own.type === theirs.type) return (row) => row[index];
  if (["Timestamp", "UUID", "Internet Address", "Geometry"].includes(theirs.type)) {
    return () => {
      throw new InspectorError(
        `Hop cannot look up the ${own.type} "${own.name}" in the ${theirs.type} "${theirs.name}".`,
      );
    };
  }
  const convert =
    theirs.type === "String" ? compatibleFormatter(own, environment) : converter(own, theirs, environment);
  return (row) => convert(row[index]);
}
