import { InspectorError } from "../../errors";
import { rereader } from "../../formats/stored-text";
import { requireField } from "../../values/field";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const setValueField = rowByRow({
  ids: ["SetValueField"],
  label: "Set field value",
  family: "fields",
  nature: "pure",
  configure:
    (settings, { variables, environment }) =>
    (row) => {
      for (const line of settings.children("fields/field")) {
        const names = [
          textOr(line, "name", ""),
          requireText(line, "replaceby", "Replace by value from field"),
        ];
        const [to, from] = names.map((name) => requireField(row.input, variables.resolve(name)));
        const [target, source] = [row.input[to], row.input[from]];
        if (target.type !== source.type) {
          throw new InspectorError(
            `The ${target.type} field "${target.name}" cannot take the value of the ${source.type} field "${source.name}".`,
          );
        }
        // A later line sees what an earlier one has set.
        const [slot, reread] = [row.slotOf(from), rereader(source, target, environment)];
        row.set(to, source.lazy ? row.compute([slot], (_, [cell]) => reread(cell)) : slot);
      }
    },
});
