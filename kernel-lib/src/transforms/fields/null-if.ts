import { valueComparator } from "../../values/compare";
import { converter } from "../../values/convert";
import { requireField } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { whenNeeded } from "../faults";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const nullIf = rowByRow({
  ids: ["NullIf"],
  label: "Null if",
  family: "fields",
  nature: "pure",
  configure:
    (settings, { environment }) =>
    (row) => {
      for (const line of settings.children("fields/field")) {
        const index = requireField(row.input, textOr(line, "name", ""));
        const field = row.input[index];
        const parse = converter({ name: field.name, type: "String", mask: field.mask }, field, environment);
        const readMarker = whenNeeded(() => parse(textOr(line, "value", "")));
        const compare = valueComparator(field, environment);
        const slot = row.compute([row.slotOf(index)], (values, cells) => {
          const marker = readMarker();
          if (cells[0] === null) return null;
          if (field.lazy && marker !== null)
            throw lazyFailure(field, 'compare it with the value of "Null if"');
          return compare(values[0], marker) === 0 ? null : cells[0];
        });
        row.set(index, slot);
      }
    },
});
