import { makingLast } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import { each } from "../../engine/presentation";
import { requireSource } from "../../engine/topology";
import type { OpenContext, RunContext, Step, StepFacts, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { rereader } from "../../formats/stored-text";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { sqlText } from "../../system/duckdb";
import { converter } from "../../values/convert";
import {
  appendFields,
  type Field,
  indexOfField,
  requireField,
  type ValueEnvironment,
} from "../../values/field";
import { storedAs } from "../../values/lazy";
import { concatRows, pickValues, type Row, type Value } from "../../values/value";
import { requireText, textOr, textsOf } from "../options/settings";
import { keysNamed, rowOrder, type RowOrder } from "../rows/row-order";
import { changeReporter, NO_CHANGES } from "./change-report";
import { RowCursor } from "./row-cursor";
import { sideFields, strictConflict, unsortedNote } from "./side-inputs";

export const mergeRows: Transform = {
  ids: ["MergeRows"],
  label: "Merge rows (diff)",
  family: "join",
  shows: {
    Reference: "reference",
    Compare: "compare",
    Keys: each("keys/key", "{}"),
    Values: each("values/value", "{}"),
  },
  newer: {
    "diff-field": "differenceField",
    "passthrough-fields": "passedThroughFields",
    align_input_layouts: "alignsLayouts",
  },
  nature: "pure",
  passes,
  ports: (settings) => ({ infos: textsOf([settings.child("reference"), settings.child("compare")]) }),
  configure(settings, { variables, environment, transformName }) {
    const options = readOptions(settings, variables);
    return { open: (context) => open(options, context, environment, transformName) };
  },
};

interface Options {
  /** The reference, then the rows to compare with it. */
  readonly sources: readonly string[];
  readonly keyNames: readonly string[];
  readonly valueNames: readonly string[];
  readonly flagField: string;
  readonly changesField?: string;
  readonly aligns: boolean;
  readonly passed: readonly { readonly side: number; readonly source: string; readonly name?: string }[];
}

function readOptions(settings: XmlElement, variables: Variables): Options {
  return {
    sources: [
      requireText(settings, "reference", "Reference rows origin"),
      requireText(settings, "compare", "Compare rows origin"),
    ],
    keyNames: settings.children("keys/key").map(({ content }) => content),
    valueNames: settings.children("values/value").map(({ content }) => content),
    flagField: requireText(settings, "flag_field", "Flag fieldname"),
    changesField: variables.resolve(settings.text("diff-field")),
    aligns: settings.flag("align_input_layouts"),
    passed: settings.children("passthrough-fields/passthrough-field").map((element) => ({
      side: element.flag("referenceField") ? 0 : 1,
      source: textOr(element, "sourceField", ""),
      name: element.text("renameTo"),
    })),
  };
}

/** The fields that both sides are compared in, and how each side's rows get them. */
interface Layout {
  readonly fields: readonly Field[];
  readonly fit: readonly ((row: Row) => Row)[];
}

function sameLayout([reference, compared]: (readonly Field[])[], sources: readonly string[]): Layout {
  const conflict = strictConflict(reference, compared);
  if (conflict)
    throw new InspectorError(
      `The rows from "${sources[1]}" must be like those from "${sources[0]}": ${conflict}.`,
    );
  return { fields: reference, fit: [(row) => row, (row) => row] };
}

/** The reference's fields with their types, then those that only the other side has. */
function alignedLayout(
  [reference, compared]: (readonly Field[])[],
  environment: ValueEnvironment,
  transform: string,
): Layout {
  const fields = appendFields(
    reference,
    compared.filter(({ name }) => !reference.some((field) => field.name === name)),
  );
  const padding = fields.slice(reference.length).map(() => null);
  const moves = compared.map((field) => {
    const to = indexOfField(fields, field.name);
    return {
      to,
      convert: (field.type === fields[to].type ? rereader : converter)(field, fields[to], environment),
    };
  });
  const store = storedAs(fields, transform);
  const fitCompared = (row: Row): Row => {
    const values: Value[] = fields.map(() => null);
    for (const [from, { to, convert }] of moves.entries()) values[to] = convert(row[from]);
    return store(values);
  };
  return { fields, fit: [(row) => concatRows(row, padding), fitCompared] };
}

function flagOf(before: Row | undefined, after: Row | undefined, order: RowOrder): string {
  if (!before || !after) return before ? "deleted" : "new";
  return order(before, after) === 0 ? "identical" : "changed";
}

function open(options: Options, context: OpenContext, environment: ValueEnvironment, name: string): Step {
  const { sources, changesField } = options;
  const sides = sources.map((source) => sideFields(context, source));
  const { fields, fit } = options.aligns
    ? alignedLayout(sides, environment, name)
    : sameLayout(sides, sources);
  const [keys, values] = [options.keyNames, options.valueNames].map((names) => keysNamed(fields, names));
  const [keyOrder, valueOrder] = [rowOrder(keys, environment), rowOrder(values, environment)];
  const changesOf = changesField ? changeReporter(values, environment) : undefined;
  const passed = options.passed.map(({ side, source, name }) => {
    const index = requireField(sides[side], source);
    return { side, index, field: { ...sides[side][index], ...(name && { name }) } };
  });

  async function run({ inputFrom, output, note }: RunContext): Promise<void> {
    const cursors = sources.map((source) => new RowCursor(inputFrom(source)));
    for (const cursor of cursors) await cursor.fetch();
    const heads = cursors.map(({ row }, side) => row && fit[side](row));
    while (heads[0] || heads[1]) {
      const order = heads[0] && heads[1] ? keyOrder(heads[0], heads[1]) : heads[0] ? -1 : 1;
      const taken = [order <= 0 ? heads[0] : undefined, order >= 0 ? heads[1] : undefined];
      const [before, after] = taken;
      const flag = flagOf(before, after, valueOrder);
      const added = changesOf ? [before && after ? changesOf(before, after) : NO_CHANGES, flag] : [flag];
      let row = concatRows((after ?? before) as Row, added);
      for (const { side, index } of passed)
        row = concatRows(row, taken[side] ? pickValues(cursors[side].row as Row, [index]) : [null]);
      output.put(row);

      for (const [side, cursor] of cursors.entries()) {
        const previous = taken[side];
        if (!previous) continue;
        if (!cursor.advance()) await cursor.fetch();
        const next = (heads[side] = cursor.row && fit[side](cursor.row));
        if (next && heads[1 - side] && keyOrder(previous, next) > 0) note(unsortedNote(sources[side]));
      }
    }
  }
  const texts = [...(changesField ? [changesField] : []), options.flagField].map((name): Field => ({
    name,
    type: "String",
  }));
  return { fields: appendFields(fields, [...texts, ...passed.map(({ field }) => field)]), run };
}

/** Each row of both inputs comes out in turn, alone or merged with its twin. */
function passes(step: StepFacts): Passage[] {
  const { sources, keyNames, valueNames, flagField, changesField, passed } = readOptions(
    step.settings,
    step.context.variables,
  );
  const flag = indexOfField(step.outputFields, flagField);
  return sources.map((source, side) => {
    const fields = step.fieldsFrom(source);
    const [keys, values] = [keyNames, valueNames].map((names) =>
      names.map((name) => indexOfField(fields, name)).filter((index) => index >= 0),
    );
    const taken = passed.map((line) => (line.side === side ? [requireField(fields, line.source)] : []));
    return {
      sources: [requireSource(step.sources, source)],
      match: flag < 0 ? "unknown" : "order",
      outputs:
        flag < 0 ? undefined : `${step.column(flag)}::VARCHAR <> ${sqlText(side === 0 ? "new" : "deleted")}`,
      makes: makingLast(step, [...(changesField ? [values] : []), [...keys, ...values], ...taken]),
      decidedBy: keys,
    };
  });
}
