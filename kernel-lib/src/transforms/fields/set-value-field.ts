import type { Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { requireField } from "../../values/fields";
import { pickValues } from "../../values/source-text";
import { requireText, textOr } from "../options/settings";
import { editingStep, lazyFieldError } from "./row-mapping";

export const setValueField: Transform = {
  ids: ["SetValueField"],
  configure: (settings, { variables }) => ({
    effects: {},
    open({ inputFields }) {
      const sources = [...inputFields.keys()];

      for (const line of settings.children("fields/field")) {
        const name = textOr(line, "name", "");

        const [to, from] = [name, requireText(line, "replaceby", "Replace by value from field")].map(
          (setting) => requireField(inputFields, variables.resolve(setting)),
        );
        const [target, source] = [inputFields[to], inputFields[from]];
        if (target.type !== source.type) {
          throw new InspectorError(
            `The ${target.type} field "${target.name}" cannot take the value of the ${source.type} field "${source.name}".`,
          );
        }
        if (!target.lazy !== !source.lazy)
          throw new Refusal(lazyFieldError(target.lazy ? target : source).message);
        // A later line sees what an earlier one has set.
        sources[to] = sources[from];
      }
      return editingStep(inputFields, [(row) => pickValues(row, sources)]);
    },
  }),
};
