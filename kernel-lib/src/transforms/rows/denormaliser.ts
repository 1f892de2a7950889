import { grouped } from "../../engine/passage";
import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { compatibleFormatter } from "../../values/convert";
import { appendFields, positionsOf, requireField } from "../../values/field";
import { concatRows, pickValues, type Row } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { zeroOf } from "./grouping/arithmetic";
import { groupNames, readNullRules } from "./grouping/options";
import { groupingOf } from "./grouping/passages";
import { compileTarget, readTarget } from "./grouping/pivot-target";
import { keysNamed, rowOrder } from "./row-order";

export const denormaliser: Transform = {
  ids: ["Denormaliser"],
  label: "Row denormaliser",
  family: "group",
  shows: {
    "Group by": each("group/field"),
    Key: "key_field",
    Targets: each("fields/field", "{target_name} = {field_name} for {key_value}"),
  },
  nature: "pure",
  passes(step) {
    const { settings, inputFields } = step;
    const key = textOr(settings, "key_field", "");
    const lists = settings
      .children("fields/field")
      .map((line) => positionsOf(inputFields, [key, textOr(line, "field_name", "")]));
    const others = [...inputFields.keys()].filter((index) => !lists.flat().includes(index));
    return [
      {
        ...grouped(step, positionsOf(inputFields, groupNames(settings))),
        makes: [...others.map((index) => [index]), ...lists],
        grouping: groupingOf(step),
      },
    ];
  },
  configure(settings, { variables, environment }) {
    const nullRules = readNullRules(variables);
    const groupFields = groupNames(settings);
    const keyName = requireText(settings, "key_field", "Key field");
    const targets = settings
      .children("fields/field")
      .map((element) => readTarget(element, variables, environment));

    function open({ inputFields: fields }: OpenContext): Step {
      const keyIndex = requireField(fields, keyName);
      const sources = targets.map(({ sourceName }) => requireField(fields, sourceName));
      if (sources.includes(keyIndex))
        throw new InspectorError(`"${keyName}" cannot be both the key and a value field.`);
      const order = rowOrder(keysNamed(fields, groupFields), environment);
      const keyText = compatibleFormatter(fields[keyIndex], environment);
      const kept = [...fields.keys()].filter((index) => index !== keyIndex && !sources.includes(index));
      const starts = targets.map((target, position) =>
        compileTarget(target, fields[sources[position]], nullRules, environment),
      );
      const positionsByKey = new Map<string | null, number[]>();
      for (const [position, { key }] of targets.entries())
        if (key) positionsByKey.set(key, [...(positionsByKey.get(key) ?? []), position]);

      async function run({ input, output, note }: RunContext): Promise<void> {
        for (const { field, lacksType } of targets)
          if (lacksType)
            note(
              `"${field.name}" is a String here. Hop leaves it without a type, and may fail where it is used.`,
            );
        let cells = starts.map((start) => start());
        let last: Row | undefined;
        const endGroup = (row: Row): void => {
          const values = cells.map(
            (cell, position) =>
              cell.result() ?? (nullRules.nullsAreZero ? zeroOf(targets[position].field) : null),
          );
          output.put(concatRows(pickValues(row, kept), values));
          cells = starts.map((start) => start());
        };
        await input.forEach((row) => {
          if (last && order(last, row) !== 0) endGroup(last);
          for (const position of positionsByKey.get(keyText(row[keyIndex])) ?? [])
            cells[position].add(row[sources[position]]);
          last = row;
        });
        if (last) endGroup(last);
      }
      return {
        fields: appendFields(
          kept.map((index) => fields[index]),
          targets.map(({ field }) => field),
        ),
        run,
      };
    }
    return { open };
  },
};
