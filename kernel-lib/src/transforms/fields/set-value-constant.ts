import { InspectorError, succeeds } from "../../errors";
import { type Field, requireField } from "../../values/field";
import { constantValue, withoutBlanks } from "../options/field-definition";
import { textOr, textOrNull } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const setValueConstant = rowByRow({
  ids: ["SetValueConstant"],
  label: "Set field value to a constant",
  family: "fields",
  nature: "pure",
  configure:
    (settings, { variables, environment }) =>
    (row) => {
      const lines = settings.children("fields/field");
      if (lines.length === 0) throw new InspectorError("It lists no field to set.");
      // A constant fails at every row or at none, so a rejected row has those before the first bad one.
      let rejected: Field[] | undefined;
      for (const line of lines) {
        const index = requireField(row.input, textOr(line, "name", ""));
        const field = withoutBlanks({ ...row.input[index], lazy: undefined });
        if (row.slotOf(index) !== index)
          throw new InspectorError(`The field "${field.name}" is listed twice.`);
        const written = line.flag("set_empty_string") ? "" : textOrNull(line.child("value"), environment);
        const text = settings.flag("usevar") ? variables.resolve(written) : written;
        const value = constantValue(text, line.text("mask"), field, environment);
        if (!succeeds(value)) rejected ??= row.fields;
        row.set(index, row.compute([], value), field);
      }
      row.failures = { code: "SVC001", keepsEdits: true, fields: rejected };
    },
});
