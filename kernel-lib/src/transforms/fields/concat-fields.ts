import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { positionsOf, trimTypeNamed } from "../../values/field";
import { hopDoes } from "../../values/releases";
import { trimText } from "../../values/text";
import type { Row, Value } from "../../values/value";
import { refuseTakenName } from "../options/added-fields";
import { size, withoutBlanks } from "../options/field-definition";
import { listedNames, requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const concatFields = rowByRow({
  ids: ["ConcatFields"],
  label: "Concat fields",
  family: "fields",
  newer: { skip_value_empty: "skipsEmptyValues" },
  nature: "pure",
  configure(settings, { variables, environment }) {
    const target = withoutBlanks({
      name: requireText(settings, "ConcatFields/targetFieldName", "Target field name"),
      type: "String" as const,
      length: size(settings.integer("ConcatFields/targetFieldLength", 0)),
    });
    const separator = variables.resolve(textOr(settings, "separator", ""));
    // Hop resolves no variables in the enclosure, and takes no format from the list of fields.
    const enclosure = settings.flag("force_enclosure")
      ? textOr(settings, "enclosure", "null") || (hopDoes(environment, "enclosesInNull") ? "null" : "")
      : "";
    const skipsEmpty = settings.flag("skip_value_empty");
    const removes = settings.flag("ConcatFields/removeSelectedFields");
    const lines = settings.children("fields/field");
    return (row) => {
      row.hasIndependentRows = true;
      const reads = lines.length ? positionsOf(row.input, listedNames(settings)) : [...row.input.keys()];
      const writers = reads.map((index, position) => {
        const isNull = nullTest(row.input[index], environment);
        const write = textFormatter({ ...row.input[index], trim: undefined }, environment);
        const whenNull = lines[position]?.text("nullif") ?? "";
        const trim = trimTypeNamed(lines[position]?.text("trim_type"));
        return (value: Value) => (isNull(value) ? whenNull : trimText(write(value) ?? "", trim));
      });
      const join = (values: Row): string => {
        const texts = writers.map((write, at) => write(values[at])).filter((text) => text || !skipsEmpty);
        return texts.map((text) => enclosure + text + enclosure).join(separator);
      };
      if (removes) row.remove(reads);
      if (removes) refuseTakenName(row.fields, [target], environment);
      row.add(target, row.compute(reads, join));
    };
  },
});
