import type { Transform } from "../../engine/transform";
import { valueComparator } from "../../values/compare";
import { converter } from "../../values/convert";
import { requireField } from "../../values/fields";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";
import { editingStep, lazyFieldError, whenNeeded, withValue } from "./row-mapping";

export const nullIf: Transform = {
  ids: ["NullIf"],
  configure: (settings, { environment }) => ({
    effects: {},
    open({ inputFields }) {
      const edits = settings.children("fields/field").map((line) => {
        const index = requireField(inputFields, textOr(line, "name", ""));
        const field = inputFields[index];
        const parse = converter({ name: field.name, type: "String", mask: field.mask }, field, environment);
        const marker = whenNeeded(() => parse(textOr(line, "value", "")));
        const compare = valueComparator(field, environment);
        return (row: Row): Row => {
          const value = marker();
          if (row[index] === null) return row;
          if (field.lazy && value !== null) throw lazyFieldError(field);
          return compare(row[index], value) === 0 ? withValue(row, index, null) : row;
        };
      });
      return editingStep(inputFields, edits);
    },
  }),
};
