import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { requireField } from "../../values/fields";
import type { Row } from "../../values/value";
import { withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";
import { constantValue } from "./constant-value";
import { editingStep, withValue } from "./row-mapping";

export const setValueConstant: Transform = {
  ids: ["SetValueConstant"],
  configure: (settings, { variables, environment }) => ({
    effects: {},
    open({ inputFields, handlesErrors }) {
      const lines = settings.children("fields/field");
      if (lines.length === 0) throw new InspectorError("It lists no field to set.");
      const fields = [...inputFields];
      const listed = new Set<number>();
      const edits = lines.map((line) => {
        const index = requireField(fields, textOr(line, "name", ""));
        if (listed.has(index)) throw new InspectorError(`The field "${fields[index].name}" is listed twice.`);
        listed.add(index);
        fields[index] = withoutBlanks({ ...fields[index], lazy: undefined });
        const written = line.flag("set_empty_string") ? "" : line.child("value")?.content;
        const text = settings.flag("usevar") ? variables.resolve(written) : written;
        const value = constantValue(text, line.text("mask"), fields[index], environment);
        return (row: Row): Row => withValue(row, index, value());
      });
      return editingStep(fields, edits, { handlesErrors, code: "SVC001" });
    },
  }),
};
