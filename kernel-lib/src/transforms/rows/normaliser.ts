import { byName, makingLast, unchanged } from "../../engine/passage";
import type { Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { countLabel } from "../../protocol/labels";
import { textFormatter } from "../../values/convert";
import {
  appendFields,
  type Field,
  requireField,
  type ValueEnvironment,
  withUniqueNames,
} from "../../values/field";
import { hopDoes, type HopRelease } from "../../values/releases";
import { concatRows, pickValues, type Row, type Value } from "../../values/value";
import { withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";

export const normaliser: Transform = {
  ids: ["Normaliser"],
  label: "Row normaliser",
  family: "rows",
  nature: "pure",
  passes(step) {
    const { targets, parts } = planOf(step.settings, step.inputFields, step.context.environment);
    return [
      {
        ...unchanged(step),
        columns: byName(step.inputFields, step.outputFields),
        makes: makingLast(
          step,
          targets.map((_, at) => parts.flatMap(({ indexes }) => indexes[at] ?? [])),
        ),
        multiplies: (_, count) => `Its fields are normalised into ${countLabel(count)}.`,
      },
    ];
  },
  configure: (settings, { environment }) => ({
    open: ({ inputFields }) => open(settings, inputFields, environment),
  }),
};

interface Plan {
  readonly targets: readonly Field[];
  /** One per row that it makes: its label, and the input field of each target. */
  readonly parts: readonly { label: string; indexes: readonly (number | undefined)[] }[];
  readonly takesAll: boolean;
}

function planOf(settings: XmlElement, inputFields: readonly Field[], release: HopRelease): Plan {
  const listed = settings.children("fields/field").map((element) => ({
    index: requireField(inputFields, textOr(element, "name", "")),
    label: textOr(element, "value", ""),
    target: textOr(element, "norm", ""),
  }));
  const takesAll = listed.length === 0 && hopDoes(release, "normalisesAll");
  const target = settings.text("valuefield") ?? "value";
  const lines = takesAll ? inputFields.map(({ name }, index) => ({ index, label: name, target })) : listed;
  const names = [...new Set(lines.map(({ target }) => target))];
  const targets = names.map((name): Field => {
    const [first, ...others] = lines.flatMap(({ target, index }) =>
      target === name ? inputFields[index] : [],
    );
    const differ = (key: keyof Field): boolean => others.some((other) => other[key] !== first[key]);
    if (differ("type") && hopDoes(release, "normalisesByName")) return { name, type: "String" };
    const unshared = (["length", "precision"] as const).filter((key) => takesAll && differ(key));
    return withoutBlanks({
      ...first,
      name,
      origin: undefined,
      ...Object.fromEntries(unshared.map((key) => [key, undefined])),
    });
  });
  const parts = [...new Set(lines.map(({ label }) => label))].map((label) => {
    const own = lines.filter((line) => line.label === label);
    const named = names.map((name) => own.find(({ target }) => target === name)?.index);
    if (
      own.length > named.length ||
      own.some(({ index }, at) => named[at] !== index || inputFields[index].type !== targets[at].type)
    ) {
      if (!hopDoes(release, "normalisesByName"))
        return {
          label,
          indexes: inOrder(
            label,
            own.map(({ index }) => index),
            inputFields,
            targets,
          ),
        };
      if (own.some(({ index }) => !named.includes(index)))
        throw new InspectorError(`The type "${label}" puts two fields into one new field.`);
    }
    return { label, indexes: named };
  });
  return { targets, parts, takesAll };
}

/** Older releases fill the new fields in the order of a label's lines, whatever names those give, and convert nothing. */
function inOrder(
  label: string,
  indexes: number[],
  inputFields: readonly Field[],
  targets: readonly Field[],
): number[] {
  for (const [position, { name, type }] of indexes.map((index) => inputFields[index]).entries()) {
    const target = targets.at(position);
    if (type === target?.type) continue;
    throw new InspectorError(
      target
        ? `Before 2.20, Hop would put the ${type} "${name}" into the ${target.type} "${target.name}". Give them one type.`
        : `The type "${label}" has ${indexes.length} fields, and there are only ${targets.length} new ones.`,
    );
  }
  return indexes;
}

function open(settings: XmlElement, inputFields: readonly Field[], environment: ValueEnvironment): Step {
  const { targets, parts, takesAll } = planOf(settings, inputFields, environment);
  const sources = parts.flatMap(({ indexes }) => indexes);
  const length = Math.max(0, ...parts.map(({ label }) => label.length));
  const added: Field[] = [{ name: textOr(settings, "typefield", ""), type: "String", length }, ...targets];
  const kept = [...inputFields.keys()].filter((index) => !sources.includes(index));
  const readers = parts.map(({ label, indexes }) => [
    () => label,
    ...targets.map(({ type }, at): ((row: Row) => Value) => {
      const index = indexes[at];
      if (index === undefined) return () => null;
      const textOf = type !== inputFields[index].type && textFormatter(inputFields[index], environment);
      return (row) => (textOf ? textOf(row[index]) : row[index]);
    }),
  ]);
  return {
    // The new names are made unique before listed fields go.
    fields: takesAll
      ? withUniqueNames(added)
      : appendFields(inputFields, added).filter((_, index) => !sources.includes(index)),
    run: ({ input, output }) =>
      input.forEach((row) => {
        const start = pickValues(row, kept);
        for (const reads of readers)
          output.put(
            concatRows(
              start,
              reads.map((read) => read(row)),
            ),
          );
        return output.full ? output.flush() : undefined;
      }),
  };
}
