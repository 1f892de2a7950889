import type { Transform } from "../../engine/transform";
import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { appendFields, requireField } from "../../values/fields";
import { concatRows, pickValues } from "../../values/source-text";
import { trimText } from "../../values/text";
import { trimTypeNamed } from "../../values/type-names";
import type { Row } from "../../values/value";
import { size, withoutBlanks } from "../options/field-definition";
import { requireText, textOr } from "../options/settings";
import { editingStep } from "./row-mapping";

export const concatFields: Transform = {
  ids: ["ConcatFields"],
  configure(settings, { variables, environment }) {
    const target = withoutBlanks({
      name: requireText(settings, "ConcatFields/targetFieldName", "Target field name"),
      type: "String" as const,
      length: size(settings.integer("ConcatFields/targetFieldLength", 0)),
    });
    const separator = variables.resolve(textOr(settings, "separator", ""));
    // Hop resolves no variables in the enclosure, and takes no format from the list of fields.
    const enclosure = settings.flag("force_enclosure") ? textOr(settings, "enclosure", "null") : "";
    const skipsEmpty = settings.flag("skip_value_empty");
    const removes = settings.flag("ConcatFields/removeSelectedFields");
    const lines = settings.children("fields/field");
    return {
      effects: {},
      open({ inputFields }) {
        const indexes = lines.length
          ? lines.map((line) => requireField(inputFields, textOr(line, "name", "")))
          : [...inputFields.keys()];
        const readers = indexes.map((index, position) => {
          const isNull = nullTest(inputFields[index], environment);
          const write = textFormatter({ ...inputFields[index], trim: undefined }, environment);
          const whenNull = lines[position]?.text("nullif") ?? "";
          const trim = trimTypeNamed(lines[position]?.text("trim_type"));
          return (row: Row) => (isNull(row[index]) ? whenNull : trimText(write(row[index]) ?? "", trim));
        });
        const kept = [...inputFields.keys()].filter((index) => !removes || !indexes.includes(index));
        const join = (row: Row): Row => {
          const texts = readers.map((read) => read(row)).filter((text) => text || !skipsEmpty);
          const joined = texts.map((text) => enclosure + text + enclosure).join(separator);
          return concatRows(removes ? pickValues(row, kept) : row, [joined]);
        };
        const keptFields = kept.map((index) => inputFields[index]);
        return editingStep(appendFields(keptFields, [target]), [join]);
      },
    };
  },
};
