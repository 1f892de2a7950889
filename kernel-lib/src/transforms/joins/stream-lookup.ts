import { lenders, makingLast } from "../../engine/passage";
import { each } from "../../engine/presentation";
import { requireSource } from "../../engine/topology";
import type { Neighbours } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { LargeMap, type MapKey } from "../../system/large-map";
import { MemoryGuard } from "../../system/memory-guard";
import { compatibleFormatter, converter } from "../../values/convert";
import { type Field, newField, requireField, type ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import { lazyFailure } from "../../values/lazy";
import { converted, pickValues, type Row, type Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { exactKey, hashTableKey } from "../rows/row-keys";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";
import { defaultsFor, readReturned, type Returned } from "./lookup-defaults";
import { keyFields, type KeySide, partnerExplainer, PartnerFinder, type PartnerSource } from "./partners";
import { sideFields } from "./side-inputs";

export const streamLookup = rowByRow({
  ids: ["StreamLookup"],
  label: "Stream lookup",
  family: "join",
  shows: {
    "Looks up in": "from",
    Keys: each("lookup/key", "{name} = {field}"),
    Returns: each("lookup/value", "{name}[ as {rename}]"),
  },
  nature: "pure",
  ports: (settings) => ({ infos: [textOr(settings, "from", "").trim()], looksUp: true }),
  configure(settings, { variables, environment }) {
    const options = readLookup(settings, variables, environment);
    return (row, neighbours) => plan(row, options, bind(options, neighbours, environment), environment);
  },
  passes(step, planned) {
    const { variables, environment } = step.context;
    const options = readLookup(step.settings, variables, environment);
    const { own, theirs, valueIndexes, added } = bind(options, step, environment);
    const defaults = step.words.defaults(
      added,
      [...added.keys()],
      options.returned.map(({ fallback }) => fallback),
    );
    const fills = step.outputFields.slice(step.inputFields.length).map(({ name }) => name);
    const explainer =
      options.keys.length > 0
        ? partnerExplainer([new PartnerFinder(step, own, theirs)], undefined, defaults)
        : undefined;
    const makes = makingLast(
      step,
      valueIndexes.map((index) => [index]),
    );
    return [
      { ...planned, match: "values", decidedBy: own.positions, fills, explainer },
      { ...lenders(step), makes, decidedBy: theirs.positions, partners: { own, theirs } },
    ];
  },
});

interface Options {
  readonly source: string;
  readonly keys: readonly { readonly own: string; readonly theirs: string }[];
  readonly returned: readonly Returned[];
  /** How Hop keeps the rows, which decides when two keys are the same. */
  readonly index: "hashed" | "sorted" | "integers" | "bytes";
}

function readLookup(settings: XmlElement, variables: Variables, environment: ValueEnvironment): Options {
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

interface Binding {
  readonly own: KeySide;
  readonly theirs: PartnerSource;
  /** Of the lookup rows: what a match gives. */
  readonly valueIndexes: readonly number[];
  readonly added: readonly Field[];
}

function bind(
  { keys, returned, ...options }: Options,
  neighbours: Neighbours,
  environment: ValueEnvironment,
): Binding {
  const { inputFields } = neighbours;
  const source = requireSource(neighbours.sources, options.source);
  const fields = sideFields(neighbours, source);
  const [positions, valueIndexes] = withContext(`The rows from "${source}"`, () => [
    keys.map(({ theirs }) => requireField(fields, theirs)),
    returned.map((value) => requireField(fields, value.source)),
  ]);
  const added = returned.map(({ name }, position) => ({
    ...fields[valueIndexes[position]],
    name,
    origin: undefined,
  }));
  const keyOf = keyMaker(options.index, keyFields({ fields, positions }), added, environment);
  const ownPositions = keys.map(({ own }) => requireField(inputFields, own));
  const converters = ownPositions.map((index, at) =>
    keyConverter(inputFields[index], fields[positions[at]], environment),
  );
  const ownKey = (key: Row): MapKey => keyOf(converters.map((convert, at) => convert(key[at])));
  return {
    own: { fields: inputFields, positions: ownPositions, keyOf: ownKey },
    theirs: { source, fields, positions, keyOf },
    valueIndexes,
    added,
  };
}

function plan(
  row: RowPlan,
  { index, returned }: Options,
  { own, theirs, valueIndexes, added }: Binding,
  environment: ValueEnvironment,
): void {
  const table = new LargeMap<Row>();
  const defaults = defaultsFor(returned, added);
  const changed = added.filter(
    ({ type, mask, length }, at) =>
      type !== returned[at].type || length !== undefined || mask !== newField("", type, environment).mask,
  );
  const emptyNote =
    changed.length > 0 &&
    `Without lookup rows, Hop gives ${changed.map(({ name }) => `"${name}"`).join(", ")} the type of the default and no format. Here the lookup stream's are kept.`;
  let isEmpty = true;
  row.around = async ({ inputFrom }, handleRows) => {
    const guard = new MemoryGuard("its lookup rows");
    await inputFrom(theirs.source).forEach((found) => {
      guard.hold(found);
      if (index === "integers" && converted(found[valueIndexes[0]]) === null) throw nullInPair();
      table.set(
        theirs.keyOf(theirs.positions.map((at) => converted(found[at]))),
        pickValues(found, valueIndexes),
      );
      isEmpty = false;
    });
    await handleRows();
  };
  row.addAll(added, own.positions, (key, _, { note }) => {
    if (isEmpty && emptyNote) note(emptyNote);
    if (!isEmpty && key.length === 0) throw new InspectorError("It has no keys to look up.");
    return (isEmpty ? undefined : table.get(own.keyOf(key))) ?? defaults();
  });
}

/** Gives one map key for the keys that the lookup takes for the same. */
function keyMaker(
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
function keyConverter(own: Field, theirs: Field, environment: ValueEnvironment): (value: Value) => Value {
  if (own.type === theirs.type) return (value) => value;
  if (own.lazy && !(own.type === "Integer" && theirs.type === "String")) {
    return (value) => {
      if (value === null) return null;
      throw lazyFailure(own, `look that ${own.type} up in the ${theirs.type} "${theirs.name}"`);
    };
  }
  if (["Timestamp", "UUID", "Internet Address", "Geometry"].includes(theirs.type)) {
    return () => {
      throw new InspectorError(
        `Hop cannot look up the ${own.type} "${own.name}" in the ${theirs.type} "${theirs.name}".`,
      );
    };
  }
  return theirs.type === "String"
    ? compatibleFormatter(own, environment)
    : converter(own, theirs, environment);
}
