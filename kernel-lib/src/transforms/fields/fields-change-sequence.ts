import type { Transform } from "../../engine/transform";
import { valueComparator } from "../../values/compare";
import { appendFields, requireField } from "../../values/fields";
import { concatRows } from "../../values/source-text";
import type { Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { intOr, textOr } from "../options/settings";
import { editingStep } from "./row-mapping";

export const fieldsChangeSequence: Transform = {
  ids: ["FieldsChangeSequence"],
  configure(settings, { variables, environment }) {
    const [start, increment] = ["start", "increment"].map((tag) =>
      BigInt(intOr(variables.resolve(settings.text(tag)), 1)),
    );
    const name = settings.text("resultfieldName");
    const names = settings.children("fields/field").map((line) => textOr(line, "name", ""));
    return {
      effects: {},
      open({ inputFields, handlesErrors }) {
        const indexes = names.length
          ? names.map((watched) => requireField(inputFields, watched))
          : [...inputFields.keys()];
        if (!name) return editingStep(inputFields, []);
        const watched = indexes.map((index) => ({
          index,
          compare: valueComparator(inputFields[index], environment),
        }));
        let previous: Row | undefined;
        let count = start;
        const number = (row: Row): Row => {
          const before = previous;
          const continues =
            before && watched.every(({ index, compare }) => compare(before[index], row[index]) === 0);
          count = continues ? count + increment : start;
          previous = row;
          return concatRows(row, [count]);
        };
        const added = counterField(name, environment);
        const failures = { handlesErrors, code: "FieldsChangeSequence001", field: name };
        return editingStep(appendFields(inputFields, [added]), [number], failures);
      },
    };
  },
};
